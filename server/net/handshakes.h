/* Threads for TLS handshakes, which would hold the loop up for milliseconds each. They yield to all other threads, and
 * are not libuv's pool, where a storm would keep files and long messages waiting. */
#pragma once

#include <uv.h>

#include "protocol/error.h"
#include "server/net/link.h"

typedef struct sinew_handshakes sinew_handshakes;

/* One step of a handshake. Its owner sets `link` up with its item, and the two functions. */
typedef struct sinew_handshake_job {
    sinew_link link;
    bool waiting;             /* no thread has begun it; under the lock */
    void (*run)(void *item);  /* on one of the threads */
    void (*done)(void *item); /* then on the loop */
} sinew_handshake_job;

/* NULL on failure. */
sinew_handshakes *sinew_handshakes_start(uv_loop_t *loop, sinew_error *err);

/* A job that goes on with a handshake comes before those that begin one, so that a storm still lets clients in. */
void sinew_handshakes_add(sinew_handshakes *handshakes, sinew_handshake_job *job, bool goes_on);

/* Fails if it has begun, and then `done` is still to come. */
bool sinew_handshakes_cancel(sinew_handshakes *handshakes, sinew_handshake_job *job);

/* Once no job waits. Finishes those that have begun, and frees itself. */
void sinew_handshakes_stop(sinew_handshakes *handshakes);
