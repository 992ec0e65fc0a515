/* Tells the transport from a connection's first bytes. TCP lines have no Origin to check, so nothing that a web page
 * can make a browser send may be taken for them. */
#pragma once

#include "server/net/connection.h"

typedef enum sinew_opening {
    SINEW_OPENING_UNKNOWN, /* as yet */
    SINEW_OPENING_LINES,
    SINEW_OPENING_HTTP,
    SINEW_OPENING_BINARY, /* such as TLS and STUN, into which a page can put lines of its own */
} sinew_opening;

/* Judges the first bytes after any blank lines. More bytes never change a verdict. */
sinew_opening sinew_sniff(const char *bytes, size_t size);

void sinew_sniff_start(sinew_connection *connection);
