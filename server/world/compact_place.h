/* Writes the places of a compact frame: the positions and rotations of actors and targets in the room. */
#pragma once

#include "protocol/bits.h"
#include "server/world/compact_plan.h"

enum {
    SINEW_COMPACT_MOST_PLACE = 57 /* bytes */
};

/* A step of 0 sends every change exactly. */
typedef struct sinew_place_steps {
    double position;
    double rotation;
} sinew_place_steps;

sinew_place_steps sinew_place_steps_for(sinew_accuracy accuracy);

/* Whether rotations in those steps are fine enough for an actor that reaches so many metres from its origin. */
bool sinew_place_steps_serve(double reach);

/* A rotation of all zeros is none. */
void sinew_compact_put_position(sinew_bit_writer *out, const double base[3], const double position[3], double step);
void sinew_compact_put_rotation(sinew_bit_writer *out, const double base[4], const double rotation[4], double step);
