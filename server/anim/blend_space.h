/* Points on a line or a plane, and how much each counts at any place among them. */
#pragma once

#include <stdint.h>

#include "protocol/error.h"

enum {
    SINEW_MAX_BLEND_POINTS = 32
};

typedef struct sinew_blend_space {
    int dimensions; /* 1 or 2 */
    int count;
    double points[SINEW_MAX_BLEND_POINTS][2]; /* on a line, y is 0 */

    /* The rest is filled by sinew_blend_space_build. */
    double low[2]; /* the points' bounds; each axis is scaled to them, so its unit does not matter */
    double size[2];
    int triangle_count;
    uint8_t triangles[2 * SINEW_MAX_BLEND_POINTS][3]; /* Delaunay, on a plane */
} sinew_blend_space;

/* Fails if there are too few points, if two coincide, or if those of a plane lie on one line. */
bool sinew_blend_space_build(sinew_blend_space *space, sinew_error *err);

/* Writes a weight for each point. They sum to 1, are continuous in `at`, and are 0 for all but the two neighbours or
 * the three corners round `at`. A place outside the points counts as the nearest on their edge. */
void sinew_blend_space_weigh(const sinew_blend_space *space, const double at[2], double *weights);
