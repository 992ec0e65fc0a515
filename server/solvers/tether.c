#include "server/solvers/tether.h"

#include <string.h>

#include "server/anim/placement.h"

/* Of a link's length. A smaller swing ends, as each link of a barely damped chain amplifies the one before, and the
 * last would show the first one's rounding. */
static const double least_swing = 1e-6;

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void sinew_hold_at_length(const double joint[3], double length, const double otherwise[3], double point[3]) {
    double distance = sinew_distance(joint, point);
    for (int i = 0; i < 3; i++)
        point[i] = distance > 1e-9 * length ? joint[i] + (point[i] - joint[i]) * length / distance : otherwise[i];
}

/* Twice the energy of a unit mass. */
static double energy(const sinew_tether *tether, double stiffness, const sinew_mass *mass) {
    double lag = sinew_distance(mass->position, tether->goal);
    return stiffness * lag * lag + dot(mass->velocity, mass->velocity);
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

static void hold_moving(const sinew_tether *tether, double stiffness, double dt, double budget, sinew_mass *mass) {
    double along[3];
    direction_to(tether, mass->position, along);
    drop_part_along(along, mass->velocity);
    double held = energy(tether, stiffness, mass);
    double least = least_swing * tether->length;
    if (held < stiffness * least * least) {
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

void sinew_tether_hold(const sinew_tether *tether, double stiffness, double dt, sinew_mass *mass) {
    double budget = energy(tether, stiffness, mass);
    sinew_hold_at_length(tether->joint, tether->length, tether->goal, mass->position);
    if (dt > 0 && tether->length > 0)
        hold_moving(tether, stiffness, dt, budget, mass);
    memcpy(mass->joint, tether->joint, sizeof mass->joint);
}
