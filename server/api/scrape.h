/* The text of /metrics. It is made from counters alone, and waits for no room. */
#pragma once

#include "server/api/server.h"

#define SINEW_SCRAPE_TYPE "text/plain; version=0.0.4; charset=utf-8"

void sinew_scrape_write(const sinew_server *server, sinew_buffer *out);
