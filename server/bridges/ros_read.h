/* The messages that come in, each turned into the parameters of a call. */
#pragma once

#include "server/bridges/ros_names.h"

/* A PoseStamped for target.set, and a JointState for joint.move and for joint.report. */
bool sinew_ros_read_pose(const sinew_ros_room *room, const sinew_ros_topic *topic, const cJSON *message, cJSON *params,
                         sinew_error *err);
bool sinew_ros_read_goals(const sinew_ros_room *room, const sinew_ros_topic *topic, const cJSON *message, cJSON *params,
                          sinew_error *err);
bool sinew_ros_read_report(const sinew_ros_room *room, const sinew_ros_topic *topic, const cJSON *message,
                           cJSON *params, sinew_error *err);
