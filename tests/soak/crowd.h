/* Guests that come and go: as one leaves, another of its manner takes its place. */
#pragma once

#include "tests/soak/guest.h"

typedef struct crowd {
    line_site site;
    tally tally;
    double longest_stay; /* seconds */
    size_t count;
    guest *guests;
} crowd;

/* About `size` guests, with some of every manner. The first arrive within `ramp` seconds. */
void crowd_open(crowd *all, int size, double ramp);

/* Lets them act for that many seconds. */
void crowd_run(crowd *all, double seconds);

void crowd_close(crowd *all);
