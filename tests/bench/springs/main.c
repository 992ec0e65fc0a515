/* A VRM's spring bones, in sinew and in three-vrm. docs/performance.md gives the method. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/runtime/rig_load.h"
#include "server/world/actor.h"
#include "server/world/solver.h"
#include "tests/bench/report/peer.h"
#include "tests/bench/report/report.h"
#include "tests/bench/report/stage.h"

enum {
    RATE = 60,
    PERIOD = 10 * RATE, /* ticks after which the path repeats */
    STAGGER = 37,       /* ticks between one actor's place on it and the next's */
    ROUNDS = 21,
    UPDATES_PER_ROUND = 10000, /* actors × ticks */
};

static const int actor_counts[] = {1, 100};
static const double tolerance = 1e-4; /* radians */

typedef struct contest {
    const sinew_rig *rig;
    int actor_count;
    sinew_placement path[PERIOD];
    bench_stage stage;
    int tick;
    bench_peer peer;
    double (*theirs)[4]; /* each joint's local rotation, actor by actor */
} contest;

static double wave(double size, double hertz, int tick) {
    return size * sin(2 * M_PI * hertz * tick / RATE);
}

/* It sways, bobs, turns, and goes to and fro at up to 3 m/s, which throws hair against the body. */
static sinew_placement place_at(int tick) {
    sinew_placement place = {{wave(0.3, 0.7, tick), wave(0.05, 1.9, tick), wave(1, 0.5, tick)}, .scale = 1};
    sinew_quat_store(sinew_quat_about(SINEW_Y, wave(0.6, 0.4, tick)), place.rotation);
    return place;
}

static void move_actors(contest *c) {
    sinew_actor **actors = (sinew_actor **)c->stage.room->stage.actors.items;
    for (int i = 0; i < c->actor_count; i++)
        actors[i]->placement = c->path[(c->tick + i * STAGGER) % PERIOD];
}

/* Of the solvers that a VRM gets, only the springs stay. */
static void open_ours(contest *c) {
    c->stage = bench_stage_open(c->rig, RATE);
    for (int i = 0; i < c->actor_count; i++) {
        bench_stage_call(&c->stage, "actor.add", "{\"actor\": \"%d\", \"rig\": \"model\"}", i);
        sinew_actor *actor = c->stage.room->stage.actors.items[i];
        for (size_t at = actor->solvers.count; at-- > 0;) {
            const char *type = ((const sinew_solver *)actor->solvers.items[at])->type->name;
            if (strcmp(type, "vrm_springs") != 0)
                bench_stage_call(&c->stage, "solver.remove", "{\"actor\": \"%d\", \"solver\": \"%s\"}", i, type);
        }
        sinew_actor_teleport(actor, c->path[i * STAGGER % PERIOD]);
    }
}

static double run_ours(void *context) {
    contest *c = context;
    double start = bench_thread_cpu();
    for (int done = 0; done < UPDATES_PER_ROUND; done += c->actor_count) {
        c->tick++;
        move_actors(c);
        sinew_room_tick(c->stage.room, true);
    }
    return bench_thread_cpu() - start;
}

static void open_theirs(contest *c, const char *script, const char *model) {
    const sinew_avatar *avatar = &c->rig->avatar;
    sinew_buffer line = {0};
    sinew_buffer_add_text(&line, "{\"model\": ");
    sinew_json_write_string(&line, model);
    sinew_buffer_printf(&line, ", \"rate\": %d, \"actors\": %d, \"stagger\": %d, \"nodes\": [", RATE, c->actor_count,
                        STAGGER);
    for (int i = 0; i < avatar->joint_count; i++)
        sinew_buffer_printf(&line, "%s%d", i > 0 ? "," : "", c->rig->bones[avatar->joints[i].bone].node);
    sinew_buffer_add_text(&line, "], \"path\": [");
    for (int tick = 0; tick < PERIOD; tick++) {
        sinew_quat rotation = sinew_quat_mul(sinew_quat_of(c->path[tick].rotation),
                                             sinew_quat_about(SINEW_Y, avatar->faces_back ? M_PI : 0));
        double parts[4];
        sinew_quat_store(rotation, parts);
        sinew_json_write_doubles(&line, tick > 0 ? ", {\"position\": " : "{\"position\": ", c->path[tick].position, 3);
        sinew_json_write_doubles(&line, ", \"rotation\": ", parts, 4);
        sinew_buffer_add_text(&line, "}");
    }
    sinew_buffer_add_text(&line, "]}");
    c->peer = bench_peer_start(script);
    bench_peer_send(&c->peer, &line);
    char ready = 0;
    bench_peer_receive(&c->peer, &ready, 1);
    c->theirs = sinew_alloc((size_t)c->actor_count * avatar->joint_count, sizeof *c->theirs);
}

static double run_theirs(void *context) {
    contest *c = context;
    sinew_buffer line = {0};
    sinew_buffer_printf(&line, "%d", UPDATES_PER_ROUND / c->actor_count);
    bench_peer_send(&c->peer, &line);
    double seconds = 0;
    bench_peer_receive(&c->peer, &seconds, sizeof seconds);
    bench_peer_receive(&c->peer, c->theirs, (size_t)c->actor_count * c->rig->avatar.joint_count * sizeof *c->theirs);
    return seconds;
}

/* A spring's place depends on its ticks before, so it vouches for them. Returns the largest difference. */
static double compare(const contest *c) {
    const sinew_avatar *avatar = &c->rig->avatar;
    double worst = 0;
    for (int i = 0; i < c->actor_count * avatar->joint_count; i++) {
        const sinew_actor *actor = c->stage.room->stage.actors.items[i / avatar->joint_count];
        int bone = avatar->joints[i % avatar->joint_count].bone;
        sinew_quat ours = sinew_quat_of_floats(sinew_pose_get(&actor->pose, bone).rotation);
        double angle = sinew_vec_length(sinew_quat_offset(ours, sinew_quat_of(c->theirs[i])));
        worst = fmax(worst, bench_agree(c->rig->bones[bone].name, angle, tolerance));
    }
    return worst;
}

static void measure(const sinew_rig *rig, int actor_count, const char *script, const char *model) {
    static contest c;
    c = (contest){rig, actor_count};
    for (int tick = 0; tick < PERIOD; tick++)
        c.path[tick] = place_at(tick);
    open_ours(&c);
    open_theirs(&c, script, model);
    bench_side sides[] = {{run_ours, &c}, {run_theirs, &c}};
    double difference = 0;
    for (int round = 0; round <= ROUNDS; round++) {
        bench_take_turns(sides, 2);
        difference = fmax(difference, compare(&c));
    }

    char work[64];
    snprintf(work, sizeof work, "VRM springs, %d actor%s", actor_count, actor_count == 1 ? "" : "s");
    double scale = 1e9 / UPDATES_PER_ROUND;
    bench_report(&(bench_row){work, "ns", scale * bench_seconds(&sides[0]), "three-vrm",
                              scale * bench_seconds(&sides[1]), bench_ratio(&sides[1], &sides[0]),
                              .at_least = strcmp(basename(model), "Godette.vrm") == 0 ? 10 : 0},
                 "%s, %d joints; differs by %.0e rad", basename(model), rig->avatar.joint_count, difference);
    bench_peer_stop(&c.peer);
    free(c.theirs);
    sinew_room_free(c.stage.room);
}

int main(int argc, char **argv) {
    if (argc != 3)
        bench_fail("usage: bench-springs PEER.mjs MODEL.vrm");
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(argv[2], NULL, &err);
    if (!rig)
        bench_fail("%s", err.message);
    if (rig->avatar.joint_count == 0)
        bench_fail("%s has no spring bones", argv[2]);
    for (size_t i = 0; i < SINEW_COUNT(actor_counts); i++)
        measure(rig, actor_counts[i], argv[1], argv[2]);
    sinew_rig_release(rig);
    return 0;
}
