/* Lines for the operator, on standard error, from any thread. */
#pragma once

#include <stdio.h>

#include "protocol/error.h"

typedef enum sinew_log_level {
    SINEW_LOG_INFO,
    SINEW_LOG_WARNING,
    SINEW_LOG_ERROR,
} sinew_log_level;

/* Always one line, whatever the names in it hold. */
void sinew_log(sinew_log_level level, const char *format, ...) SINEW_PRINTF(2);

/* Prints someone else's text with control characters and bad UTF-8 escaped, so that it cannot steer a terminal. */
void sinew_print_plain(FILE *file, const char *text);
