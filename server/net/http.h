/* HTTP/1.1: reads requests with llhttp, one at a time, and hands each to its route. */
#pragma once

#include "server/net/connection.h"

void sinew_http_start(sinew_connection *connection);
