/* One implementation of the workload. A side that cannot go on calls bench_fail. */
#pragma once

#include "tests/bench/poses/workload.h"

typedef struct side {
    const char *name;
    double goal; /* how many times sinew's time this side should take */

    /* Bones are numbered as in the rig if true, and as in its source if not. A skin's are in its own order. */
    bool in_rig_order;

    /* `work` outlives the state that is returned. */
    void *(*open)(const workload *work);

    /* Runs further ticks, fills the zeroed `totals` as workload_consume does, and returns the CPU seconds taken. */
    double (*run)(void *state, int ticks, double *totals);

    /* The last tick's matrices: each bone of each actor. */
    void (*read)(void *state, sinew_affine *matrices);

    void (*close)(void *state);
} side;

extern const side side_sinew;
extern const side side_cglm;
extern const side side_three;
