/* A connection's life and its way in. Its way out is in delivery.c. */
#include "server/net/connection.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/base/log.h"
#include "server/base/metrics.h"
#include "server/net/delivery.h"
#include "server/net/intake.h"
#include "server/net/sniff.h"

enum {
    DRAIN_STALL_MS = 30000, /* for a closing connection's reader to take anything at all */
    LINGER_MS = 5000,
    INPUT_SHARE = 16 << 10, /* bytes of messages, after which the other connections have a turn */
};

static void schedule(sinew_connection *connection) {
    sinew_agenda_add(&connection->hub->agenda, &connection->in_agenda, SINEW_PROMPT);
}

/* A closing connection reads on and discards. Closing with input unread would reset it, and the other side could lose
 * the very error that explains the close. */
static void update_reading(sinew_connection *connection) {
    bool waits = sinew_connection_is_open(connection) && sinew_connection_is_held_back(connection);
    if (!connection->socket.reading)
        sinew_patience_renew(connection);
    sinew_socket_set_reading(&connection->socket, !connection->input_ended && !waits);
}

static void on_deadline(uv_timer_t *timer) {
    sinew_connection *connection = timer->data;
    sinew_socket_close(&connection->socket);
}

/* For a connection that is closing. Until then the timer is its patience's. */
static void set_deadline(sinew_connection *connection, uint64_t ms) {
    uv_timer_start(&connection->deadline, on_deadline, ms, 0);
}

void sinew_connection_switch(sinew_connection *connection, const sinew_wire *wire, void *state) {
    if (connection->wire)
        connection->wire->release(connection->wire_state);
    connection->wire = wire;
    connection->wire_state = state;
}

static void *peer_of(sinew_connection *connection) {
    if (!connection->has_peer) {
        connection->has_peer = true;
        connection->peer = connection->handlers->opened(connection->hub->user, connection);
    }
    return connection->peer;
}

void sinew_connection_deliver(sinew_connection *connection, const char *text, size_t size) {
    sinew_patience_settle(&connection->patience);
    connection->handlers->message(peer_of(connection), text, size);
}

void sinew_connection_deliver_upload(sinew_connection *connection, sinew_upload *upload) {
    connection->handlers->uploads.take(peer_of(connection), upload);
}

void sinew_connection_release_peer(sinew_connection *connection) {
    if (!connection->has_peer)
        return;
    connection->has_peer = false;
    connection->handlers->closed(connection->peer);
}

/* Returns how many bytes are done with. */
static size_t give_to_wire(sinew_connection *connection, const char *bytes, size_t size) {
    size_t done = 0;
    while (done < size && sinew_connection_is_open(connection)) {
        if (done >= INPUT_SHARE) {
            schedule(connection);
            return done;
        }
        const sinew_wire *wire = connection->wire;
        size_t used = wire->read(connection, bytes + done, size - done);
        if (used == 0 && connection->wire == wire)
            return done;
        done += used;
    }
    return size;
}

static size_t offer_input(sinew_connection *connection, const char *bytes, size_t size) {
    size_t used = give_to_wire(connection, bytes, size);
    if (used > 0 && sinew_connection_is_open(connection)) {
        size_t unfinished = connection->wire->unfinished(connection->wire_state);
        sinew_patience_hear(connection, used, unfinished > 0);
        sinew_intake_keep(connection, unfinished);
    }
    return used;
}

static void offer_held_input(sinew_connection *connection) {
    sinew_buffer *held = &connection->held;
    if (held->size == 0)
        return;
    size_t used = connection->held_used;
    connection->held_used += offer_input(connection, held->data + used, held->size - used);
    if (connection->held_used < held->size)
        return;
    sinew_buffer_free(held);
    connection->held_used = 0;
    update_reading(connection);
}

static void on_received(void *owner, const char *bytes, size_t size) {
    sinew_connection *connection = owner;
    size_t used = offer_input(connection, bytes, size);
    if (used == size)
        return;
    sinew_buffer_add(&connection->held, bytes + used, size - used);
    update_reading(connection);
}

static void on_ended(void *owner) {
    sinew_connection *connection = owner;
    connection->input_ended = true;
    update_reading(connection);
    if (sinew_connection_is_open(connection) && connection->wire->finish)
        connection->wire->finish(connection);

    if (connection->phase == SINEW_CONNECTION_LINGERING)
        sinew_socket_close(&connection->socket);
    else if (sinew_connection_is_open(connection) && connection->has_peer)
        connection->handlers->ended(connection->peer);
    else
        sinew_connection_hang_up(connection);
}

static void on_writable(void *owner) {
    sinew_connection *connection = owner;
    if (connection->phase == SINEW_CONNECTION_DRAINING)
        set_deadline(connection, DRAIN_STALL_MS);
    sinew_agenda_add(&connection->hub->agenda, &connection->in_agenda, SINEW_BULK);
}

static void free_connection(uv_handle_t *deadline) {
    sinew_connection *connection = deadline->data;
    sinew_hub *hub = connection->hub;
    sinew_link_remove(&connection->in_hub);
    sinew_metric_add(SINEW_METRIC_CONNECTIONS, -1);
    connection->wire->release(connection->wire_state);
    sinew_buffer_free(&connection->held);
    sinew_output_free(&connection->output);
    sinew_list_free(&connection->feeds);
    free(connection);
    if (hub->emptied && sinew_link_is_alone(&hub->connections))
        hub->emptied(hub);
}

static void on_closed(void *owner) {
    sinew_connection *connection = owner;
    connection->phase = SINEW_CONNECTION_CLOSED;
    connection->secure = NULL;
    sinew_connection_release_peer(connection);
    sinew_intake_keep(connection, 0);
    sinew_admission_leave(connection);
    sinew_link_remove(&connection->in_agenda.link);
    sinew_gate_leave(connection);
    uv_close((uv_handle_t *)&connection->deadline, free_connection);
}

void sinew_connection_accept(sinew_hub *hub, int descriptor, const struct sockaddr *client) {
    static const sinew_socket_events events = {on_received, on_ended, on_writable, on_closed};
    sinew_connection *connection = sinew_alloc(1, sizeof *connection);
    connection->hub = hub;
    connection->handlers = &hub->handlers;
    sinew_link_init(&connection->in_hub, connection);
    sinew_link_init(&connection->in_agenda.link, connection);
    sinew_link_append(&hub->connections, &connection->in_hub);
    sinew_metric_add(SINEW_METRIC_CONNECTIONS, 1);
    sinew_metric_add(SINEW_METRIC_CONNECTIONS_ACCEPTED, 1);
    uv_timer_init(hub->loop, &connection->deadline);
    connection->deadline.data = connection;
    connection->ip = sinew_ip_of(client);
    sinew_socket_open(&connection->socket, hub->loop, descriptor, hub->read_buffer, &events, connection);
    sinew_admission_enter(connection);
    sinew_patience_start(connection);
    sinew_sniff_start(connection);
    sinew_gate_enter(connection, hub->loop);
    update_reading(connection);
}

static void linger(sinew_connection *connection) {
    connection->phase = SINEW_CONNECTION_LINGERING;
    set_deadline(connection, LINGER_MS);
    if (connection->secure)
        sinew_secure_end(connection->secure);
    else
        sinew_socket_end(&connection->socket);
    if (connection->input_ended)
        sinew_socket_close(&connection->socket);
}

/* Frees what its wire has kept. */
static void retire_wire(sinew_connection *connection) {
    static const sinew_wire none = {.release = free};
    sinew_connection_switch(connection, &none, NULL);
}

void sinew_connection_visit(void *item) {
    sinew_connection *connection = item;
    if (connection->outer) {
        sinew_interpreter_visit(connection);
        return;
    }
    sinew_delivery_flush(connection);
    offer_held_input(connection);
    if (connection->phase != SINEW_CONNECTION_DRAINING)
        return;
    /* What the client held is freed now, however long its goodbye takes. */
    sinew_connection_release_peer(connection);
    retire_wire(connection);
    if (sinew_output_is_empty(&connection->output) && !connection->socket.full)
        linger(connection);
}

void sinew_connection_hang_up(sinew_connection *connection) {
    if (!sinew_connection_is_open(connection))
        return;
    connection->phase = SINEW_CONNECTION_DRAINING;
    sinew_intake_keep(connection, 0);
    set_deadline(connection, DRAIN_STALL_MS);
    update_reading(connection);
    schedule(connection);
}

/* Closing or pausing an inner connection does so to the client's own. */
static sinew_connection *with_socket(sinew_connection *connection) {
    return connection->outer ? connection->outer : connection;
}

static void see_off(sinew_connection *connection, sinew_farewell reason, const char *cause) {
    if (sinew_connection_is_open(connection) && connection->wire->farewell)
        connection->wire->farewell(connection, reason, cause);
    sinew_connection_hang_up(connection);
}

void sinew_connection_dismiss(sinew_connection *connection, sinew_farewell reason) {
    see_off(with_socket(connection), reason, NULL);
}

/* Time runs out on many a harmless connection, such as a browser's spare one. */
void sinew_connection_turn_out(sinew_connection *connection, sinew_farewell reason, const sinew_error *cause) {
    connection = with_socket(connection);
    sinew_log(reason == SINEW_FAREWELL_TIMEOUT ? SINEW_LOG_DEBUG : SINEW_LOG_WARNING, "closing a client at %s: %s",
              sinew_ip_write(&connection->ip).text, cause->message);
    see_off(connection, reason, cause->message);
}

void sinew_connection_close(sinew_connection *connection) {
    sinew_connection_dismiss(connection, SINEW_FAREWELL_DONE);
}

void sinew_connection_pause(sinew_connection *connection, bool paused) {
    connection = with_socket(connection);
    connection->paused = paused;
    update_reading(connection);
}

bool sinew_connection_spend_call(sinew_connection *connection, sinew_error *err) {
    connection = with_socket(connection);
    bool by_address = connection->wire->transport == SINEW_TRANSPORT_HTTP;
    return sinew_call_rate_spend(by_address ? &connection->source->calls : &connection->calls,
                                 uv_now(connection->hub->loop)) ||
           sinew_fail_limit(err, SINEW_LIMIT_CALL_RATE, "a client may make", "calls a second");
}

void sinew_connection_stay(sinew_connection *connection) {
    with_socket(connection)->patience.stays = true;
}

sinew_transport sinew_connection_transport(const sinew_connection *connection) {
    return connection->wire->transport;
}
