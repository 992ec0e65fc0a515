/* What is chosen when a room is made, by room.create or by a scene. */
#pragma once

#include "protocol/params.h"

enum {
    SINEW_USUAL_RATE = 60,
    SINEW_CLOCK_LIVE = 0,
    SINEW_CLOCK_MANUAL = 1,
};
extern const char *const sinew_clock_names[];

/* The rows of a room's settings, for a struct with the member of that name. */
#define SINEW_RATE_ROW(type)                                                                                           \
    {                                                                                                                  \
        SINEW_FIELD(type, rate), SINEW_NUMBER, SINEW_DEFAULTED, "Ticks a second.", "Hz", SINEW_USUAL_RATE, .min = 1,   \
                                                                                                           .max = 1000 \
    }
#define SINEW_CLOCK_ROW(type)                                                                                 \
    {                                                                                                         \
        SINEW_FIELD(type, clock), SINEW_CHOICE, SINEW_DEFAULTED, "A manual room only advances by room.step.", \
            .choices = sinew_clock_names                                                                      \
    }
#define SINEW_LOOP_ROW(type)                                                                                        \
    {                                                                                                               \
        SINEW_FIELD(type, loop), SINEW_NUMBER, SINEW_OPTIONAL, "The time at which the timeline returns to 0.", "s", \
            .min = 0.001, .max = 1e9                                                                                \
    }
#define SINEW_RESTS_ROW(type)                                                                   \
    {                                                                                           \
        SINEW_FIELD(type, rests), SINEW_BOOL, SINEW_OPTIONAL,                                   \
            "A live clock stands still while the room has no stream, watcher, person or robot." \
    }
