/* WebSocket as RFC 6455 has it, with no extensions. Clients send text only. */
#pragma once

#include "server/net/connection.h"

enum {
    SINEW_WEBSOCKET_ACCEPT_SIZE = 29 /* with the NUL */
};

/* Works out Sec-WebSocket-Accept. Fails if `key` is not 16 bytes in base64. */
bool sinew_websocket_accept(const char *key, char accept[SINEW_WEBSOCKET_ACCEPT_SIZE]);

/* Once the handshake's response is queued. */
void sinew_websocket_start(sinew_connection *connection);
