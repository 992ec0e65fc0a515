/* Where a bone is in model space, with its rotation kept apart from its scale. It is exact unless a bone is turned
 * below an uneven scale. */
#pragma once

#include "server/anim/transform.h"

typedef struct sinew_bone_frame {
    sinew_quat rotation;
    sinew_vec position;
    sinew_vec scale;
} sinew_bone_frame;

#define SINEW_MODEL_FRAME ((sinew_bone_frame){.rotation.w = 1, .scale = {1, 1, 1}})

static inline sinew_vec sinew_vec_times(sinew_vec a, sinew_vec b) {
    return (sinew_vec){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* `frames` is by bone, and bone -1 is model space. */
static inline sinew_bone_frame sinew_frame_of(const sinew_bone_frame *frames, int bone) {
    return bone < 0 ? SINEW_MODEL_FRAME : frames[bone];
}

static inline sinew_bone_frame sinew_frame_below(sinew_bone_frame parent, const sinew_transform *local) {
    sinew_quat rotation = {sinew_vec_of_floats(local->rotation), local->rotation[3]};
    sinew_vec offset = sinew_vec_times(parent.scale, sinew_vec_of_floats(local->translation));
    return (sinew_bone_frame){sinew_quat_mul(parent.rotation, rotation),
                              sinew_vec_add(parent.position, sinew_quat_rotate(parent.rotation, offset)),
                              sinew_vec_times(parent.scale, sinew_vec_of_floats(local->scale))};
}

/* A point of model space, in the frame's own. An axis with next to no scale comes out as zero. */
static inline sinew_vec sinew_frame_point_in(sinew_bone_frame frame, sinew_vec point) {
    const double least = 1e-12;
    sinew_vec turned = sinew_quat_rotate(sinew_quat_undo(frame.rotation), sinew_vec_sub(point, frame.position));
    return (sinew_vec){fabs(frame.scale.x) > least ? turned.x / frame.scale.x : 0,
                       fabs(frame.scale.y) > least ? turned.y / frame.scale.y : 0,
                       fabs(frame.scale.z) > least ? turned.z / frame.scale.z : 0};
}
