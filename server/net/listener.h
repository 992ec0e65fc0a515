/* One port for HTTP, WebSocket and TCP lines. All of net runs on the loop's thread, and knows bytes, not bones. */
#pragma once

#include <uv.h>

#include "protocol/error.h"
#include "server/base/list.h"
#include "server/net/gate.h"
#include "server/net/interpreter.h"
#include "server/net/tls_settings.h"
#include "server/net/upload.h"

typedef struct sinew_listener sinew_listener;

/* A probe may ask for this under any Host. If that is not the server's own, `find` gets no `pass`. */
#define SINEW_HEALTH_PATH "/healthz"

/* What a GET or HEAD is answered with. */
typedef struct sinew_resource {
    sinew_blob *body; /* net takes its own hold */
    const char *content_type;
    bool immutable;   /* the path names the content, so it may be cached for good */
    bool fresh;       /* it was made for this request: net takes over the hold, and nothing may cache it */
    bool unavailable; /* the status is 503 */
} sinew_resource;

/* Where a PUT or a POST brings a file. */
typedef struct sinew_upload_route {
    const char *path; /* how the path starts; NULL for no uploads */
    sinew_upload_quota *quota;
    /* Takes the upload. It is answered as a message is, or refused. */
    void (*take)(void *peer, sinew_upload *upload);
} sinew_upload_route;

/* No handler is ever called from inside a call to net. */
typedef struct sinew_net_handlers {
    /* Comes before a connection's first message. Returns the `peer` that the handlers below are given. */
    void *(*opened)(void *user, sinew_connection *connection);
    /* One WebSocket text message, TCP line or body of POST /rpc. The text is only lent. */
    void (*message)(void *peer, const char *text, size_t size);
    /* No more messages will come, but the other side may still read: answer what is due, then close. */
    void (*ended)(void *peer);
    /* The last call for a connection that was opened. It and its feeds must not be used afterwards. */
    void (*closed)(void *peer);
    /* Looks up a path, which has no query. Returns false for 404. The gate has admitted the request. */
    bool (*find)(void *user, const char *path, const sinew_pass *pass, sinew_resource *resource);
    sinew_interpreter interpreter; /* optional */
    sinew_upload_route uploads;    /* likewise */
    sinew_gate gate;               /* likewise */
    /* Whether it waits for something from the server, and so is not idle. Optional too. */
    bool (*awaits)(void *peer);
} sinew_net_handlers;

typedef struct sinew_listen_settings {
    const char *address;               /* HOST:PORT, with an IPv6 host in brackets; port 0 picks a free one */
    const sinew_list *allowed_origins; /* of URLs, beside the server's own; outlives the listener */
    sinew_tls_settings tls;
    bool loopback_only; /* any other address is refused */
} sinew_listen_settings;

/* NULL on failure, after which the loop must still run, to finish closing handles. Makes the process ignore
 * SIGPIPE, which a write to a departed client would raise, and lets it open as many descriptors as it may. */
sinew_listener *sinew_listener_open(uv_loop_t *loop, const sinew_listen_settings *settings,
                                    const sinew_net_handlers *handlers, void *user, sinew_error *err);

/* "http://HOST:PORT" or "https://HOST:PORT", with the real port. */
const char *sinew_listener_url(const sinew_listener *listener);

/* Closes every connection that was let in with a pass that is now void, and tells it why. */
void sinew_listener_expel(sinew_listener *listener, bool (*is_void)(void *user, const sinew_pass *pass), void *user);

/* Stops listening and closes every connection, within a second even if some never read. It then frees itself. */
void sinew_listener_close(sinew_listener *listener);
