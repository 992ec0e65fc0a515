/* What a robot does in a tick. Nothing here allocates. */
#include <string.h>

#include "server/kinematics/lookout.h"
#include "server/world/condition.h"
#include "server/world/interlock.h"
#include "server/world/supervision.h"

/* The share of the cap on tip speed that is aimed for, as the joints do not follow a change of pace at once. */
static const double cruise = 0.95;

static bool is_tracking(const sinew_robot_part *part) {
    return part->params && (part->memory->mode == SINEW_MODE_ATTENDED || part->memory->mode == SINEW_MODE_UNATTENDED);
}

/* The share of the way to their goals that the joints may cover in a second, if the tool is to keep to its cap. */
static double haste_for(const sinew_robot_part *arm) {
    const sinew_drive *drive = arm->actor->drive;
    const sinew_robot_chain *chain = &arm->params->chain;
    if (arm->params->max_tip_speed == 0)
        return INFINITY;
    double q[SINEW_MAX_DOF];
    sinew_jacobian_column columns[SINEW_MAX_DOF];
    sinew_robot_chain_gather(chain, drive->values, q);
    sinew_robot_chain_jacobian(chain, q, columns);
    sinew_vec way = {0};
    for (int dof = 0; dof < chain->dof_count; dof++) {
        int joint = chain->dofs[dof].joint;
        if (drive->roles[joint].arm != arm->index || drive->memories[joint].has_goal == 0)
            continue;
        double goal =
            sinew_servo_destination(&drive->servos[joint], &drive->limits[joint], drive->memories[joint].goal);
        way = sinew_vec_step(way, columns[dof].linear, goal - q[dof]);
    }
    double length = sinew_vec_length(way);
    return length > 0 ? cruise * arm->params->max_tip_speed / length : INFINITY;
}

/* Moves those of the part's joints that it solves for, or the others, but for any that its tracker will. */
static void move_joints(const sinew_robot_part *part, bool solved, double dt) {
    const sinew_drive *drive = part->actor->drive;
    if (solved && is_tracking(part))
        return;
    int count = 0;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        if (drive->roles[joint].arm != part->index || drive->roles[joint].solved != solved)
            continue;
        if (drive->memories[joint].has_goal != 0)
            drive->goals[count++] = (sinew_servo_goal){joint, drive->memories[joint].goal};
        else
            sinew_servo_brake(&drive->servos[joint], dt);
    }
    if (count > 0)
        sinew_servos_step(drive->servos, drive->limits, drive->goals, count, solved ? haste_for(part) : INFINITY, dt);
}

static sinew_keep_out keep_out_of(const sinew_room *room, const sinew_robot_part *arm) {
    const sinew_arm_params *params = arm->params;
    const sinew_scenery *scenery = &room->stage.scenery;
    sinew_collider level = {SINEW_PLANE, {0, params->floor, 0}, {0, params->floor, 0}, {0, 1, 0}};
    return (sinew_keep_out){
        .has_workspace = params->has_workspace,
        .workspace_min = sinew_vec_of(params->workspace.min),
        .workspace_max = sinew_vec_of(params->workspace.max),
        .base = sinew_part_base(arm),
        .has_floor = params->has_floor || scenery->has_floor,
        .floor = params->has_floor ? level : scenery->floor,
        .colliders = scenery->colliders,
        .collider_count = scenery->collider_count,
        .tip_radius = params->tool_radius,
        .link_radius = params->link_radius,
    };
}

/* A bit for each of the chain's degrees of freedom that another arm moves. */
static uint32_t foreign_to(const sinew_robot_part *arm) {
    uint32_t foreign = 0;
    for (int dof = 0; dof < arm->params->chain.dof_count; dof++) {
        if (arm->actor->drive->roles[arm->params->chain.dofs[dof].joint].arm != arm->index)
            foreign |= 1U << dof;
    }
    return foreign;
}

static void track(const sinew_room *room, const sinew_robot_part *arm, double dt) {
    const sinew_arm_params *params = arm->params;
    const sinew_drive *drive = arm->actor->drive;
    const sinew_goal *goal = &arm->target->goal;
    sinew_keep_out keep_out = keep_out_of(room, arm);
    sinew_arm told = {
        .chain = &params->chain,
        .limits = drive->limits,
        .foreign = foreign_to(arm),
        .max_tip_speed = params->max_tip_speed,
        .rest = params->rest ? params->rest_posture : NULL,
        .keep_out = sinew_keep_out_is_empty(&keep_out) ? NULL : &keep_out,
    };
    /* A rotation that comes or goes is no motion to be smoothed. */
    if (arm->memory->turns != goal->has_rotation)
        arm->memory->tracker = (sinew_tracker){0};
    arm->memory->turns = goal->has_rotation;
    sinew_rigid in_room = {sinew_vec_of(goal->position), sinew_quat_of(goal->rotation)};
    sinew_rigid target = sinew_placement_rigid_in(&keep_out.base, in_room);
    sinew_tracker_step(&arm->memory->tracker, &told, drive->servos, target, goal->has_rotation, dt);
}

/* The arm's chain has had to brake, so whatever was moving a joint of it is put off. */
static void note_block(const sinew_robot_part *arm, sinew_barrier barrier) {
    for (int dof = 0; dof < arm->params->chain.dof_count; dof++) {
        int owner = arm->actor->drive->roles[arm->params->chain.dofs[dof].joint].arm;
        sinew_robot_part mover = sinew_part_of(arm->actor, owner);
        if (mover.memory->mode == SINEW_MODE_JOINTS)
            sinew_arm_halt(&mover, sinew_reason_of_barrier(barrier));
        else
            mover.memory->tracker = (sinew_tracker){0};
    }
}

/* A tracker checks its own motion. This checks the rest: goals of joints, and joints that arms share. */
static void look_out(const sinew_room *room, const sinew_actor *actor, double dt) {
    const sinew_drive *drive = actor->drive;
    bool braked[SINEW_MAX_SOLVERS] = {0};
    bool overruled = false; /* what trackers checked no longer holds */
    for (int index = 0; index < (int)actor->solvers.count; index++) {
        sinew_robot_part arm = sinew_part_of(actor, index);
        if (braked[index] || (!overruled && arm.memory->mode != SINEW_MODE_JOINTS && foreign_to(&arm) == 0))
            continue;
        sinew_keep_out keep_out = keep_out_of(room, &arm);
        sinew_pairing cause;
        if (sinew_keep_out_is_empty(&keep_out) ||
            sinew_lookout_admit(&keep_out, &arm.params->chain, drive->before, drive->servos, dt, &cause))
            continue;
        note_block(&arm, cause.barrier);
        braked[index] = overruled = true;
        index = -1; /* the others' paths have changed */
    }
}

static void move(const sinew_room *room, const sinew_actor *actor, double dt) {
    int arm_count = (int)actor->solvers.count;
    for (int index = SINEW_NO_ARM; index < arm_count; index++) {
        sinew_robot_part part = sinew_part_of(actor, index);
        move_joints(&part, false, dt);
        move_joints(&part, true, dt);
    }
    for (int index = 0; index < arm_count; index++) {
        sinew_robot_part arm = sinew_part_of(actor, index);
        if (!is_tracking(&arm))
            continue;
        if (arm.params->chain.base != 0)
            sinew_drive_show(actor->drive); /* its base may have moved in this tick */
        track(room, &arm, dt);
    }
    look_out(room, actor, dt);
}

static bool is_finite(const sinew_actor *actor) {
    const sinew_drive *drive = actor->drive;
    bool finite = true;
    for (size_t i = 0; i < actor->solvers.count; i++)
        finite = finite && sinew_solver_is_sound(actor->solvers.items[i]);
    for (int joint = 0; joint < drive->robot->joint_count; joint++)
        finite = finite && isfinite(drive->servos[joint].position) && isfinite(drive->servos[joint].velocity);
    return finite;
}

static void brake_from_before(const sinew_actor *actor, double dt) {
    const sinew_drive *drive = actor->drive;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        drive->servos[joint] = drive->before[joint];
        sinew_servo_brake(&drive->servos[joint], dt);
    }
    for (int index = 0; index < (int)actor->solvers.count; index++)
        sinew_part_of(actor, index).memory->tracker = (sinew_tracker){0};
}

void sinew_drive_step(sinew_room *room, sinew_actor *actor) {
    sinew_drive *drive = actor->drive;
    if (drive->stepped == room->tick)
        return;
    drive->stepped = room->tick;
    double dt = 1 / room->rate;
    if (!room->seeking)
        sinew_robot_supervise(room, actor);

    memcpy(drive->before, drive->servos, (size_t)drive->robot->joint_count * sizeof *drive->servos);
    if (room->seeking)
        brake_from_before(actor, dt);
    else
        move(room, actor, dt);
    if (!is_finite(actor)) {
        room->resets++;
        sinew_robot_halt(actor, SINEW_REASON_CHANGED);
        brake_from_before(actor, dt);
    }
    sinew_drive_show(drive);
}
