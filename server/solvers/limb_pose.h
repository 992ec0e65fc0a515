/* Bends a root-mid-tip limb toward a point, in closed form. Spaces are those of limb.h, and the mid joint is the knee.
 */
#pragma once

#include "server/anim/editor.h"
#include "server/solvers/limb.h"

/* When the target passes the pole, the side that faces the pole changes at once. The knee goes round instead: it may
 * swivel this many times as far as target and pole moved, plus a steady rate. A jump of either is followed at once. */
#define SINEW_SWIVEL_PER_MOTION 10.0F
#define SINEW_SWIVEL_PER_SECOND 3.0F

/* As sines of the bend. Below the first, a limb has no side of its own; up to the second, a bend against the rest
 * pose's is a straight limb that overshot. */
#define SINEW_LIMB_STRAIGHT 0.02F
#define SINEW_LIMB_OVERSHOOT 0.2F

/* What the rest pose says of a limb. */
typedef struct sinew_limb_shape {
    int root, mid, tip;
    vec3 rest_fold;  /* inner space: the way the limb bends at rest, or zero if it is straight */
    vec3 usual_knee; /* inner space: where the knee of a straight limb goes when nothing else says */
} sinew_limb_shape;

/* Where a limb is to point. Directions are unit vectors, and all is in outer space. */
typedef struct sinew_limb_aim {
    sinew_limb limb;
    vec3 axis;      /* from the root to the target */
    vec3 guide;     /* what the knee follows: the pole, or else the side that it came in on */
    vec3 knee;      /* across the axis */
    float distance; /* to the target */
    float reach;    /* of the straight limb */
} sinew_limb_aim;

/* The last tick's aim. All zero before the first. */
typedef struct sinew_limb_memory {
    double axis[3], guide[3], knee[3];
} sinew_limb_memory;

void sinew_limb_learn(const sinew_rig *rig, int root, int mid, int tip, sinew_limb_shape *shape);

/* `target` and `pole` are points of outer space, and `pole` may be NULL. False if a segment has no length. */
bool sinew_limb_aim_at(const sinew_limb_shape *shape, const sinew_pose *pose, vec3 target, vec3 pole,
                       sinew_limb_aim *aim);

/* Holds the knee back from flipping, and remembers the aim. */
void sinew_limb_limit_swivel(sinew_limb_memory *last, sinew_limb_aim *aim, double dt);

/* The distance that the limb bends for. It eases toward `reach` over the last share `soften` of that, so that the knee
 * does not snap straight. */
float sinew_limb_soften(float distance, float reach, float soften);

/* Turns the root and the mid, so that the tip is on the axis and as near to `distance` along it as it can be. */
void sinew_limb_pose(const sinew_limb_shape *shape, sinew_editor *editor, sinew_limb_aim *aim, float distance);
