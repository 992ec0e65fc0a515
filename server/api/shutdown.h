/* What comes before the server stops: clients are told, calls under way are answered, and robots come to rest while
 * their controllers are still fed. */
#pragma once

#include <uv.h>

#include "protocol/method.h"

typedef struct sinew_server sinew_server;

typedef struct sinew_shutdown {
    bool has_begun;
    uint64_t began_at; /* milliseconds of the loop's time */
} sinew_shutdown;

void sinew_shutdown_begin(sinew_server *server);

/* Whether sinew_server_stop is due: nothing is left to wait for, or the time is up. */
bool sinew_shutdown_is_done(const sinew_server *server);

/* Fails if it has begun, unless the method only reads, or is one that a controller needs to the end. */
bool sinew_shutdown_admit(const sinew_server *server, const sinew_method *method, sinew_error *err);
