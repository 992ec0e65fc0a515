/* Acknowledgements from many viewers trickle in, and waking the loop for each costs more than reading it. While they
 * come that fast and nothing else does, the loop lets them gather for a moment. A room's post ends the moment at once.
 */
#pragma once

#include <stdbool.h>
#include <uv.h>

typedef struct sinew_lull {
    uv_prepare_t turn_end;
    unsigned acknowledgements; /* messages of nothing else, in this turn */
    bool called;               /* another message came in this turn */
    unsigned robot_streams;    /* subscriptions; while there is one, no call may wait */
    uint64_t last_trickle;     /* when the last turn that had acknowledgements ended */
} sinew_lull;

typedef struct sinew_server sinew_server;

/* The server closes the handle when it stops. */
void sinew_lull_start(sinew_server *server);
