/* The actor that is baked. */
#pragma once

#include "server/bake/reel.h"
#include "server/world/actor.h"

/* With a NULL `name`, the only one. NULL if there is none. */
const sinew_actor *sinew_bake_find_actor(const sinew_stage *stage, const char *name);

/* Says why there was none at that time, and returns false. */
bool sinew_bake_fail_to_choose(const sinew_stage *stage, const char *name, double time, sinew_error *err);

/* Makes the actor the later of the two frames of `ends`, and what was that the earlier. */
void sinew_bake_capture(const sinew_reel *ends, const sinew_actor *actor);
