/* How soon a connection's turn to be written comes. Each has a slice of every turn of the loop, in this order. */
#pragma once

typedef enum sinew_urgency {
    SINEW_URGENT, /* a robot's frames */
    SINEW_PROMPT,
    SINEW_BULK, /* a fan-out to many, or the rest of something large */
    SINEW_URGENCY_COUNT,
} sinew_urgency;
