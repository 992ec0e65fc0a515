/* Services: rosapi's discovery, and stopping. */
#pragma once

#include "server/bridges/ros_session.h"

/* It answers a failure too, so it always succeeds. */
bool sinew_ros_call_service(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err);

/* Answers a service that went to the server. `refusal` is NULL if that did it. */
void sinew_ros_service_finish(sinew_ros_session *session, const sinew_ros_request *request, const char *refusal);
