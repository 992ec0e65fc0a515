/* What a tracker is told about an arm, and what it tells. Poses are the tip's, in the base's space. */
#pragma once

#include "server/kinematics/keep_out.h"
#include "server/kinematics/servo.h"

/* All is borrowed, and may change between ticks. */
typedef struct sinew_arm {
    const sinew_robot_chain *chain;   /* its `end` takes in the tool's offset */
    const sinew_servo_limits *limits; /* for each of the robot's joints; only the chain's are read */
    uint32_t foreign;                 /* bit i: the chain's dof i is not this arm's to move, and moves under it */
    double max_tip_speed;             /* m/s; 0 for no cap */
    const double *rest; /* for each dof, where spare joints tend as the tip moves; NULL for where tracking began */
    const sinew_keep_out *keep_out; /* or NULL */
} sinew_arm;

typedef enum sinew_arm_status {
    SINEW_ARM_TRACKING,
    SINEW_ARM_LIMITED,
    SINEW_ARM_UNREACHABLE,
    SINEW_ARM_BLOCKED,
} sinew_arm_status;

typedef enum sinew_arm_cause {
    SINEW_CAUSE_NONE,
    SINEW_CAUSE_LOWER_LIMIT, /* this and the next three are of a joint */
    SINEW_CAUSE_UPPER_LIMIT,
    SINEW_CAUSE_VELOCITY,
    SINEW_CAUSE_ACCELERATION,
    SINEW_CAUSE_TIP_SPEED,
    SINEW_CAUSE_POSITION, /* out of reach */
    SINEW_CAUSE_ROTATION,
    SINEW_CAUSE_KEEP_OUT,
} sinew_arm_cause;

/* Why the tip is not on its target. */
typedef struct sinew_arm_reason {
    sinew_arm_cause cause;
    int joint;             /* the robot's */
    sinew_pairing pairing; /* for SINEW_CAUSE_KEEP_OUT */
} sinew_arm_reason;

sinew_arm_status sinew_arm_status_of(sinew_arm_reason reason);

/* A sentence that names the joint or the obstacle; empty while tracking. `collider_name` is as for
 * sinew_pairing_describe. */
void sinew_arm_reason_describe(sinew_arm_reason reason, const sinew_rig *rig, const sinew_robot_chain *chain,
                               const char *collider_name, char *text, size_t size);

static inline bool sinew_arm_moves(const sinew_arm *arm, int dof) {
    return !(arm->foreign >> dof & 1U);
}

static inline const sinew_servo_limits *sinew_arm_limits(const sinew_arm *arm, int dof) {
    return &arm->limits[arm->chain->dofs[dof].joint];
}
