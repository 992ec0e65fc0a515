/* The directions that are within some angle of an axis, and the ways out of them. All vectors are unit length. */
#pragma once

#include <stdbool.h>

#include "server/anim/doubles.h"

typedef struct sinew_cone {
    sinew_vec axis;
    double cosine; /* of that angle. At 1 or more the cone is empty, and below -1 it holds all. */
} sinew_cone;

/* A direction on the rim is not in it. */
bool sinew_cone_holds(sinew_cone cone, sinew_vec direction);

/* The direction on the rim that is nearest to `direction`. */
sinew_vec sinew_cone_rim(sinew_cone cone, sinew_vec direction);

/* The way out from a direction on the rim. */
sinew_vec sinew_cone_outward(sinew_cone cone, sinew_vec rim);

/* Moves `direction` to the nearer place where two rims cross. False if they do not. */
bool sinew_cone_corner(sinew_cone a, sinew_cone b, sinew_vec *direction);
