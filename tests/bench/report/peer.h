/* A peer in a Node process, which waits while the other sides run. It reads lines, and answers with raw bytes. Any
 * failure exits. */
#pragma once

#include "protocol/buffer.h"

typedef struct bench_peer {
    const char *script;
    int pid;
    int socket; /* to its standard input and output */
} bench_peer;

bench_peer bench_peer_start(const char *script);
void bench_peer_stop(const bench_peer *peer);

/* Ends the line, sends it and frees it. */
void bench_peer_send(const bench_peer *peer, sinew_buffer *line);
void bench_peer_receive(const bench_peer *peer, void *bytes, size_t size);
