/* What a robot actor has beside its pose: its commanded and measured joints. Metres, radians and seconds.
 *
 * Every joint is moved by a servo exactly once in each of the room's ticks, whatever the timeline does, so no command
 * to the room can break a limit. A robot's solvers are all arms. Each joint belongs to one of them, or to none. */
#pragma once

#include "server/solvers/arm.h"
#include "server/world/solver.h"
#include "server/world/target.h"

enum {
    SINEW_NO_ARM = -1
};

/* What is saved of a joint beside its servo, so all doubles. */
typedef struct sinew_joint_memory {
    double has_goal, goal; /* of joint.move. It stays after the joint has arrived */
    double has_report, measured;
    double silence;  /* ticks since that report */
    double is_found; /* 1 while its command stems from a report */
} sinew_joint_memory;

/* What follows from the solvers, and what belongs to connections. */
typedef struct sinew_joint_role {
    int arm;     /* an index into the actor's solvers, or SINEW_NO_ARM */
    bool solved; /* by that arm; otherwise it is only carried */
    double max_lag;
    uint64_t reporter; /* a client, or 0 */
    bool orphaned;     /* its reporter has left */
    sinew_send_time last_move;
} sinew_joint_role;

struct sinew_drive {
    const sinew_robot *robot;
    sinew_pose *pose; /* the actor's */

    /* Each has an item for every joint. A mimic's servo is unused. */
    sinew_servo *servos;
    sinew_joint_memory *memories;
    sinew_joint_role *roles;
    sinew_servo_limits *limits;
    double *values;          /* the servos' positions, and the mimics' */
    sinew_servo *before;     /* scratch */
    sinew_servo_goal *goals; /* scratch */

    sinew_reason stopped; /* none, or what has latched */
    sinew_reason reason;  /* why the joints of no arm last halted */
    bool feedback;        /* some arm requires it */
    double report_timeout;

    uint64_t holder;  /* of the joints of no arm, or 0 */
    uint64_t expires; /* a tick */
    uint64_t stepped; /* the last tick that moved it */
    uint32_t jumps;
    bool leaving; /* its owner has left, and it goes once it is at rest */
};

/* One arm of a robot, or with a NULL `params` the joints of no arm. */
typedef struct sinew_robot_part {
    const sinew_actor *actor;
    int index;
    const sinew_solver *solver;
    const sinew_arm_params *params;
    sinew_arm_memory *memory;
    sinew_target *target;
} sinew_robot_part;

/* `index` is from SINEW_NO_ARM to the last of the actor's solvers. */
sinew_robot_part sinew_part_of(const sinew_actor *actor, int index);

/* The arm that follows the target. Its `actor` is NULL if none does. */
sinew_robot_part sinew_part_following(const sinew_stage *stage, const sinew_target *target);

/* Whether the joints that an arm solves for are at rest. */
bool sinew_part_is_at_rest(const sinew_robot_part *arm);

/* Whether one of its joints has yet to reach a goal. */
bool sinew_part_has_way_to_go(const sinew_robot_part *part);

/* An arm's base link in the room, and its tool, at the commanded joints. */
sinew_placement sinew_part_base(const sinew_robot_part *arm);
sinew_rigid sinew_part_tool(const sinew_robot_part *arm);

/* Gives a robot actor its drive, with every joint at 0. The second takes NULL. */
void sinew_drive_add(sinew_actor *actor);
void sinew_drive_free(sinew_drive *drive);

/* After any change of the actor's solvers: works out whose each joint is, and its limits. */
void sinew_drive_arrange(const sinew_actor *actor);

bool sinew_drive_is_at_rest(const sinew_drive *drive);

/* Whether the joint carries `frame` along, on a link or on a prop of one. */
bool sinew_drive_moves_frame(const sinew_actor *actor, int joint, sinew_anchor frame);

/* Puts one joint there at once, at rest. Follow it with sinew_drive_show. */
void sinew_drive_place(sinew_drive *drive, int joint, double position);

/* Brings `values` and the actor's pose up to date with the servos. */
void sinew_drive_show(const sinew_drive *drive);

/* The joint whose servo moves this one. */
static inline int sinew_drive_leader(const sinew_drive *drive, int joint) {
    int leader = drive->robot->joints[joint].leader;
    return leader >= 0 ? leader : joint;
}

/* Whether the joint's command may go out. */
static inline bool sinew_drive_commands(const sinew_drive *drive, int joint) {
    return !drive->feedback || drive->memories[sinew_drive_leader(drive, joint)].is_found != 0;
}

/* Moves the robot by one tick, unless this tick has already. Allocates nothing. */
void sinew_drive_step(sinew_room *room, sinew_actor *actor);
