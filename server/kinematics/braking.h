/* The quickest stop of one joint, in closed form, and exact for positions that are sampled once a tick.
 *
 * Time is counted in ticks here. So a velocity is the last first difference of the positions, an acceleration the
 * last second difference, and a jerk the third. A tick chooses an acceleration, adds it to the velocity, and adds that
 * to the position. */
#pragma once

typedef struct sinew_axis {
    double velocity, acceleration;
    double max_acceleration, max_jerk; /* above 0 */
} sinew_axis;

/* Ticks over which the acceleration changes evenly. */
typedef struct sinew_braking_phase {
    double ticks;
    double velocity;     /* before the first */
    double acceleration; /* in the first */
    double jerk;
} sinew_braking_phase;

/* The brake is pressed, held and let go. */
typedef struct sinew_braking {
    sinew_braking_phase phases[3];
    double ticks;
    double distance; /* signed */
} sinew_braking;

sinew_braking sinew_axis_braking(const sinew_axis *axis);

/* How far it has gone after `ticks`. Between two ticks it goes evenly. */
double sinew_braking_distance_at(const sinew_braking *braking, double ticks);

/* How far it goes the other way first, if it turns round before it stops, and otherwise 0. */
double sinew_braking_detour(const sinew_braking *braking);

/* A quick and generous bound on how far it goes, whatever the next tick does, if it then brakes. */
double sinew_axis_stop_bound(const sinew_axis *axis);

/* About how many ticks the stop would take under `share` of its limits. It is smooth in that, as the ticks are not. */
double sinew_axis_stop_time(const sinew_axis *axis, double share);

/* The velocity at which it ends up if its acceleration is let go at once. */
double sinew_axis_coasting_velocity(const sinew_axis *axis);

/* The acceleration nearest to `wish` that the next tick may have. */
double sinew_axis_allow(const sinew_axis *axis, double wish);

/* The next acceleration on the quickest way to a steady `velocity`. */
double sinew_axis_toward_velocity(const sinew_axis *axis, double velocity);

/* How far it goes in all if the next tick has `acceleration`, and it then brakes. It grows with `acceleration`. */
double sinew_axis_stop_after(const sinew_axis *axis, double acceleration);

/* `wish`, or the allowed acceleration nearest to it after which the axis can still stop within `distance`. `side` is 1
 * if that is an upper bound, and -1 if it is a lower one. If none can, the one that comes nearest. */
double sinew_axis_short_of(const sinew_axis *axis, double wish, double distance, double side);

/* Distances that differ by less are the same: it is what rounding adds up to over one stop. */
#define SINEW_BRAKING_ROUNDING 1e-13
