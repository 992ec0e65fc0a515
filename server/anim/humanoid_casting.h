/* The search for a rig's roles. Each way of finding them offers bones, and a bone gets its part only if that is still
 * open and the hierarchy allows it. So earlier offers win, and no order of them can make a false chain. */
#pragma once

#include "server/anim/humanoid_names.h"
#include "server/anim/rig.h"

enum {
    SINEW_MOST_BRANCHES = 8
};

/* What is known of one bone. */
typedef struct sinew_candidate {
    sinew_label label;
    vec3 position; /* at rest, in model space */
    bool skinned;  /* it or a bone below it is in a skin */

    /* These leave out the bones that say nothing of the body's shape. */
    bool shapes;
    float reach; /* the length of the longest way down from its parent through it */
    int branch_count;
    int branches[SINEW_MOST_BRANCHES]; /* its children of the most reach, by falling reach */
} sinew_candidate;

typedef struct sinew_casting {
    const sinew_rig *rig;
    sinew_candidate *bones;
    int roles[SINEW_BODY_PART_COUNT];
    bool misplaced[SINEW_BODY_PART_COUNT]; /* a bone has its name but not its place, so it is not guessed at */
} sinew_casting;

/* With no part given yet. `arena` holds its memory. */
sinew_casting sinew_casting_open(const sinew_rig *rig, sinew_arena *arena);

/* Works out the shape from the skinned bones alone, or from all. */
void sinew_casting_measure(sinew_casting *casting, bool skinned_only);

/* A part that is given, and with which `bone` cannot be `part`; or -1. */
int sinew_casting_conflict(const sinew_casting *casting, int part, int bone);

/* Takes -1 as no bone. Returns whether it got the part. */
bool sinew_casting_offer(sinew_casting *casting, int part, int bone);

bool sinew_casting_is_complete(const sinew_casting *casting);

/* The lowest bone that is, or is above, both. -1 if there is none, or if either is -1. */
int sinew_casting_fork(const sinew_casting *casting, int a, int b);

float sinew_casting_distance(const sinew_casting *casting, int a, int b);

/* The ways of finding roles, in the order in which they are used. */
void sinew_cast_by_name(sinew_casting *casting);
void sinew_cast_by_shape(sinew_casting *casting);
/* Limbs such as "Leg" and "Leg1", in a pose that has no shape to go by. */
void sinew_cast_numbered_limbs(sinew_casting *casting);
void sinew_cast_trunk(sinew_casting *casting);
void sinew_cast_fingers(sinew_casting *casting, int side);

/* The best bone with that label that could be `part`, or -1. */
int sinew_casting_find_named(const sinew_casting *casting, int label, int side, int part);
