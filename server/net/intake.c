#include "server/net/intake.h"

#include "server/base/limits.h"
#include "server/net/wire.h"

enum {
    SMALL = 16 << 10 /* bytes that a connection may keep whatever the others do, so that ordinary calls go on */
};

static int64_t total;

void sinew_intake_read(const char *text, size_t size, sinew_rpc_message *message) {
    const sinew_rpc_bounds bounds = {(int)sinew_limit_value(SINEW_LIMIT_NESTING),
                                     (int)sinew_limit_value(SINEW_LIMIT_BATCH)};
    sinew_rpc_excess excess = sinew_rpc_read_within(text, size, &bounds, message);
    sinew_error *err = message->calls[0].error;
    if (excess == SINEW_RPC_TOO_MANY) {
        sinew_limit_refuse(err, SINEW_LIMIT_BATCH, "a batch may hold", "requests");
    } else if (excess == SINEW_RPC_TOO_DEEP) {
        sinew_limit_refuse(err, SINEW_LIMIT_NESTING, "bad JSON: nested deeper than", "levels");
        err->code = SINEW_ERROR_PARSE;
    }
}

bool sinew_intake_check_size(uint64_t size, sinew_error *err) {
    return size <= (uint64_t)sinew_limit_value(SINEW_LIMIT_MESSAGE) ||
           sinew_fail_limit(err, SINEW_LIMIT_MESSAGE, "a message may be at most", "");
}

void sinew_intake_count(int64_t bytes) {
    total += bytes;
}

bool sinew_intake_is_full(void) {
    return total > sinew_limit_value(SINEW_LIMIT_TOTAL_INPUT);
}

static sinew_connection *keeps_most(sinew_connection *found) {
    for (const sinew_link *link = found->hub->connections.next; link->item; link = link->next) {
        sinew_connection *other = link->item;
        if (other->input_kept > found->input_kept)
            found = other;
    }
    return found;
}

void sinew_intake_keep(sinew_connection *connection, size_t size) {
    total += (int64_t)size - (int64_t)connection->input_kept;
    connection->input_kept = size;
    /* A connection that closes keeps nothing. */
    while (connection->input_kept > SMALL && sinew_intake_is_full()) {
        sinew_error err;
        sinew_limit_refuse(&err, SINEW_LIMIT_TOTAL_INPUT, "all clients' messages may take", "together");
        sinew_connection_turn_out(keeps_most(connection), SINEW_FAREWELL_BUSY, &err);
    }
}
