/* A spring's mass at the end of a link that keeps its length. All is in the room's space. */
#pragma once

#include "server/anim/doubles.h"

/* Of a link's length. A smaller swing ends, as each link of a barely damped chain amplifies the one before, and the
 * last would show the first one's rounding. */
#define SINEW_LEAST_SWING 1e-6

typedef struct sinew_mass {
    double position[3];
    double velocity[3];
    double joint[3]; /* where its link started in the last tick */
} sinew_mass;

typedef struct sinew_tether {
    double joint[3];
    double length;
    double goal[3]; /* `length` from the joint */
    double stiffness;
} sinew_tether;

/* `way` at `length`, or `otherwise` if it is next to nothing. */
static inline sinew_vec sinew_link_toward(sinew_vec way, double length, sinew_vec otherwise) {
    double distance = sinew_vec_length(way);
    return distance > 1e-9 * length ? sinew_vec_scale(way, length / distance) : otherwise;
}

/* Sets the goal, at the end of `link`, and moved by a steady force per unit of mass. On the sphere that the link
 * allows, a spring and such a force are exactly another spring. So the closed form and the bound on energy hold under
 * gravity too, even with no stiffness. */
void sinew_tether_aim(sinew_tether *tether, sinew_vec link, sinew_vec force);

/* Twice the energy of a unit mass. */
double sinew_tether_energy(const sinew_tether *tether, const sinew_mass *mass);

/* Brings back a mass that has swung freely for `dt`, which may be 0. Along the link it then moves as the joint does.
 * Across it, it never gains energy, or a stiff spring could feed on its own corrections. */
void sinew_tether_hold(const sinew_tether *tether, double dt, sinew_mass *mass);
