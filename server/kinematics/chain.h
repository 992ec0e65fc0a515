/* The joints between a base link and a tip link of a robot. Poses are in the base's space. `q` always has a number for
 * each degree of freedom. A chain is plain data that may be copied, and nothing here allocates. */
#pragma once

#include "server/kinematics/robot.h"

enum {
    SINEW_MAX_DOF = 32 /* and as many moving joints in one chain, mimics too */
};

/* One moving joint on the way. Its value is multiplier × q[dof] + offset. */
typedef struct sinew_chain_step {
    sinew_rigid origin; /* in the space of the step before, or of the base; it takes in the fixed joints between */
    sinew_vec axis;
    sinew_joint_type type;
    int joint; /* the robot's */
    int dof;
    double multiplier, offset;
} sinew_chain_step;

/* A joint that is solved for: one on the way, or the leader of a mimic on the way, wherever that sits. */
typedef struct sinew_dof {
    int joint; /* the robot's; never a mimic */
    double lower, upper, velocity;
    bool slides;   /* it is in metres */
    bool periodic; /* a whole turn of it leaves the tip where it was */
} sinew_dof;

typedef struct sinew_robot_chain {
    int base, tip; /* links */
    int step_count;
    int dof_count; /* at least 1 */
    sinew_chain_step steps[SINEW_MAX_DOF];
    sinew_dof dofs[SINEW_MAX_DOF]; /* in the order in which the steps first use them */
    sinew_rigid end;               /* the tip in the last step's space. Multiply it by a tool's offset to add one. */
} sinew_robot_chain;

/* How fast the tip's origin moves and the tip turns, in the base's space, for a unit of speed of one joint. */
typedef struct sinew_jacobian_column {
    sinew_vec linear, angular;
} sinew_jacobian_column;

/* The base is above the tip, or fixed to a link that is. Fails if the rig is no robot, or nothing moves between. */
bool sinew_robot_chain_init(sinew_robot_chain *chain, const sinew_rig *rig, int base, int tip, sinew_error *err);

/* The tip. No value is clamped. */
sinew_rigid sinew_robot_chain_pose(const sinew_robot_chain *chain, const double *q);

/* The same, and fills `frames`, of step_count, with the link that each step moves. */
sinew_rigid sinew_robot_chain_frames(const sinew_robot_chain *chain, const double *q, sinew_rigid *frames);

/* The same, and fills `columns`, of dof_count. */
sinew_rigid sinew_robot_chain_jacobian(const sinew_robot_chain *chain, const double *q, sinew_jacobian_column *columns);

/* Between `q` and the values of all the robot's joints. The second leaves mimics to sinew_robot_follow. */
void sinew_robot_chain_gather(const sinew_robot_chain *chain, const double *values, double *q);
void sinew_robot_chain_scatter(const sinew_robot_chain *chain, const double *q, double *values);
