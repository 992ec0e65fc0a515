/* Reads `stream.ack` notifications straight from their text, as a server gets thousands in a tick. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct sinew_rpc_ack {
    uint64_t stream;
    uint64_t tick;
} sinew_rpc_ack;

/* For one such notification or a batch of up to `capacity`, with any spacing and order of keys. Returns how many it has
 * read, or 0 for any other text, which sinew_rpc_read must judge. Allocates nothing. */
size_t sinew_rpc_read_acks(const char *text, size_t size, sinew_rpc_ack *acks, size_t capacity);
