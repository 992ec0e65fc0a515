#include "server/net/interpreter.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/net/wire.h"

/* The outer connection's peer. */
typedef struct inner_side {
    sinew_connection connection;
    const sinew_interpreter *interpreter;
    void *state;
} inner_side;

static void on_message(void *peer, const char *text, size_t size) {
    const inner_side *side = peer;
    side->interpreter->from_client(side->state, text, size);
}

static void on_ended(void *peer) {
    const sinew_connection *inner = &((inner_side *)peer)->connection;
    if (inner->has_peer)
        inner->handlers->ended(inner->peer);
    else
        sinew_connection_close(inner->outer);
}

static bool on_awaits(void *peer) {
    const sinew_connection *inner = &((inner_side *)peer)->connection;
    return inner->has_peer && inner->handlers->awaits && inner->handlers->awaits(inner->peer);
}

static void on_closed(void *peer) {
    inner_side *side = peer;
    sinew_connection *inner = &side->connection;
    side->interpreter->closed(side->state);
    inner->phase = SINEW_CONNECTION_CLOSED;
    sinew_connection_release_peer(inner);
    sinew_link_remove(&inner->in_agenda.link);
    sinew_output_free(&inner->output);
    sinew_list_free(&inner->feeds);
    free(side);
}

static void wrap_in_nothing(sinew_piece *piece, bool binary) {
    (void)piece;
    (void)binary;
}

void sinew_interpreter_start(sinew_connection *outer, const char *query) {
    static const sinew_net_handlers handlers = {
        .message = on_message, .ended = on_ended, .closed = on_closed, .awaits = on_awaits};
    static const sinew_wire wire = {.transport = SINEW_TRANSPORT_WEBSOCKET, .wrap = wrap_in_nothing};
    sinew_hub *hub = outer->hub;
    inner_side *side = sinew_alloc(1, sizeof *side);
    sinew_connection *inner = &side->connection;
    /* A socket that is always full is never written to. */
    *inner =
        (sinew_connection){.hub = hub, .handlers = &hub->handlers, .outer = outer, .wire = &wire, .socket.full = true};
    sinew_link_init(&inner->in_agenda.link, inner);

    /* It may have made HTTP calls before the handshake. */
    sinew_connection_release_peer(outer);
    outer->handlers = &handlers;
    outer->peer = side;
    outer->has_peer = true;
    side->interpreter = &hub->handlers.interpreter;
    side->state = side->interpreter->opened(side->interpreter->user, outer, inner, query);
}

void sinew_interpreter_say(sinew_connection *inner, const char *text, size_t size) {
    sinew_connection_deliver(inner, text, size);
}

void sinew_interpreter_visit(sinew_connection *inner) {
    const inner_side *side = inner->outer->peer;
    /* What the interpreter says meanwhile may queue more. */
    sinew_output due = inner->output;
    inner->output = (sinew_output){.first = due.end, .end = due.end};
    for (uint64_t number = due.first; number < due.end && sinew_connection_is_open(inner->outer); number++) {
        const sinew_blob *body = due.pieces[number % due.capacity].body;
        if (body)
            side->interpreter->from_server(side->state, &body->bytes);
    }
    sinew_output_free(&due);
}
