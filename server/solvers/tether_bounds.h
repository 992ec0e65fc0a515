/* Keeps a link within its angle and out of obstacles. Its joint is given, so only its direction is left to choose, and
 * whatever it must avoid is a cone of directions. That holds for the whole link, and not only for its mass. */
#pragma once

#include "server/solvers/obstacles.h"

typedef struct sinew_tether_bounds {
    const sinew_obstacles *obstacles;
    sinew_vec posed;     /* the unit direction that it has without its swing */
    double least_cosine; /* of the angle from there; -1 for any */
    double damping;      /* the spring's */
} sinew_tether_bounds;

/* Follows sinew_tether_hold. `before` is the mass as the last tick left it. Obstacles win over the angle. The mass gets
 * no energy but from what moves and pushes it. Returns whether anything held it back. */
bool sinew_tether_confine(const sinew_tether *tether, const sinew_tether_bounds *bounds, const sinew_mass *before,
                          double dt, sinew_mass *mass);
