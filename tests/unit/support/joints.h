/* Bodies in a pose, measured by where the kernels put their joints. */
#pragma once

#include "server/anim/retarget.h"
#include "tests/unit/support/skeleton.h"

#define TEST_DEGREE (M_PI / 180)

/* The joints of one pose, along the body's own left, up and ahead. */
typedef struct test_joints {
    const sinew_rig *rig;
    sinew_vec at[TEST_MOST_JOINTS];
} test_joints;

const sinew_rig *test_load_rig(const char *path);

sinew_retarget *test_retarget(const sinew_rig *from, const sinew_rig *to, sinew_match match);

test_joints test_joints_of(const sinew_pose *pose);

/* Clip -1 is the rest pose. */
test_joints test_own_joints(const sinew_rig *rig, int clip, float time);

sinew_vec test_place_of(const test_joints *body, int part);

double test_worst_limb_angle(const test_joints *a, const test_joints *b);

double test_leg_of(const test_joints *body);

/* How far the lowest ankle or toe is above where it rests. */
double test_lift_of(const test_joints *body);
