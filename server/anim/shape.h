/* Vertices as the skinning kernels want them: eight to a batch, with each component side by side. */
#pragma once

#include "server/anim/rig_source.h"

typedef struct sinew_points {
    float axes[3][SINEW_LANES];
} __attribute__((aligned(32))) sinew_points;

static inline void sinew_points_get(const sinew_points *points, int vertex, float out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = points[vertex / SINEW_LANES].axes[axis][vertex % SINEW_LANES];
}

/* One of the joints that move each vertex of a batch. */
typedef struct sinew_influence {
    float weights[SINEW_LANES];
    int32_t joints[SINEW_LANES];
} __attribute__((aligned(32))) sinew_influence;

typedef struct sinew_shape {
    int vertex_count;
    int batch_count;
    const sinew_points *positions; /* [batch_count] */

    /* Batch i has the influences from starts[i] to before starts[i + 1]: as many as its busiest vertex needs. A
     * vertex's come strongest first, and their weights sum to 1. Both are NULL if the shape cannot be skinned. */
    const int *starts;
    const sinew_influence *influences;

    int target_count;
    const sinew_offsets *targets;
} sinew_shape;

/* All that it refers to is in `arena`. */
sinew_shape sinew_shape_bake(const sinew_shape_source *source, sinew_arena *arena);
