/* One tick of a unit mass under F = k (goal - x) - c v, with the goal held. Either way of integrating it is linear in
 * the offset from the goal and the velocity, so a tick is four numbers that are worked out once. */
#pragma once

#include <stdbool.h>

typedef struct sinew_oscillator {
    double offset_from_offset;
    double offset_from_velocity;
    double velocity_from_offset;
    double velocity_from_velocity;
} sinew_oscillator;

/* The closed form: the same at any `dt`, and stable at any stiffness. */
sinew_oscillator sinew_oscillator_exact(double stiffness, double damping, double dt);

/* Velocity first, then position. */
sinew_oscillator sinew_oscillator_euler(double stiffness, double damping, double dt);
bool sinew_oscillator_euler_is_stable(double stiffness, double damping, double dt);

void sinew_oscillator_step(const sinew_oscillator *tick, const double goal[3], double position[3], double velocity[3]);
