#include "server/world/condition.h"

#include "protocol/json_write.h"
#include "server/world/describe.h"
#include "server/world/interlock.h"

sinew_reason sinew_reason_of_barrier(sinew_barrier barrier) {
    switch (barrier) {
    case SINEW_BARRIER_WORKSPACE:
        return SINEW_REASON_WORKSPACE;
    case SINEW_BARRIER_FLOOR:
        return SINEW_REASON_FLOOR;
    case SINEW_BARRIER_SELF:
        return SINEW_REASON_SELF_COLLISION;
    default:
        return SINEW_REASON_COLLIDER;
    }
}

static sinew_reason reason_of(sinew_arm_reason reason) {
    switch (reason.cause) {
    case SINEW_CAUSE_LOWER_LIMIT:
    case SINEW_CAUSE_UPPER_LIMIT:
        return SINEW_REASON_JOINT_LIMIT;
    case SINEW_CAUSE_VELOCITY:
    case SINEW_CAUSE_ACCELERATION:
        return SINEW_REASON_JOINT_SPEED;
    case SINEW_CAUSE_TIP_SPEED:
        return SINEW_REASON_TIP_SPEED;
    case SINEW_CAUSE_POSITION:
    case SINEW_CAUSE_ROTATION:
        return SINEW_REASON_OUT_OF_REACH;
    case SINEW_CAUSE_KEEP_OUT:
        return sinew_reason_of_barrier(reason.pairing.barrier);
    default:
        return SINEW_REASON_NONE;
    }
}

static sinew_condition while_tracking(const sinew_tracker *tracker) {
    static const sinew_status statuses[] = {
        [SINEW_ARM_TRACKING] = SINEW_STATUS_TRACKING,
        [SINEW_ARM_LIMITED] = SINEW_STATUS_LIMITED,
        [SINEW_ARM_UNREACHABLE] = SINEW_STATUS_UNREACHABLE,
        [SINEW_ARM_BLOCKED] = SINEW_STATUS_BLOCKED,
    };
    sinew_arm_reason reason = sinew_tracker_reason(tracker);
    return (sinew_condition){statuses[sinew_arm_status_of(reason)], reason_of(reason)};
}

static sinew_condition while_moving_joints(const sinew_robot_part *part) {
    const sinew_drive *drive = part->actor->drive;
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        const sinew_joint_memory *memory = &drive->memories[joint];
        bool outside = memory->goal < drive->limits[joint].lower || memory->goal > drive->limits[joint].upper;
        if (drive->roles[joint].arm == part->index && memory->has_goal != 0 && outside)
            return (sinew_condition){SINEW_STATUS_LIMITED, SINEW_REASON_JOINT_LIMIT};
    }
    return (sinew_condition){SINEW_STATUS_TRACKING, SINEW_REASON_JOINT_MOVE};
}

/* An obstacle is the reason only if it ended a joint.move. */
static sinew_condition while_halted(sinew_reason reason) {
    bool blocked = reason >= SINEW_REASON_WORKSPACE && reason <= SINEW_REASON_SELF_COLLISION;
    return (sinew_condition){blocked ? SINEW_STATUS_BLOCKED : SINEW_STATUS_HALTED,
                             reason == SINEW_REASON_NONE ? SINEW_REASON_IDLE : reason};
}

static sinew_condition condition_of(const sinew_room *room, const sinew_robot_part *part) {
    sinew_reason interlock = sinew_interlock_of(room, part);
    if (interlock != SINEW_REASON_NONE)
        return while_halted(interlock);
    if (!part->params)
        return while_halted(part->actor->drive->reason);
    if (part->memory->mode == SINEW_MODE_HALTED)
        return while_halted((sinew_reason)part->memory->reason);
    return part->memory->mode == SINEW_MODE_JOINTS ? while_moving_joints(part) : while_tracking(&part->memory->tracker);
}

static bool is_graver(sinew_condition a, sinew_condition b) {
    if (a.status == SINEW_STATUS_HALTED || b.status == SINEW_STATUS_HALTED)
        return a.status == b.status ? a.reason > b.reason : b.status == SINEW_STATUS_HALTED;
    return a.status > b.status;
}

sinew_condition sinew_robot_condition(const sinew_room *room, const sinew_actor *actor) {
    sinew_condition gravest = while_halted(SINEW_REASON_NONE);
    for (int index = SINEW_NO_ARM; index < (int)actor->solvers.count; index++) {
        sinew_robot_part part = sinew_part_of(actor, index);
        sinew_condition condition = condition_of(room, &part);
        if (condition.status == SINEW_STATUS_HALTED && sinew_part_has_way_to_go(&part))
            condition = while_moving_joints(&part);
        /* Why the other joints once halted would hide what has happened to the arms since. */
        bool outdated = !part.params && actor->solvers.count > 0 && condition.status == SINEW_STATUS_HALTED;
        if (!outdated && is_graver(condition, gravest))
            gravest = condition;
    }
    return gravest;
}

sinew_frame_arm sinew_arm_measure(const sinew_room *room, const sinew_robot_part *arm) {
    const sinew_goal *goal = &arm->target->goal;
    sinew_rigid tool = sinew_part_tool(arm);
    sinew_condition condition = condition_of(room, arm);
    sinew_frame_arm measured = {.error = sinew_vec_distance(tool.position, sinew_vec_of(goal->position)),
                                .status = (uint8_t)condition.status,
                                .reason = (uint8_t)condition.reason};
    sinew_vec_store(tool.position, measured.position);
    sinew_quat_store(tool.rotation, measured.rotation);
    if (goal->has_rotation)
        measured.rotation_error = sinew_vec_length(sinew_quat_offset(tool.rotation, sinew_quat_of(goal->rotation)));
    return measured;
}

void sinew_condition_write(sinew_condition condition, sinew_buffer *out) {
    sinew_buffer_printf(out, "\"status\":\"%s\",\"reason\":\"%s\"", sinew_status_name(condition.status),
                        sinew_reason_name(condition.reason));
}

void sinew_arm_write(const sinew_frame_arm *arm, sinew_buffer *out) {
    sinew_condition_write((sinew_condition){arm->status, arm->reason}, out);
    sinew_buffer_add_text(out, ",\"error\":");
    sinew_json_write_double(out, arm->error);
    sinew_buffer_add_text(out, ",\"rotation_error\":");
    sinew_json_write_double(out, arm->rotation_error);
    sinew_json_write_doubles(out, ",\"position\":", arm->position, 3);
    sinew_json_write_doubles(out, ",\"rotation\":", arm->rotation, 4);
}

cJSON *sinew_arms_report(const sinew_room *room, const sinew_actor *actor) {
    cJSON *reports = cJSON_CreateObject();
    for (int index = 0; index < (int)actor->solvers.count; index++) {
        sinew_robot_part arm = sinew_part_of(actor, index);
        sinew_frame_arm measured = sinew_arm_measure(room, &arm);
        char detail[1024] = "";
        if (measured.status != SINEW_STATUS_HALTED)
            sinew_arm_reason_describe(sinew_tracker_reason(&arm.memory->tracker), actor->pose.rig, &arm.params->chain,
                                      NULL, detail, sizeof detail);
        sinew_buffer text = {0};
        sinew_buffer_add_text(&text, "{");
        sinew_arm_write(&measured, &text);
        sinew_buffer_add_text(&text, ",\"detail\":");
        sinew_json_write_string(&text, detail);
        sinew_buffer_add_text(&text, "}");
        cJSON_AddRawToObject(reports, sinew_solver_name(arm.solver), text.data);
        sinew_buffer_free(&text);
    }
    return reports;
}

cJSON *sinew_robot_describe(const sinew_room *room, const sinew_actor *actor) {
    const sinew_drive *drive = actor->drive;
    if (!drive)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON *joints = cJSON_AddObjectToObject(json, "joints");
    cJSON *measured = cJSON_AddObjectToObject(json, "measured");
    for (int joint = 0; joint < drive->robot->joint_count; joint++) {
        const char *name = drive->robot->joints[joint].name;
        cJSON_AddNumberToObject(joints, name, drive->values[joint]);
        if (drive->memories[joint].has_report != 0)
            cJSON_AddNumberToObject(measured, name, drive->memories[joint].measured);
    }
    sinew_condition condition = sinew_robot_condition(room, actor);
    const char *stopped = drive->stopped != SINEW_REASON_NONE ? sinew_reason_name(drive->stopped) : NULL;
    cJSON_AddStringToObject(json, "status", sinew_status_name(condition.status));
    cJSON_AddStringToObject(json, "reason", sinew_reason_name(condition.reason));
    cJSON_AddItemToObject(json, "stopped", sinew_text_or_null(stopped));
    cJSON_AddItemToObject(json, "holder", sinew_client_or_null(drive->holder));
    return json;
}
