/* Lines for the operator, on standard error, from any thread. */
#pragma once

#include <stdio.h>

#include "protocol/buffer.h"

typedef enum sinew_log_level {
    SINEW_LOG_DEBUG,
    SINEW_LOG_INFO,
    SINEW_LOG_WARNING,
    SINEW_LOG_ERROR,
} sinew_log_level;

/* By level, and then NULL. */
extern const char *const sinew_log_level_names[];

/* Always one line, whatever the names in it hold. `format` must be a literal: it tells kinds of line apart. */
void sinew_log(sinew_log_level level, const char *format, ...) SINEW_PRINTF(2);

/* Before any thread starts. By default, lines from SINEW_LOG_INFO up are shown, as text. */
void sinew_log_choose(sinew_log_level least, bool json);

/* Makes it a daemon's log: a line of text has its time, each kind of line is rationed, and no caller waits for
 * standard error. */
void sinew_log_detach(void);

/* Before the process ends. Waits up to a second for standard error to take what is queued. */
void sinew_log_flush(void);

/* These give someone else's text with control characters and bad UTF-8 escaped, so that it cannot steer a terminal. */
void sinew_add_plain(sinew_buffer *out, const char *text);
void sinew_print_plain(FILE *file, const char *text);
