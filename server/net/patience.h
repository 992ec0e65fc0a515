/* How long an open connection may keep the server waiting: for its first message, for the rest of any message, and for
 * any sign of life. Traffic only notes the time; a timer looks at that now and then. */
#pragma once

#include <stdint.h>

#include "server/net/connection.h"

enum {
    SINEW_STRIDE = 64 << 10 /* bytes of an unfinished message that must come within each --max-handshake-time */
};

typedef struct sinew_patience {
    uint64_t active_at; /* these times are the loop's */
    bool is_owed;       /* something is unfinished */
    bool is_new;        /* it has finished nothing yet */
    bool stays;         /* it has asked never to count as idle */
    uint64_t owed_since;
    size_t received; /* since then */
    uint64_t pinged_at;
    uint64_t seen_piece; /* how far its output had got at the last look */
    size_t seen_started;
} sinew_patience;

void sinew_patience_start(sinew_connection *connection);

/* The wire has used `size` bytes, and is now in the middle of something or not. */
void sinew_patience_hear(sinew_connection *connection, size_t size, bool unfinished);

/* A message, or a request's head, is whole. */
static inline void sinew_patience_settle(sinew_patience *patience) {
    patience->is_owed = patience->is_new = false;
}

/* After a time in which the server did not read. */
void sinew_patience_renew(sinew_connection *connection);
