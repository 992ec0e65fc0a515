/* A take that is named on the command line, and what its replay is told of it. */
#pragma once

#include "server/store/replay.h"

/* Reads it whole, and takes on its limits. Warns if it is cut off, or another build's. The caller frees the zeroed
 * `take`, whatever the result. */
bool sinew_take_load(sinew_take *take, const char *path, sinew_error *err);

/* Logs where the replay first differs, if it does. Returns false if that must not be, as this build made the take. */
bool sinew_replay_report(const sinew_replay *replay);
