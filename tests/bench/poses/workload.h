/* The work that every side of the benchmark does: each tick, for each actor, sample a walk and a run at the actor's own
 * phases, blend them, and write every bone's model-space matrix. With `solves` it then puts both feet on targets, turns
 * the head to another, and writes the skin's matrices instead. */
#pragma once

#include "server/anim/rig.h"
#include "tests/bench/report/report.h"

enum {
    WORKLOAD_RATE = 60, /* ticks a second */
    WORKLOAD_CLIPS = 2,
};

typedef struct workload {
    const char *path;
    sinew_rig_source source;
    const sinew_rig *rig;
    int clips[WORKLOAD_CLIPS]; /* the walk and the run */
    float weight;              /* of the run */
    int actor_count;

    bool solves;
    int feet[2], head; /* numbered as in the rig's source */
    vec3 foot_targets[2], knee_poles[2], gaze_target;
    versor head_rest; /* in model space */
} workload;

workload workload_load(const char *path);
void workload_free(workload *work);

/* The matrices that an actor has after a tick. */
static inline int workload_matrix_count(const workload *work) {
    return work->solves ? work->rig->skins[0].bone_count : work->rig->bone_count;
}

/* Where an actor is in one of the two clips, in seconds, before the first tick. */
double workload_phase(const workload *work, int actor, int clip);

/* What every side does with an actor's matrices after each tick: adds each bone's height to that bone's total. The
 * heights are `stride` floats apart. */
void workload_consume(const float *heights, int stride, int bone_count, double *totals);
