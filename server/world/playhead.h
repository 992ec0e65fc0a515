/* A place on a room's timeline. It counts whole steps, so that time does not drift, and a time that is reached by
 * stepping has the same bits as one that is sought. */
#pragma once

#include <math.h>
#include <stdint.h>

#include "server/anim/ramp.h"

typedef struct sinew_playhead {
    uint64_t steps;
    double offset; /* seconds, less than a step: what is left over from a time between ticks */
} sinew_playhead;

static inline double sinew_playhead_time(sinew_playhead playhead, double rate) {
    return (double)playhead.steps / rate + playhead.offset;
}

/* `time` is not negative. */
static inline sinew_playhead sinew_playhead_at(double time, double rate) {
    double steps = floor((time + SINEW_TIME_SLACK) * rate);
    double offset = time - steps / rate;
    return (sinew_playhead){(uint64_t)steps, offset > SINEW_TIME_SLACK ? offset : 0};
}
