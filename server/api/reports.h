/* /healthz and /metrics, which are written anew for each request. */
#pragma once

#include "server/api/server.h"

/* As net's `find` handler, for these two paths. */
bool sinew_reports_find(const sinew_server *server, const char *path, const sinew_pass *pass, sinew_resource *resource);
