/* When a live room's ticks are due. Each deadline is counted from the start, so lateness never adds up. Times are
 * nanoseconds on a monotonic clock, and are arguments: a pacer reads no clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct sinew_pacer {
    uint64_t start;
    uint64_t ticks; /* taken since `start` */
    double rate;    /* ticks a second */
    uint64_t lost;  /* time that was given up instead of caught up */
} sinew_pacer;

uint64_t sinew_pacer_deadline(const sinew_pacer *pacer);

/* Takes the next tick, if it is due. After a stall, at most a tenth of a second (or one tick, if that is longer) is
 * caught up; the rest is lost, so that an overloaded room cannot spiral. */
bool sinew_pacer_take(sinew_pacer *pacer, uint64_t now);

/* If the next tick is later than `patience`, all of that time is lost, and no tick is caught up. */
void sinew_pacer_give_up(sinew_pacer *pacer, uint64_t now, uint64_t patience);
