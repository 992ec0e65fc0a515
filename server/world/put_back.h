/* Makes one thing of a running room what a saved record says, and tells the watchers. One that is gone comes back at
 * `index` among its kind. A record that cannot be read, or no longer fits the room, changes nothing. */
#pragma once

#include "server/world/room.h"

/* `rig` is for an actor that is gone. Solvers that it still has keep their motion. */
void sinew_actor_put_back(sinew_room *room, const char *name, const cJSON *record, const sinew_rig_use *rig,
                          size_t index);
void sinew_target_put_back(sinew_room *room, const char *name, const cJSON *record, size_t index);
