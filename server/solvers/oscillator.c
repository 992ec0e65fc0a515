#include "server/solvers/oscillator.h"

#include "server/anim/doubles.h"

sinew_oscillator sinew_oscillator_exact(double stiffness, double damping, double dt) {
    double half = damping / 2;
    double excess = stiffness - half * half;
    double root = sqrt(fabs(excess));
    double even = 0; /* the decay times cos(root dt), or cosh */
    double odd = 0;  /* the decay times sin(root dt) / root, or sinh */
    if (fabs(excess) * dt * dt < SINEW_SERIES_REACH) {
        double decay = exp(-half * dt);
        even = decay * sinew_wave_series(excess * dt * dt, 0);
        odd = decay * sinew_wave_series(excess * dt * dt, 1) * dt;
    } else if (excess >= 0) {
        double decay = exp(-half * dt);
        even = decay * cos(root * dt);
        odd = decay * sin(root * dt) / root;
    } else {
        /* As a slow and a fast decay, since cosh alone overflows under heavy damping. */
        double slow = exp(-stiffness / (half + root) * dt);
        double apart = -expm1(-2 * root * dt);
        even = slow * (1 - apart / 2);
        odd = slow * apart / (2 * root);
    }
    return (sinew_oscillator){even + half * odd, odd, -stiffness * odd, even - half * odd};
}

sinew_oscillator sinew_oscillator_euler(double stiffness, double damping, double dt) {
    double kept = 1 - damping * dt;
    return (sinew_oscillator){1 - stiffness * dt * dt, kept * dt, -stiffness * dt, kept};
}

bool sinew_oscillator_euler_is_stable(double stiffness, double damping, double dt) {
    return stiffness * dt * dt + 2 * damping * dt < 4;
}

void sinew_oscillator_step(const sinew_oscillator *tick, const double goal[3], double position[3], double velocity[3]) {
    for (int i = 0; i < 3; i++) {
        double offset = position[i] - goal[i];
        position[i] = goal[i] + tick->offset_from_offset * offset + tick->offset_from_velocity * velocity[i];
        velocity[i] = tick->velocity_from_offset * offset + tick->velocity_from_velocity * velocity[i];
    }
}
