/* What each path does. */
#pragma once

#include "server/net/http_request.h"

/* Acts on a whole request that the guard has admitted. It is then answered, or waits for sinew_connection_answer, or
 * has been freed by the switch to WebSocket. */
void sinew_http_route(sinew_http_request *request);
