/* Vertices as the skinning kernels want them: eight to a batch, with each component side by side. Those that have the
 * same joints stand together, so that a joint's matrix is loaded once for them all. */
#pragma once

#include "server/anim/rig_source.h"

typedef struct sinew_points {
    float axes[3][SINEW_LANES];
} __attribute__((aligned(32))) sinew_points;

enum {
    SINEW_MAX_SKIN_PATCHES = 262144 /* in a rig. Each is padded to whole batches, so this bounds the memory. */
};

/* The vertices that one set of joints moves. The lanes past its end repeat its last vertex. */
typedef struct sinew_skin_patch {
    int first, end; /* its batches */
    int joint_count;
    uint16_t joints[SINEW_MAX_INFLUENCES];
    const float (*weights)[SINEW_LANES]; /* by joint, then by batch. None is 0, and a vertex's sum to 1 */
} sinew_skin_patch;

typedef struct sinew_shape {
    int vertex_count;
    int batch_count;
    const int *places;             /* by the source's vertex: where it stands here, counted in lanes */
    const sinew_points *positions; /* [batch_count] */

    int patch_count;                         /* 0 if the shape cannot be skinned */
    const sinew_skin_patch *patches;         /* by rising count of joints, and then by falling size */
    const int32_t (*strongest)[SINEW_LANES]; /* by batch: each vertex's strongest joint, or the first of equals */

    int target_count;
    const sinew_offsets *targets; /* their `vertices` are places */
} sinew_shape;

/* One of the source's vertices, from the shape's `positions` or from what a kernel has made of them. */
static inline void sinew_shape_point(const sinew_shape *shape, const sinew_points *points, int vertex, float out[3]) {
    int place = shape->places[vertex];
    for (int axis = 0; axis < 3; axis++)
        out[axis] = points[place / SINEW_LANES].axes[axis][place % SINEW_LANES];
}

/* All that it refers to is in `arena`. False if it would have more than `most_patches`. */
bool sinew_shape_bake(const sinew_shape_source *source, int most_patches, sinew_arena *arena, sinew_shape *shape);
