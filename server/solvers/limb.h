/* The shape of a root-mid-tip limb. Other bones may lie between the three.
 *
 * Outer space is that of the root's parent, where the root turns. Inner space is that of the mid's parent, where the
 * mid turns. Working in each bone's own space keeps the answer exact under mirrored and non-uniform scale. */
#pragma once

#include "server/anim/rig.h"

typedef struct sinew_limb {
    vec3 origin;   /* the root; outer space */
    mat3 to_outer; /* for vectors */
    mat3 to_inner;
    vec3 upper;         /* inner space, unit length: from the root to the mid */
    vec3 lower;         /* inner space, unit length: from the mid to the tip */
    float upper_length; /* inner space */
    float lower_length;
    vec3 fold; /* inner space, unit length, across `upper`: the way the tip goes as the limb bends */
} sinew_limb;

/* How far a limb is bent from straight, as the cosine and the sine of half the angle. Neither is negative. */
typedef struct sinew_bend {
    float cosine, sine;
} sinew_bend;

#define SINEW_STRAIGHT ((sinew_bend){1, 0})

/* Fills all but `fold`, from a pose's groups. False if a segment has no length. */
bool sinew_limb_measure(const sinew_rig *rig, const sinew_group *pose, int root, int mid, int tip, sinew_limb *limb);

/* The direction from the mid to the tip in inner space, at a bend. */
void sinew_limb_lower_at(const sinew_limb *limb, sinew_bend bend, vec3 out);

/* The vector from the root to the tip in outer space, with the lower segment pointing along `lower`. */
void sinew_limb_span(const sinew_limb *limb, const vec3 lower, vec3 out);

/* The distance from the root to the tip in outer space, at a bend. */
float sinew_limb_reach(const sinew_limb *limb, sinew_bend bend);

/* The bend whose reach is nearest to `distance`. */
sinew_bend sinew_limb_bend_for(const sinew_limb *limb, float distance);
