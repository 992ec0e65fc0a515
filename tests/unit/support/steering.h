/* A room with one built-in mannequin, "a", to steer. */
#pragma once

#include "server/world/steering.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

static inline test_room test_walker_room(double rate) {
    test_room t = test_room_open(rate);
    test_add_model(&t, "a", "builtin:mannequin");
    return t;
}

/* The format has the parameters after `actor`, and the closing brace. */
#define TEST_STEER(t, ...) test_call(t, "actor.steer", "{'actor':'a'," __VA_ARGS__)

static inline test_point test_place(const test_room *t) {
    const double *at = test_actor(t, "a")->placement.position;
    return (test_point){{at[0], at[1], at[2]}};
}

/* Radians about +Y, from +Z. */
static inline double test_heading(const test_room *t) {
    const double *rotation = test_actor(t, "a")->placement.rotation;
    return remainder(2 * atan2(rotation[1], rotation[3]), 2 * M_PI);
}

static inline void test_run_for(test_room *t, double seconds) {
    test_step(t, (int)round(seconds * t->room->rate));
}

/* Takes one more tick to find it. */
static inline double test_speed(test_room *t) {
    test_point before = test_place(t);
    test_step(t, 1);
    test_point after = test_place(t);
    return hypot(after.at[0] - before.at[0], after.at[2] - before.at[2]) * t->room->rate;
}

static inline const char *test_steer_status(test_room *t) {
    const cJSON *steer = sinew_json_get(test_call(t, "actor.describe", "{'actor':'a'}"), "steer");
    return sinew_json_get(steer, "status")->valuestring;
}
