/* What the query of a connection's URL chooses. */
#pragma once

#include "protocol/params.h"

typedef struct sinew_ros_options {
    char room[SINEW_MAX_NAME + 1];
    double rate; /* of the topics that go out, in Hz */
    bool ros2;
} sinew_ros_options;

bool sinew_ros_options_read(const char *query, sinew_ros_options *options, sinew_error *err);
