/* A dual quaternion holds only a turn and a shift. So for dual-quaternion skinning each joint's matrix is split into a
 * stretch, which is blended linearly and applied first, and a motion. The stretch takes all scale, shear and mirroring.
 */
#pragma once

#include "server/anim/rig.h"
#include "server/anim/skin_kernels.h"

/* Turns `matrices`, the skin matrices of the skin's joints, into their stretches, and fills `motions`. */
void sinew_stretch_split(const sinew_skin *skin, sinew_affine *matrices, sinew_dual_quat *motions);
