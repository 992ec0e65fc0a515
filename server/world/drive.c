#include "server/world/drive.h"

#include <stdlib.h>

#include "protocol/memory.h"

void sinew_drive_add(sinew_actor *actor) {
    sinew_drive *drive = sinew_alloc(1, sizeof *drive);
    drive->robot = actor->pose.rig->robot;
    drive->pose = &actor->pose;
    size_t count = (size_t)drive->robot->joint_count;
    drive->servos = sinew_alloc(count, sizeof *drive->servos);
    drive->memories = sinew_alloc(count, sizeof *drive->memories);
    drive->roles = sinew_alloc(count, sizeof *drive->roles);
    drive->limits = sinew_alloc(count, sizeof *drive->limits);
    drive->values = sinew_alloc(count, sizeof *drive->values);
    drive->before = sinew_alloc(count, sizeof *drive->before);
    drive->goals = sinew_alloc(count, sizeof *drive->goals);
    actor->drive = drive;
    sinew_drive_arrange(actor);
    sinew_drive_show(drive);
}

void sinew_drive_free(sinew_drive *drive) {
    if (!drive)
        return;
    free(drive->servos);
    free(drive->memories);
    free(drive->roles);
    free(drive->limits);
    free(drive->values);
    free(drive->before);
    free(drive->goals);
    free(drive);
}

sinew_robot_part sinew_part_of(const sinew_actor *actor, int index) {
    if (index == SINEW_NO_ARM)
        return (sinew_robot_part){actor, index};
    const sinew_solver *solver = actor->solvers.items[index];
    return (sinew_robot_part){
        actor, index, solver, solver->plan->params, (sinew_arm_memory *)solver->state, sinew_solver_targets(solver)[0]};
}

sinew_robot_part sinew_part_following(const sinew_stage *stage, const sinew_target *target) {
    for (size_t i = 0; target->users > 0 && i < stage->robots.count; i++) {
        const sinew_actor *actor = stage->robots.items[i];
        for (int index = 0; index < (int)actor->solvers.count; index++) {
            if (sinew_part_of(actor, index).target == target)
                return sinew_part_of(actor, index);
        }
    }
    return (sinew_robot_part){0};
}

/* The first arm that solves for it, or else the first that carries it. */
static void assign(const sinew_actor *actor, int joint, double max_lag) {
    sinew_drive *drive = actor->drive;
    sinew_arm_joint best = {.limits = sinew_arm_limits_within(drive->robot, joint, SINEW_USUAL_VELOCITY,
                                                              SINEW_USUAL_ACCELERATION, SINEW_USUAL_JERK)};
    sinew_joint_role *role = &drive->roles[joint];
    role->arm = SINEW_NO_ARM;
    for (int index = 0; index < (int)actor->solvers.count; index++) {
        const sinew_arm_joint *offer = &sinew_part_of(actor, index).params->joints[joint];
        if (offer->tie > best.tie) {
            best = *offer;
            role->arm = index;
        }
    }
    role->solved = best.tie == SINEW_TIE_SOLVED;
    role->max_lag = role->arm == SINEW_NO_ARM ? sinew_arm_lag_of(drive->robot, joint, max_lag) : best.max_lag;
    drive->limits[joint] = best.limits;
}

void sinew_drive_arrange(const sinew_actor *actor) {
    sinew_drive *drive = actor->drive;
    drive->feedback = false;
    drive->report_timeout = INFINITY;
    double max_lag = INFINITY;
    for (int index = 0; index < (int)actor->solvers.count; index++) {
        const sinew_arm_params *arm = sinew_part_of(actor, index).params;
        drive->feedback |= arm->feedback;
        if (arm->feedback) {
            drive->report_timeout = fmin(drive->report_timeout, arm->report_timeout);
            max_lag = fmin(max_lag, arm->max_lag);
        }
    }
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        if (drive->robot->joints[joint].leader < 0)
            assign(actor, joint, max_lag);
        else
            drive->roles[joint].arm = SINEW_NO_ARM;
        if (!drive->feedback)
            drive->memories[joint].is_found = 0;
    }
}

bool sinew_drive_is_at_rest(const sinew_drive *drive) {
    bool rests = true;
    for (int joint = 0; rests && joint < drive->robot->joint_count; joint++)
        rests = sinew_servo_at_rest(&drive->servos[joint]);
    return rests;
}

bool sinew_part_is_at_rest(const sinew_robot_part *arm) {
    const sinew_drive *drive = arm->actor->drive;
    for (int dof = 0; dof < arm->params->chain.dof_count; dof++) {
        int joint = arm->params->chain.dofs[dof].joint;
        if (drive->roles[joint].arm == arm->index && !sinew_servo_at_rest(&drive->servos[joint]))
            return false;
    }
    return true;
}

bool sinew_part_has_way_to_go(const sinew_robot_part *part) {
    const sinew_drive *drive = part->actor->drive;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        const sinew_servo *servo = &drive->servos[joint];
        if (drive->roles[joint].arm != part->index || drive->memories[joint].has_goal == 0)
            continue;
        double destination = sinew_servo_destination(servo, &drive->limits[joint], drive->memories[joint].goal);
        if (!sinew_servo_at_rest(servo) || fabs(servo->position - destination) > 1e-9)
            return true;
    }
    return false;
}

sinew_placement sinew_part_base(const sinew_robot_part *arm) {
    const sinew_actor *actor = arm->actor;
    sinew_placement base = sinew_anchor_in_room((sinew_anchor){(sinew_actor *)actor, arm->params->chain.base});
    base.scale = actor->shown.scale;
    return base;
}

sinew_rigid sinew_part_tool(const sinew_robot_part *arm) {
    double q[SINEW_MAX_DOF];
    sinew_placement base = sinew_part_base(arm);
    sinew_robot_chain_gather(&arm->params->chain, arm->actor->drive->values, q);
    return sinew_placement_rigid_out(&base, sinew_robot_chain_pose(&arm->params->chain, q));
}

bool sinew_drive_moves_frame(const sinew_actor *actor, int joint, sinew_anchor frame) {
    while (frame.actor && frame.actor != actor)
        frame = frame.actor->attachment.frame;
    int link = actor->drive->robot->joints[joint].bone;
    return frame.actor && frame.bone >= 0 && sinew_rig_is_at_or_below(actor->pose.rig, link, frame.bone);
}

void sinew_drive_place(sinew_drive *drive, int joint, double position) {
    sinew_servo *servo = &drive->servos[joint];
    drive->jumps += servo->position != position || !sinew_servo_at_rest(servo);
    *servo = (sinew_servo){.position = position};
    drive->memories[joint].has_goal = drive->memories[joint].goal = 0;
}

void sinew_drive_show(const sinew_drive *drive) {
    const sinew_robot *robot = drive->robot;
    for (int joint = 0; joint < robot->joint_count; joint++)
        drive->values[joint] = drive->servos[joint].position;
    sinew_robot_follow(robot, drive->values);

    for (int joint = 0; joint < robot->joint_count; joint++) {
        int link = robot->joints[joint].bone;
        sinew_rigid exact = sinew_robot_local(robot, drive->values, link);
        sinew_transform local = {.scale = {1, 1, 1}};
        sinew_vec_store_floats(exact.position, local.translation);
        sinew_quat_store_floats(exact.rotation, local.rotation);
        sinew_pose_set(drive->pose, link, &local);
    }
}
