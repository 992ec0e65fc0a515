#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "clients/c/src/client.h"

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double sinew_deadline(double timeout) {
    return timeout < 0 ? INFINITY : now() + timeout;
}

bool sinew_socket_wait(int socket, short events, double deadline) {
    const double longest = 3600;
    for (;;) {
        double left = deadline - now();
        if (!(left > 0))
            return false;
        left = left < longest ? left : longest;
        struct timespec span = {.tv_sec = (time_t)left};
        span.tv_nsec = (long)((left - (double)span.tv_sec) * 1e9);
        int ready = ppoll(&(struct pollfd){socket, events}, 1, &span, NULL);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
    }
}

static bool split(const char *address, char host[NI_MAXHOST], char port[NI_MAXSERV]) {
    const char *colon = strrchr(address, ':');
    if (!colon)
        return false;
    size_t digits = strspn(colon + 1, "0123456789");
    const char *rest = colon + 1 + digits;
    size_t brackets = colon > address && address[0] == '[' && colon[-1] == ']';
    size_t size = (size_t)(colon - address) - 2 * brackets;
    if (size == 0 || size >= NI_MAXHOST || digits == 0 || digits > 5 || (*rest && strcmp(rest, "/") != 0))
        return false;
    snprintf(host, NI_MAXHOST, "%.*s", (int)size, address + brackets);
    snprintf(port, NI_MAXSERV, "%.*s", (int)digits, colon + 1);
    return !strchr(host, '/') && strtol(port, NULL, 10) <= UINT16_MAX;
}

bool sinew_place_read(const char *address, sinew_place *place, sinew_fault *fault) {
    place->secure = strncmp(address, "https://", 8) == 0 || strncmp(address, "tls://", 6) == 0;
    bool has_scheme = place->secure || strncmp(address, "http://", 7) == 0 || strncmp(address, "tcp://", 6) == 0;
    /* What follows a # may be a token. */
    return split(has_scheme ? strchr(address, '/') + 2 : address, place->host, place->port) ||
           sinew_give_up(fault, SINEW_MISUSE, "\"%.*s\" is no address; give HOST:PORT", (int)strcspn(address, "#"),
                         address);
}

/* 0, or an errno. */
static int reach(int descriptor, const struct addrinfo *place, double deadline) {
    if (connect(descriptor, place->ai_addr, place->ai_addrlen) == 0)
        return 0;
    if (errno != EINPROGRESS && errno != EINTR)
        return errno;
    if (!sinew_socket_wait(descriptor, POLLOUT, deadline))
        return ETIMEDOUT;
    int cause = 0;
    socklen_t size = sizeof cause;
    return getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &cause, &size) == 0 ? cause : errno;
}

static int open_first(const struct addrinfo *place, double deadline, int *cause) {
    for (; place; place = place->ai_next) {
        int descriptor = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        *cause = descriptor < 0 ? errno : reach(descriptor, place, deadline);
        if (*cause == 0) {
            setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
            return descriptor;
        }
        if (descriptor >= 0)
            close(descriptor);
    }
    return -1;
}

int sinew_socket_open(const sinew_place *place, const char *address, double deadline, sinew_fault *fault) {
    char what[256];
    snprintf(what, sizeof what, "cannot connect to %.200s", address);
    struct addrinfo *places = NULL;
    int cause = getaddrinfo(place->host, place->port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places);
    if (cause != 0) {
        sinew_fault_set(fault, SINEW_DISCONNECTED, "%s: %s", what, gai_strerror(cause));
        return -1;
    }
    int descriptor = open_first(places, deadline, &cause);
    freeaddrinfo(places);
    if (descriptor < 0)
        sinew_fault_set_system(fault, what, cause);
    return descriptor;
}
