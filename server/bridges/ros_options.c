#include "server/bridges/ros_options.h"

#include <stdlib.h>
#include <string.h>

#include "server/net/query.h"
#include "server/world/command.h"

static bool take(const char *key, const char *value, sinew_ros_options *options, sinew_error *err) {
    if (strcmp(key, "room") == 0) {
        memcpy(options->room, value, strlen(value) + 1);
        return true;
    }
    if (strcmp(key, "token") == 0) /* the gate has read it */
        return true;
    if (strcmp(key, "ros") == 0) {
        options->ros2 = strcmp(value, "2") == 0;
        return options->ros2 || strcmp(value, "1") == 0 ||
               sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"ros\" in the URL must be 1 or 2");
    }
    if (strcmp(key, "rate") == 0) {
        char *end = NULL;
        options->rate = strtod(value, &end);
        return (*end == '\0' && options->rate >= 1 && options->rate <= 1000) ||
               sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"rate\" in the URL must be from 1 to 1000");
    }
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the URL takes room, rate, ros and token, and not \"%s\"", key);
}

bool sinew_ros_options_read(const char *query, sinew_ros_options *options, sinew_error *err) {
    *options = (sinew_ros_options){SINEW_MAIN_ROOM, 100};
    while (*query) {
        sinew_query_pair pair;
        if (!sinew_query_next(&query, &pair))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the URL's query must be like room=cell&rate=100");
        if (!take(pair.key, pair.value, options, err))
            return false;
    }
    return true;
}
