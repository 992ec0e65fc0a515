/* How a token gets from a connection to the layer above, which judges it, and how little those without one may cost.
 * net keeps only the token's digest. */
#pragma once

#include <uv.h>

#include "server/base/digest.h"
#include "server/net/connection.h"

enum {
    SINEW_STRANGER_MESSAGE = 1 << 10, /* bytes */
    SINEW_GUEST_MESSAGE = 64 << 10,
};

#define SINEW_WITHDRAWN "the token was withdrawn"

/* What was shown. Zeroed, it is no token. */
typedef struct sinew_pass {
    bool shown;
    sinew_digest digest;
} sinew_pass;

typedef enum sinew_standing {
    SINEW_MEMBER,   /* has a good token, or the server asks for none */
    SINEW_GUEST,    /* has none, and is let in all the same */
    SINEW_STRANGER, /* may do nothing but show one, and has --max-handshake-time for that */
} sinew_standing;

/* An HTTP request or a WebSocket handshake, of which only the head has been read. */
typedef struct sinew_knock {
    const char *path;
    const char *query; /* what followed the "?", or "" */
    bool brings_file;
    const sinew_pass *pass;
} sinew_knock;

/* Zeroed, it makes everyone a member. `user` is the handlers'. */
typedef struct sinew_gate {
    sinew_standing (*standing)(void *user, const sinew_pass *pass);
    bool (*admit)(void *user, const sinew_knock *knock, sinew_error *err);
} sinew_gate;

sinew_pass sinew_pass_of(const char *token);

/* In constant time. */
bool sinew_pass_equals(const sinew_pass *a, const sinew_pass *b);

/* That of its latest request or its handshake, or what it was last made to show. */
const sinew_pass *sinew_connection_pass(const sinew_connection *connection);

/* For a token that came in a message. */
void sinew_connection_show(sinew_connection *connection, const sinew_pass *pass);

/* Closes it for want of a good token. */
void sinew_connection_expel(sinew_connection *connection);

/* The rest is for net. */

typedef struct sinew_visitor {
    sinew_pass pass;
    sinew_standing standing;
    uv_timer_t *patience; /* owned; runs for as long as it has been nothing but a stranger */
} sinew_visitor;

/* When a connection has been accepted, and when it has closed. */
void sinew_gate_enter(sinew_connection *connection, uv_loop_t *loop);
void sinew_gate_leave(sinew_connection *connection);

/* Judges a request by its target and its Authorization header, which may be NULL. Another token than the last
 * request's makes it another client. */
bool sinew_gate_admit(sinew_connection *connection, const char *target, const char *authorization, bool brings_file,
                      sinew_error *err);

/* Whether a page that has no token can do nothing here. */
bool sinew_gate_is_shut(const sinew_connection *connection);

/* Fails for a message of more bytes than its sender may send without a token. */
bool sinew_gate_check_size(const sinew_connection *connection, uint64_t size, sinew_error *err);

/* The same on a WebSocket or TCP, whose client is then told and closed. */
bool sinew_gate_lets_in(sinew_connection *connection, uint64_t size);
