/* From a model to a rig. This blocks, so a server does it on libuv's pool. */
#pragma once

#include "server/anim/rig.h"
#include "server/formats/assets.h"

/* The paths, for commands and for rig.load, of the models that are built into the program. */
#define SINEW_BUILTIN "builtin:"
#define SINEW_BUILTIN_MANNEQUIN SINEW_BUILTIN "mannequin"
#define SINEW_BUILTIN_FOREARM SINEW_BUILTIN "forearm"

/* Loads a file that the operator named, wherever it is. The error starts with `path`. */
const sinew_rig *sinew_rig_load_file(const char *path, const sinew_assets *assets, sinew_error *err);

/* The same for a path from a client, which must be in the asset folders. */
const sinew_rig *sinew_rig_load_asset(const char *path, const sinew_assets *assets, sinew_error *err);
