/* Inside net: a connection's state, and the wires that it can speak. It starts on the sniffer, which switches it to
 * lines or HTTP; HTTP may switch it to WebSocket. */
#pragma once

#include "server/net/admission.h"
#include "server/net/agenda.h"
#include "server/net/guard.h"
#include "server/net/listener.h"
#include "server/net/output.h"
#include "server/net/patience.h"
#include "server/net/secure.h"

enum {
    SINEW_MUCH_OUTPUT = 1 << 20, /* bytes; too many to keep back for the end of the turn */
};

/* Why the server closes a connection. */
typedef enum sinew_farewell {
    SINEW_FAREWELL_DONE,
    SINEW_FAREWELL_SHUTDOWN,
    SINEW_FAREWELL_UNAUTHORIZED,
    /* These are for a limit, and come with a cause. */
    SINEW_FAREWELL_TIMEOUT,
    SINEW_FAREWELL_OVERFLOW,
    SINEW_FAREWELL_BUSY,
} sinew_farewell;

/* All but `read`, `unfinished` and `release` may be NULL. */
typedef struct sinew_wire {
    sinew_transport transport;
    /* Hands over one message at most. Returns how many bytes it used, and is called again with the rest. If it used
     * none and did not switch wires, they are held, and offered again after the next write. */
    size_t (*read)(sinew_connection *connection, const char *bytes, size_t size);
    /* How many bytes of a message it keeps: at least 1 in the middle of one. */
    size_t (*unfinished)(const void *state);
    /* The input has ended. */
    void (*finish)(sinew_connection *connection);
    /* Adds what goes around a message or a frame. Without it, the wire cannot be sent to. */
    void (*wrap)(sinew_piece *piece, bool binary);
    /* For a wire on which an answer is more than a message. */
    void (*answer)(sinew_connection *connection, sinew_blob *text);
    /* Queues something that the client's side answers by itself. */
    void (*ping)(sinew_connection *connection);
    /* Queues the last words. `cause` may be NULL. */
    void (*farewell)(sinew_connection *connection, sinew_farewell reason, const char *cause);
    void (*release)(void *state);
} sinew_wire;

/* What a listener's connections share. */
struct sinew_hub {
    uv_loop_t *loop;
    sinew_net_handlers handlers;
    void *user;
    sinew_guard guard;
    sinew_tls *tls; /* or NULL */
    sinew_agenda agenda;
    sinew_link connections;
    sinew_admission admission;
    void (*emptied)(sinew_hub *hub); /* if set, called when the last connection has gone */
    char read_buffer[SINEW_READ_SIZE];
};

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
    size_t input_kept; /* by its wire */
    sinew_patience patience;
    sinew_call_rate calls;

    bool has_peer; /* between the handlers `opened` and `closed` */
    void *peer;
    void *wire_state;
    const sinew_net_handlers *handlers; /* the hub's, unless an interpreter stands between */
    sinew_socket socket;

    sinew_visitor visitor;
    sinew_link in_hub;
    uv_timer_t deadline;
    struct in6_addr ip;     /* the client's */
    sinew_source *source;   /* NULL if it is past a limit, */
    sinew_refusal *refusal; /* and then this says which; owned */
    sinew_list feeds;
    uint64_t full_since; /* the loop's time when a write last left some of the output */
};

/* For the listener. */
void sinew_hub_init(sinew_hub *hub, uv_loop_t *loop);
void sinew_connection_accept(sinew_hub *hub, int descriptor, const struct sockaddr *client);
void sinew_connection_visit(void *item);

static inline bool sinew_connection_is_open(const sinew_connection *connection) {
    return connection->phase == SINEW_CONNECTION_OPEN;
}

/* Whether it is the server that does not read. */
static inline bool sinew_connection_is_held_back(const sinew_connection *connection) {
    return connection->paused || connection->held.size > 0;
}

/* Releases the old wire's state. */
void sinew_connection_switch(sinew_connection *connection, const sinew_wire *wire, void *state);

/* Hands one message to the layer above. */
void sinew_connection_deliver(sinew_connection *connection, const char *text, size_t size);

/* The same for an upload, which it takes. */
void sinew_connection_deliver_upload(sinew_connection *connection, sinew_upload *upload);

/* Tells the layer above, if it knows the connection, that it is gone. */
void sinew_connection_release_peer(sinew_connection *connection);

/* Closes after what is queued: the first with the wire's farewell, the second with no more words. */
void sinew_connection_dismiss(sinew_connection *connection, sinew_farewell reason);
void sinew_connection_hang_up(sinew_connection *connection);

/* Dismisses it for passing a limit, and logs that. */
void sinew_connection_turn_out(sinew_connection *connection, sinew_farewell reason, const sinew_error *cause);
