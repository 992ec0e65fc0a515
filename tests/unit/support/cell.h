/* A room at 1 kHz with one robot, "r", watched as a controller would: through its joint stream alone. Every tick is
 * held against the limits, by differences of the streamed positions. */
#pragma once

#include "protocol/joint_frame.h"
#include "tests/unit/support/room.h"

enum {
    TEST_MAX_JOINTS = 64
};

typedef struct test_cell {
    test_room t;
    const sinew_robot *robot;
    double max_velocity, max_acceleration, max_jerk; /* the defaults, unless a test changes them */

    /* Of the last frame. */
    sinew_frame_robot state;
    sinew_frame_arm arms[2];
    double commanded[TEST_MAX_JOINTS], velocity[TEST_MAX_JOINTS];

    double past[3][TEST_MAX_JOINTS]; /* the frames before that, newest first */
    bool has_past;
} test_cell;

/* `path` is a URDF file. The built-in arm gets the solver "arm" on the target "hand", with `settings`, which is empty
 * or starts with a comma. */
void test_cell_open(test_cell *c, const char *path);
void test_cell_open_arm(test_cell *c, const char *settings);

void test_cell_step(test_cell *c, int ticks);

/* Steps, and sets "hand" before every tenth tick. */
void test_cell_drive(test_cell *c, test_point position, int ticks);

/* Steps until every joint is at exact rest, which must take no longer than braking does, and sees that it stays so. */
void test_cell_expect_rest(test_cell *c);

bool test_cell_is_moving(const test_cell *c);
int test_cell_joint(const test_cell *c, const char *name);
test_point test_cell_tool(const test_cell *c, int arm);

/* The first arm's, as "status reason". It lasts until the next call. */
const char *test_cell_condition(const test_cell *c);

/* As the server does when a client's connection ends. */
void test_cell_leave(test_cell *c, uint64_t client, bool over_http);
