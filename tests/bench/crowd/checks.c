#include "tests/bench/crowd/checks.h"

#include <string.h>

#include "protocol/compact.h"
#include "server/anim/doubles.h"
#include "server/world/solver.h"
#include "server/world/steering.h"
#include "tests/bench/report/report.h"

static const sinew_actor *actor_at(const crowd *c, size_t index) {
    return c->stage.room->stage.actors.items[index];
}

static size_t count_of(const crowd *c) {
    return c->stage.room->stage.actors.count;
}

static double angle_between(const float a[4], const float b[4]) {
    return sinew_vec_length(sinew_quat_offset(sinew_quat_of_floats(a), sinew_quat_of_floats(b)));
}

/* The most that any number of a bone or of the place differs. */
static double difference(const sinew_actor *a, const sinew_actor *b) {
    double most = sinew_distance(a->shown.position, b->shown.position);
    for (int bone = 0; bone < a->pose.rig->bone_count; bone++) {
        sinew_transform first = sinew_pose_get(&a->pose, bone);
        sinew_transform second = sinew_pose_get(&b->pose, bone);
        most = fmax(most, glm_vec4_distance(first.rotation, second.rotation));
        most = fmax(most, glm_vec3_distance(first.translation, second.translation));
    }
    return most;
}

void check_agree(const crowd *small, const crowd *large) {
    for (size_t i = 0; i < count_of(small); i++)
        bench_agree("the poses of the two crowds", difference(actor_at(small, i), actor_at(large, i)), 0);
}

void check_all_active(const crowd *c) {
    sinew_room *room = c->stage.room;
    bench_agree("the solvers' resets", (double)room->resets, 0);
    for (size_t i = 0; i < count_of(c); i++) {
        sinew_actor *actor = room->stage.actors.items[i];
        if (actor->steering->state.speed <= 0)
            bench_fail("%s stands still", actor->name);
        sinew_editor_open(&room->scratch.editor, &actor->pose);
        for (size_t at = 0; at < actor->solvers.count; at++) {
            const sinew_solver *solver = actor->solvers.items[at];
            const char *status = sinew_solver_measure(room, actor, solver).status;
            if (strcmp(status, "off") == 0 || strcmp(status, "no_ground") == 0)
                bench_fail("solver \"%s\" of %s reports \"%s\"", sinew_solver_name(solver), actor->name, status);
        }
    }
}

static void check_decoded(const sinew_actor *actor, const sinew_compact_pose *decoded) {
    bench_agree("a decoded place", sinew_distance(actor->shown.position, decoded->placement.position), 1e-3);
    const sinew_frame_trs *bones = (const sinew_frame_trs *)decoded->floats;
    /* The stream's accuracy is for model space, and a bone and its parent may be off in opposite ways. */
    for (int bone = 0; bone < actor->pose.rig->bone_count; bone++)
        bench_agree("a decoded bone", angle_between(sinew_pose_get(&actor->pose, bone).rotation, bones[bone].rotation),
                    2 * 0.0087);
}

void check_frame(const crowd *c) {
    sinew_error err;
    sinew_compact_reader reader;
    cJSON *layout = sinew_json_parse(c->layout->bytes.data, c->layout->bytes.size, &err);
    if (!layout || !sinew_compact_reader_init(&reader, sinew_json_get(layout, "params"), &err) ||
        (c->key && !sinew_compact_read(&reader, c->key->bytes.data, c->key->bytes.size, &err)) ||
        !sinew_compact_read(&reader, c->frame->bytes.data, c->frame->bytes.size, &err))
        bench_fail("the frame does not decode: %s", err.message);
    bench_agree("the actors in the frame", (double)reader.actor_count - (double)count_of(c), 0);
    for (size_t i = 0; i < count_of(c); i++)
        check_decoded(actor_at(c, i), &reader.actors[i].now);
    sinew_compact_reader_free(&reader);
    cJSON_Delete(layout);
}

void check_each_part_matters(const sinew_rig *rig) {
    const int ticks = 10;
    crowd whole = crowd_start(rig, 1);
    crowd_tick(&whole, ticks);
    const sinew_list *solvers = &actor_at(&whole, 0)->solvers;
    for (size_t i = 0; i <= solvers->count; i++) {
        crowd lacking = crowd_start(rig, 1);
        const char *part = i < solvers->count ? sinew_solver_name(solvers->items[i]) : "blend";
        if (i < solvers->count)
            bench_stage_call(&lacking.stage, "solver.remove", "{\"actor\": \"walker.0\", \"solver\": \"%s\"}", part);
        else
            bench_stage_call(&lacking.stage, "actor.play", "{\"actor\": \"walker.0\", \"at\": 0}");
        crowd_tick(&lacking, ticks);
        if (difference(actor_at(&whole, 0), actor_at(&lacking, 0)) < 1e-3)
            bench_fail("\"%s\" changes nothing", part);
        crowd_close(&lacking);
    }
    crowd_close(&whole);
}
