/* The `arm` solver: which joints of a robot follow a target, and within what. It writes no pose. Its robot steps it,
 * together with the robot's other arms, because they share the joints. Metres, radians and seconds. */
#pragma once

#include "protocol/joint_frame.h"
#include "server/kinematics/tracker.h"
#include "server/solvers/solver.h"

/* For an arm that is given none, and for the joints of no arm. */
#define SINEW_USUAL_VELOCITY 3.0
#define SINEW_USUAL_ACCELERATION 10.0
#define SINEW_USUAL_JERK 500.0
#define SINEW_USUAL_TIMEOUT 0.25

typedef enum sinew_joint_tie {
    SINEW_TIE_NONE,
    SINEW_TIE_CARRIED, /* it hangs below the chain, as a gripper does */
    SINEW_TIE_SOLVED,
} sinew_joint_tie;

/* What an arm makes of one of the robot's joints. */
typedef struct sinew_arm_joint {
    sinew_joint_tie tie;
    sinew_servo_limits limits;
    double max_lag;
} sinew_arm_joint;

typedef struct sinew_arm_tool {
    double position[3], rotation[4];
} sinew_arm_tool;

typedef struct sinew_arm_box {
    double min[3], max[3];
} sinew_arm_box;

typedef struct sinew_arm_params {
    sinew_ref base, tip, target;
    sinew_arm_tool tool;
    double max_velocity, max_acceleration, max_jerk;
    const cJSON *limits;
    double max_tip_speed;
    const cJSON *rest;
    sinew_arm_box workspace;
    double floor, tool_radius, link_radius;
    double timeout, max_age;
    bool feedback;
    double report_timeout, max_lag;

    /* What follows from those. */
    sinew_robot_chain chain; /* it ends at the tool */
    sinew_arm_joint *joints; /* for each of the robot's */
    double rest_posture[SINEW_MAX_DOF];
    bool has_workspace, has_floor;
} sinew_arm_params;

typedef enum sinew_arm_mode {
    SINEW_MODE_HALTED,
    SINEW_MODE_ATTENDED,   /* it follows its target for as long as updates come */
    SINEW_MODE_UNATTENDED, /* it follows it with none */
    SINEW_MODE_JOINTS,     /* its joints go to their goals */
} sinew_arm_mode;

/* The solver's state, so all doubles. */
typedef struct sinew_arm_memory {
    double mode;      /* a sinew_arm_mode */
    double reason;    /* a sinew_reason: why it last halted, or none */
    double silence;   /* ticks since the last command */
    double must_rest; /* 1 until it is at rest, if it may follow no command before */
    double spent;     /* 1 if it is not to take up its target's tween by itself */
    double turns;     /* 1 if the target had a rotation when it was last tracked */
    sinew_tracker tracker;
} sinew_arm_memory;

extern const sinew_solver_type sinew_arm_solver;

/* The limits of a joint that is no mimic, if its velocity is also to stay within the robot's own. */
sinew_servo_limits sinew_arm_limits_within(const sinew_robot *robot, int joint, double velocity, double acceleration,
                                           double jerk);

/* An arm's `max_lag`, in the joint's own units. */
double sinew_arm_lag_of(const sinew_robot *robot, int joint, double max_lag);

/* Fills `joints`, for a chain that is ready. */
bool sinew_arm_bind_joints(sinew_arm_params *arm, const sinew_binding *binding, sinew_error *err);

/* The row of one joint's entry in `limits`. */
extern const sinew_param sinew_arm_limit_item;
