#include "server/world/drive_state.h"

#include <string.h>

#include "server/world/interlock.h"
#include "server/world/state_format.h"
#include "server/world/stream.h"

typedef struct saved_drive {
    int stopped, reason;
    const cJSON *servos;
    const cJSON *memories;
} saved_drive;

static const sinew_param number = {.type = SINEW_NUMBER, SINEW_ANY_SIZE};

#define FIELD(name) SINEW_FIELD(saved_drive, name)
static const sinew_param saved_params[] = {
    {FIELD(stopped), SINEW_CHOICE, .choices = sinew_reason_names},
    {FIELD(reason), SINEW_CHOICE, .choices = sinew_reason_names},
    {FIELD(servos), SINEW_LIST, .inner = &number},
    {FIELD(memories), SINEW_LIST, .inner = &number},
    {0},
};
#undef FIELD

static int doubles_in(const sinew_drive *drive, size_t size_of_each) {
    return drive->robot->joint_count * (int)(size_of_each / sizeof(double));
}

cJSON *sinew_drive_save(const sinew_drive *drive) {
    cJSON *json = sinew_saved_record(saved_params, &(saved_drive){(int)drive->stopped, (int)drive->reason});
    cJSON_AddItemToObject(
        json, "servos",
        cJSON_CreateDoubleArray((const double *)drive->servos, doubles_in(drive, sizeof *drive->servos)));
    cJSON_AddItemToObject(
        json, "memories",
        cJSON_CreateDoubleArray((const double *)drive->memories, doubles_in(drive, sizeof *drive->memories)));
    return json;
}

cJSON *sinew_drive_export(const sinew_drive *drive) {
    cJSON *json = cJSON_CreateObject();
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        if (drive->servos[joint].position != 0)
            cJSON_AddNumberToObject(json, drive->robot->joints[joint].name, drive->servos[joint].position);
    }
    return json;
}

static bool is_between(double value, double least, double most) {
    return value >= least && value <= most && value == floor(value);
}

static bool has_sound_reason(const sinew_robot_part *arm) {
    const sinew_tracker *tracker = &arm->memory->tracker;
    int parts = arm->params->chain.step_count;
    double most_index = tracker->barrier == SINEW_BARRIER_WORKSPACE ? 5
                        : tracker->barrier == SINEW_BARRIER_SELF    ? parts - 1
                                                                    : SINEW_MAX_ROOM_COLLIDERS;
    return is_between(tracker->cause, 0, SINEW_CAUSE_KEEP_OUT) &&
           is_between(tracker->joint, 0, arm->actor->drive->robot->joint_count - 1) &&
           is_between(tracker->part, 0, parts) && is_between(tracker->barrier, 0, SINEW_BARRIER_SELF) &&
           is_between(tracker->index, 0, most_index);
}

/* What is used as an index, or divided by. */
static bool is_sound(const sinew_actor *actor) {
    const sinew_drive *drive = actor->drive;
    bool sound = true;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        const sinew_servo *servo = &drive->servos[joint];
        bool is_idle = sinew_servo_at_rest(servo) && drive->memories[joint].has_goal == 0;
        sound = sound && (sinew_servo_at_rest(servo) || (servo->max_acceleration > 0 && servo->max_jerk > 0)) &&
                (drive->robot->joints[joint].leader < 0 || is_idle);
    }
    for (int index = 0; index < (int)actor->solvers.count; index++) {
        sinew_robot_part arm = sinew_part_of(actor, index);
        sound = sound && is_between(arm.memory->mode, 0, SINEW_MODE_JOINTS) &&
                is_between(arm.memory->reason, 0, SINEW_REASON_STOPPED) &&
                is_between(arm.memory->tracker.forecast.count, 0, SINEW_FORECAST_MEMORY) && has_sound_reason(&arm);
    }
    return sound;
}

bool sinew_drive_read(const sinew_actor *actor, const cJSON *saved, sinew_error *err) {
    sinew_drive *drive = actor->drive;
    saved_drive read = {0};
    if (saved &&
        !(sinew_params_read(saved_params, NULL, saved, &read, err) &&
          sinew_saved_doubles(read.servos, (double *)drive->servos, doubles_in(drive, sizeof *drive->servos), err) &&
          sinew_saved_doubles(read.memories, (double *)drive->memories, doubles_in(drive, sizeof *drive->memories),
                              err)))
        return sinew_fail_in(err, "robot");
    drive->stopped = (sinew_reason)read.stopped;
    drive->reason = (sinew_reason)read.reason;
    sinew_drive_arrange(actor);
    sinew_drive_show(drive);
    return is_sound(actor) || sinew_fail(err, SINEW_ERROR_BAD_FILE, "robot: no robot can be in this state");
}

static bool has_joint_stream(const sinew_room *room) {
    for (size_t i = 0; i < room->streams.count; i++) {
        if (((const sinew_stream *)room->streams.items[i])->space == SINEW_SPACE_JOINT)
            return true;
    }
    return false;
}

static bool has_controller(const sinew_drive *drive) {
    for (int joint = 0; drive->feedback && joint < drive->robot->joint_count; joint++) {
        if (drive->roles[joint].reporter != 0)
            return true;
    }
    return false;
}

/* Whether its commands may be reaching hardware. */
static bool is_in_use(const sinew_room *room, const sinew_drive *drive, bool exact) {
    return has_controller(drive) || (!exact && has_joint_stream(room));
}

/* The robot of that name and rig in the other stage, or NULL. */
static const sinew_actor *counterpart(const sinew_stage *stage, const sinew_actor *actor) {
    const sinew_actor *other = sinew_map_get(&stage->actor_names, actor->name);
    return other && other->drive && sinew_digest_equals(&other->pose.rig->hash, &actor->pose.rig->hash) ? other : NULL;
}

static void keep_joints(const sinew_actor *actor, const sinew_drive *running) {
    sinew_drive *drive = actor->drive;
    size_t count = (size_t)drive->robot->joint_count;
    memcpy(drive->servos, running->servos, count * sizeof *drive->servos);
    memcpy(drive->memories, running->memories, count * sizeof *drive->memories);
    memcpy(drive->roles, running->roles, count * sizeof *drive->roles);
    sinew_drive_arrange(actor);
    sinew_robot_halt(actor, SINEW_REASON_CHANGED);
    sinew_drive_show(drive);
}

/* The operator and the controller that it had are not here. A scene's robot has had neither, and stays as it is. */
static void start_at_rest(const sinew_actor *actor) {
    sinew_drive *drive = actor->drive;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        drive->servos[joint] = (sinew_servo){.position = drive->servos[joint].position};
        drive->memories[joint] = (sinew_joint_memory){0};
    }
    for (int index = 0; index < (int)actor->solvers.count; index++) {
        sinew_robot_part arm = sinew_part_of(actor, index);
        if (arm.memory->mode != SINEW_MODE_HALTED)
            sinew_arm_halt(&arm, SINEW_REASON_CHANGED);
    }
}

static void take_over(const sinew_room *room, const sinew_actor *actor, bool exact) {
    const sinew_actor *before = counterpart(&room->stage, actor);
    const sinew_actor *namesake = sinew_map_get(&room->stage.actor_names, actor->name);
    sinew_drive *drive = actor->drive;
    bool keeps = before && is_in_use(room, before->drive, exact);
    if (keeps)
        keep_joints(actor, before->drive);
    else if (!exact)
        start_at_rest(actor);
    drive->stepped = room->tick;
    if (!namesake || !namesake->drive)
        return;
    drive->jumps = namesake->drive->jumps + !keeps;
    if (namesake->drive->stopped != SINEW_REASON_NONE)
        drive->stopped = namesake->drive->stopped;
}

bool sinew_drives_hand_over(const sinew_room *room, sinew_stage *stage, bool exact, double old_rate, sinew_error *err) {
    for (size_t i = 0; i < room->stage.robots.count; i++) {
        const sinew_actor *actor = room->stage.robots.items[i];
        bool must_brake = !sinew_drive_is_at_rest(actor->drive) && is_in_use(room, actor->drive, exact);
        const sinew_actor *next = counterpart(stage, actor);
        if (must_brake && (!next || room->rate != old_rate || next->drive->feedback != actor->drive->feedback))
            return sinew_fail(err, SINEW_ERROR_BAD_STATE,
                              "robot \"%s\" is moving, and could not brake in the room that this would make; "
                              "call robot.stop or room.pause, and let it come to rest",
                              actor->name);
    }
    for (size_t i = 0; i < stage->robots.count; i++)
        take_over(room, stage->robots.items[i], exact);
    return true;
}
