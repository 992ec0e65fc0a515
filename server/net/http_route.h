/* What each path does. */
#pragma once

#include "server/net/http_request.h"

/* Puts a request's head to the guard and to the gate. */
bool sinew_http_admit(sinew_http_request *request, const struct sockaddr_storage *arrived_on, bool brings_file,
                      sinew_error *err);

/* Acts on a whole request that was admitted. It is then answered, or waits for sinew_connection_answer, or
 * has been freed by the switch to WebSocket. */
void sinew_http_route(sinew_http_request *request);
