/* From the room's time to a clip's. All in seconds. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>

typedef struct sinew_clock {
    double offset; /* the time played when the room's is `start` */
    double start;
    double speed;
    bool loop;
} sinew_clock;

/* The time played, which runs on past the ends of a clip. */
static inline double sinew_clock_at(const sinew_clock *clock, double time) {
    return clock->offset + (time - clock->start) * clock->speed;
}

/* A time played, wrapped or clamped into a clip. */
static inline double sinew_time_in_clip(double played, double duration, bool loop) {
    if (played >= 0 && played < duration)
        return played;
    if (loop && duration > 0)
        return played - floor(played / duration) * duration;
    return played < 0 ? 0 : duration;
}

/* A count that goes up by one whenever a clip, run in the direction of `speed`, reaches an end. A clip's length is a
 * float, so an end that is due on a tick can lie a rounding error past it. */
static inline double sinew_ends_reached(double cycles, double speed) {
    return floor((speed < 0 ? -cycles : cycles) + fabs(cycles) * FLT_EPSILON + 1e-9);
}
