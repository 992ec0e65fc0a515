/* Where things are in a rig's rest pose. All is in model space, unless it says otherwise. */
#pragma once

#include "server/anim/doubles.h"
#include "server/anim/rig.h"

sinew_vec sinew_rest_position(const sinew_rig *rig, int bone);

sinew_quat sinew_rest_local_rotation(const sinew_rig *rig, int bone);

/* A direction, along the bone's own axes before its scale. Zero if a zero scale above it has flattened space. */
sinew_vec sinew_rest_direction_in(const sinew_rig *rig, int bone, sinew_vec direction);

/* False for a node that lies beside a humanoid's skeleton, such as a camera. */
bool sinew_rest_is_of_body(const sinew_rig *rig, int bone);

/* The longest side of the box round the body's bones. */
double sinew_rest_size(const sinew_rig *rig);

typedef struct sinew_body_axes {
    sinew_vec up, left, ahead; /* at right angles, and unit length */
} sinew_body_axes;

/* How a humanoid stands. Any other rig counts as facing +Z, with +Y up. */
sinew_body_axes sinew_rest_body_axes(const sinew_rig *rig);

/* The same in another pose, given as each bone's model matrix. */
sinew_body_axes sinew_posed_body_axes(const sinew_rig *rig, const sinew_affine *model);

enum {
    SINEW_MAX_FEET = 16
};

/* Fills `feet`, and returns their count. They are a humanoid's, or for any other rig
 * that stands on the floor at 0, the bones at which from two to SINEW_MAX_FEET limbs come down to it. */
int sinew_rest_feet(const sinew_rig *rig, int feet[SINEW_MAX_FEET]);
