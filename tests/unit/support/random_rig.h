/* Seeded rigs with every awkward thing that a file may hold. */
#pragma once

#include <stdint.h>

#include "server/anim/rig_source.h"

/* Bones are in any order, with several roots, still subtrees and non-uniform, negative and zero scales; a bone's `node`
 * is its index. Three clips mix all interpolations, on shared or own key times that may be even, uneven, equal, single
 * or late. Rotations turn by up to nearly half a circle between keys, and change sign. */
sinew_rig_source test_random_rig(uint64_t *seed, int bone_count);
