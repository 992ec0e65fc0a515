#include "server/solvers/tether.h"

void sinew_tether_aim(sinew_tether *tether, sinew_vec link, sinew_vec force) {
    if (sinew_vec_dot(force, force) > 0 && tether->length > 0) {
        sinew_vec pull = sinew_vec_step(force, link, tether->stiffness);
        tether->stiffness = sinew_vec_length(pull) / tether->length;
        link = tether->stiffness > 0 ? sinew_vec_scale(pull, 1 / tether->stiffness) : link;
    }
    sinew_vec_store(sinew_vec_add(sinew_vec_of(tether->joint), link), tether->goal);
}

static double energy_of(const sinew_tether *tether, sinew_vec lag, sinew_vec velocity) {
    return tether->stiffness * sinew_vec_dot(lag, lag) + sinew_vec_dot(velocity, velocity);
}

double sinew_tether_energy(const sinew_tether *tether, const sinew_mass *mass) {
    sinew_vec lag = sinew_vec_sub(sinew_vec_of(mass->position), sinew_vec_of(tether->goal));
    return energy_of(tether, lag, sinew_vec_of(mass->velocity));
}

/* Takes the unit vector `along` round until it is `share` as far from the unit vector `toward`. */
static sinew_vec draw_nearer(sinew_vec along, sinew_vec toward, double share) {
    sinew_vec aside = sinew_vec_across(along, toward);
    double width = sinew_vec_length(aside);
    double chord = share * sinew_vec_distance(along, toward);
    double sine = chord * sqrt(sinew_max(1 - chord * chord / 4, 0));
    return width > 1e-12 ? sinew_vec_step(sinew_vec_scale(toward, 1 - chord * chord / 2), aside, sine / width) : along;
}

/* `link` and `goal` are from the joint. Sets the mass's velocity, and returns where the link is to be. */
static sinew_vec hold_moving(const sinew_tether *tether, double dt, sinew_vec link, sinew_vec goal, sinew_mass *mass) {
    double budget = sinew_tether_energy(tether, mass);
    double per_length = 1 / tether->length;
    sinew_vec along = sinew_vec_scale(link, per_length);
    sinew_vec velocity = sinew_vec_across(sinew_vec_of(mass->velocity), along);
    double held = energy_of(tether, sinew_vec_sub(link, goal), velocity);
    double least = SINEW_LEAST_SWING * tether->length;
    if (held < tether->stiffness * least * least) {
        link = goal;
        velocity = (sinew_vec){0};
    } else if (held > budget) {
        double share = sqrt(budget / held);
        along = draw_nearer(along, sinew_vec_scale(goal, per_length), share);
        link = sinew_vec_scale(along, tether->length);
        velocity = sinew_vec_across(sinew_vec_scale(velocity, share), along);
    }
    sinew_vec moved = sinew_vec_sub(sinew_vec_of(tether->joint), sinew_vec_of(mass->joint));
    sinew_vec_store(sinew_vec_step(velocity, along, sinew_vec_dot(moved, along) / dt), mass->velocity);
    return link;
}

void sinew_tether_hold(const sinew_tether *tether, double dt, sinew_mass *mass) {
    sinew_vec joint = sinew_vec_of(tether->joint);
    sinew_vec goal = sinew_vec_sub(sinew_vec_of(tether->goal), joint);
    sinew_vec link = sinew_link_toward(sinew_vec_sub(sinew_vec_of(mass->position), joint), tether->length, goal);
    if (dt > 0 && tether->length > 0)
        link = hold_moving(tether, dt, link, goal, mass);
    sinew_vec_store(sinew_vec_add(joint, link), mass->position);
    sinew_vec_store(joint, mass->joint);
}
