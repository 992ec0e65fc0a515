/* One client's connection to the server on loopback. Nothing here blocks. */
#pragma once

#include <openssl/types.h>

#include "protocol/buffer.h"

typedef enum line_wire {
    LINE_TCP,
    LINE_WEBSOCKET,
    LINE_HTTP,
} line_wire;

/* What all lines share. */
typedef struct line_site {
    int port;
    int events; /* an epoll instance, which tells of a line by its owner */
    SSL_CTX *tls;
    const char *token;
} line_site;

typedef struct line {
    const line_site *site; /* NULL while it is closed */
    int descriptor;
    SSL *ssl;
    line_wire wire;
    bool upgraded;
    sinew_buffer output;
    size_t sent;
    sinew_buffer input;
    size_t used;
} line;

/* A message, a binary frame, or the body of a response. It lasts until the next read. */
typedef struct line_unit {
    const char *bytes;
    size_t size;
} line_unit;

/* A `narrow` line has a small receive buffer, which the kernel does not grow. */
void line_open(line *l, const line_site *site, line_wire wire, bool secure, bool narrow, void *owner);
void line_close(line *l, bool reset);

/* These queue: the token, with the handshake of a WebSocket; and one message, wrapped for the wire. */
void line_greet(line *l);
void line_say(line *l, const char *format, ...) SINEW_PRINTF(2);

/* Both go on until the socket would block, and return false once the connection has ended. */
bool line_flush(line *l);
bool line_read(line *l);

/* False if no whole one has been read. */
bool line_next(line *l, line_unit *unit);
