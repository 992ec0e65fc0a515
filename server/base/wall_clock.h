/* The time of day. Nothing that a tick computes may depend on it. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Seconds since 1970. */
static inline double sinew_wall_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline uint64_t sinew_wall_ms(void) {
    return (uint64_t)(sinew_wall_time() * 1000);
}
