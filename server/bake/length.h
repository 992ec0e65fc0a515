/* How long a room plays before there is nothing new to see. */
#pragma once

#include "server/world/room.h"

/* Seconds from 0, and above 0. It is the room's loop; or else the latest end of the timed calls, the tweens, and one
 * round of the clips of the actor, or of all if `actor` is NULL. */
double sinew_bake_length(const sinew_room *room, const char *actor);
