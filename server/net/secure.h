/* TLS on one socket. It puts itself between the socket and its owner, whose events then carry plain bytes. The
 * socket's `full`, reading and closing mean what they did. */
#pragma once

#include "server/net/socket.h"
#include "server/net/tls.h"

typedef struct sinew_secure sinew_secure;

/* Takes the socket over, with the first bytes that came. It frees itself as the socket closes. NULL if too many
 * handshakes are under way, and the socket is then closed. */
sinew_secure *sinew_secure_start(sinew_tls *tls, sinew_socket *socket, const char *bytes, size_t size);

/* Whether the handshake is complete. Until then nothing may be written. */
bool sinew_secure_is_ready(const sinew_secure *secure);

/* In place of sinew_socket_write and sinew_socket_end. */
size_t sinew_secure_write(sinew_secure *secure, const uv_buf_t *parts, size_t count);
void sinew_secure_end(sinew_secure *secure);
