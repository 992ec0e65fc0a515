/* The SIMD kernels for skinning. Each moves a shape's batches `from` one array `to` another. They keep no state and
 * allocate nothing. The arrays of matrices and the like have an item for each joint of the skin. */
#pragma once

#include "server/anim/shape.h"

/* A turn and then a shift, as a unit dual quaternion. Each half is x, y, z, w. */
typedef struct sinew_dual_quat {
    float real[4];
    float dual[4];
} sinew_dual_quat;

typedef struct sinew_skin_kernels {
    const char *name;

    /* By one matrix. */
    void (*transform)(const sinew_shape *shape, const sinew_affine *matrix, const sinew_points *from, sinew_points *to);

    /* By the matrix of each vertex's strongest joint. */
    void (*rigid)(const sinew_shape *shape, const sinew_affine *matrices, const sinew_points *from, sinew_points *to);

    /* By the weighted sum of the matrices. */
    void (*linear)(const sinew_shape *shape, const sinew_affine *matrices, const sinew_points *from, sinew_points *to);

    /* By the normalised, weighted sum of the motions, each taken the short way round from the strongest. The two
     * arrays may be one. */
    void (*screw)(const sinew_shape *shape, const sinew_dual_quat *motions, const sinew_points *from, sinew_points *to);
} sinew_skin_kernels;

extern const sinew_skin_kernels sinew_skin_kernels_baseline;
/* On x86-64 only. */
extern const sinew_skin_kernels sinew_skin_kernels_avx2;

/* The fastest set that this CPU runs. */
const sinew_skin_kernels *sinew_skin_kernels_best(void);
