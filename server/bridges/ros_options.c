#include "server/bridges/ros_options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "server/world/command.h"

/* Undoes the escapes of a query. */
static bool decode(const char *at, const char *end, char out[SINEW_MAX_NAME + 1]) {
    size_t size = 0;
    for (; at < end && size < SINEW_MAX_NAME; at++) {
        long byte = *at == '+' ? ' ' : *at;
        if (byte == '%') {
            if (end - at < 3 || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
                return false;
            byte = strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        out[size++] = (char)byte;
    }
    out[size] = '\0';
    return at == end && strlen(out) == size;
}

static bool take(const char *key, const char *value, sinew_ros_options *options, sinew_error *err) {
    if (strcmp(key, "room") == 0) {
        memcpy(options->room, value, strlen(value) + 1);
        return true;
    }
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
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the URL takes room, rate and ros, and not \"%s\"", key);
}

bool sinew_ros_options_read(const char *query, sinew_ros_options *options, sinew_error *err) {
    *options = (sinew_ros_options){SINEW_MAIN_ROOM, 100};
    while (*query) {
        const char *equals = query + strcspn(query, "=&");
        const char *end = query + strcspn(query, "&");
        char key[SINEW_MAX_NAME + 1];
        char value[SINEW_MAX_NAME + 1];
        if (*equals != '=' || !decode(query, equals, key) || !decode(equals + 1, end, value))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the URL's query must be like room=cell&rate=100");
        if (!take(key, value, options, err))
            return false;
        query = *end ? end + 1 : end;
    }
    return true;
}
