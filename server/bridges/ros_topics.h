/* The operations on topics, and the sending of what is subscribed to. */
#pragma once

#include "server/bridges/ros_session.h"

bool sinew_ros_advertise(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err);
bool sinew_ros_publish(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err);
bool sinew_ros_subscribe(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err);
bool sinew_ros_unsubscribe(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err);

/* Sends what is due. With `placements`, one for each robot, that is /tf. With NULL it is all else, and the room must
 * just have taken a frame. */
void sinew_ros_topics_send(sinew_ros_session *session, const sinew_frame_placement *const *placements);

bool sinew_ros_topics_want_tf(const sinew_ros_session *session);
void sinew_ros_topics_free(sinew_ros_session *session);
