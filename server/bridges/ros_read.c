/* ROS fills what is left out with zeros. Here a misspelt field would then send an arm to the origin, or pass a stale
 * stamp, so unknown fields are refused, and those that move the robot are required. */
#include "server/bridges/ros_read.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "protocol/params.h"

typedef struct ros_stamp {
    double secs, nsecs;  /* ROS 1 */
    double sec, nanosec; /* ROS 2 */
} ros_stamp;

typedef struct ros_header {
    double seq;
    ros_stamp stamp;
    const char *frame_id;
} ros_header;

typedef struct ros_parts {
    double x, y, z, w;
} ros_parts;

typedef struct ros_pose {
    ros_parts position;
    ros_parts orientation;
} ros_pose;

typedef struct pose_stamped {
    ros_header header;
    ros_pose pose;
} pose_stamped;

typedef struct joint_state {
    ros_header header;
    const cJSON *name, *position, *velocity, *effort;
} joint_state;

static const sinew_param stamp_params[] = {
    {SINEW_FIELD(ros_stamp, secs), SINEW_NUMBER, SINEW_OPTIONAL, .max = UINT32_MAX},
    {SINEW_FIELD(ros_stamp, nsecs), SINEW_NUMBER, SINEW_OPTIONAL, .max = 1e9},
    {SINEW_FIELD(ros_stamp, sec), SINEW_NUMBER, SINEW_OPTIONAL, .max = UINT32_MAX},
    {SINEW_FIELD(ros_stamp, nanosec), SINEW_NUMBER, SINEW_OPTIONAL, .max = 1e9},
    {0},
};
static const sinew_param header_params[] = {
    {SINEW_FIELD(ros_header, seq), SINEW_NUMBER, SINEW_OPTIONAL, .max = UINT32_MAX},
    {SINEW_FIELD(ros_header, stamp), SINEW_OBJECT, SINEW_OPTIONAL, .inner = stamp_params},
    {SINEW_FIELD(ros_header, frame_id), SINEW_TEXT, SINEW_OPTIONAL},
    {0},
};

#define PART(name) \
    { SINEW_FIELD(ros_parts, name), SINEW_NUMBER, SINEW_REQUIRED }
static const sinew_param point_params[] = {PART(x), PART(y), PART(z), {0}};
static const sinew_param quaternion_params[] = {PART(x), PART(y), PART(z), PART(w), {0}};
#undef PART

static const sinew_param pose_params[] = {
    {SINEW_FIELD(ros_pose, position), SINEW_OBJECT, SINEW_REQUIRED, .inner = point_params},
    {SINEW_FIELD(ros_pose, orientation), SINEW_OBJECT, SINEW_OPTIONAL, .inner = quaternion_params},
    {0},
};
static const sinew_param pose_stamped_params[] = {
    {SINEW_FIELD(pose_stamped, header), SINEW_OBJECT, SINEW_OPTIONAL, .inner = header_params},
    {SINEW_FIELD(pose_stamped, pose), SINEW_OBJECT, SINEW_REQUIRED, .inner = pose_params},
    {0},
};

static const sinew_param name_item = {.type = SINEW_NAME};
static const sinew_param number_item = {.type = SINEW_NUMBER};
#define FIELD(name) SINEW_FIELD(joint_state, name)
static const sinew_param joint_state_params[] = {
    {FIELD(header), SINEW_OBJECT, SINEW_OPTIONAL, .inner = header_params},
    {FIELD(name), SINEW_LIST, SINEW_REQUIRED, .min = 1, .max = SINEW_MAX_BONES, .inner = &name_item},
    {FIELD(position), SINEW_LIST, SINEW_REQUIRED, .max = SINEW_MAX_BONES, .inner = &number_item},
    {FIELD(velocity), SINEW_LIST, SINEW_OPTIONAL, .max = SINEW_MAX_BONES, .inner = &sinew_any_item},
    {FIELD(effort), SINEW_LIST, SINEW_OPTIONAL, .max = SINEW_MAX_BONES, .inner = &sinew_any_item},
    {0},
};
#undef FIELD

/* To ROS, a stamp of zero is no time. */
static void add_send_time(cJSON *params, ros_stamp stamp) {
    double sent = fmax(stamp.secs + stamp.nsecs * 1e-9, stamp.sec + stamp.nanosec * 1e-9);
    if (sent > 0)
        cJSON_AddNumberToObject(params, "sent", sent);
}

bool sinew_ros_read_pose(const sinew_ros_room *room, const sinew_ros_topic *topic, const cJSON *message, cJSON *params,
                         sinew_error *err) {
    pose_stamped given = {0};
    if (!sinew_params_read(pose_stamped_params, NULL, message, &given, err))
        return false;
    bool turned = sinew_params_has(sinew_json_get(message, "pose"), "orientation");
    ros_parts p = given.pose.position;
    ros_parts q = given.pose.orientation;
    if (turned && q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w < 1e-12)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the orientation is all zeros; leave it out to have none");

    sinew_rigid pose = {{p.x, p.y, p.z}, sinew_quat_unit((sinew_quat){{q.x, q.y, q.z}, q.w})};
    const sinew_ros_robot *anchor = NULL;
    const char *frame_id = given.header.frame_id ? given.header.frame_id : "";
    if (!sinew_ros_room_locate(room, topic->robot, frame_id, &pose, &anchor, err))
        return false;

    double position[3];
    double rotation[4];
    sinew_vec_store(pose.position, position);
    sinew_quat_store(pose.rotation, rotation);
    cJSON_AddStringToObject(params, "target", topic->target);
    cJSON_AddItemToObject(params, "position", cJSON_CreateDoubleArray(position, 3));
    cJSON_AddItemToObject(params, "rotation", turned ? cJSON_CreateDoubleArray(rotation, 4) : cJSON_CreateNull());
    if (anchor) {
        cJSON *frame = cJSON_AddObjectToObject(params, "frame");
        cJSON_AddStringToObject(frame, "actor", anchor->name);
        cJSON_AddNumberToObject(frame, "bone", 0);
    }
    add_send_time(params, given.header.stamp);
    return true;
}

/* Fills `values`, which has one for each joint of the rig. NaN stands for one that is not named. */
static bool gather(const sinew_rig *rig, const joint_state *state, double *values, sinew_error *err) {
    int names = cJSON_GetArraySize(state->name);
    int positions = cJSON_GetArraySize(state->position);
    if (names != positions)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "there are %d names and %d positions", names, positions);
    for (int i = 0; i < rig->robot->joint_count; i++)
        values[i] = NAN;
    const cJSON *position = state->position->child;
    for (const cJSON *name = state->name->child; name; name = name->next, position = position->next) {
        int joint = 0;
        if (!sinew_rig_resolve_joint(rig, name->valuestring, &joint, err))
            return false;
        if (!isnan(values[joint]))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "joint \"%s\" is named twice", name->valuestring);
        values[joint] = position->valuedouble;
    }
    return true;
}

static bool read_joints(const sinew_ros_robot *robot, const cJSON *message, bool goals, cJSON *params,
                        sinew_error *err) {
    const sinew_robot *model = robot->rig->robot;
    joint_state state = {0};
    double *values = sinew_alloc((size_t)model->joint_count, sizeof *values);
    bool read =
        sinew_params_read(joint_state_params, NULL, message, &state, err) && gather(robot->rig, &state, values, err);
    cJSON_AddStringToObject(params, "actor", robot->name);
    cJSON *joints = cJSON_AddObjectToObject(params, "joints");
    for (int i = 0; read && i < model->joint_count; i++) {
        /* A leader arm's JointState lists its mimics too, which joint.move would refuse. */
        int leader = model->joints[i].leader;
        bool implied = goals && leader >= 0 && !isnan(values[leader]);
        if (!isnan(values[i]) && !implied)
            cJSON_AddNumberToObject(joints, model->joints[i].name, values[i]);
    }
    if (goals)
        add_send_time(params, state.header.stamp);
    free(values);
    return read;
}

bool sinew_ros_read_goals(const sinew_ros_room *room, const sinew_ros_topic *topic, const cJSON *message, cJSON *params,
                          sinew_error *err) {
    (void)room;
    return read_joints(topic->robot, message, true, params, err);
}

bool sinew_ros_read_report(const sinew_ros_room *room, const sinew_ros_topic *topic, const cJSON *message,
                           cJSON *params, sinew_error *err) {
    (void)room;
    return read_joints(topic->robot, message, false, params, err);
}
