/* Keeps a client from flooding the log: each kind of line has an allowance of its own, so a flood of one hides no
 * other. Time is an argument, in seconds. */
#pragma once

#include <stdbool.h>

enum {
    SINEW_LOG_KINDS = 256, /* further ones share the last allowance */
    SINEW_LOG_BURST = 30,  /* lines at once; then one a second */
    SINEW_LOG_DEBUG_FACTOR = 100,
};

typedef struct sinew_log_ration {
    const void *kind; /* NULL while the place is free */
    double spent_until;
    unsigned long left_out;
} sinew_log_ration;

/* Zeroed at first. */
typedef struct sinew_log_rations {
    sinew_log_ration kinds[SINEW_LOG_KINDS];
} sinew_log_rations;

/* Whether a line may be written now. If so, `left_out` gets how many of its kind were refused since the last. */
bool sinew_log_ration_take(sinew_log_rations *rations, const void *kind, bool is_debug, double now,
                           unsigned long *left_out);
