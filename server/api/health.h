/* Whether the server is well, for /healthz and for the log. */
#pragma once

#include <uv.h>

#include "protocol/buffer.h"
#include "server/base/limits.h"

typedef struct sinew_server sinew_server;

/* Tells the log, every few seconds, of stuck rooms and of refusals at limits. */
typedef struct sinew_checkup {
    uv_timer_t timer;
    uint64_t refusals[SINEW_LIMIT_COUNT]; /* as last logged */
} sinew_checkup;

/* The server closes the handle when it stops. */
void sinew_checkup_start(sinew_server *server);

/* Adds a line for each thing that is wrong, and returns whether nothing is. Waits for no room. `now` is of uv_hrtime.
 */
bool sinew_health_check(const sinew_server *server, uint64_t now, sinew_buffer *causes);
