/* From a model to a rig. This blocks, so a server does it on libuv's pool. */
#pragma once

#include "server/anim/borrowing.h"
#include "server/formats/assets.h"

/* How the path of a model or a scene starts if it is built into the program. */
#define SINEW_BUILTIN "builtin:"
#define SINEW_BUILTIN_MANNEQUIN SINEW_BUILTIN "mannequin"

bool sinew_path_is_builtin(const char *path);

/* Loads a file that the operator named, wherever it is. The error starts with `path`. */
const sinew_rig *sinew_rig_load_file(const char *path, const sinew_assets *assets, sinew_error *err);

/* The same for one that was found at `path`. The error starts with `shown`, the path as it was given. `overrides` is as
 * in a rig source, and the `count` borrowings give it further clips. */
const sinew_rig *sinew_rig_load_as(const char *path, const char *shown, const sinew_assets *assets,
                                   const cJSON *overrides, const sinew_borrowing *borrowings, int count,
                                   sinew_error *err);
