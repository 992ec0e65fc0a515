#include "server/net/listener.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/net/acceptor.h"

enum {
    BEYOND_LOOPBACK = 1,
    SHUTDOWN_MS = 500, /* for clients to take their last bytes and close */
};

struct sinew_listener {
    sinew_hub hub; /* first, so that a pointer to it is one to the listener */
    sinew_acceptor acceptor;
    uv_timer_t shutdown;
    int open_handles;
    sinew_buffer url;
};

/* Where a name has both kinds of address, IPv4 is taken, as more clients try it. */
static const struct sockaddr *choose_address(const struct addrinfo *found) {
    const struct addrinfo *each = found;
    while (each->ai_family != AF_INET && each->ai_next)
        each = each->ai_next;
    return each->ai_family == AF_INET ? each->ai_addr : found->ai_addr;
}

/* Returns libuv's status, or BEYOND_LOOPBACK. */
static int listen_on(sinew_listener *listener, const sinew_address *address, bool loopback_only) {
    char port[16];
    snprintf(port, sizeof port, "%d", address->port);
    uv_getaddrinfo_t lookup;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    int status = uv_getaddrinfo(listener->hub.loop, &lookup, NULL, address->host, port, &hints);
    if (status < 0)
        return status;
    const struct sockaddr *chosen = choose_address(lookup.addrinfo);
    status = loopback_only && !sinew_address_is_loopback(chosen)
                 ? BEYOND_LOOPBACK
                 : sinew_acceptor_open(&listener->acceptor, &listener->hub, chosen);
    uv_freeaddrinfo(lookup.addrinfo);
    return status;
}

static bool start(sinew_listener *listener, const sinew_listen_settings *settings, sinew_error *err) {
    const char *text = settings->address;
    sinew_address address;
    if (!sinew_address_parse(text, strlen(text), &address) || address.port == SINEW_NO_PORT)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "cannot listen on \"%.200s\": give HOST:PORT, such as 127.0.0.1:7420 or [::1]:7420", text);
    if (!sinew_guard_init(&listener->hub.guard, &address, settings->allowed_origins, err))
        return false;
    int status = listen_on(listener, &address, settings->loopback_only);
    if (status == BEYOND_LOOPBACK)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "other machines can reach %.200s, so it needs tokens (--tokens FILE or SINEW_TOKEN_LIST; "
                          "sinew token makes one), or --open to give everyone full control",
                          text);
    if (status < 0)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "cannot listen on %s: %s%s", text, uv_strerror(status),
                          status == UV_EADDRINUSE ? "; choose another port with --listen" : "");

    if (sinew_tls_is_wanted(&settings->tls)) {
        listener->hub.tls = sinew_tls_open(listener->hub.loop, &settings->tls, &listener->hub.guard, err);
        if (!listener->hub.tls)
            return false;
    }
    address.port = sinew_acceptor_port(&listener->acceptor);
    sinew_buffer_add_text(&listener->url, listener->hub.tls ? "https://" : "http://");
    sinew_address_write(&listener->url, &address);
    return true;
}

/* The usual soft limit is 1,024 descriptors. */
static void allow_many_sockets(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void sinew_hub_init(sinew_hub *hub, uv_loop_t *loop) {
    hub->loop = loop;
    sinew_link_init(&hub->connections, NULL);
    sinew_admission_init(&hub->admission);
    sinew_agenda_init(&hub->agenda, loop, sinew_connection_visit);
}

sinew_listener *sinew_listener_open(uv_loop_t *loop, const sinew_listen_settings *settings,
                                    const sinew_net_handlers *handlers, void *user, sinew_error *err) {
    signal(SIGPIPE, SIG_IGN);
    allow_many_sockets();
    sinew_listener *listener = sinew_alloc(1, sizeof *listener);
    sinew_hub *hub = &listener->hub;
    hub->handlers = *handlers;
    hub->user = user;
    sinew_hub_init(hub, loop);
    uv_timer_init(loop, &listener->shutdown);
    listener->shutdown.data = listener;
    if (start(listener, settings, err))
        return listener;
    sinew_listener_close(listener);
    return NULL;
}

const char *sinew_listener_url(const sinew_listener *listener) {
    return listener->url.data;
}

static void on_handle_closed(uv_handle_t *handle) {
    sinew_listener *listener = handle->data;
    if (--listener->open_handles > 0)
        return;
    sinew_guard_free(&listener->hub.guard);
    sinew_sources_free(&listener->hub.admission.sources);
    sinew_buffer_free(&listener->url);
    free(listener);
}

static void close_handle(sinew_listener *listener, void *any_handle) {
    uv_handle_t *handle = any_handle;
    handle->data = listener;
    listener->open_handles++;
    uv_close(handle, on_handle_closed);
}

static void finish_closing(sinew_hub *hub) {
    sinew_listener *listener = (sinew_listener *)hub;
    if (hub->tls)
        sinew_tls_close(hub->tls);
    close_handle(listener, &listener->shutdown);
    close_handle(listener, &hub->agenda.check);
    close_handle(listener, &hub->agenda.idle);
    listener->open_handles--;
}

static void cut_stragglers(uv_timer_t *timer) {
    sinew_listener *listener = timer->data;
    for (sinew_link *link = listener->hub.connections.next; link->item; link = link->next) {
        sinew_connection *connection = link->item;
        sinew_socket_close(&connection->socket);
    }
}

void sinew_listener_close(sinew_listener *listener) {
    sinew_hub *hub = &listener->hub;
    listener->open_handles = 1; /* so that no handle's closing frees it before the last has begun to close */
    if (listener->acceptor.hub) {
        close_handle(listener, &listener->acceptor.poll);
        close_handle(listener, &listener->acceptor.rest);
        close(listener->acceptor.descriptor);
    }
    if (sinew_link_is_alone(&hub->connections)) {
        finish_closing(hub);
        return;
    }
    hub->emptied = finish_closing;
    uv_timer_start(&listener->shutdown, cut_stragglers, SHUTDOWN_MS, 0);
    for (sinew_link *link = hub->connections.next; link->item; link = link->next)
        sinew_connection_dismiss(link->item, SINEW_FAREWELL_SHUTDOWN);
}
