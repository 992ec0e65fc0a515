/* An arm made linear at one posture: the joint motion that moves its tip as wanted, within its bounds. */
#pragma once

#include "server/kinematics/arm.h"
#include "server/kinematics/fit.h"
#include "server/kinematics/forecast.h"

enum {
    SINEW_MAX_CONTACTS = 12 /* the nearest ones count */
};

/* What stays the same over a tick. */
typedef struct sinew_build {
    const sinew_arm *arm;
    double reach;       /* no tip is further from the first joint */
    double turn_length; /* the metres that a radian of error counts as; 0 for a target with no rotation */
    bool position_first;
    bool has_spare_joints;
    double lower[SINEW_MAX_DOF], upper[SINEW_MAX_DOF];
    double reluctance[SINEW_MAX_DOF]; /* 1, or more for a slow joint that others can stand in for */
} sinew_build;

sinew_build sinew_build_of(const sinew_arm *arm, bool has_rotation);

typedef struct sinew_stride {
    const sinew_build *build;
    double q[SINEW_MAX_DOF];
    sinew_rigid tip;
    sinew_jacobian_column columns[SINEW_MAX_DOF];
    sinew_fit fit;
    sinew_clearance contacts[SINEW_MAX_CONTACTS];
    int contact_count;
    sinew_bound bounds[SINEW_MAX_BOUNDS]; /* one for each contact, and then joints' limits */
    int bound_count;
} sinew_stride;

/* How far off obstacles the tip's path is planned, in metres. */
#define SINEW_KEEP_OUT_MARGIN 0.002

/* Heeds obstacles that are nearer than `within`. */
void sinew_stride_prepare(sinew_stride *stride, const sinew_build *build, const double *q, double within);

typedef struct sinew_allowance {
    double share;   /* of the room to any limit or obstacle that a motion may use up */
    double retreat; /* metres by which it backs out of an obstacle, at most */
    double time;    /* seconds that it has. A slow joint that others can stand in for does what it can in those */
} sinew_allowance;

/* The joint motion for the tip's `motion`. Where that leaves a choice it is `preferred`. It is damped in proportion to
 * the motion, so it is short where the arm is singular. Foreign joints get 0. */
void sinew_stride_solve(sinew_stride *stride, sinew_screw motion, const double *preferred, sinew_allowance allowance,
                        double *x);

/* Changes a long joint motion `x` a little, so that the tip sets out along `motion`, and not into an obstacle. */
void sinew_stride_amend(sinew_stride *stride, sinew_screw motion, sinew_allowance allowance, double *x);

/* The limit or obstacle that the last answer leans on, if any. */
sinew_arm_reason sinew_stride_hindrance(const sinew_stride *stride);

/* How the tip moves with `x`. */
sinew_screw sinew_stride_effect(const sinew_stride *stride, const double *x);

/* For each joint, how fast it takes the arm away from singular postures: the slope of the logarithm of
 * manipulability, rounded off so that it is finite at them. */
void sinew_stride_dexterity(sinew_stride *stride, double *slopes);
