/* Where a pose puts a rig's vertices, worked out on the CPU: morphed, then skinned. */
#pragma once

#include "server/anim/pose.h"
#include "server/anim/skin_kernels.h"

typedef enum sinew_skinning {
    SINEW_SKINNING_LINEAR,
    SINEW_SKINNING_RIGID,
    SINEW_SKINNING_DUAL_QUATERNION,
} sinew_skinning;

/* By value, and ending in NULL. */
extern const char *const sinew_skinning_names[];

/* The working memory for one pose. */
typedef struct sinew_skinner {
    const sinew_skin_kernels *kernels;
    const sinew_pose *pose; /* borrowed */
    sinew_skinning method;
    sinew_affine *models;      /* by bone */
    sinew_affine **matrices;   /* by skin, then joint: the skin matrices, or for dual quaternions their stretches */
    sinew_dual_quat **motions; /* likewise, for dual quaternions */
    sinew_points *points;      /* enough for the largest part */
    sinew_points *morphed;     /* likewise */
    sinew_arena arena;
} sinew_skinner;

/* The pose must not change while the skinner is in use. */
void sinew_skinner_init(sinew_skinner *skinner, const sinew_pose *pose, sinew_skinning method);
void sinew_skinner_free(sinew_skinner *skinner);

/* The vertices of one of the rig's parts, in model space, for sinew_shape_point to read. They last until the next call.
 * Allocates nothing. */
const sinew_points *sinew_skinner_run(sinew_skinner *skinner, const sinew_part *part);
