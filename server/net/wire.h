/* Inside net: a connection's state, and the wires that it can speak. It starts on the sniffer, which switches it to
 * lines or HTTP; HTTP may switch it to WebSocket. */
#pragma once

#include "server/net/agenda.h"
#include "server/net/guard.h"
#include "server/net/limits.h"
#include "server/net/listener.h"
#include "server/net/output.h"
#include "server/net/secure.h"

enum {
    SINEW_MUCH_OUTPUT = 1 << 20, /* bytes; too many to keep back for the end of the turn */
};

/* Why the server closes a connection. */
typedef enum sinew_farewell {
    SINEW_FAREWELL_DONE,
    SINEW_FAREWELL_SHUTDOWN,
    SINEW_FAREWELL_TIMEOUT,
    SINEW_FAREWELL_OVERFLOW,
    SINEW_FAREWELL_UNAUTHORIZED,
} sinew_farewell;

/* All but `read` and `release` may be NULL. */
typedef struct sinew_wire {
    sinew_transport transport;
    /* Hands over one message at most. Returns how many bytes it used, and is called again with the rest. If it used
     * none and did not switch wires, they are held, and offered again after the next write. */
    size_t (*read)(sinew_connection *connection, const char *bytes, size_t size);
    /* The input has ended. */
    void (*finish)(sinew_connection *connection);
    /* Adds what goes around a message or a frame. Without it, the wire cannot be sent to. */
    void (*wrap)(sinew_piece *piece, bool binary);
    /* For a wire on which an answer is more than a message. */
    void (*answer)(sinew_connection *connection, sinew_blob *text);
    /* Queues the last words. */
    void (*farewell)(sinew_connection *connection, sinew_farewell reason);
    void (*release)(void *state);
} sinew_wire;

/* What a listener's connections share. */
typedef struct sinew_hub {
    sinew_net_handlers handlers;
    void *user;
    sinew_guard guard;
    sinew_tls *tls; /* or NULL */
    sinew_agenda agenda;
    sinew_link connections;
    uint64_t request_timeout_ms;
    void (*emptied)(struct sinew_hub *hub); /* if set, called when the last connection has gone */
    char read_buffer[SINEW_READ_SIZE];
} sinew_hub;

typedef enum sinew_connection_phase {
    SINEW_CONNECTION_OPEN,
    SINEW_CONNECTION_DRAINING,  /* writing what is left */
    SINEW_CONNECTION_LINGERING, /* waiting for the other side to close */
    SINEW_CONNECTION_CLOSED,
} sinew_connection_phase;

/* What every frame touches comes first, so that a fan-out misses the cache less often. */
struct sinew_connection {
    sinew_agenda_entry in_agenda;
    sinew_hub *hub;
    const sinew_wire *wire;
    sinew_connection *outer; /* NULL unless this is an interpreter's inner connection */
    sinew_connection_phase phase;
    bool backed_up;        /* so far behind that frames are skipped */
    uint64_t behind_since; /* the loop's time when a write first left some of the output; 0 once that has emptied */
    sinew_output output;
    sinew_secure *secure; /* NULL without TLS */

    sinew_buffer held; /* input that the wire is not ready for */
    size_t held_used;
    bool paused;
    bool input_ended;

    bool has_peer; /* between the handlers `opened` and `closed` */
    void *peer;
    void *wire_state;
    const sinew_net_handlers *handlers; /* the hub's, unless an interpreter stands between */
    sinew_socket socket;

    sinew_visitor visitor;
    sinew_link in_hub;
    uv_timer_t deadline;
    struct in6_addr ip; /* the client's */
    sinew_list feeds;
    uint64_t full_since; /* the loop's time when a write last left some of the output */
};

/* For the listener. */
void sinew_connection_accept(sinew_hub *hub, uv_stream_t *server);
void sinew_connection_visit(void *item);

static inline bool sinew_connection_is_open(const sinew_connection *connection) {
    return connection->phase == SINEW_CONNECTION_OPEN;
}

/* Releases the old wire's state, and clears its deadline. */
void sinew_connection_switch(sinew_connection *connection, const sinew_wire *wire, void *state);

/* Starts or stops the time that a client has for the head of a request, or for more of an upload. */
void sinew_connection_expect_head(sinew_connection *connection, bool expected);

/* Hands one message to the layer above. */
void sinew_connection_deliver(sinew_connection *connection, const char *text, size_t size);

/* The same for an upload, which it takes. */
void sinew_connection_deliver_upload(sinew_connection *connection, sinew_upload *upload);

/* Tells the layer above, if it knows the connection, that it is gone. */
void sinew_connection_release_peer(sinew_connection *connection);

/* Closes after what is queued: the first with the wire's farewell, the second with no more words. */
void sinew_connection_dismiss(sinew_connection *connection, sinew_farewell reason);
void sinew_connection_hang_up(sinew_connection *connection);
