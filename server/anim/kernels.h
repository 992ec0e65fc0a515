/* The SIMD kernels. They keep no state and allocate nothing. */
#pragma once

#include "server/anim/lanes.h"

typedef struct sinew_kernels {
    const char *name;

    /* Moves the listed blocks of `pose` toward their tracks at `time`, by `weight`. At 1 the pose is not read. A time
     * outside a track's keys holds the nearest. */
    void (*sample)(const sinew_block *blocks, const sinew_track *tracks, int count, float time, float weight,
                   sinew_group *pose);

    /* Moves the listed blocks of `pose` toward those of `other`, by `weight`. At 1 the pose is not read. */
    void (*blend)(const sinew_block *blocks, int count, const sinew_group *other, float weight, sinew_group *pose);

    /* For the lanes from `first` to before `end`: out[bone] = out[parent] × local, with `root` above the roots. */
    void (*compose)(const sinew_lane *lanes, int first, int end, const sinew_group *pose, const sinew_affine *root,
                    sinew_affine *out);

    /* *out = *a × *b. `out` may be either. */
    void (*multiply)(const sinew_affine *a, const sinew_affine *b, sinew_affine *out);
} sinew_kernels;

/* SSE2, NEON or plain C. */
extern const sinew_kernels sinew_kernels_baseline;
/* On x86-64 only. */
extern const sinew_kernels sinew_kernels_avx2;

/* The fastest set that this CPU runs. */
const sinew_kernels *sinew_kernels_best(void);
