/* Skeletons whose roles are known, to be built into rigs in disguise. */
#pragma once

#include "server/anim/rig.h"

enum {
    TEST_MOST_JOINTS = 400
};

typedef struct test_joint {
    char name[64];
    int parent;    /* an earlier joint, or -1 */
    int role;      /* or -1 */
    vec3 position; /* model space */
} test_joint;

typedef struct test_skeleton {
    int count;
    test_joint joints[TEST_MOST_JOINTS];
} test_skeleton;

/* Returns its index. `offset` is from the parent. */
int test_skeleton_add(test_skeleton *skeleton, const char *name, int parent, int role, vec3 offset);
int test_skeleton_find(const test_skeleton *skeleton, const char *name);

/* With the rig's own roles. */
void test_skeleton_of_rig(test_skeleton *skeleton, const sinew_rig *rig);

/* A human with all parts but eyes and jaw, named by them. With a seed, its proportions and pose are random, and it may
 * have twist bones, metacarpals, end markers, a tail, hair, a skirt, a sword and IK targets. */
void test_skeleton_human(test_skeleton *skeleton, uint64_t *seed);

/* For the caller to free. A bone's `node` is its joint. With a seed the names mean nothing, and bones have any axes and
 * order. The whole is turned and scaled. */
sinew_rig_source test_skeleton_source(const test_skeleton *skeleton, uint64_t *seed, versor whole, float scale);

/* Builds the rig, and fails unless each bone gets its role and no other. With a seed the names mean nothing, bones have
 * any axes and order, and the whole is turned and scaled. */
void test_skeleton_check(const test_skeleton *skeleton, uint64_t *seed, const char *what);
