/* What the server offers over HTTP: the viewer, its bare view, the 2D viewer, and the rigs' models. */
#pragma once

#include "server/api/server.h"

void sinew_pages_prepare(sinew_server *server);

/* Whether it is one of the files that every server has alike. */
bool sinew_pages_has(const char *path);

/* net's `find` handler; `user` is the server. */
bool sinew_pages_find(void *user, const char *path, const sinew_pass *pass, sinew_resource *resource);
