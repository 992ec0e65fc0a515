/* full_body's parameters, and the tree that follows from them and the rig. */
#pragma once

#include "server/solvers/solver.h"
#include "server/solvers/stance.h"

typedef struct sinew_effector_params {
    sinew_ref bone, target;
    double weight;
    double share;
} sinew_effector_params;

/* A solve works on a copy, which holds nothing from one tick to the next. */
typedef struct sinew_body_plan {
    sinew_body_tree tree;
    sinew_stance_part *stance;             /* these two go with the tree's effectors */
    const sinew_effector_params **sources; /* NULL for a planted foot */
    sinew_angles *added;                   /* in a copy: as sinew_body_tree_added gives it */
    int loose_arms[2];                     /* upper arms with no effector */
    int loose_count;
    double dt;
} sinew_body_plan;

typedef struct sinew_full_body_params {
    sinew_items effectors;
    sinew_ref pelvis;
    sinew_items bones;
    double shift_stiffness;
    bool plant_feet;
    bool limits;
    int iterations;
    bool warm_start;
    const sinew_body_plan *plan; /* in the solver's arena */
} sinew_full_body_params;

extern const sinew_param sinew_full_body_table[];

/* Checks the parameters, and fills in `pelvis` and `plan`. */
bool sinew_body_plan_make(sinew_full_body_params *params, const sinew_binding *binding, sinew_error *err);

/* A copy to work on, whose arrays are in `space`. */
sinew_body_plan sinew_body_plan_copy(const sinew_body_plan *plan, sinew_workspace space);
