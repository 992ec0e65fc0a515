/* A value that changes along the room's timeline. Times are seconds. */
#pragma once

#include <stdbool.h>

/* Seconds within which two times are the same. Sums of ticks and times as people write them differ by less. */
#define SINEW_TIME_SLACK 1e-9

static inline bool sinew_is_after(double time, double other) {
    return time > other + SINEW_TIME_SLACK;
}

/* Goes in a straight line from `from`, at the time `start`, to `to`, and stays there. */
typedef struct sinew_ramp {
    double from;
    double to;
    double start;
    double duration;
} sinew_ramp;

static inline sinew_ramp sinew_ramp_level(double value) {
    return (sinew_ramp){value, value, 0, 0};
}

static inline double sinew_ramp_end(const sinew_ramp *ramp) {
    return ramp->start + ramp->duration;
}

double sinew_ramp_at(const sinew_ramp *ramp, double time);

/* Heads for `to` from wherever the ramp is at `time`. */
void sinew_ramp_steer(sinew_ramp *ramp, double time, double to, double duration);
