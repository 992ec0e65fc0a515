/* A WebSocket on which another protocol is spoken. An interpreter stands between the client's socket, the outer
 * connection, and an inner one that has no socket. The handlers see only the inner one, as they see any other, so an
 * interpreter can do no more than a client can. */
#pragma once

#include "server/net/connection.h"

typedef struct sinew_interpreter {
    const char *path; /* NULL for no interpreter */
    void *user;
    /* At the handshake. Returns the `state` that the others are given. `query` is what followed the "?", or "". */
    void *(*opened)(void *user, sinew_connection *outer, sinew_connection *inner, const char *query);
    /* One message of the client's; one message or frame that was sent to the inner connection. Both are only lent. */
    void (*from_client)(void *state, const char *text, size_t size);
    void (*from_server)(void *state, const sinew_buffer *bytes);
    /* The last call. Neither connection must be used afterwards. */
    void (*closed)(void *state);
} sinew_interpreter;

/* Hands the handlers one message, as if the inner connection had received it. */
void sinew_interpreter_say(sinew_connection *inner, const char *text, size_t size);

/* For net. The first puts the hub's interpreter on a connection; the second gives it what the inner one has queued. */
void sinew_interpreter_start(sinew_connection *outer, const char *query);
void sinew_interpreter_visit(sinew_connection *inner);
