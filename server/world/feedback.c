#include "server/world/feedback.h"

static const double whole_turn = 6.283185307179586;

static bool is_late(const sinew_room *room, const sinew_drive *drive, int joint) {
    return drive->memories[joint].silence > (double)sinew_room_ticks(room, drive->report_timeout);
}

sinew_reason sinew_feedback_fault(const sinew_room *room, const sinew_drive *drive, int joint) {
    if (!drive->feedback)
        return SINEW_REASON_NONE;
    if (drive->roles[joint].orphaned)
        return SINEW_REASON_CONTROLLER_LEFT;
    if (drive->memories[joint].is_found == 0)
        return SINEW_REASON_NO_REPORT;
    return is_late(room, drive, joint) ? SINEW_REASON_REPORTS_STOPPED : SINEW_REASON_NONE;
}

sinew_reason sinew_feedback_fault_of(const sinew_room *room, const sinew_robot_part *part) {
    const sinew_drive *drive = part->actor->drive;
    sinew_reason fault = SINEW_REASON_NONE;
    for (int joint = 0; drive->feedback && fault == SINEW_REASON_NONE && joint < drive->robot->joint_count; joint++) {
        bool counts = part->params ? part->params->joints[joint].tie == SINEW_TIE_SOLVED
                                   : drive->roles[joint].arm == SINEW_NO_ARM && drive->memories[joint].has_goal != 0;
        if (counts)
            fault = sinew_feedback_fault(room, drive, joint);
    }
    return fault;
}

bool sinew_feedback_check_reporter(const sinew_room *room, const sinew_actor *actor, int joint, uint64_t caller,
                                   sinew_error *err) {
    const sinew_drive *drive = actor->drive;
    uint64_t reporter = drive->roles[joint].reporter;
    if (!drive->feedback || reporter == 0 || reporter == caller || is_late(room, drive, joint))
        return true;
    return sinew_fail(err, SINEW_ERROR_CLAIMED, "joint \"%s\" of robot \"%s\" is reported by client %llu",
                      drive->robot->joints[joint].name, actor->name, (unsigned long long)reporter);
}

/* A joint that turns without end may be reported within any one turn. */
static double lag_of(const sinew_drive *drive, int joint) {
    double lag = drive->memories[joint].measured - drive->servos[joint].position;
    return fabs(drive->robot->joints[joint].type == SINEW_JOINT_CONTINUOUS ? remainder(lag, whole_turn) : lag);
}

static bool is_halted(const sinew_actor *actor, int joint) {
    const sinew_joint_role *role = &actor->drive->roles[joint];
    return role->solved && sinew_part_of(actor, role->arm).memory->mode == SINEW_MODE_HALTED &&
           sinew_servo_at_rest(&actor->drive->servos[joint]);
}

void sinew_feedback_take(const sinew_room *room, const sinew_actor *actor, int joint, double measured,
                         uint64_t caller) {
    sinew_drive *drive = actor->drive;
    sinew_joint_memory *memory = &drive->memories[joint];
    sinew_joint_role *role = &drive->roles[joint];
    bool was_late = drive->feedback && is_late(room, drive, joint);
    memory->has_report = 1;
    memory->measured = measured;
    memory->silence = 0;
    role->reporter = caller;
    if (!drive->feedback || drive->robot->joints[joint].leader >= 0)
        return;

    /* A held command does not follow small errors, or a robot that sags under its weight would sink. */
    bool was_moved = is_halted(actor, joint) && (was_late || lag_of(drive, joint) > role->max_lag);
    if (memory->is_found == 0 || was_moved) {
        sinew_drive_place(drive, joint, measured);
        memory->is_found = 1;
        role->orphaned = false;
    }
}

void sinew_feedback_start_joint(sinew_drive *drive, int joint) {
    if (drive->feedback && sinew_servo_at_rest(&drive->servos[joint]))
        sinew_drive_place(drive, joint, drive->memories[joint].measured);
}

void sinew_feedback_start_arm(const sinew_robot_part *arm) {
    sinew_drive *drive = arm->actor->drive;
    if (!drive->feedback || !sinew_part_is_at_rest(arm))
        return;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        if (drive->roles[joint].arm == arm->index && drive->roles[joint].solved)
            sinew_feedback_start_joint(drive, joint);
    }
    sinew_drive_show(drive);
}

bool sinew_feedback_step(const sinew_actor *actor) {
    const sinew_drive *drive = actor->drive;
    bool lags = false;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        sinew_joint_memory *memory = &drive->memories[joint];
        const sinew_joint_role *role = &drive->roles[joint];
        memory->silence += memory->has_report;
        /* The next controller may find the robot elsewhere, and must not be given this command. */
        if (role->orphaned && sinew_servo_at_rest(&drive->servos[joint]))
            memory->is_found = 0;
        if (memory->is_found != 0 && role->solved && sinew_part_of(actor, role->arm).memory->mode != SINEW_MODE_HALTED)
            lags |= lag_of(drive, joint) > role->max_lag;
    }
    return lags;
}

void sinew_feedback_client_left(const sinew_actor *actor, uint64_t client, bool fleeting) {
    const sinew_drive *drive = actor->drive;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        sinew_joint_role *role = &drive->roles[joint];
        if (role->reporter != client)
            continue;
        role->reporter = 0;
        role->orphaned = drive->memories[joint].is_found != 0 && !fleeting;
        if (role->orphaned)
            drive->memories[joint].has_goal = drive->memories[joint].goal = 0;
    }
}

bool sinew_feedback_has_begun(const sinew_drive *drive) {
    bool begun = false;
    for (int joint = 0; !begun && joint < drive->robot->joint_count; joint++)
        begun = drive->memories[joint].is_found != 0;
    return begun;
}
