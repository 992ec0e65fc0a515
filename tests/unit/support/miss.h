/* How far the poses that compact frames gave are from the room's, by forward kinematics in doubles. */
#pragma once

#include "protocol/compact.h"
#include "server/world/actor.h"

/* The worst of all bones, in the room. */
typedef struct test_miss {
    double distance;
    double angle;
    double weight; /* of a morph */
} test_miss;

/* Raises `worst`. The decoded actor must have all of its rig's bones. A NaN counts as infinite. */
void test_miss_measure(const sinew_compact_actor *decoded, const sinew_actor *actor, test_miss *worst);
