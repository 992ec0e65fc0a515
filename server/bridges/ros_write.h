/* The messages that go out. */
#pragma once

#include "server/bridges/ros_names.h"

/* Takes seconds since 1970. */
void sinew_ros_write_stamp(sinew_buffer *out, double time, bool ros2);

/* Each is the `write` of a kind of topic. */
bool sinew_ros_write_states(sinew_buffer *out, const sinew_ros_issue *issue);
bool sinew_ros_write_commands(sinew_buffer *out, const sinew_ros_issue *issue);
bool sinew_ros_write_status(sinew_buffer *out, const sinew_ros_issue *issue);
bool sinew_ros_write_tool(sinew_buffer *out, const sinew_ros_issue *issue);
bool sinew_ros_write_transforms(sinew_buffer *out, const sinew_ros_issue *issue);
