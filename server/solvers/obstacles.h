/* What a spring's masses keep out of in one tick. All is in the room's space. */
#pragma once

#include "server/anim/doubles.h"
#include "server/geometry/collider.h"
#include "server/geometry/ground.h"
#include "server/solvers/solver.h"
#include "server/solvers/tether.h"

typedef struct sinew_obstacle {
    sinew_collider shape;
    sinew_vec moved[2]; /* its start and its end, since the last tick */
} sinew_obstacle;

typedef struct sinew_obstacles {
    const sinew_obstacle *own;
    int own_count;
    sinew_surroundings room;
    double radius; /* of clearance */
} sinew_obstacles;

/* The spring's own come first, and then the room's colliders. */
int sinew_obstacles_count(const sinew_obstacles *all);
sinew_obstacle sinew_obstacles_at(const sinew_obstacles *all, int index);

/* How far the part of it that is nearest to `point` has moved. */
sinew_vec sinew_obstacle_shift(const sinew_obstacle *obstacle, sinew_vec point);

sinew_gap sinew_obstacle_gap(const sinew_obstacle *obstacle, sinew_vec from, sinew_vec to);

/* The ground as a plane, if something that went from `before` to `now` has come down on it. It is looked for from up to
 * `reach` above. */
bool sinew_obstacles_floor(const sinew_obstacles *all, sinew_vec before, sinew_vec now, double reach,
                           sinew_obstacle *floor);

/* One look at the ground round a chain, which spares most of its links theirs. Within `reach` of the root, the ground
 * is no higher over it than `top`, and `slope` for each metre from there. */
typedef struct sinew_ground_cap {
    sinew_vec root;
    double reach, top, slope;
} sinew_ground_cap;

/* For a chain of that length, and that clearance. */
sinew_ground_cap sinew_ground_cap_of(const sinew_ground *ground, sinew_vec root, double length, double radius);
bool sinew_ground_may_touch(const sinew_ground_cap *cap, const sinew_tether *link, double radius);

/* The velocity of a mass that was pushed along the unit vector `normal`, and has `moved` in all. It does not bounce,
 * and it is no faster that way than `pusher`, so a mass that finds itself deep in a collider is not shot out. */
sinew_vec sinew_contact_velocity(sinew_vec velocity, sinew_vec normal, sinew_vec moved, double pusher, double dt);

/* Stops a mass without a link on its way from `before`. Returns whether anything did. */
bool sinew_obstacles_stop(const sinew_obstacles *all, const sinew_mass *before, double dt, sinew_mass *mass);
