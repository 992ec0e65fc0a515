/* The listening socket. libuv's own would drop every waiting client, and say nothing, once descriptors run out. */
#pragma once

#include "server/net/wire.h"

typedef struct sinew_acceptor {
    sinew_hub *hub; /* NULL unless it listens */
    int descriptor;
    uv_poll_t poll;
    uv_timer_t rest; /* clients wait in the kernel's queue while this runs */
} sinew_acceptor;

/* Returns libuv's status. It must be zeroed before. If it listens, the owner closes the two handles and then the
 * descriptor. */
int sinew_acceptor_open(sinew_acceptor *acceptor, sinew_hub *hub, const struct sockaddr *address);
int sinew_acceptor_port(const sinew_acceptor *acceptor);
