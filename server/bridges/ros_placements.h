/* The stream that says where the robots stand, and that paces /tf. */
#pragma once

#include "server/bridges/ros_session.h"

/* The `op` under which it is opened. */
#define SINEW_ROS_OPEN_PLACEMENTS "placements"

/* Opens, replaces or closes it, after the subscriptions or the robots have changed. */
void sinew_ros_placements_update(sinew_ros_session *session);

/* `result` is NULL if the opening failed. */
void sinew_ros_placements_opened(sinew_ros_session *session, const cJSON *result);

/* Takes `layout`. */
void sinew_ros_placements_set_layout(sinew_ros_session *session, cJSON *layout);
void sinew_ros_placements_take_frame(sinew_ros_session *session, const sinew_frame_header *frame);
void sinew_ros_placements_free(sinew_ros_placements *placements);
