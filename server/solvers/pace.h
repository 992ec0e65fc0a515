/* How fast an actor travels, measured from where it is in each tick, whatever moves it. In the room's space. */
#pragma once

#include "server/solvers/body.h"

/* Part of a solver's state. */
typedef struct sinew_pace {
    sinew_placement last;
    sinew_vec velocity;     /* m/s */
    sinew_vec acceleration; /* m/s² */
    double still;           /* seconds since it last moved */
    double interval;        /* seconds between its last two moves, or 0 before the first */
} sinew_pace;

/* A client may place the actor only every few ticks, so a velocity holds until the next move is overdue. */
void sinew_pace_measure(sinew_pace *pace, const sinew_placement *placement, double dt);

/* Takes the pace along with a teleport. */
void sinew_pace_carry(sinew_pace *pace, const sinew_placement *from, const sinew_placement *to);

/* Where a teleport takes a point, and a vector. */
sinew_vec sinew_carry_point(const sinew_placement *from, const sinew_placement *to, sinew_vec point);
sinew_vec sinew_carry_vector(const sinew_placement *from, const sinew_placement *to, sinew_vec vector);
