/* A daemon's --log-level and --log-format. */
#pragma once

#include "server/cli/command.h"

#define SINEW_LOG_LEVEL_OPTION \
    { "log-level", "LEVEL", "The least that is logged: debug, info (the default), warning or error." }
#define SINEW_LOG_FORMAT_OPTION \
    { "log-format", "FORMAT", "The log's lines: text (the default) or json." }

/* Returns an exit status. */
int sinew_log_from_options(const sinew_arguments *arguments);
