/* Raw TCP: a message per line each way, with binary frames as their bare bytes between lines. */
#pragma once

#include "protocol/error.h"
#include "server/net/connection.h"

void sinew_lines_start(sinew_connection *connection);

/* Sends a JSON-RPC error that belongs to no call. */
void sinew_lines_complain(sinew_connection *connection, sinew_error_code code, const char *message);
