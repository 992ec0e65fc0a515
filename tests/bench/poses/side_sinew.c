/* A room, set up by commands and ticked as the server ticks it, with one stream of matrices. */
#include <stdlib.h>
#include <string.h>

#include "protocol/frame.h"
#include "protocol/memory.h"
#include "tests/bench/poses/side.h"
#include "tests/bench/report/stage.h"

typedef struct stage {
    const workload *work;
    bench_stage on;
} stage;

static void add_target(stage *s, const char *name, int number, const vec3 position) {
    bench_stage_call(&s->on, "target.add", "{\"target\": \"%s%d\", \"position\": [%.9g, %.9g, %.9g]}", name, number,
                     position[0], position[1], position[2]);
}

/* The head has no limits and follows at once, as the peers' does. */
static void add_solvers(stage *s) {
    const workload *work = s->work;
    add_target(s, "gaze", 0, work->gaze_target);
    for (int leg = 0; leg < 2; leg++) {
        add_target(s, "foot", leg, work->foot_targets[leg]);
        add_target(s, "knee", leg, work->knee_poles[leg]);
    }
    for (int actor = 0; actor < work->actor_count; actor++) {
        for (int leg = 0; leg < 2; leg++)
            bench_stage_call(&s->on, "solver.add",
                             "{\"actor\": \"%d\", \"solver\": \"leg%d\", \"type\": \"two_bone\", \"tip\": \"%sFoot\", "
                             "\"target\": \"foot%d\", \"pole\": \"knee%d\"}",
                             actor, leg, leg == 0 ? "left" : "right", leg, leg);
        bench_stage_call(
            &s->on, "solver.add",
            "{\"actor\": \"%d\", \"solver\": \"aim\", \"type\": \"look_at\", \"root\": \"head\", \"target\": "
            "\"gaze0\", "
            "\"limits\": false, \"speed\": 1e6}",
            actor);
    }
}

static void *open_stage(const workload *work) {
    stage *s = sinew_alloc(1, sizeof *s);
    *s = (stage){work, bench_stage_open(work->rig, WORKLOAD_RATE)};
    for (int actor = 0; actor < work->actor_count; actor++) {
        bench_stage_call(&s->on, "actor.add", "{\"actor\": \"%d\", \"rig\": \"model\"}", actor);
        for (int layer = 0; layer < WORKLOAD_CLIPS; layer++)
            bench_stage_call(
                &s->on, "actor.play",
                "{\"actor\": \"%d\", \"layer\": %d, \"clip\": %d, \"time\": %.17g, \"weight\": %.9g, \"fade\": 0}",
                actor, layer, work->clips[layer], workload_phase(work, actor, layer), layer == 0 ? 1 : work->weight);
    }
    if (work->solves)
        add_solvers(s);
    bench_stage_call(&s->on, "stream.open", "{\"format\": \"matrices\", \"space\": \"%s\"}",
                     work->solves ? "skin" : "model");
    return s;
}

/* The bones of the frame that the last tick posted. */
static const sinew_affine *frame_matrices(const stage *s) {
    const sinew_outbox *outbox = &s->on.room->outbox;
    if (outbox->count != 1 || outbox->posts[0].kind != SINEW_POST_FRAME)
        bench_fail("a tick did not post exactly one frame");
    const char *frame = outbox->posts[0].blob->bytes.data;
    const sinew_frame_header *header = (const sinew_frame_header *)frame;
    return (const sinew_affine *)(frame + header->body_offset + header->actor_count * sizeof(sinew_frame_placement) +
                                  header->target_count * sizeof(sinew_frame_target));
}

static double run(void *state, int ticks, double *totals) {
    stage *s = state;
    int bones = workload_matrix_count(s->work);
    double start = bench_thread_cpu();
    for (int tick = 0; tick < ticks; tick++) {
        sinew_outbox_clear(&s->on.room->outbox);
        sinew_room_tick(s->on.room, true);
        const sinew_affine *matrices = frame_matrices(s);
        for (ptrdiff_t actor = 0; actor < s->work->actor_count; actor++)
            workload_consume(&matrices[actor * bones].rows[1][3], 12, bones, totals);
    }
    return bench_thread_cpu() - start;
}

static void read_matrices(void *state, sinew_affine *matrices) {
    const stage *s = state;
    memcpy(matrices, frame_matrices(s),
           (size_t)s->work->actor_count * workload_matrix_count(s->work) * sizeof *matrices);
}

static void close_stage(void *state) {
    stage *s = state;
    sinew_room_free(s->on.room);
    free(s);
}

const side side_sinew = {"sinew", 0, true, open_stage, run, read_matrices, close_stage};
