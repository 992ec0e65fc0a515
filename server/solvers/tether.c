#include "server/solvers/tether.h"

#include <string.h>

#include "server/anim/placement.h"

static double dot(const double a[3], const double b[3]) {
    return sinew_vec_dot(sinew_vec_of(a), sinew_vec_of(b));
}

void sinew_hold_at_length(const double joint[3], double length, const double otherwise[3], double point[3]) {
    double distance = sinew_distance(joint, point);
    for (int i = 0; i < 3; i++)
        point[i] = distance > 1e-9 * length ? joint[i] + (point[i] - joint[i]) * length / distance : otherwise[i];
}

void sinew_tether_add_force(sinew_tether *tether, sinew_vec force) {
    if (sinew_vec_length(force) == 0 || tether->length == 0)
        return;
    sinew_vec joint = sinew_vec_of(tether->joint);
    sinew_vec pull = sinew_vec_step(force, sinew_vec_sub(sinew_vec_of(tether->goal), joint), tether->stiffness);
    tether->stiffness = sinew_vec_length(pull) / tether->length;
    if (tether->stiffness > 0)
        sinew_vec_store(sinew_vec_step(joint, pull, 1 / tether->stiffness), tether->goal);
}

double sinew_tether_energy(const sinew_tether *tether, const sinew_mass *mass) {
    double lag = sinew_distance(mass->position, tether->goal);
    return tether->stiffness * lag * lag + dot(mass->velocity, mass->velocity);
}

static void direction_to(const sinew_tether *tether, const double point[3], double direction[3]) {
    for (int i = 0; i < 3; i++)
        direction[i] = (point[i] - tether->joint[i]) / tether->length;
}

static void drop_part_along(const double direction[3], double vector[3]) {
    double part = dot(vector, direction);
    for (int i = 0; i < 3; i++)
        vector[i] -= part * direction[i];
}

/* Takes `position` round the joint until it is `share` as far from the goal. */
static void draw_nearer(const sinew_tether *tether, double share, double position[3]) {
    double toward[3];
    double aside[3];
    direction_to(tether, tether->goal, toward);
    direction_to(tether, position, aside);
    drop_part_along(toward, aside);
    double width = sqrt(dot(aside, aside));
    double chord = share * sinew_distance(position, tether->goal) / tether->length;
    double cosine = 1 - chord * chord / 2;
    double sine = chord * sqrt(fmax(1 - chord * chord / 4, 0));
    for (int i = 0; i < 3 && width > 1e-12; i++)
        position[i] = tether->joint[i] + tether->length * (cosine * toward[i] + sine * aside[i] / width);
}

static void hold_moving(const sinew_tether *tether, double dt, double budget, sinew_mass *mass) {
    double along[3];
    direction_to(tether, mass->position, along);
    drop_part_along(along, mass->velocity);
    double held = sinew_tether_energy(tether, mass);
    double least = SINEW_LEAST_SWING * tether->length;
    if (held < tether->stiffness * least * least) {
        memcpy(mass->position, tether->goal, sizeof mass->position);
        memset(mass->velocity, 0, sizeof mass->velocity);
    } else if (held > budget) {
        double share = sqrt(budget / held);
        draw_nearer(tether, share, mass->position);
        for (int i = 0; i < 3; i++)
            mass->velocity[i] *= share;
        direction_to(tether, mass->position, along);
        drop_part_along(along, mass->velocity);
    }
    double pull = (dot(tether->joint, along) - dot(mass->joint, along)) / dt;
    for (int i = 0; i < 3; i++)
        mass->velocity[i] += pull * along[i];
}

void sinew_tether_hold(const sinew_tether *tether, double dt, sinew_mass *mass) {
    double budget = sinew_tether_energy(tether, mass);
    sinew_hold_at_length(tether->joint, tether->length, tether->goal, mass->position);
    if (dt > 0 && tether->length > 0)
        hold_moving(tether, dt, budget, mass);
    memcpy(mass->joint, tether->joint, sizeof mass->joint);
}
