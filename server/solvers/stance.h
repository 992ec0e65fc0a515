/* What full_body knows about standing: which goals are feet, where the feet go if nothing else says, and where the
 * search starts. All is in body space. */
#pragma once

#include "server/solvers/body_tree.h"

typedef enum sinew_stance_role {
    SINEW_STANCE_OTHER,
    SINEW_STANCE_FOOT,
    SINEW_STANCE_PLANTED, /* a foot with no target of its own */
    SINEW_STANCE_LEADER,  /* the head or the pelvis, which planted feet stay under */
} sinew_stance_role;

/* One for each of the tree's effectors. */
typedef struct sinew_stance_part {
    sinew_stance_role role;
    sinew_vec position; /* as it came in */
    sinew_quat rotation;
} sinew_stance_part;

/* With the tree as it was loaded and the targets' goals set: gives planted feet their goals, weighs the feet, and moves
 * the pelvis and its home to where the goals suggest. */
void sinew_stance_take(sinew_body_tree *tree, const sinew_stance_part *parts);

/* Takes joints off their limits, where a search gets stuck: a straight limb cannot tell that bending would shorten it,
 * and one that has far to go does best from the middle of its range. */
void sinew_stance_unlock(sinew_body_tree *tree);

/* Keeps soles flat and the head upright, where their targets have no rotation. */
void sinew_stance_level(sinew_body_tree *tree);
