/* The actor "a": four links of 0.25 m along X, from "b1" to "b5", with the spring "s". "b0" is on "b1", and stays. */
#pragma once

#include "tests/unit/support/room.h"

enum {
    TEST_ROPE_LINKS = 4
};

/* `settings` are more of the spring's parameters. */
test_room test_rope_open(double rate, const char *settings, ...) SINEW_PRINTF(2);

/* From 0 for the root to TEST_ROPE_LINKS for the tip, in the room. */
test_point test_rope_joint(const test_room *t, int joint);

/* Steps, and returns the furthest that any joint has been from where it was before. */
double test_rope_stir(test_room *t, int ticks);
