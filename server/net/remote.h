/* The client's side of one message and its answer, for commands. It blocks, so it is not for the loop's thread. */
#pragma once

#include "server/net/address.h"

enum {
    SINEW_DEFAULT_PORT = 7420
};

typedef struct sinew_remote {
    sinew_address address; /* always with a port */
    bool over_http;        /* otherwise TCP lines */
    bool secure;
    const char *prefix; /* what a proxy puts before /rpc; points into the URL */
    size_t prefix_size;
    const char *token; /* or NULL; it must be fit for a header */
    const char *ca;    /* a file of certificates to trust, or NULL for the system's */
} sinew_remote;

/* Takes http:// and ws://, both reached by POST /rpc, and tcp:// and HOST[:PORT], both reached by TCP lines. With TLS
 * those are https://, wss:// and tls://. */
bool sinew_remote_parse(const char *url, sinew_remote *remote, sinew_error *err);

/* Sends `message`, which is one line, and waits as long as the answer takes. */
bool sinew_remote_ask(const sinew_remote *remote, const char *message, sinew_buffer *answer, sinew_error *err);
