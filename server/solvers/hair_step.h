/* One step of 1/60 s for all of an actor's spring bones. */
#pragma once

#include "server/anim/placement.h"
#include "server/solvers/hair_plan.h"

/* All that a step leaves for the next. Tails are in the model space that the actor had then. */
typedef struct sinew_hair_swing {
    sinew_placement placement;
    sinew_tails *tails;    /* by tuft */
    sinew_affine *centers; /* by tuft; only for those that have one */
} sinew_hair_swing;

/* What the springs are moved by, at one time, and memory to work in. */
typedef struct sinew_hair_moment {
    sinew_placement placement;
    const sinew_group *locals; /* by group */
    sinew_affine *models;      /* by slot, and one more */
    sinew_hair_shape *shapes;  /* by collider */
} sinew_hair_moment;

/* Puts every tail where the pose has it, at rest. */
void sinew_hair_seat(const sinew_hair *hair, const sinew_hair_moment *moment, sinew_hair_swing *swing);

/* `after` may be `before`. */
void sinew_hair_step(const sinew_hair *hair, const sinew_hair_moment *moment, const sinew_hair_swing *before,
                     sinew_hair_swing *after);
