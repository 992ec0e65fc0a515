#include "server/net/acceptor.h"

#include <errno.h>
#include <unistd.h>

#include "server/base/log.h"

enum {
    CLIENTS_PER_TURN = 16,
    REST_MS = 25,
};

static void on_clients(uv_poll_t *poll, int status, int events);

static void resume(uv_timer_t *rest) {
    sinew_acceptor *acceptor = rest->data;
    uv_poll_start(&acceptor->poll, UV_READABLE, on_clients);
}

/* The socket stays readable, so going on would spin. */
static bool take_a_rest(sinew_acceptor *acceptor) {
    uv_poll_stop(&acceptor->poll);
    uv_timer_start(&acceptor->rest, resume, REST_MS, 0);
    return false;
}

/* Returns whether another may follow. */
static bool accept_one(sinew_acceptor *acceptor) {
    if (!sinew_admission_make_room(acceptor->hub))
        return take_a_rest(acceptor);
    struct sockaddr_storage client = {0};
    socklen_t size = sizeof client;
    int descriptor = accept4(acceptor->descriptor, (struct sockaddr *)&client, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor >= 0) {
        sinew_connection_accept(acceptor->hub, descriptor, (struct sockaddr *)&client);
        return true;
    }
    /* Any other error is that one client's. */
    if (errno != EMFILE && errno != ENFILE && errno != ENOBUFS && errno != ENOMEM)
        return errno != EAGAIN;
    sinew_log(SINEW_LOG_WARNING, "new clients must wait: %s", uv_strerror(-errno));
    return take_a_rest(acceptor);
}

static void on_clients(uv_poll_t *poll, int status, int events) {
    (void)events;
    bool more = status == 0 || take_a_rest(poll->data);
    for (int i = 0; more && i < CLIENTS_PER_TURN; i++)
        more = accept_one(poll->data);
}

static bool listen_at(int descriptor, const struct sockaddr *address) {
    const int on = 1;
    const int off = 0;
    bool is_ipv6 = address->sa_family == AF_INET6;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (is_ipv6)
        setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    return bind(descriptor, address, is_ipv6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in)) == 0 &&
           listen(descriptor, SOMAXCONN) == 0;
}

int sinew_acceptor_open(sinew_acceptor *acceptor, sinew_hub *hub, const struct sockaddr *address) {
    int descriptor = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -errno;
    int status = listen_at(descriptor, address) ? uv_poll_init(hub->loop, &acceptor->poll, descriptor) : -errno;
    if (status < 0) {
        close(descriptor);
        return status;
    }
    acceptor->hub = hub;
    acceptor->descriptor = descriptor;
    uv_timer_init(hub->loop, &acceptor->rest);
    acceptor->poll.data = acceptor;
    acceptor->rest.data = acceptor;
    return uv_poll_start(&acceptor->poll, UV_READABLE, on_clients);
}

int sinew_acceptor_port(const sinew_acceptor *acceptor) {
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    } bound = {.ipv6 = {0}};
    socklen_t size = sizeof bound;
    getsockname(acceptor->descriptor, &bound.any, &size);
    return ntohs(bound.any.sa_family == AF_INET6 ? bound.ipv6.sin6_port : bound.ipv4.sin_port);
}
