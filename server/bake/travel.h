/* The way that a take goes over the ground, by its placements or by a bone that its clips carry off. */
#pragma once

#include "server/bake/take.h"

/* Whether a level distance in model space is travel, and not the sway of a body that stays where it is. */
bool sinew_is_travel(const sinew_take *take, double distance);

/* The highest bone whose own translation takes it and most of the rig that far, or -1. */
int sinew_take_traveller(const sinew_take *take);

/* The level part of a change of a bone's translation in one frame, in the same space. `length` is in model space. */
sinew_vec sinew_take_level_part(const sinew_take *take, int frame, int bone, sinew_vec change, double *length);

/* Puts the take in the rig's own space and units, but stood up or turned as an actor is. A traveller keeps its sway. */
void sinew_take_keep_in_place(const sinew_take *take);

/* Scales it about the origin. */
void sinew_take_scale(const sinew_take *take, double by);
