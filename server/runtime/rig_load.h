/* From a model to a rig. This blocks, so a server does it on libuv's pool. */
#pragma once

#include "server/anim/rig.h"
#include "server/formats/assets.h"

/* The path, for commands and for rig.load, of the mannequin that is built into the program. */
#define SINEW_BUILTIN_MANNEQUIN "builtin:mannequin"

/* Loads a file that the operator named, wherever it is. The error starts with `path`. */
const sinew_rig *sinew_rig_load_file(const char *path, const sinew_assets *assets, sinew_error *err);

/* The same for a path from a client, which must be in the asset folders. */
const sinew_rig *sinew_rig_load_asset(const char *path, const sinew_assets *assets, sinew_error *err);
