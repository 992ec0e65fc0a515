#include "server/kinematics/braking.h"

#include "server/anim/doubles.h"

enum {
    MAX_REFINEMENTS = 60
};

/* The velocity that is gained by a tick at `acceleration`, which is at least 0, and by letting that go. */
static double gain_of(double acceleration, double jerk) {
    double later = floor(acceleration / jerk);
    return (later + 1) * (acceleration - jerk * later / 2);
}

/* The inverse: how many ticks it takes to gain that much, and the acceleration of the first. */
static double ticks_to_gain(double gain, double jerk) {
    return floor((sqrt(1 + 8 * gain / jerk) + 1) / 2);
}

static double acceleration_to_gain(double gain, double jerk) {
    double ticks = ticks_to_gain(gain, jerk);
    return gain / ticks + jerk * (ticks - 1) / 2;
}

static double velocity_after(const sinew_braking_phase *phase, double ticks) {
    return phase->velocity + ticks * (phase->acceleration + phase->jerk * (ticks - 1) / 2);
}

static double distance_after(const sinew_braking_phase *phase, double ticks) {
    return ticks * (phase->velocity + (ticks + 1) * (phase->acceleration / 2 + phase->jerk * (ticks - 1) / 6));
}

double sinew_axis_coasting_velocity(const sinew_axis *axis) {
    double next = fabs(axis->acceleration) - axis->max_jerk;
    return next > 0 ? axis->velocity + copysign(gain_of(next, axis->max_jerk), axis->acceleration) : axis->velocity;
}

/* The brake is pressed until it is at its limit, or until letting it go takes all the speed that is left. */
static sinew_braking_phase pressing(double velocity, double acceleration, double limit, double jerk) {
    double square = jerk * velocity + acceleration * (acceleration - jerk) / 2;
    double hardest = sinew_clamp(square > 0 ? sqrt(square) : 0, 0, limit);
    sinew_braking_phase phase = {floor((hardest + acceleration) / jerk), velocity, acceleration - jerk, -jerk};
    /* That root is of a parabola through the corners of gain_of, so it can be one tick late. */
    double last = phase.ticks * jerk - acceleration;
    if (last > 0 && gain_of(last, jerk) > velocity_after(&phase, phase.ticks - 1))
        phase.ticks--;
    if (phase.ticks < 0)
        phase.ticks = 0;
    return phase;
}

sinew_braking sinew_axis_braking(const sinew_axis *axis) {
    if (axis->velocity == 0 && axis->acceleration == 0)
        return (sinew_braking){0};
    double sign = sinew_axis_coasting_velocity(axis) < 0 ? -1 : 1;
    double limit = axis->max_acceleration;
    double jerk = axis->max_jerk;

    sinew_braking_phase press = pressing(sign * axis->velocity, sign * axis->acceleration, limit, jerk);
    sinew_braking_phase hold = {0, velocity_after(&press, press.ticks), -limit, 0};
    double excess = hold.velocity - gain_of(limit, jerk);
    if (excess > 0)
        hold.ticks = ceil(excess / limit);
    double left = sinew_clamp(velocity_after(&hold, hold.ticks), 0, INFINITY);
    sinew_braking_phase release = {ticks_to_gain(left, jerk), left, -acceleration_to_gain(left, jerk), jerk};

    sinew_braking braking = {{press, hold, release}};
    for (int i = 0; i < 3; i++) {
        sinew_braking_phase *phase = &braking.phases[i];
        phase->velocity *= sign;
        phase->acceleration *= sign;
        phase->jerk *= sign;
        braking.ticks += phase->ticks;
        braking.distance += distance_after(phase, phase->ticks);
    }
    return braking;
}

double sinew_braking_distance_at(const sinew_braking *braking, double ticks) {
    double distance = 0;
    for (int i = 0; i < 3; i++) {
        const sinew_braking_phase *phase = &braking->phases[i];
        if (ticks < phase->ticks) {
            double whole = floor(ticks);
            return distance + distance_after(phase, whole) + (ticks - whole) * velocity_after(phase, whole + 1);
        }
        distance += distance_after(phase, phase->ticks);
        ticks -= phase->ticks;
    }
    return distance;
}

double sinew_braking_detour(const sinew_braking *braking) {
    const sinew_braking_phase *press = &braking->phases[0];
    if (press->velocity * press->jerk <= 0)
        return 0;
    /* The first root of velocity_after. */
    double middle = 0.5 - press->acceleration / press->jerk;
    double square = middle * middle - 2 * press->velocity / press->jerk;
    double ticks = floor(middle - (square > 0 ? sqrt(square) : 0));
    return distance_after(press, sinew_clamp(ticks, 0, press->ticks));
}

double sinew_axis_stop_bound(const sinew_axis *axis) {
    double ramp = 2 + fabs(axis->acceleration) / axis->max_jerk;
    double fastest = fabs(axis->velocity) + ramp * ramp * axis->max_jerk / 2;
    return fastest * (ramp + 3 + 2 * axis->max_acceleration / axis->max_jerk + fastest / axis->max_acceleration);
}

double sinew_axis_stop_time(const sinew_axis *axis, double share) {
    double limit = share * axis->max_acceleration;
    double jerk = share * axis->max_jerk;
    double sign = axis->velocity + axis->acceleration * fabs(axis->acceleration) / (2 * jerk) < 0 ? -1 : 1;
    double acceleration = sign * axis->acceleration;
    double peak = fabs(sign * axis->velocity + acceleration * acceleration / (2 * jerk));
    double hardest = sinew_clamp(sqrt(peak * jerk), 0, limit);
    return hardest > 0 ? (acceleration + hardest) / jerk + peak / hardest : 0;
}

double sinew_axis_allow(const sinew_axis *axis, double wish) {
    double bounded = sinew_clamp(wish, -axis->max_acceleration, axis->max_acceleration);
    return sinew_clamp(bounded, axis->acceleration - axis->max_jerk, axis->acceleration + axis->max_jerk);
}

double sinew_axis_toward_velocity(const sinew_axis *axis, double velocity) {
    double gain = velocity - axis->velocity;
    return sinew_axis_allow(axis, copysign(acceleration_to_gain(fabs(gain), axis->max_jerk), gain));
}

double sinew_axis_stop_after(const sinew_axis *axis, double acceleration) {
    sinew_axis next = {axis->velocity + acceleration, acceleration, axis->max_acceleration, axis->max_jerk};
    return next.velocity + sinew_axis_braking(&next).distance;
}

/* An acceleration, and how far beyond the bound the stop after it is. */
typedef struct trial {
    double acceleration, excess;
} trial;

static trial try_out(const sinew_axis *axis, double acceleration, double distance, double side) {
    return (trial){acceleration, side * (sinew_axis_stop_after(axis, acceleration) - distance)};
}

double sinew_axis_short_of(const sinew_axis *axis, double wish, double distance, double side) {
    const double tolerance = SINEW_BRAKING_ROUNDING / 2;
    trial over = try_out(axis, wish, distance, side);
    if (over.excess <= 0)
        return wish;
    /* Braking comes first, as a stop that was planned to end on the bound must be followed to the tick. */
    trial under = try_out(axis, sinew_axis_toward_velocity(axis, 0), distance, side);
    if (fabs(under.excess) <= tolerance)
        return under.acceleration;
    if (under.excess > 0) {
        over = under.excess < over.excess ? under : over;
        under = try_out(axis, sinew_axis_allow(axis, -side * INFINITY), distance, side);
    }
    /* False position. The stop is piecewise linear in the acceleration, so this ends once both are on one piece. */
    double under_weight = 1;
    double over_weight = 1;
    for (int i = 0; i < MAX_REFINEMENTS && under.excess < 0; i++) {
        double share = under_weight * under.excess / (under_weight * under.excess - over_weight * over.excess);
        trial next =
            try_out(axis, under.acceleration + share * (over.acceleration - under.acceleration), distance, side);
        if (fabs(next.excess) <= tolerance / 16)
            return next.acceleration;
        if (next.excess < 0) {
            under = next;
            over_weight /= under_weight == 1 && i > 0 ? 2 : 1;
            under_weight = 1;
        } else {
            over = next;
            under_weight /= over_weight == 1 && i > 0 ? 2 : 1;
            over_weight = 1;
        }
    }
    return under.acceleration;
}
