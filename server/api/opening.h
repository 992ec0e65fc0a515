/* What the room "main" holds when a server starts: the built-in scene, or the models that it was given. */
#pragma once

#include "server/api/client.h"

/* Loads each model of `paths` at once, blocking, and then makes the calls that set the room up: an actor for each, side
 * by side, playing its first clip. With no paths, makes those of the built-in scene. `done` is called unless it fails.
 */
bool sinew_opening_start(sinew_server *server, const sinew_list *paths, sinew_done_handler done, void *user,
                         sinew_error *err);

/* The name that a model's rig and actor get: the file's own, without its folder or extension. For the caller to free.
 */
char *sinew_model_name(const char *path);
