#include "server/world/feedback.h"

static const double whole_turn = 6.283185307179586;

/* Of `max_lag`: a joint that is this near its command only sags or trails, and starts from the command. Otherwise an
 * arm would sink a little with each start. */
static const double sag_share = 1.0 / 6;

static bool is_late(const sinew_room *room, const sinew_drive *drive, int joint) {
    return drive->memories[joint].silence > (double)sinew_room_ticks(room, drive->report_timeout);
}

sinew_reason sinew_feedback_fault(const sinew_room *room, const sinew_drive *drive, int joint) {
    if (!drive->feedback)
        return SINEW_REASON_NONE;
    if (drive->roles[joint].orphaned)
        return SINEW_REASON_CONTROLLER_LEFT;
    if (is_late(room, drive, joint))
        return SINEW_REASON_REPORTS_STOPPED;
    return drive->memories[joint].is_found == 0 ? SINEW_REASON_NO_REPORT : SINEW_REASON_NONE;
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

/* A joint that turns without end may be reported within any one turn. This is the one nearest to its command. */
static double found_at(const sinew_drive *drive, int joint) {
    double measured = drive->memories[joint].measured;
    if (drive->robot->joints[joint].type != SINEW_JOINT_CONTINUOUS || drive->memories[joint].is_found == 0)
        return measured;
    return measured + whole_turn * round((drive->servos[joint].position - measured) / whole_turn);
}

static double lag_of(const sinew_drive *drive, int joint) {
    return fabs(found_at(drive, joint) - drive->servos[joint].position);
}

/* A joint that an arm only carries is a gripper's, which may stall. */
static bool may_stall(const sinew_drive *drive, int joint) {
    return drive->roles[joint].arm != SINEW_NO_ARM && !drive->roles[joint].solved;
}

static bool is_driven(const sinew_actor *actor, int joint) {
    const sinew_joint_role *role = &actor->drive->roles[joint];
    if (role->solved)
        return sinew_part_of(actor, role->arm).memory->mode != SINEW_MODE_HALTED;
    return actor->drive->memories[joint].has_goal != 0 && !sinew_servo_at_rest(&actor->drive->servos[joint]);
}

static bool is_halted(const sinew_actor *actor, int joint) {
    return !may_stall(actor->drive, joint) && !is_driven(actor, joint) &&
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
        sinew_drive_place(drive, joint, found_at(drive, joint));
        memory->is_found = 1;
        role->orphaned = false;
    }
}

void sinew_feedback_start_joint(sinew_drive *drive, int joint) {
    bool is_astray = lag_of(drive, joint) > sag_share * drive->roles[joint].max_lag;
    if (drive->feedback && is_astray && sinew_servo_at_rest(&drive->servos[joint]))
        sinew_drive_place(drive, joint, found_at(drive, joint));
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

bool sinew_feedback_step(const sinew_room *room, const sinew_actor *actor) {
    const sinew_drive *drive = actor->drive;
    bool lags = false;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        sinew_joint_memory *memory = &drive->memories[joint];
        const sinew_joint_role *role = &drive->roles[joint];
        memory->silence += memory->has_report;
        if (!drive->feedback)
            continue;
        /* The next controller may find the robot elsewhere, and must not be given this command. */
        if ((role->orphaned || is_late(room, drive, joint)) && sinew_servo_at_rest(&drive->servos[joint]))
            memory->is_found = 0;
        if (memory->is_found != 0 && !may_stall(drive, joint) && is_driven(actor, joint))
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
