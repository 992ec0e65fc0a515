/* An arm under a tracker, judged from outside: by differences of its positions, and by forward kinematics. */
#pragma once

#include "server/kinematics/tracker.h"
#include "tests/unit/support/check.h"

enum {
    TEST_MAX_JOINTS = 64,
    TEST_ARM_COUNT = 10,
};

/* The last three positions of one joint, the newest first. */
typedef struct test_trace {
    double past[3];
} test_trace;

test_trace test_trace_at(double position);

/* Takes the next position, and fails if a difference breaks a limit, or it has gone out of its range or further out. */
void test_trace_add(test_trace *trace, double position, const sinew_servo_limits *limits, double dt);

/* It points into itself, so it must not be copied. */
typedef struct test_driven {
    const char *name;
    const sinew_rig *rig;
    sinew_robot_chain chain;
    sinew_servo_limits limits[TEST_MAX_JOINTS];
    sinew_servo servos[TEST_MAX_JOINTS];
    test_trace traces[TEST_MAX_JOINTS];
    sinew_keep_out keep_out;
    sinew_arm arm;
    sinew_tracker tracker;
    bool has_rotation;
    double dt;
    sinew_rigid tip;
    double tip_speed;
    double q[SINEW_MAX_DOF];
} test_driven;

/* The built-in arm, a lift with sliders and geared mimics in its chain, and then those of the corpus. */
extern const char *const test_arm_names[TEST_ARM_COUNT];

/* One of those at the default limits, at rest in a bent pose. Skips the test if it needs the corpus and has none. */
void test_driven_open(test_driven *d, const char *name, double rate);
void test_driven_close(test_driven *d);

/* Puts the chain at rest at `q`, and restarts the tracker. */
void test_driven_place(test_driven *d, const double *q);

/* Each is one tick, after which every joint's limits are checked. The last is for servos that the test moved. */
void test_driven_track(test_driven *d, sinew_rigid target);
void test_driven_brake(test_driven *d);
void test_driven_observe(test_driven *d);

void test_driven_hold(test_driven *d, sinew_rigid target, double seconds);
bool test_driven_at_rest(const test_driven *d);
double test_driven_miss(const test_driven *d, sinew_rigid target);
double test_driven_turn_miss(const test_driven *d, sinew_rigid target);
void test_driven_random_joints(const test_driven *d, uint64_t *seed, double *q);

/* Such as `blocked: the tip is at the floor`. Valid until the next call. */
const char *test_driven_status(const test_driven *d);

sinew_rigid test_shifted(sinew_rigid pose, sinew_vec way, double by);
sinew_vec test_random_vec(uint64_t *seed, double size);

/* Fails unless `value` is at most `bound`. With $SINEW_FIGURES set it prints the value too. */
void test_driven_expect(const test_driven *d, const char *what, double value, double bound);
