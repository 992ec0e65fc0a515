/* How long a room's latest ticks took, stage by stage. Whoever runs the room lends it the clock, and nothing that the
 * room works out depends on it. */
#pragma once

#include <cjson/cJSON.h>
#include <stdint.h>

enum {
    SINEW_TICK_TIMES_KEPT = 256,
    SINEW_TICK_TIMES_USUAL = 60, /* ticks that a mean is taken over */
};

typedef enum sinew_tick_stage {
    SINEW_STAGE_TIMELINE,
    SINEW_STAGE_TARGETS,
    SINEW_STAGE_TRAVEL,
    SINEW_STAGE_LAYERS,
    SINEW_STAGE_SOLVERS,
    SINEW_STAGE_WATCHERS,
    SINEW_STAGE_FRAMES,
    SINEW_STAGE_COUNT,
} sinew_tick_stage;

typedef struct sinew_stopwatch {
    uint64_t (*now)(void); /* nanoseconds; NULL if nothing is to be timed */
    uint64_t last;
    uint64_t spent[SINEW_STAGE_COUNT]; /* in this tick */
} sinew_stopwatch;

typedef struct sinew_tick_times {
    sinew_stopwatch stopwatch;
    uint64_t count;                                          /* of all ticks that were measured */
    float seconds[SINEW_TICK_TIMES_KEPT][SINEW_STAGE_COUNT]; /* a ring */
} sinew_tick_times;

/* Puts the time since the last lap down to `stage`. Takes NULL too. */
static inline void sinew_stopwatch_lap(sinew_stopwatch *watch, sinew_tick_stage stage) {
    if (!watch || !watch->now)
        return;
    uint64_t now = watch->now();
    watch->spent[stage] += now - watch->last;
    watch->last = now;
}

/* Around a tick. */
void sinew_tick_times_begin(sinew_tick_times *times);
void sinew_tick_times_end(sinew_tick_times *times);

/* `{ticks, mean, max, stages}` of up to that many of the latest ticks, or null before the first. */
cJSON *sinew_tick_times_describe(const sinew_tick_times *times, int ticks);
