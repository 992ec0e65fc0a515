/* Makes a reel end as it starts. */
#pragma once

#include "server/bake/reel.h"

/* Bends the end of the reel so that it meets the first frame, at that frame's velocity. Travel that does not come back
 * is kept, for a player to take as root motion. Fails if a robot would then pass a limit of a joint. */
bool sinew_reel_close_loop(const sinew_reel *reel, sinew_error *err);
