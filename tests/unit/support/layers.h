/* What the tests of layers share: a small rig whose clips are known in closed form, and whole poses to compare. */
#pragma once

#include "tests/unit/support/room.h"

/* Adds a rig and an actor. Its bones are "frame" (turned and scaled, as exporters leave it), and below it "root",
 * "body" and "arm" in a chain; and beside them "face", with the morph "smile". In every clip the arm's x is the phase.
 *
 *   stand  2 s    stays
 *   line   1 s    goes 2 along +Z
 *   dash   0.5 s  goes 3 along +Z
 *   arc    1 s    goes a quarter of the way round the point (2, 0, 0.5), from (0, 0, 0.5), and turns with it
 *   still  0 s
 *   spin   1 s    turns the body a full circle, while the smile goes from 0.25 to 1 */
void test_add_rover(test_room *t, const char *name);

/* Gives actor "a", a rover, one of the commands that layers take, on one of three layers. It fades for at least
 * `least_fade`. Only if `rough` does it play the spin, or loop a clip, which jumps as it starts again. */
void test_play_at_random(test_room *t, uint64_t *seed, double least_fade, bool rough);

enum {
    TEST_POSE_BONES = 80
};

typedef struct test_pose {
    sinew_transform bones[TEST_POSE_BONES];
    int count;
} test_pose;

test_pose test_pose_of(const test_room *t, const char *actor);
test_pose test_clip_pose(const sinew_rig *rig, int clip, double time);

/* The most that a rotation differs, in radians, or a translation or scale. 0 only for the same values. */
double test_transform_gap(sinew_transform a, sinew_transform b);
double test_pose_gap(const test_pose *a, const test_pose *b);

/* Steps, and gives the notifications whose method starts with `prefix`. The caller frees the array. */
cJSON *test_listen(test_room *t, int ticks, const char *prefix);
