/* One step of 1/60 s for all of an actor's spring bones. */
#pragma once

#include "server/solvers/hair.h"

enum {
    SINEW_HAIR_RATE = 60 /* Hz */
};

typedef struct sinew_hair_tail {
    sinew_vec now, before; /* in the space of its chain's center, or in the room */
    sinew_quat turn;       /* of its joint from the incoming pose, in the joint's own space */
    sinew_quat shown;      /* the same, in the last tick */
} sinew_hair_tail;

/* A local transform. */
typedef struct sinew_hair_local {
    sinew_vec translation;
    sinew_quat rotation;
    sinew_vec scale;
} sinew_hair_local;

/* What the springs are moved by, at one time. */
typedef struct sinew_hair_moment {
    sinew_placement placement;
    const sinew_hair_local *from; /* by node */
    double share;                 /* of the way from there to the hair's `incoming`; past 1, it foresees */
} sinew_hair_moment;

sinew_hair_local sinew_hair_local_at(const sinew_hair *hair, const sinew_hair_moment *moment, int node);

/* Puts every tail where the pose has it, at rest. */
void sinew_hair_seat(const sinew_hair *hair, const sinew_hair_moment *moment, sinew_hair_tail *tails);

/* Fills the hair's `tried` with each joint's turn. Unless it `keeps` the step, `tails` stay as they are. */
void sinew_hair_step(const sinew_hair *hair, const sinew_hair_moment *moment, sinew_hair_tail *tails, bool keeps);
