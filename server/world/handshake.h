/* Targets whose frames they move themselves: a hand that reaches for a hand that reaches for it.
 *
 * Following the last tick, two such hands would swap places every tick. So these targets follow the poses from before
 * the solvers, and each hand goes half of the way. If that is out of reach, a pair moves to the nearest place that both
 * can reach. Nothing feeds back, so nothing can swing or drift. */
#pragma once

#include "server/world/target.h"

/* Whether the target is in such a loop at `time`. */
bool sinew_handshake_holds(const sinew_target *target, double time);

/* If it is, sets its goal and returns true. Allocates nothing. */
bool sinew_handshake_step(sinew_room *room, sinew_target *target, double time);
