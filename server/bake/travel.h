/* The way that a reel goes over the ground, by its placements or by a bone that its clips carry off. */
#pragma once

#include "server/bake/reel.h"

/* Whether a level distance in model space is travel, and not the sway of a body that stays where it is. */
bool sinew_is_travel(const sinew_reel *reel, double distance);

/* The highest bone whose own translation takes it and most of the rig that far, or -1. */
int sinew_reel_traveller(const sinew_reel *reel);

/* The level part of a change of a bone's translation in one frame, in the same space. `length` is in model space. */
sinew_vec sinew_reel_level_part(const sinew_reel *reel, int frame, int bone, sinew_vec change, double *length);

/* Puts the reel in the rig's own space and units, but stood up or turned as an actor is. A traveller keeps its sway. */
void sinew_reel_keep_in_place(const sinew_reel *reel);

/* Scales it about the origin. */
void sinew_reel_scale(const sinew_reel *reel, double by);
