/* Makes a take end as it starts. */
#pragma once

#include "server/bake/take.h"

/* Bends the end of the take so that it meets the first frame, at that frame's velocity. Travel that does not come back
 * is kept, for a player to take as root motion. Fails if a robot would then pass a limit of a joint. */
bool sinew_take_close_loop(const sinew_take *take, sinew_error *err);
