#include "server/cli/joint_option.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

typedef struct setting {
    char name[SINEW_MAX_NAME + 1];
    double value;
} setting;

/* Reads the setting that `*text` starts with, and moves past it. */
static bool next_setting(const char **text, setting *read, sinew_error *err) {
    const char *start = *text + strspn(*text, " ");
    size_t length = strcspn(start, ",");
    const char *equals = memrchr(start, '=', length);
    char *end = NULL;
    read->value = equals ? strtod(equals + 1, &end) : NAN;
    if (!equals || equals == start || equals - start > SINEW_MAX_NAME || end == equals + 1 || end != start + length ||
        !(fabs(read->value) <= 1e9))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "--joints takes NAME=VALUE,... with numbers from -1e9 to 1e9, not \"%.*s\"", (int)length,
                          start);
    snprintf(read->name, sizeof read->name, "%.*s", (int)(equals - start), start);
    *text = end + (*end == ',');
    return true;
}

bool sinew_joint_option_check(const char *text, sinew_error *err) {
    setting read;
    while (*text) {
        if (!next_setting(&text, &read, err))
            return false;
    }
    return true;
}

bool sinew_joint_option_read(const char *text, const sinew_rig *rig, double **values, sinew_error *err) {
    *values = rig->robot ? sinew_alloc((size_t)rig->robot->joint_count + 1, sizeof **values) : NULL;
    setting read;
    int joint = -1;
    for (const char *at = text; at && *at;) {
        if (!next_setting(&at, &read, err) || !sinew_rig_resolve_joint(rig, read.name, &joint, err) || !*values)
            return false;
        (*values)[joint] = read.value;
    }
    if (!*values)
        return true;
    sinew_robot_follow(rig->robot, *values);
    for (const char *at = text; at && *at && next_setting(&at, &read, err);) {
        bool holds = fabs((*values)[sinew_robot_find_joint(rig->robot, read.name)] - read.value) <= 1e-9;
        if (!holds && !sinew_rig_resolve_leader(rig, read.name, &joint, err))
            return false;
    }
    return true;
}
