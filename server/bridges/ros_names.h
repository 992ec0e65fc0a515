/* The names and types of topics and services. Each is /OWNER/LEAF, where the owner is a robot or an arm's target, or
 * /LEAF alone. */
#pragma once

#include "protocol/buffer.h"
#include "server/bridges/ros_room.h"

typedef enum sinew_ros_owner {
    SINEW_ROS_OF_ROOM,
    SINEW_ROS_OF_ROBOT,
    SINEW_ROS_OF_ARM,
} sinew_ros_owner;

typedef struct sinew_ros_kind sinew_ros_kind;

/* One topic of a room. It lasts until the layout changes. */
typedef struct sinew_ros_topic {
    const sinew_ros_kind *kind;
    const sinew_ros_robot *robot; /* NULL for the room's own */
    int arm;                      /* its index in the robot */
    const char *target;           /* of that arm */
} sinew_ros_topic;

/* What a message that goes out is made from. */
typedef struct sinew_ros_issue {
    const sinew_ros_room *room;
    const sinew_ros_topic *topic;
    bool ros2;
    uint32_t sequence;
    const sinew_frame_placement *const *placements; /* for /tf: of each robot, or NULL where that is not known */
} sinew_ros_issue;

struct sinew_ros_kind {
    const char *leaf;
    const char *type; /* as ROS 1 writes it */
    sinew_ros_owner owner;
    /* Optional. Writes a message, or returns false if there is nothing to say. */
    bool (*write)(sinew_buffer *out, const sinew_ros_issue *issue);
    /* Optional. Turns a message into the parameters of `method`. */
    bool (*read)(const sinew_ros_room *room, const sinew_ros_topic *topic, const cJSON *message, cJSON *params,
                 sinew_error *err);
    const char *method;
};

/* Ends in a zeroed row. */
extern const sinew_ros_kind sinew_ros_kinds[];

/* By the name's leaf alone, whatever the room has. */
const sinew_ros_kind *sinew_ros_kind_find(const char *name, sinew_error *err);
bool sinew_ros_topic_find(const sinew_ros_room *room, const char *name, sinew_ros_topic *topic, sinew_error *err);

/* Adds the names of all topics of that kind to an array. */
void sinew_ros_topics_list(const sinew_ros_room *room, const sinew_ros_kind *kind, cJSON *names);

/* Adds /OWNER/LEAF, or /LEAF if `owner` is NULL. */
void sinew_ros_name_add(cJSON *names, const char *owner, const char *leaf);

/* Gives a name's leaf, and its owner, which has the size 0 if there is none. */
const char *sinew_ros_name_split(const char *name, const char **owner, size_t *owner_size);

/* Whether `given` is `type` in either spelling. ROS 2 puts `folder`, "msg" or "srv", after the package. */
bool sinew_ros_type_is(const char *given, const char *type, const char *folder);
cJSON *sinew_ros_type_name(const char *type, const char *folder, bool ros2);
