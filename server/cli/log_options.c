#include "server/cli/log_options.h"

#include <strings.h>

#include "server/base/log.h"

/* -1 if it is none. */
static int level_called(const char *name) {
    for (int level = 0; sinew_log_level_names[level]; level++) {
        if (strcasecmp(name, sinew_log_level_names[level]) == 0)
            return level;
    }
    return strcasecmp(name, "warn") == 0 ? SINEW_LOG_WARNING : -1;
}

int sinew_log_from_options(const sinew_arguments *arguments) {
    const char *name = sinew_option_value(arguments, "log-level");
    int level = name ? level_called(name) : SINEW_LOG_INFO;
    if (level < 0)
        return sinew_bad_usage(arguments, "--log-level must be debug, info, warning or error, not \"%.40s\"", name);
    const char *format = sinew_option_value(arguments, "log-format");
    bool json = format && strcasecmp(format, "json") == 0;
    if (format && !json && strcasecmp(format, "text") != 0)
        return sinew_bad_usage(arguments, "--log-format must be text or json, not \"%.40s\"", format);
    sinew_log_choose(level, json);
    return SINEW_EXIT_OK;
}
