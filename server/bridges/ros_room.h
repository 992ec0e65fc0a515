/* A room's robots as ROS sees them, kept up to date from a joint stream. */
#pragma once

#include "protocol/joint_frame.h"
#include "protocol/json.h"
#include "server/kinematics/robot.h"
#include "server/world/rig_use.h"

/* The frame of the room itself, with +Z up. */
#define SINEW_ROS_WORLD "world"

typedef struct sinew_ros_robot {
    const char *name;
    const sinew_rig *rig;  /* held */
    const cJSON *arms;     /* as in the layout */
    uint32_t place;        /* in the stream's frames */
    sinew_joint_view view; /* of the frame that is being published, and valid only then */
    double *values;        /* [joint_count]: measured, or else commanded, or else NaN */
    bool measured;         /* some of them are */
} sinew_ros_robot;

/* Zeroed, it has no robots. */
typedef struct sinew_ros_room {
    cJSON *layout; /* owned; names point into it */
    sinew_ros_robot *robots;
    size_t count;
    double wall_time; /* of the newest frame; 0 if this layout has had none */
} sinew_ros_room;

/* Takes `layout`, the parameters of a stream.layout. */
void sinew_ros_room_set_layout(sinew_ros_room *room, cJSON *layout, const sinew_rig_finder *rigs);

/* False if the frame does not fit the layout. */
bool sinew_ros_room_take_frame(sinew_ros_room *room, const sinew_joint_header *frame);
void sinew_ros_room_free(sinew_ros_room *room);

/* By the first `size` bytes of `name`, or NULL. */
const sinew_ros_robot *sinew_ros_room_find(const sinew_ros_room *room, const char *name, size_t size);

/* Turns `pose`, which is in the frame `frame_id`, into one in the root link of `*anchor`, or in the room's own axes if
 * that is NULL. A bare link is one of `own`. */
bool sinew_ros_room_locate(const sinew_ros_room *room, const sinew_ros_robot *own, const char *frame_id,
                           sinew_rigid *pose, const sinew_ros_robot **anchor, sinew_error *err);

/* From the room's own axes to SINEW_ROS_WORLD. The robot is any. */
sinew_rigid sinew_ros_in_world(const sinew_ros_robot *robot, const double position[3], const double rotation[4]);
