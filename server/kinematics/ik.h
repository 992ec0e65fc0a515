/* One-shot inverse kinematics: joints that put a chain's tip at a pose. It may jump to another branch, so it is for
 * planning and not for tracking. It allocates nothing and reads no clock: the same question gets the same answer. */
#pragma once

#include "server/kinematics/ik_kernels.h"

#define SINEW_IK_TOLERANCE 1e-5 /* metres, and radians */

/* A chain made ready. It is only read, so any thread may solve with it. */
typedef struct sinew_ik {
    sinew_robot_chain chain;
    sinew_ik_arm arm;
    const sinew_ik_kernels *kernels;
} sinew_ik;

typedef struct sinew_ik_goal {
    sinew_rigid pose; /* of the tip, in the base's space */
    bool position_only;
} sinew_ik_goal;

typedef struct sinew_ik_answer {
    bool solved;             /* both errors are within the tolerance */
    double q[SINEW_MAX_DOF]; /* within the limits, solved or not */
    double position_error;   /* metres, by forward kinematics of `q` */
    double rotation_error;   /* radians, likewise; 0 for a position alone */
} sinew_ik_answer;

void sinew_ik_init(sinew_ik *ik, const sinew_robot_chain *chain);

/* Of the solutions that it meets, gives the nearest to `seed`, which may be outside the limits, or NULL for mid-range.
 * With none, it gives the nearest pose that it finds, where a radian counts as 0.1 m. */
void sinew_ik_solve(const sinew_ik *ik, const sinew_ik_goal *goal, const double *seed, sinew_ik_answer *answer);
