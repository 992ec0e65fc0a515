/* A VRM's spring bones as the pseudocode of VRMC_springBone gives them: one joint at a time, at 60 Hz, with the tails
 * in double precision in the room or in their center's space. */
#pragma once

#include "server/anim/placement.h"
#include "server/anim/pose.h"

typedef struct test_tail {
    sinew_vec now, before;
    sinew_quat turn; /* of its joint from the incoming pose, in the joint's own space */
} test_tail;

/* `tails` are by joint, and `pose` is the incoming one. */
void test_hair_seat(const sinew_pose *pose, const sinew_placement *placement, test_tail *tails);

/* Returns how many times a collider has pushed a tail. */
int test_hair_step(const sinew_pose *pose, const sinew_placement *placement, test_tail *tails);
