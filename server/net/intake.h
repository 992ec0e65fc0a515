/* The limits on what clients send: on one message, and on all of them from their first byte until they are answered. */
#pragma once

#include <stdint.h>

#include "protocol/rpc.h"
#include "server/net/connection.h"

/* Reads a message as sinew_rpc_read does, within the limits on nesting and batches. For any thread. */
void sinew_intake_read(const char *text, size_t size, sinew_rpc_message *message);

/* For the layer above: it keeps so many more bytes of messages, or fewer. */
void sinew_intake_count(int64_t bytes);
bool sinew_intake_is_full(void);

/* For net: the connection's wire now keeps `size` bytes. Past the limit, whoever keeps the most is closed. */
void sinew_intake_keep(sinew_connection *connection, size_t size);

/* Fails for a message of more than --max-message. */
bool sinew_intake_check_size(uint64_t size, sinew_error *err);
