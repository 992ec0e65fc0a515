/* The client's side of TLS, on a socket that is connected already. It raises no signal. */
#pragma once

#include <openssl/ssl.h>
#include <sys/types.h>

#include "protocol/error.h"

/* Zeroed, it is no TLS. */
typedef struct sinew_tls_client {
    SSL *session;
    BIO_METHOD *writer;
} sinew_tls_client;

/* The server must prove to be `host`, by the certificates in the PEM file `ca`, or the system's if that is NULL. Free
 * it even after a failure. */
bool sinew_tls_client_start(sinew_tls_client *tls, int socket, const char *host, const char *ca, sinew_error *err);
void sinew_tls_client_free(sinew_tls_client *tls);

/* Returns 0 once the handshake is done, POLLIN or POLLOUT if it must wait for that, and -1 if it has failed. */
int sinew_tls_client_shake_hands(sinew_tls_client *tls, sinew_error *err);

/* As send and recv, which they are with no TLS. A record is never left half read if `size` is 16 KiB or more, so the
 * socket alone says when there is more. */
ssize_t sinew_tls_client_send(sinew_tls_client *tls, int socket, const void *bytes, size_t size);
ssize_t sinew_tls_client_receive(sinew_tls_client *tls, int socket, void *bytes, size_t size);
