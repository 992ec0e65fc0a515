/* A run-up to a room's start, so that its springs do not start from rest. */
#pragma once

#include "server/world/actor.h"

/* Steps the room's solvers for `seconds`, and leaves its time and its actors' places as they were. If the clips of
 * `actor` lead up to the present with no jump, they play; otherwise, or if it is NULL, the present is held. */
void sinew_preroll(sinew_room *room, const sinew_actor *actor, double seconds);
