/* Placing, moving, measuring and stopping a robot's joints. */
#include "server/world/feedback.h"
#include "server/world/interlock.h"
#include "server/world/joint_stream.h"
#include "server/world/operator.h"
#include "server/world/players.h"

typedef struct joint_args {
    const char *actor;
    const cJSON *joints;
    double sent;
    uint64_t stream;
} joint_args;

typedef joint_args set_args, move_args, report_args, stop_args;

static const sinew_param any_number = {.type = SINEW_NUMBER};

#define FIELD(name) SINEW_FIELD(joint_args, name)
#define JOINTS_ROW \
    { FIELD(joints), SINEW_MAP, SINEW_REQUIRED, "By name, in radians or metres.", .inner = &any_number }
static const sinew_param set_params[] = {SINEW_ACTOR_ROW(joint_args), JOINTS_ROW, {0}};
static const sinew_param move_params[] = {SINEW_ACTOR_ROW(joint_args), JOINTS_ROW, SINEW_SENT_ROW(joint_args), {0}};
static const sinew_param report_params[] = {
    SINEW_ACTOR_ROW(joint_args),
    JOINTS_ROW,
    {FIELD(stream), SINEW_SERIAL, SINEW_OPTIONAL, "A joint stream of the caller's, whose `units` the values are in."},
    {0},
};
static const sinew_param stop_params[] = {
    {FIELD(actor), SINEW_NAME, SINEW_OPTIONAL, "The robot. By default all in the room."},
    {0},
};
#undef JOINTS_ROW
#undef FIELD

static sinew_actor *find_robot(const sinew_room *room, const char *name, sinew_error *err) {
    sinew_actor *actor = sinew_actor_find(&room->stage, name, err);
    if (!actor || actor->drive)
        return actor;
    sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "actor \"%s\" is no robot: its rig is not from a URDF", name);
    return NULL;
}

/* The robot, if the caller may change it and it has all the joints that are named. */
static sinew_actor *find_with_joints(const sinew_room *room, const sinew_command *command, bool mimics_too,
                                     sinew_error *err) {
    const joint_args *args = command->args;
    sinew_actor *actor = find_robot(room, args->actor, err);
    if (!actor || !sinew_actor_check_owner(actor, command, err))
        return NULL;
    for (const cJSON *item = args->joints->child; item; item = item->next) {
        int joint = 0;
        bool known = mimics_too ? sinew_rig_resolve_joint(actor->pose.rig, item->string, &joint, err)
                                : sinew_rig_resolve_leader(actor->pose.rig, item->string, &joint, err);
        if (!known) {
            sinew_error_prefix(err, "actor \"%s\"", actor->name);
            return NULL;
        }
    }
    return actor;
}

static int joint_of(const sinew_actor *actor, const cJSON *item) {
    return sinew_robot_find_joint(actor->drive->robot, item->string);
}

static bool set_joints(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_actor *actor = find_with_joints(room, command, false, err);
    if (!actor || !sinew_operator_check_all(actor, command, err) ||
        !sinew_interlock_refuse(actor, actor->drive->stopped, err))
        return false;
    sinew_drive *drive = actor->drive;
    if (sinew_feedback_has_begun(drive))
        return sinew_fail(err, SINEW_ERROR_BAD_STATE,
                          "robot \"%s\" is where its controller reports it, and cannot be placed; use joint.move",
                          actor->name);
    sinew_robot_halt(actor, SINEW_REASON_IDLE);
    for (int joint = 0; joint < drive->robot->joint_count; joint++)
        sinew_drive_place(drive, joint, drive->servos[joint].position);
    for (const cJSON *item = ((const joint_args *)command->args)->joints->child; item; item = item->next)
        sinew_drive_place(drive, joint_of(actor, item), item->valuedouble);
    sinew_drive_show(drive);
    sinew_watch_actor(room, actor, SINEW_MOVED);
    return true;
}

static sinew_reason hindrance_of(const sinew_room *room, const sinew_robot_part *part, int joint) {
    sinew_reason interlock = sinew_interlock_of(room, part);
    return interlock != SINEW_REASON_NONE ? interlock : sinew_feedback_fault(room, part->actor->drive, joint);
}

/* A timed call that finds the robot halted is passed over, as nobody waits for its answer. */
static bool check_goal(const sinew_room *room, const sinew_command *command, const sinew_actor *actor, int joint,
                       sinew_error *err) {
    const sinew_joint_role *role = &actor->drive->roles[joint];
    sinew_robot_part part = sinew_part_of(actor, role->arm);
    double max_age = part.params ? part.params->max_age : SINEW_USUAL_TIMEOUT;
    return sinew_operator_check(&part, command, err) &&
           (command->caller == SINEW_SCENE_CALLER ||
            sinew_interlock_refuse(actor, hindrance_of(room, &part, joint), err)) &&
           sinew_send_time_check(&role->last_move, command, max_age, err);
}

static void give_goal(sinew_room *room, const sinew_command *command, const sinew_actor *actor, int joint,
                      double goal) {
    sinew_drive *drive = actor->drive;
    sinew_joint_role *role = &drive->roles[joint];
    sinew_robot_part part = sinew_part_of(actor, role->arm);
    if (hindrance_of(room, &part, joint) != SINEW_REASON_NONE)
        return;
    sinew_operator_hold(room, &part, command);
    sinew_send_time_note(&role->last_move, command);

    /* A gripper that has stalled on something must not loosen because it is told to close once more. */
    double destination = sinew_servo_destination(&drive->servos[joint], &drive->limits[joint], goal);
    if (role->solved)
        sinew_arm_engage(&part, SINEW_MODE_JOINTS);
    else if ((!part.params || drive->memories[joint].has_goal == 0) && destination != drive->servos[joint].position)
        sinew_feedback_start_joint(drive, joint);
    if (!part.params)
        drive->reason = SINEW_REASON_NONE;
    drive->memories[joint].has_goal = 1;
    drive->memories[joint].goal = goal;
}

static bool move_joints(sinew_room *room, sinew_command *command, sinew_error *err) {
    const cJSON *joints = ((const joint_args *)command->args)->joints;
    sinew_actor *actor = find_with_joints(room, command, false, err);
    if (!actor)
        return false;
    for (const cJSON *item = joints->child; item; item = item->next) {
        if (!check_goal(room, command, actor, joint_of(actor, item), err))
            return false;
    }
    uint64_t holder = actor->drive->holder;
    for (const cJSON *item = joints->child; item; item = item->next)
        give_goal(room, command, actor, joint_of(actor, item), item->valuedouble);
    if (actor->drive->holder != holder)
        sinew_watch_actor(room, actor, SINEW_CHANGED);
    return true;
}

static bool report_joints(sinew_room *room, sinew_command *command, sinew_error *err) {
    const joint_args *args = command->args;
    const sinew_actor *actor = find_with_joints(room, command, true, err);
    const cJSON *units = NULL;
    if (!actor || (sinew_command_has(command, "stream") &&
                   !sinew_joint_stream_units(room, args->stream, command->caller, &units, err)))
        return false;
    for (const cJSON *item = args->joints->child; item; item = item->next) {
        if (!sinew_feedback_check_reporter(room, actor, joint_of(actor, item), command->caller, err))
            return false;
    }
    uint32_t jumps = actor->drive->jumps;
    for (const cJSON *item = args->joints->child; item; item = item->next) {
        sinew_joint_units unit = sinew_joint_units_of(units, item->string);
        double measured = (item->valuedouble - unit.offset) / unit.scale;
        sinew_feedback_take(room, actor, joint_of(actor, item), measured, command->caller);
    }
    if (actor->drive->jumps != jumps)
        sinew_drive_show(actor->drive);
    return true;
}

/* From the role control up, a client may stop even a robot that another owns. */
static bool may_latch(const sinew_actor *actor, const sinew_command *command, bool resets, sinew_error *err) {
    return (resets ? sinew_actor_check_owner : sinew_player_check_actor)(actor, command, err);
}

static bool check_player_has_robot(const sinew_stage *stage, const sinew_command *command, sinew_error *err) {
    for (size_t i = 0; i < stage->robots.count; i++) {
        if (sinew_player_check_actor(stage->robots.items[i], command, err))
            return true;
    }
    return false;
}

/* Sets the latch of the robot that is named, or of all. */
static bool latch(sinew_room *room, const sinew_command *command, sinew_reason stopped, sinew_error *err) {
    const char *name = ((const joint_args *)command->args)->actor;
    const sinew_actor *named = name ? find_robot(room, name, err) : NULL;
    bool resets = stopped == SINEW_REASON_NONE;
    /* Whoever sent it to the wrong room must not think that their robot has stopped. */
    if (!name && room->stage.robots.count == 0)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "room \"%s\" has no robot; give the \"room\" that yours is in",
                          room->name);
    if (name ? !named || !may_latch(named, command, resets, err) : !check_player_has_robot(&room->stage, command, err))
        return false;
    for (size_t i = 0; i < room->stage.robots.count; i++) {
        sinew_actor *actor = room->stage.robots.items[i];
        sinew_error passed_over;
        bool is_so = (actor->drive->stopped == SINEW_REASON_NONE) == resets;
        if ((named && actor != named) || is_so || !may_latch(actor, command, resets, &passed_over))
            continue;
        actor->drive->stopped = stopped;
        sinew_robot_halt(actor, SINEW_REASON_STOPPED);
        sinew_watch_actor(room, actor, SINEW_CHANGED);
    }
    return true;
}

static bool stop(sinew_room *room, sinew_command *command, sinew_error *err) {
    return latch(room, command, SINEW_REASON_STOPPED, err);
}

static bool reset(sinew_room *room, sinew_command *command, sinew_error *err) {
    return latch(room, command, SINEW_REASON_NONE, err);
}

static bool overloaded(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)command;
    (void)err;
    for (size_t i = 0; i < room->stage.robots.count; i++) {
        const sinew_actor *actor = room->stage.robots.items[i];
        for (int index = SINEW_NO_ARM; index < (int)actor->solvers.count; index++) {
            sinew_robot_part part = sinew_part_of(actor, index);
            /* One that has already halted keeps its reason. */
            if ((part.params && part.memory->mode != SINEW_MODE_HALTED) || sinew_part_has_way_to_go(&part))
                sinew_part_halt(&part, SINEW_REASON_OVERLOADED);
        }
    }
    return true;
}

const sinew_room_method sinew_robot_methods[] = {
    {{"joint.set", "Places a robot at once, at rest, with no regard to limits. For set-up and simulation.",
      .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(set)},
     set_joints,
     .for_connection = true},
    {{"joint.move", "Moves a robot's joints to goals, under its limits.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(move)},
     move_joints,
     .ignores_poses = true},
    {{"joint.report", "Says what the real robot measures.", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_TRANSIENT,
      SINEW_TAKES(report)},
     report_joints,
     .for_connection = true},
    {{"robot.stop", "Brakes robots, which then refuse all motion until robot.reset.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(stop)},
     stop,
     .for_connection = true},
    {{"robot.reset", "Ends a stop. Nothing moves until the next command.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(stop)},
     reset,
     .for_connection = true},
    {{"room.overloaded", .effect = SINEW_EFFECT_TRANSIENT}, overloaded, .internal = true},
    {{0}},
};
