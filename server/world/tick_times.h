/* How long a room's latest ticks took. Whoever runs the room measures them, as the room reads no clock. */
#pragma once

#include <stdint.h>

enum {
    SINEW_TICK_TIMES_KEPT = 256
};

typedef struct sinew_tick_times {
    uint64_t count;                       /* of all that were measured */
    float seconds[SINEW_TICK_TIMES_KEPT]; /* a ring */
} sinew_tick_times;

static inline void sinew_tick_times_add(sinew_tick_times *times, double seconds) {
    times->seconds[times->count++ % SINEW_TICK_TIMES_KEPT] = (float)seconds;
}

/* 0 is the latest. `ago` is less than both `count` and SINEW_TICK_TIMES_KEPT. */
static inline double sinew_tick_times_get(const sinew_tick_times *times, int ago) {
    return times->seconds[(times->count - 1 - (uint64_t)ago) % SINEW_TICK_TIMES_KEPT];
}
