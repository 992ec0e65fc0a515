/* The search behind ik.h. It runs one descent in each SIMD lane, on a form of the chain that suits that: every axis is
 * Z, and lengths are in units of the chain's size, so that one tuning serves a finger and a gantry. */
#pragma once

#include "server/kinematics/chain.h"

typedef struct sinew_ik_joint {
    sinew_rigid origin;
    bool slides;
    bool shares_dof; /* with an earlier joint */
    int dof;
    double multiplier, offset;
} sinew_ik_joint;

typedef struct sinew_ik_range {
    double lower, upper;
    bool periodic;
} sinew_ik_range;

typedef struct sinew_ik_arm {
    int joint_count;
    int dof_count;
    double size; /* metres in a unit of length */
    sinew_ik_joint joints[SINEW_MAX_DOF];
    sinew_ik_range ranges[SINEW_MAX_DOF];
    sinew_rigid end;
} sinew_ik_arm;

/* In the arm's units. */
typedef struct sinew_ik_problem {
    const sinew_ik_arm *arm;
    sinew_rigid goal;
    bool position_only;
    double position_tolerance, rotation_tolerance;
    double seed[SINEW_MAX_DOF];
} sinew_ik_problem;

typedef struct sinew_ik_kernels {
    const char *name;
    /* Fills `q` with a solution; or returns false, with the best that it met. */
    bool (*search)(const sinew_ik_problem *problem, double *q);
    /* Replaces `q` by the joints of the nearest pose, where a radian counts as the length `radian`. */
    void (*approach)(const sinew_ik_problem *problem, double radian, double *q);
} sinew_ik_kernels;

extern const sinew_ik_kernels sinew_ik_kernels_baseline, sinew_ik_kernels_avx2;

/* `value` within its range. A periodic one is first moved by whole turns, to be as near to `seed` as the range allows.
 */
static inline double sinew_ik_fit(const sinew_ik_range *range, double value, double seed) {
    const double turn = 2 * M_PI;
    if (range->periodic) {
        double near = value + turn * rint((sinew_clamp(seed, range->lower, range->upper) - value) / turn);
        if (near < range->lower && near + turn <= range->upper)
            near += turn;
        else if (near > range->upper && near - turn >= range->lower)
            near -= turn;
        if (near >= range->lower && near <= range->upper)
            return near;
    }
    return sinew_clamp(value, range->lower, range->upper);
}
