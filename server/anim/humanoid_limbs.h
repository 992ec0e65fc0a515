/* Finds the pairs of chains that mirror each other, and the joints that they would have as legs or as arms. */
#pragma once

#include "server/anim/humanoid_casting.h"

enum {
    SINEW_MOST_LIMB_BONES = 24,
    SINEW_MOST_LIMB_PAIRS = 64,
};

typedef struct sinew_limb_pair {
    int fork; /* the parent of both */
    int count;
    int bones[SINEW_MOST_LIMB_BONES][2]; /* from the fork down; which side is which is not known */
    float length;
    vec3 across; /* unit length, from the second toward the first */
    float skew;  /* how far they are from mirror images, as a share of their length */
} sinew_limb_pair;

/* Indices into a pair's `bones`. */
typedef struct sinew_limb_joints {
    int upper, lower, end;
    float length; /* of the two segments */
    float cost;   /* 0 for usual proportions; infinite if it cannot be such a limb */
} sinew_limb_joints;

/* Keeps the longest, and returns their count. */
int sinew_limb_pairs_find(const sinew_casting *casting, sinew_limb_pair pairs[SINEW_MOST_LIMB_PAIRS]);

sinew_limb_joints sinew_limb_pair_as_legs(const sinew_casting *casting, const sinew_limb_pair *pair);
sinew_limb_joints sinew_limb_pair_as_arms(const sinew_casting *casting, const sinew_limb_pair *pair);

/* Half way between the two bones at `index`. */
void sinew_limb_pair_middle(const sinew_casting *casting, const sinew_limb_pair *pair, int index, vec3 out);
