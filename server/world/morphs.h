/* The morph weights that an actor holds over its clips. */
#pragma once

#include "server/anim/pose.h"

/* Zeroed, it holds none. */
typedef struct sinew_held_morphs {
    double *weights; /* by morph, NaN for one that is not held; NULL while none is */
} sinew_held_morphs;

/* The row of one weight, for the `inner` of a SINEW_MAP. */
extern const sinew_param sinew_morph_weight_param;

/* Holds `weights`, an object from names to numbers, beside any that are held already. All or nothing. */
bool sinew_morphs_hold(sinew_held_morphs *held, const sinew_rig *rig, const cJSON *weights, sinew_error *err);

void sinew_morphs_let_go(sinew_held_morphs *held, const sinew_rig *rig, int morph);
void sinew_morphs_free(sinew_held_morphs *held);

/* A morph that is not held itself takes the held weight of its leader. */
void sinew_morphs_apply(const sinew_held_morphs *held, sinew_pose *pose);

/* As sinew_morphs_hold takes them, in the rig's order. */
cJSON *sinew_morphs_describe(const sinew_held_morphs *held, const sinew_rig *rig);
