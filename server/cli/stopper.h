/* Ends a daemon: gracefully on SIGINT or SIGTERM, and at once on a second. */
#pragma once

#include "server/api/server.h"

typedef struct sinew_stopper {
    sinew_server *server;
    uv_signal_t signals[2];
    uv_timer_t timer; /* stopping waits for the loop's next turn, so that it is never done from inside the server */
    int status;       /* to exit with */
} sinew_stopper;

/* Before the server starts. It closes its own handles once it has stopped the server. */
void sinew_stopper_start(sinew_stopper *stopper, uv_loop_t *loop, sinew_server *server);

/* For a server that could not start. */
void sinew_stopper_abandon(sinew_stopper *stopper, int status);
