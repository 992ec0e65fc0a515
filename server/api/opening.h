/* The rooms that a server starts with: the built-in scenes, or the scenes and models that it was given. */
#pragma once

#include "server/api/server.h"

/* Blocks until all are read. The first of `paths` fills the room "main", and each later scene a room named after its
 * file. Models share one room. `paths` must outlive the server. With `watch`, a room follows its files. In a
 * cluster, they fill only rooms that it lacks, and the built-in scenes only a cluster that has no room. */
bool sinew_opening_start(sinew_server *server, const sinew_list *paths, bool watch, sinew_error *err);
