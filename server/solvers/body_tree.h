/* The bones from a pelvis down to its effectors, and the search for the angles that bring those to their goals.
 *
 * All is in body space: model space, moved to start at the incoming pelvis and scaled so that the longest way from
 * there to an effector is 1. */
#pragma once

#include "server/anim/editor.h"
#include "server/solvers/tree_fit.h"

/* A bone's matrix in body space. */
typedef struct sinew_body_frame {
    sinew_vec axes[3];
    sinew_vec origin;
} sinew_body_frame;

typedef struct sinew_body_joint {
    int bone;
    const sinew_limit *limit; /* or NULL */
    double stiffness;         /* how much more it resists than a limb's joint does */
    double spring;            /* how hard it draws back to `home` against a goal that is out of reach */

    bool hangs;   /* it is an elbow, which would rather be low */
    bool carries; /* other joints */

    sinew_vec translation, scale; /* local, as they came in */
    sinew_angles angles;
    sinew_angles home;
    sinew_body_frame frame;

    /* What the effectors at and below it still ask for, in one iteration. */
    bool turns;
    sinew_vec far_pull;
    double force, strain, far_force, far_strain;
    sinew_freedom freedoms[SINEW_MAX_FREEDOMS];
    double steps[2][2]; /* the swings that a step of its two swinging freedoms makes */
} sinew_body_joint;

typedef struct sinew_body_effector {
    int joint;
    double weight;
    double footing; /* how many times more a foot weighs in the end, or 1 */
    sinew_vec position;
    sinew_quat rotation;
    bool has_rotation;
    double levelling; /* from 0 to 1: how much it would like `rotation` even if that is not asked for */
} sinew_body_effector;

typedef struct sinew_body_tree {
    int joint_count;
    int effector_count;
    sinew_body_joint *joints; /* the pelvis first, and parents before children */
    sinew_fit_part *parts;    /* these two go with `joints` */
    sinew_range *ranges;      /* and have one more, for the shift */
    sinew_body_effector *effectors;

    sinew_body_frame above; /* the pelvis's parent, with its origin where the pelvis came in */
    sinew_vec origin;       /* these two are body space, in model space */
    double size;

    sinew_vec up, ahead;
    sinew_vec shift; /* of the pelvis */
    sinew_vec home_shift;
    double shift_stiffness; /* as a joint's; infinite if the pelvis stays */
    double standing;        /* from 0 to 1: how far the feet bear the body, so that it has to keep its balance */
} sinew_body_tree;

/* Takes the incoming pose, and places the joints. False if a zero scale has flattened the pelvis's space. */
bool sinew_body_tree_load(sinew_body_tree *tree, sinew_editor *editor);

/* Works out each joint's frame from the angles and the shift. */
void sinew_body_tree_place(sinew_body_tree *tree);

/* A frame's rotation, as sinew_transform_from_matrix would read it. */
sinew_quat sinew_body_frame_rotation(const sinew_body_frame *frame);

/* What has been added to the incoming pose: one for each joint, and the shift last. Setting it places the joints. */
void sinew_body_tree_added(const sinew_body_tree *tree, sinew_angles *added);
void sinew_body_tree_set_added(sinew_body_tree *tree, const sinew_angles *added);

/* Writes the joints that have moved. */
void sinew_body_tree_store(const sinew_body_tree *tree, sinew_editor *editor);

/* The largest miss of any effector, with the joints placed. It is 0 if all are as good as met. */
double sinew_body_tree_miss(const sinew_body_tree *tree);

/* Goes on from the present angles, which must be placed, and leaves the result placed. `begun` is from 0 to 1: the
 * share of a whole search that counts as done. */
void sinew_body_tree_search(sinew_body_tree *tree, int iterations, double begun);
