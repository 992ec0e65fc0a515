/* How far a solver may turn a bone. Angles are radians.
 *
 * A limit has a frame of its own. A hinge turns about that frame's X, and its bone lies along Y. A cone's bone lies
 * along X, twists about it, and then swings about Y and Z. */
#pragma once

#include <stdbool.h>

#include "server/anim/doubles.h"

/* A swing's axis is lost at a half turn, so even a free bone stops short of one. */
#define SINEW_WIDEST_SWING 3.1
#define SINEW_THINNEST_SWING 1e-9

typedef enum sinew_limit_type {
    SINEW_LIMIT_FREE,
    SINEW_LIMIT_HINGE,
    SINEW_LIMIT_CONE,
    SINEW_LIMIT_FIXED,
} sinew_limit_type;

typedef struct sinew_limit {
    sinew_limit_type type;
    sinew_quat frame;  /* in the bone's own space */
    sinew_quat center; /* the bone's local rotation when all its angles are 0 */
    double min, max;   /* about X */
    double swing[2];   /* the half-widths of a cone's ellipse, about Y and Z */
} sinew_limit;

typedef struct sinew_angles {
    double twist;    /* about X */
    double swing[2]; /* a rotation vector's Y and Z */
} sinew_angles;

/* A limit for one solve. It bounds only what the solver adds, so it is opened up to hold the incoming rotation. A
 * local rotation is outer × swing × twist × inner. */
typedef struct sinew_range {
    sinew_limit_type type;
    sinew_quat outer, inner;
    double min, max;
    double middle[2], radii[2]; /* of the ellipse, unless it is a hinge or fixed */
    sinew_angles incoming;
} sinew_range;

/* With a NULL `limit` the bone is free. */
sinew_range sinew_range_open(const sinew_limit *limit, sinew_quat incoming);

static inline bool sinew_range_swings(const sinew_range *range) {
    return range->type == SINEW_LIMIT_FREE || range->type == SINEW_LIMIT_CONE;
}

/* Whether its twist has no ends. */
static inline bool sinew_range_goes_round(const sinew_range *range) {
    return range->max - range->min > 2 * M_PI - 1e-3;
}

/* The nearest twist that keeps a little clear of both ends. */
static inline double sinew_range_off_ends(const sinew_range *range, double twist) {
    double margin = fmin(0.3, (range->max - range->min) / 4);
    return sinew_clamp(twist, range->min + margin, range->max - margin);
}

/* The twist is the one nearest to the middle of the range. Neither is clamped. */
sinew_angles sinew_range_measure(const sinew_range *range, sinew_quat rotation);
sinew_quat sinew_range_rotation(const sinew_range *range, sinew_angles angles);

/* What the twist turns about, in the bone's parent's space. */
sinew_vec sinew_range_twist_axis(const sinew_range *range, sinew_angles angles);

/* Where the swing is in its ellipse, whose edge is the unit circle. Returns its distance from the middle. */
double sinew_range_place(const sinew_range *range, sinew_angles angles, double place[2]);

sinew_angles sinew_range_clamp(const sinew_range *range, sinew_angles angles);

/* The incoming angles plus `added`, clamped. */
sinew_angles sinew_range_add(const sinew_range *range, sinew_angles added);

/* The rotation itself if it is in range, and otherwise one on the edge. */
sinew_quat sinew_range_hold(const sinew_range *range, sinew_quat rotation);

/* a + b × by */
static inline sinew_angles sinew_angles_step(sinew_angles a, sinew_angles b, double by) {
    return (sinew_angles){a.twist + by * b.twist, {a.swing[0] + by * b.swing[0], a.swing[1] + by * b.swing[1]}};
}

static inline double sinew_angles_size(sinew_angles a) {
    return sinew_vec_length((sinew_vec){a.twist, a.swing[0], a.swing[1]});
}
