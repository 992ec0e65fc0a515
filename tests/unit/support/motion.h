/* Watches an actor's pose from tick to tick. */
#pragma once

#include "tests/unit/support/room.h"

enum {
    TEST_MOST_BONES = 128
};

typedef struct test_snapshot {
    int count;
    sinew_transform locals[TEST_MOST_BONES];
    vec3 places[TEST_MOST_BONES]; /* model space */
} test_snapshot;

typedef struct test_change {
    double move; /* the furthest that a bone has gone, in model space */
    double turn; /* the most radians that one has turned against its parent */
} test_change;

test_snapshot test_snap(const test_room *t, const char *actor);

/* Steps once, and gives the change since `last`, which it brings up to date. */
test_change test_step_from(test_room *t, const char *actor, test_snapshot *last);

/* The largest change in any one of `ticks` steps. */
test_change test_largest_change(test_room *t, const char *actor, int ticks);

test_change test_change_between(const test_snapshot *a, const test_snapshot *b);
