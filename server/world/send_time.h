/* Dropping calls that were sent too long ago, or that have been overtaken. Times are seconds since 1970. */
#pragma once

#include "server/world/command.h"

/* The last that was accepted for one thing. Zeroed, there was none. */
typedef struct sinew_send_time {
    uint64_t caller;
    double sent;
} sinew_send_time;

/* For a struct with the member `sent`. */
#define SINEW_SENT_ROW(type)                                                           \
    {                                                                                  \
        SINEW_FIELD(type, sent), SINEW_NUMBER, SINEW_OPTIONAL,                         \
            "When it was sent, since 1970. A stale call is dropped.", "s", .max = 1e11 \
    }

/* A command without `sent` passes. */
bool sinew_send_time_check(const sinew_send_time *last, const sinew_command *command, double max_age, sinew_error *err);

/* For a command that has been accepted. */
void sinew_send_time_note(sinew_send_time *last, const sinew_command *command);
