#include "server/bridges/ros_names.h"

#include <string.h>

#include "server/bridges/ros_read.h"
#include "server/bridges/ros_write.h"

#define JOINT_STATE "sensor_msgs/JointState"
#define POSE_STAMPED "geometry_msgs/PoseStamped"

const sinew_ros_kind sinew_ros_kinds[] = {
    {"target_pose", POSE_STAMPED, SINEW_ROS_OF_ARM, NULL, sinew_ros_read_pose, "target.set"},
    {"tool_pose", POSE_STAMPED, SINEW_ROS_OF_ARM, sinew_ros_write_tool},
    {"joint_goals", JOINT_STATE, SINEW_ROS_OF_ROBOT, NULL, sinew_ros_read_goals, "joint.move"},
    {"joint_states", JOINT_STATE, SINEW_ROS_OF_ROBOT, sinew_ros_write_states, sinew_ros_read_report, "joint.report"},
    {"joint_commands", JOINT_STATE, SINEW_ROS_OF_ROBOT, sinew_ros_write_commands},
    {"status", "std_msgs/String", SINEW_ROS_OF_ROBOT, sinew_ros_write_status},
    {"tf", "tf2_msgs/TFMessage", SINEW_ROS_OF_ROOM, sinew_ros_write_transforms},
    {0},
};

const char *sinew_ros_name_split(const char *name, const char **owner, size_t *owner_size) {
    *owner = name + (name[0] == '/');
    const char *slash = strrchr(*owner, '/');
    *owner_size = slash ? (size_t)(slash - *owner) : 0;
    return slash && *owner_size > 0 ? slash + 1 : *owner;
}

const sinew_ros_kind *sinew_ros_kind_find(const char *name, sinew_error *err) {
    const char *owner = NULL;
    size_t size = 0;
    const char *leaf = sinew_ros_name_split(name, &owner, &size);
    for (const sinew_ros_kind *kind = sinew_ros_kinds; kind->leaf; kind++) {
        if (strcmp(kind->leaf, leaf) == 0 && (size == 0 || kind->owner != SINEW_ROS_OF_ROOM))
            return kind;
    }
    sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "there is no such topic; /rosapi/topics lists them");
    return NULL;
}

typedef void owner_visitor(const sinew_ros_topic *topic, const char *owner, void *user);

static void visit_owners(const sinew_ros_room *room, const sinew_ros_kind *kind, owner_visitor *visit, void *user) {
    for (size_t i = 0; i < room->count; i++) {
        sinew_ros_topic topic = {kind, &room->robots[i]};
        if (kind->owner == SINEW_ROS_OF_ROBOT)
            visit(&topic, topic.robot->name, user);
        const cJSON *arm = kind->owner == SINEW_ROS_OF_ARM ? topic.robot->arms->child : NULL;
        for (; arm; arm = arm->next, topic.arm++) {
            topic.target = sinew_json_get(arm, "target")->valuestring;
            visit(&topic, topic.target, user);
        }
    }
}

typedef struct search {
    const char *owner;
    size_t size; /* 0 matches any */
    size_t matches;
    sinew_ros_topic found;
} search;

static void match(const sinew_ros_topic *topic, const char *owner, void *user) {
    search *wanted = user;
    if (wanted->size > 0 && (strncmp(owner, wanted->owner, wanted->size) != 0 || owner[wanted->size] != '\0'))
        return;
    wanted->matches++;
    wanted->found = *topic;
}

bool sinew_ros_topic_find(const sinew_ros_room *room, const char *name, sinew_ros_topic *topic, sinew_error *err) {
    const sinew_ros_kind *kind = sinew_ros_kind_find(name, err);
    if (!kind)
        return false;
    search wanted = {.found.kind = kind};
    sinew_ros_name_split(name, &wanted.owner, &wanted.size);
    visit_owners(room, kind, match, &wanted);
    *topic = wanted.found;
    if (wanted.matches == 1 || kind->owner == SINEW_ROS_OF_ROOM)
        return true;

    bool of_arm = kind->owner == SINEW_ROS_OF_ARM;
    if (wanted.matches > 1)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "the room has %zu %s, so name one, as in /%s/%s", wanted.matches,
                          of_arm ? "arms" : "robots", of_arm ? topic->target : topic->robot->name, kind->leaf);
    return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "room \"%s\" has no %s%s; /rosbridge?room=NAME chooses the room",
                      sinew_json_get(room->layout, "room")->valuestring, wanted.size > 0 ? "such " : "",
                      of_arm ? "target of an arm" : "robot");
}

void sinew_ros_name_add(cJSON *names, const char *owner, const char *leaf) {
    sinew_buffer name = {0};
    sinew_buffer_printf(&name, "%s%s/%s", owner ? "/" : "", owner ? owner : "", leaf);
    cJSON_AddItemToArray(names, cJSON_CreateString(name.data));
    sinew_buffer_free(&name);
}

static void add_name(const sinew_ros_topic *topic, const char *owner, void *names) {
    sinew_ros_name_add(names, owner, topic->kind->leaf);
}

void sinew_ros_topics_list(const sinew_ros_room *room, const sinew_ros_kind *kind, cJSON *names) {
    sinew_ros_topic topic;
    sinew_error err;
    if (sinew_ros_topic_find(room, kind->leaf, &topic, &err))
        sinew_ros_name_add(names, NULL, kind->leaf);
    visit_owners(room, kind, add_name, names);
}

cJSON *sinew_ros_type_name(const char *type, const char *folder, bool ros2) {
    if (!ros2)
        return cJSON_CreateString(type);
    const char *slash = strchr(type, '/');
    sinew_buffer name = {0};
    sinew_buffer_printf(&name, "%.*s/%s%s", (int)(slash - type), type, folder, slash);
    cJSON *json = cJSON_CreateString(name.data);
    sinew_buffer_free(&name);
    return json;
}

bool sinew_ros_type_is(const char *given, const char *type, const char *folder) {
    cJSON *longer = sinew_ros_type_name(type, folder, true);
    bool same = strcmp(given, type) == 0 || strcmp(given, longer->valuestring) == 0;
    cJSON_Delete(longer);
    return same;
}
