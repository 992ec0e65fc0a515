/* Changes that last only as long as the client that made them, so that one that vanishes in the middle of a gesture
 * leaves nothing behind. Like claims, who made them is no part of a room's saved state. */
#pragma once

#include "server/world/room.h"

/* Removes the client's temporary solvers, with the targets that nothing else follows, and ends its temporary pause. */
void sinew_temporaries_end(sinew_room *room, uint64_t client);
