/* What the server offers over HTTP: the viewer, its bare view, the 2D viewer, and the rigs' models. */
#pragma once

#include "server/api/server.h"

void sinew_pages_prepare(sinew_server *server);

/* net's `find` handler; `user` is the server. */
bool sinew_pages_find(void *user, const char *path, sinew_resource *resource);
