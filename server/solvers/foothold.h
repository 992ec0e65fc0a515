/* Where a foot can stand on the ground, and how it gets there. All is in the room's space, in metres. */
#pragma once

#include "server/geometry/ground.h"
#include "server/solvers/body.h"

/* A sole as it lies flat, measured from the spot under its ankle, and the traces that are made for it. */
typedef struct sinew_footprint {
    const sinew_ground *ground;
    double top, depth; /* a trace starts at this height, and is this long */
    sinew_vec heading; /* level, unit length */
    double front, back;
} sinew_footprint;

typedef struct sinew_foothold {
    sinew_vec spot;  /* on the ground */
    sinew_vec slope; /* level: uphill, at the length of the rise over the run */
} sinew_foothold;

/* How freely a foothold is chosen. */
typedef enum sinew_foothold_choice {
    SINEW_STANDING, /* on the tread that the ankle is over */
    SINEW_LANDING,  /* or on the next one up, if that is nearer */
    SINEW_STRIDING, /* or on the next one down; and with room for the heel to come down in */
} sinew_foothold_choice;

/* The ground above or below `spot`. False if there is none. */
bool sinew_foothold_under(const sinew_footprint *print, sinew_vec spot, sinew_foothold *hold);

/* Its height alone, or -INFINITY. */
double sinew_foothold_height(const sinew_footprint *print, sinew_vec spot);

/* That ground, but moved so that no part of the sole is in a riser, and its ball is not over an edge. */
bool sinew_foothold_near(const sinew_footprint *print, sinew_vec spot, sinew_foothold_choice choice,
                         sinew_foothold *hold);

/* How high a sole at `hold` must be for its heel and toes to be out of the ground. */
double sinew_foothold_highest(const sinew_footprint *print, const sinew_foothold *hold);

/* The least rise over run at which a foot can set out from `from`, and pass over all the ground on its way to `to`.
 * What is nearer than `step` counts as that far. */
double sinew_foothold_approach(const sinew_footprint *print, const sinew_foothold *from, const sinew_foothold *to,
                               double step);
