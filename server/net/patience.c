#include "server/net/patience.h"

#include "server/base/limits.h"
#include "server/net/wire.h"

enum {
    LONGEST_SILENCE_MS = 25000, /* before a ping; a proxy commonly gives up after a minute */
    REFUSED_MS = 1000,          /* for a client past a limit to show which wire it should be told on */
    LOOKS_PER_IDLE_TIME = 6,
    PINGS_PER_IDLE_TIME = 3,
};

static uint64_t limit_ms(sinew_limit_id id) {
    return (uint64_t)sinew_limit_value(id);
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

void sinew_patience_renew(sinew_connection *connection) {
    connection->patience.owed_since = uv_now(connection->hub->loop);
    connection->patience.received = 0;
}

void sinew_patience_hear(sinew_connection *connection, size_t size, bool unfinished) {
    sinew_patience *patience = &connection->patience;
    patience->active_at = uv_now(connection->hub->loop);
    patience->received += size;
    if (unfinished && (!patience->is_owed || patience->received >= SINEW_STRIDE))
        sinew_patience_renew(connection);
    patience->is_owed = unfinished || patience->is_new;
}

static bool has_taken_output(sinew_connection *connection) {
    sinew_patience *patience = &connection->patience;
    const sinew_output *output = &connection->output;
    if (output->first < patience->seen_piece ||
        (output->first == patience->seen_piece && output->started == patience->seen_started))
        return false;
    patience->seen_piece = output->first;
    patience->seen_started = output->started;
    return true;
}

static bool is_alive(sinew_connection *connection) {
    if (has_taken_output(connection) || connection->patience.stays)
        return true;
    const sinew_net_handlers *handlers = connection->handlers;
    return !connection->socket.full && connection->has_peer && handlers->awaits && handlers->awaits(connection->peer);
}

static void ping_if_quiet(sinew_connection *connection, uint64_t now) {
    sinew_patience *patience = &connection->patience;
    uint64_t interval = least(limit_ms(SINEW_LIMIT_IDLE_TIME) / PINGS_PER_IDLE_TIME, LONGEST_SILENCE_MS);
    if (!connection->wire->ping || now - patience->active_at < interval || now - patience->pinged_at < interval ||
        !sinew_output_is_empty(&connection->output))
        return;
    connection->wire->ping(connection);
    patience->pinged_at = now;
    /* That the kernel takes the ping is no sign of life. */
    patience->seen_piece = connection->output.end;
    patience->seen_started = 0;
}

static uint64_t time_allowed(const sinew_connection *connection) {
    uint64_t usual = limit_ms(SINEW_LIMIT_HANDSHAKE_TIME);
    return connection->refusal && !connection->secure ? least(usual, REFUSED_MS) : usual;
}

static bool check_owed(const sinew_connection *connection, uint64_t now, sinew_error *err) {
    const sinew_patience *patience = &connection->patience;
    if (!patience->is_owed || now - patience->owed_since < time_allowed(connection))
        return true;
    if (connection->refusal) {
        *err = connection->refusal->err;
        return false;
    }
    const char *what = patience->is_new ? "a handshake or a first message may take"
                                        : "the message has stalled: each 64 KiB of it may take";
    return sinew_fail_limit(err, SINEW_LIMIT_HANDSHAKE_TIME, what, "");
}

static bool check_idle(const sinew_patience *patience, uint64_t now, sinew_error *err) {
    return patience->is_new || now - patience->active_at < limit_ms(SINEW_LIMIT_IDLE_TIME) ||
           sinew_fail_limit(err, SINEW_LIMIT_IDLE_TIME, "a connection may be idle for", "");
}

static void look(uv_timer_t *timer);

/* Never further off than a deadline that traffic could set meanwhile. */
static void look_later(sinew_connection *connection, uint64_t now) {
    const sinew_patience *patience = &connection->patience;
    uint64_t due = (patience->is_owed ? patience->owed_since : now) + time_allowed(connection);
    uint64_t period = least(limit_ms(SINEW_LIMIT_IDLE_TIME) / LOOKS_PER_IDLE_TIME, LONGEST_SILENCE_MS);
    uv_timer_start(&connection->deadline, look, least(due - now, period), 0);
}

static void look(uv_timer_t *timer) {
    sinew_connection *connection = timer->data;
    uint64_t now = uv_now(timer->loop);
    if (sinew_connection_is_held_back(connection))
        sinew_patience_renew(connection);
    if (is_alive(connection))
        connection->patience.active_at = now;
    sinew_error err;
    if (!check_owed(connection, now, &err) || !check_idle(&connection->patience, now, &err)) {
        sinew_connection_turn_out(connection, SINEW_FAREWELL_TIMEOUT, &err);
        return;
    }
    ping_if_quiet(connection, now);
    look_later(connection, now);
}

void sinew_patience_start(sinew_connection *connection) {
    uint64_t now = uv_now(connection->hub->loop);
    connection->patience = (sinew_patience){now, .is_owed = true, .is_new = true, .owed_since = now};
    look_later(connection, now);
}
