#include "server/solvers/obstacles.h"

#include <float.h>

static const int most_passes = 8;

int sinew_obstacles_count(const sinew_obstacles *all) {
    return all->own_count + all->room.collider_count;
}

sinew_obstacle sinew_obstacles_at(const sinew_obstacles *all, int index) {
    return index < all->own_count ? all->own[index] : (sinew_obstacle){all->room.colliders[index - all->own_count]};
}

sinew_vec sinew_obstacle_shift(const sinew_obstacle *obstacle, sinew_vec point) {
    sinew_vec start = sinew_vec_of(obstacle->shape.start);
    sinew_vec axis = sinew_vec_sub(sinew_vec_of(obstacle->shape.end), start);
    double whole = sinew_vec_dot(axis, axis);
    double share = whole > 0 ? sinew_vec_dot(sinew_vec_sub(point, start), axis) / whole : 0;
    return sinew_vec_lerp(obstacle->moved[0], obstacle->moved[1], sinew_clamp(share, 0, 1));
}

sinew_gap sinew_obstacle_gap(const sinew_obstacle *obstacle, sinew_vec from, sinew_vec to) {
    return sinew_collider_segment_gap(&obstacle->shape, (const double[]){from.x, from.y, from.z},
                                      (const double[]){to.x, to.y, to.z});
}

bool sinew_obstacles_floor(const sinew_obstacles *all, sinew_vec before, sinew_vec now, double reach,
                           sinew_obstacle *floor) {
    double top = sinew_max(before.y, now.y) + reach;
    sinew_ground_hit hit;
    /* On a slope, the ground that is `radius` away is further than that below. */
    if (!sinew_ground_trace(all->room.ground, (const double[]){now.x, top, now.z}, top - now.y + 4 * all->radius, &hit))
        return false;
    *floor = (sinew_obstacle){{SINEW_PLANE}};
    sinew_vec_store(sinew_vec_of(hit.point), floor->shape.start);
    sinew_vec_store(sinew_vec_of(hit.point), floor->shape.end);
    sinew_vec_store(sinew_vec_of(hit.normal), floor->shape.normal);
    return sinew_obstacle_gap(floor, before, before).distance > -0.1 * reach;
}

sinew_ground_cap sinew_ground_cap_of(const sinew_ground *ground, sinew_vec root, double length, double radius) {
    sinew_ground_cap cap = {root, 1.5 * length + 4 * radius, INFINITY};
    cap.slope = sinew_ground_survey(ground, (const double[]){root.x, root.y, root.z}, cap.reach, 0).slope;
    if (isfinite(cap.slope))
        cap.top = sinew_ground_height(ground, root.x, DBL_MAX, root.z, INFINITY) - root.y;
    return cap;
}

/* A look for a floor goes four times the clearance down. */
bool sinew_ground_may_touch(const sinew_ground_cap *cap, const sinew_tether *link, double radius) {
    sinew_vec joint = sinew_vec_sub(sinew_vec_of(link->joint), cap->root);
    double around = 1.01 * link->length + 4 * radius;
    double aside = sinew_vec_length(sinew_vec_level(joint)) + around;
    return !(aside < cap->reach && joint.y - around > cap->top + cap->slope * aside);
}

sinew_vec sinew_contact_velocity(sinew_vec velocity, sinew_vec normal, sinew_vec moved, double pusher, double dt) {
    if (dt <= 0)
        return velocity;
    double speed = sinew_min(sinew_vec_dot(moved, normal), sinew_max(pusher, 0)) / dt;
    return sinew_vec_step(sinew_vec_across(velocity, normal), normal, speed);
}

typedef struct flight {
    sinew_vec before, position, velocity;
    double radius, dt;
} flight;

/* With `swept`, a mass whose way led through the obstacle is kept on the side that it came from. */
static bool stop_at(flight *mass, const sinew_obstacle *obstacle, bool swept) {
    sinew_vec shift = sinew_obstacle_shift(obstacle, mass->before);
    sinew_vec from = swept ? sinew_vec_add(mass->before, shift) : mass->position;
    sinew_gap gap = sinew_obstacle_gap(obstacle, from, mass->position);
    if (gap.distance >= mass->radius * (1 - 1e-9))
        return false;
    gap = sinew_obstacle_gap(obstacle, from, from);
    sinew_vec normal = sinew_vec_of(gap.normal);
    double depth = mass->radius - gap.distance - sinew_vec_dot(sinew_vec_sub(mass->position, from), normal);
    if (depth <= 0)
        return false;
    mass->position = sinew_vec_step(mass->position, normal, depth);
    mass->velocity = sinew_contact_velocity(mass->velocity, normal, sinew_vec_sub(mass->position, mass->before),
                                            sinew_vec_dot(shift, normal), mass->dt);
    return true;
}

static bool stop_at_ground(flight *mass, const sinew_obstacles *all) {
    sinew_obstacle floor;
    /* Far enough to find the top of a step that it is dragged into. */
    double reach = 0.5;
    sinew_vec above = sinew_vec_step(mass->before, SINEW_Y, reach);
    double position[3];
    sinew_vec_store(mass->position, position);
    bool buried = sinew_ground_contains(all->room.ground, position);
    return sinew_obstacles_floor(all, buried ? above : mass->before, mass->position, 1e-3, &floor) &&
           stop_at(mass, &floor, false);
}

bool sinew_obstacles_stop(const sinew_obstacles *all, const sinew_mass *before, double dt, sinew_mass *mass) {
    flight now = {sinew_vec_of(before->position), sinew_vec_of(mass->position), sinew_vec_of(mass->velocity),
                  all->radius, dt};
    int passes = 0;
    for (; passes < most_passes; passes++) {
        bool stopped = all->room.ground && stop_at_ground(&now, all);
        for (int i = 0; i < sinew_obstacles_count(all); i++) {
            sinew_obstacle obstacle = sinew_obstacles_at(all, i);
            stopped = stop_at(&now, &obstacle, passes == 0) || stopped;
        }
        if (!stopped)
            break;
    }
    sinew_vec_store(now.position, mass->position);
    sinew_vec_store(now.velocity, mass->velocity);
    return passes > 0;
}
