/* Two actors of one model: "a", which gets the solver under test, and its twin "plain", which shows the pose without
 * it. */
#pragma once

#include "protocol/memory.h"
#include "server/anim/doubles.h"
#include "tests/unit/support/room.h"

#define TEST_DEGREE (M_PI / 180)

/* `model` is built in, or a file of the corpus's characters. `clip` may be NULL. */
test_room test_figure_open(const char *model, const char *clip, double rate);

/* Makes the call on both actors. `params` is what stands between the braces, without `actor`. */
void test_both(test_room *t, const char *method, const char *params, ...) SINEW_PRINTF(3);

/* Sets both actors' place, with a yaw about the vertical. */
void test_put_both(test_room *t, sinew_vec position, double yaw, bool teleport);

/* In the room. A bone may be given by its role. */
sinew_vec test_joint(const test_room *t, const char *actor, const char *bone);

/* Where a bone has taken what is at `rest` in the rest pose's model space, and a direction of that space. */
sinew_vec test_rest_point(const test_room *t, const char *actor, const char *bone, sinew_vec rest);
sinew_vec test_rest_direction(const test_room *t, const char *actor, const char *bone, sinew_vec rest);

double test_angle(sinew_vec a, sinew_vec b);

/* The furthest that a bone of "a" is from its twin's. */
double test_twins_gap(const test_room *t);

/* Saves the room, steps it, and checks that a restored copy steps to the same hash. */
void test_check_restore(test_room *t, int ticks);

/* The height of the room's highest ground at a point's place, which there must be. */
double test_ground_under(const test_room *t, sinew_vec at);
