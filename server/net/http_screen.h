/* What a request's head settles before any token is judged: a connection that is not admitted, and the certificate,
 * which a client needs before it can use TLS. */
#pragma once

#include "server/net/http_request.h"

/* False if it has answered, and the connection is closing. */
bool sinew_http_screen(sinew_http_request *request);

/* Whether it came over TLS, to a Host that the certificate is for. */
bool sinew_http_host_is_certified(const sinew_http_request *request);

/* Whether it is a GET or HEAD of that path. */
bool sinew_http_asks_for(const sinew_http_request *request, const char *path);
