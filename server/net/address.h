/* Hosts, ports and origins in one spelling, so that equal ones compare equal. */
#pragma once

#include <stddef.h>
#include <sys/socket.h>

#include "protocol/buffer.h"

enum {
    SINEW_NO_PORT = -1
};

typedef struct sinew_address {
    char host[256]; /* lower case; an IPv6 literal is in its shortest form, without brackets */
    int port;       /* or SINEW_NO_PORT */
} sinew_address;

typedef struct sinew_origin {
    char scheme[32];       /* lower case */
    sinew_address address; /* the default port of http and https counts as none */
} sinew_origin;

/* Reads HOST or HOST:PORT, with an IPv6 host in brackets. */
bool sinew_address_parse(const char *text, size_t size, sinew_address *address);
void sinew_address_write(sinew_buffer *out, const sinew_address *address);

bool sinew_address_is_loopback(const struct sockaddr *address);

/* Whether the host is an IP literal that is loopback or equals `other`. Looks up no name. */
bool sinew_address_is_local(const sinew_address *address, const struct sockaddr_storage *other);

/* Reads SCHEME://HOST[:PORT] from the start of a URL. Returns the rest, or NULL if it does not start so. */
const char *sinew_origin_parse(const char *url, sinew_origin *origin);
void sinew_origin_write(sinew_buffer *out, const sinew_origin *origin);
bool sinew_origin_equals(const sinew_origin *a, const sinew_origin *b);
