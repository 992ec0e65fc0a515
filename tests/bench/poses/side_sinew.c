/* A room, set up by commands and ticked as the server ticks it, with one stream of matrices. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/frame.h"
#include "protocol/memory.h"
#include "server/world/room.h"
#include "tests/bench/poses/side.h"

typedef struct stage {
    const workload *work;
    sinew_rig_use rig;
    sinew_room *room;
} stage;

static const sinew_rig_use *find_rig(void *user, const char *name, sinew_error *err) {
    (void)name;
    (void)err;
    return &((const stage *)user)->rig;
}

static SINEW_PRINTF(3) void call(stage *s, const char *method, const char *params_format, ...) {
    char params[256];
    va_list args;
    va_start(args, params_format);
    vsnprintf(params, sizeof params, params_format, args);
    va_end(args);

    sinew_error err;
    sinew_rig_finder finder = {find_rig, s};
    sinew_command *command = sinew_command_new(sinew_room_method_find(method), cJSON_Parse(params), 1, &finder, &err);
    if (!command)
        bench_fail("%s: %s", method, err.message);
    command->unused_id = 1;
    sinew_room_apply(s->room, command);
    if (command->error.code != SINEW_OK)
        bench_fail("%s: %s", method, command->error.message);
    sinew_outbox_clear(&s->room->outbox);
}

static void add_target(stage *s, const char *name, int number, const vec3 position) {
    call(s, "target.add", "{\"target\": \"%s%d\", \"position\": [%.9g, %.9g, %.9g]}", name, number, position[0],
         position[1], position[2]);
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
            call(s, "solver.add",
                 "{\"actor\": \"%d\", \"solver\": \"leg%d\", \"type\": \"two_bone\", \"tip\": \"%sFoot\", "
                 "\"target\": \"foot%d\", \"pole\": \"knee%d\"}",
                 actor, leg, leg == 0 ? "left" : "right", leg, leg);
        call(s, "solver.add",
             "{\"actor\": \"%d\", \"solver\": \"aim\", \"type\": \"look_at\", \"root\": \"head\", \"target\": "
             "\"gaze0\", "
             "\"limits\": false, \"speed\": 1e6}",
             actor);
    }
}

static void *open_stage(const workload *work) {
    stage *s = sinew_alloc(1, sizeof *s);
    *s = (stage){work, {work->rig, 1}, sinew_room_new("main", WORKLOAD_RATE, false)};
    for (int actor = 0; actor < work->actor_count; actor++) {
        call(s, "actor.add", "{\"actor\": \"%d\", \"rig\": \"model\"}", actor);
        for (int layer = 0; layer < WORKLOAD_CLIPS; layer++)
            call(s, "actor.play",
                 "{\"actor\": \"%d\", \"layer\": %d, \"clip\": %d, \"time\": %.17g, \"weight\": %.9g, \"fade\": 0}",
                 actor, layer, work->clips[layer], workload_phase(work, actor, layer), layer == 0 ? 1 : work->weight);
    }
    if (work->solves)
        add_solvers(s);
    call(s, "stream.open", "{\"format\": \"matrices\", \"space\": \"%s\"}", work->solves ? "skin" : "model");
    return s;
}

/* The bones of the frame that the last tick posted. */
static const sinew_affine *frame_matrices(const stage *s) {
    const sinew_outbox *outbox = &s->room->outbox;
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
        sinew_outbox_clear(&s->room->outbox);
        sinew_room_tick(s->room, true);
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
    sinew_room_free(s->room);
    free(s);
}

const side side_sinew = {"sinew", 0, true, open_stage, run, read_matrices, close_stage};
