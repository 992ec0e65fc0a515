#include "server/world/interlock.h"

#include "server/world/feedback.h"

sinew_reason sinew_interlock_of(const sinew_room *room, const sinew_robot_part *part) {
    const sinew_drive *drive = part->actor->drive;
    if (drive->stopped != SINEW_REASON_NONE)
        return drive->stopped;
    if (room->stage.winding_down)
        return SINEW_REASON_STOPPED;
    sinew_reason feedback = sinew_feedback_fault_of(room, part);
    if (feedback != SINEW_REASON_NONE)
        return feedback;
    if (room->stage.paused)
        return SINEW_REASON_PAUSED;
    if (!part->params)
        return SINEW_REASON_NONE;
    if (part->solver->weight.to == 0)
        return SINEW_REASON_OFF;
    bool must_rest = part->memory->must_rest != 0 && !sinew_part_is_at_rest(part);
    return must_rest ? (sinew_reason)part->memory->reason : SINEW_REASON_NONE;
}

static const char *explain(sinew_reason reason) {
    switch (reason) {
    case SINEW_REASON_STOPPED:
        return "it has been stopped; robot.reset ends that";
    case SINEW_REASON_LAG:
        return "it was stopped for lagging behind its commands; robot.reset ends that";
    case SINEW_REASON_NO_REPORT:
        return "it requires feedback, and joint.report has not yet given all these joints";
    case SINEW_REASON_REPORTS_STOPPED:
        return "it requires feedback, and its reports have stopped";
    case SINEW_REASON_CONTROLLER_LEFT:
        return "it requires feedback, and its controller has disconnected";
    case SINEW_REASON_PAUSED:
        return "the room is paused; room.resume ends that";
    case SINEW_REASON_OFF:
        return "its arm has a weight of 0";
    default:
        return "it is braking, and must come to rest first";
    }
}

bool sinew_interlock_refuse(const sinew_actor *actor, sinew_reason reason, sinew_error *err) {
    return reason == SINEW_REASON_NONE ||
           sinew_fail(err, SINEW_ERROR_BAD_STATE, "robot \"%s\" cannot move: %s", actor->name, explain(reason));
}

void sinew_part_drop_goals(const sinew_robot_part *part, bool only_solved) {
    const sinew_drive *drive = part->actor->drive;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        const sinew_joint_role *role = &drive->roles[joint];
        if (role->arm == part->index && (role->solved || !only_solved))
            drive->memories[joint].has_goal = drive->memories[joint].goal = 0;
    }
}

/* These are shown for as long as they last, and are no reason for anything afterwards. */
static bool is_interlock(sinew_reason reason) {
    return reason == SINEW_REASON_PAUSED || reason >= SINEW_REASON_OFF;
}

static sinew_reason to_remember(sinew_reason reason) {
    return is_interlock(reason) ? SINEW_REASON_NONE : reason;
}

void sinew_arm_halt(const sinew_robot_part *arm, sinew_reason reason) {
    sinew_arm_memory *memory = arm->memory;
    bool suspends = reason == SINEW_REASON_PAUSED || reason == SINEW_REASON_OFF || reason == SINEW_REASON_CHANGED;
    if (!suspends || arm->actor->drive->feedback)
        memory->spent = 1;
    if (memory->mode != SINEW_MODE_HALTED)
        memory->tracker = (sinew_tracker){0};
    memory->mode = SINEW_MODE_HALTED;
    memory->silence = 0;
    arm->target->clutch.caller = 0;
    sinew_part_drop_goals(arm, true);

    bool needs_rest = reason == SINEW_REASON_OVERLOADED || reason == SINEW_REASON_CHANGED;
    if (needs_rest || memory->must_rest == 0)
        memory->reason = to_remember(reason);
    if (needs_rest)
        memory->must_rest = 1;
}

void sinew_part_halt(const sinew_robot_part *part, sinew_reason reason) {
    if (part->params)
        sinew_arm_halt(part, reason);
    else
        part->actor->drive->reason = to_remember(reason);
    sinew_part_drop_goals(part, false);
}

void sinew_robot_halt(const sinew_actor *actor, sinew_reason reason) {
    for (int index = SINEW_NO_ARM; index < (int)actor->solvers.count; index++) {
        sinew_robot_part part = sinew_part_of(actor, index);
        sinew_part_halt(&part, reason);
    }
}

void sinew_arm_engage(const sinew_robot_part *arm, sinew_arm_mode mode) {
    sinew_arm_memory *memory = arm->memory;
    if (memory->mode == SINEW_MODE_HALTED) {
        sinew_feedback_start_arm(arm);
        arm->target->clutch.caller = 0;
    }
    bool tracked = memory->mode == SINEW_MODE_ATTENDED || memory->mode == SINEW_MODE_UNATTENDED;
    if (tracked && mode == SINEW_MODE_JOINTS)
        memory->tracker = (sinew_tracker){0};
    if (mode == SINEW_MODE_JOINTS) {
        memory->spent = 1;
        arm->target->clutch.caller = 0;
    } else {
        sinew_part_drop_goals(arm, true);
    }
    memory->mode = mode;
    memory->reason = SINEW_REASON_NONE;
    memory->silence = memory->must_rest = 0;
}

void sinew_arms_start_round(const sinew_room *room) {
    for (size_t i = 0; i < room->stage.robots.count; i++) {
        const sinew_actor *actor = room->stage.robots.items[i];
        for (int index = 0; !actor->drive->feedback && index < (int)actor->solvers.count; index++) {
            sinew_arm_memory *memory = sinew_part_of(actor, index).memory;
            if (memory->reason == SINEW_REASON_OVERLOADED)
                memory->spent = 0;
        }
    }
}
