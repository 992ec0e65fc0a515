#include "server/world/joint_stream.h"

#include "protocol/memory.h"
#include "server/world/describe.h"
#include "server/world/drive.h"

static const double least_scale = 1e-9;

static const sinew_param units_params[] = {
    {SINEW_FIELD(sinew_joint_units, scale), SINEW_NUMBER, SINEW_DEFAULTED, "Units for each radian or metre. Not 0.",
     .fallback = 1},
    {SINEW_FIELD(sinew_joint_units, offset), SINEW_NUMBER, SINEW_DEFAULTED, "Units at the joint's 0."},
    {0},
};

const sinew_param sinew_joint_units_item = {.type = SINEW_OBJECT, .inner = units_params};

sinew_joint_units sinew_joint_units_of(const cJSON *units, const char *joint) {
    sinew_joint_units read = {1, 0};
    if (sinew_params_has(units, joint))
        sinew_param_read_item(&sinew_joint_units_item, sinew_json_get(units, joint), &read);
    return read;
}

static bool some_rig_has(const sinew_list *rigs, const char *name, sinew_error *err) {
    sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "the stream has no robot to take joints from");
    for (size_t i = 0; i < rigs->count; i++) {
        const sinew_rig *rig = rigs->items[i];
        int joint = 0;
        if (rig->robot && sinew_rig_resolve_joint(rig, name, &joint, err))
            return true;
    }
    return false;
}

static bool check_joints(const sinew_list *rigs, const cJSON *joints, sinew_error *err) {
    sinew_map seen = {0};
    bool sound = true;
    for (cJSON *item = joints->child; sound && item; item = item->next) {
        sound = sinew_map_get(&seen, item->valuestring)
                    ? sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"%s\" is named twice", item->valuestring)
                    : some_rig_has(rigs, item->valuestring, err);
        if (sound)
            sinew_map_put(&seen, item->valuestring, item);
    }
    sinew_map_free(&seen);
    return sound;
}

bool sinew_joint_stream_check(const sinew_list *rigs, const cJSON *joints, const cJSON *units, sinew_error *err) {
    if (joints && !check_joints(rigs, joints, err))
        return sinew_fail_in(err, "parameter \"joints\"");
    for (const cJSON *item = units ? units->child : NULL; item; item = item->next) {
        if (!some_rig_has(rigs, item->string, err))
            return sinew_fail_in(err, "parameter \"units\"");
        if (fabs(sinew_joint_units_of(units, item->string).scale) < least_scale)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"units\": the scale of \"%s\" must not be 0",
                              item->string);
    }
    return true;
}

bool sinew_joint_stream_units(const sinew_room *room, uint64_t id, uint64_t client, const cJSON **units,
                              sinew_error *err) {
    for (size_t i = 0; i < room->streams.count; i++) {
        const sinew_stream *stream = room->streams.items[i];
        if (stream->members.topic != id || stream->space != SINEW_SPACE_JOINT)
            continue;
        for (size_t at = 0; at < stream->members.count; at++) {
            if (stream->members.clients[at] == client) {
                *units = sinew_json_get(stream->request, "units");
                return true;
            }
        }
    }
    return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "this connection has no joint stream %llu of room \"%s\"",
                      (unsigned long long)id, room->name);
}

/* A mimic's limits are its leader's, carried over. What is infinite is written as null. */
static cJSON *describe_joint(const sinew_actor *actor, const sinew_stream_joint *item) {
    const sinew_drive *drive = actor->drive;
    const sinew_joint *joint = &drive->robot->joints[item->joint];
    int leader = sinew_drive_leader(drive, item->joint);
    const sinew_servo_limits *limits = &drive->limits[leader];
    double first = joint->multiplier == 0 ? 0 : limits->lower * joint->multiplier;
    double second = joint->multiplier == 0 ? 0 : limits->upper * joint->multiplier;
    sinew_robot_part part = sinew_part_of(actor, drive->roles[leader].arm);

    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", joint->name);
    cJSON_AddStringToObject(json, "type", sinew_joint_type_names[joint->type]);
    cJSON_AddNumberToObject(json, "lower", fmin(first, second) + joint->offset);
    cJSON_AddNumberToObject(json, "upper", fmax(first, second) + joint->offset);
    cJSON_AddNumberToObject(json, "max_velocity", limits->velocity * fabs(joint->multiplier));
    cJSON_AddNumberToObject(json, "max_acceleration", limits->acceleration * fabs(joint->multiplier));
    cJSON_AddNumberToObject(json, "max_jerk", limits->jerk * fabs(joint->multiplier));
    cJSON_AddItemToObject(json, "leader",
                          sinew_text_or_null(joint->leader >= 0 ? drive->robot->joints[leader].name : NULL));
    cJSON_AddItemToObject(json, "arm", sinew_text_or_null(part.params ? sinew_solver_name(part.solver) : NULL));
    sinew_params_write(units_params, &item->units, json);
    return json;
}

static cJSON *describe_arm(const sinew_robot_part *arm) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "solver", sinew_solver_name(arm->solver));
    cJSON_AddStringToObject(json, "target", arm->target->name);
    cJSON_AddStringToObject(json, "base", arm->params->base.name);
    cJSON_AddStringToObject(json, "tip", arm->params->tip.name);
    return json;
}

void sinew_joint_stream_lay_out(const sinew_stream *stream, sinew_stream_actor *item, cJSON *description) {
    const sinew_actor *actor = item->actor;
    const sinew_robot *robot = actor->drive->robot;
    const cJSON *names = sinew_json_get(stream->request, "joints");
    item->joints = sinew_alloc((size_t)robot->joint_count, sizeof *item->joints);
    for (int joint = 0; !names && joint < robot->joint_count; joint++)
        item->joints[item->joint_count++].joint = joint;
    for (const cJSON *name = names ? names->child : NULL; name; name = name->next) {
        int joint = sinew_robot_find_joint(robot, name->valuestring);
        if (joint >= 0 && item->joint_count < robot->joint_count)
            item->joints[item->joint_count++].joint = joint;
    }

    cJSON_AddStringToObject(description, "rig_hash", actor->pose.rig->hash.text);
    cJSON *joints = cJSON_AddArrayToObject(description, "joints");
    for (int i = 0; i < item->joint_count; i++) {
        sinew_stream_joint *joint = &item->joints[i];
        joint->units = sinew_joint_units_of(sinew_json_get(stream->request, "units"), robot->joints[joint->joint].name);
        cJSON_AddItemToArray(joints, describe_joint(actor, joint));
    }
    cJSON *arms = cJSON_AddArrayToObject(description, "arms");
    for (int index = 0; index < (int)actor->solvers.count; index++) {
        sinew_robot_part arm = sinew_part_of(actor, index);
        cJSON_AddItemToArray(arms, describe_arm(&arm));
    }
}
