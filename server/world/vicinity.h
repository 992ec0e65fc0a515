/* Which actors a stream has, and how often, by their distance from a centre. A prop counts as where its carrier is. */
#pragma once

#include "server/world/actor.h"

/* Distances are metres. Zeroed, it has every actor in every frame. */
typedef struct sinew_vicinity {
    char *actor; /* owned. The centre follows this or the next, if either is given and is in the room */
    char *target;
    double centre[3];
    bool movable;
    double within;   /* 0 for any distance */
    double far;      /* likewise */
    double far_rate; /* Hz */

    /* The last choice of actors. */
    uint64_t *serials; /* rising */
    size_t serial_count;
    uint64_t newest; /* the serial of the last actor that was then on the stage */
    uint64_t review_tick;
    uint32_t epoch;
    bool reviewed;

    uint64_t frames;
    uint64_t longest_wait; /* frames; a power of two */
} sinew_vicinity;

void sinew_vicinity_free(sinew_vicinity *vicinity);

/* Before each frame, of a stream of `rate` frames a second. */
void sinew_vicinity_advance(sinew_vicinity *vicinity, const sinew_room *room, double rate);

/* Whether it is time to choose again for how actors have moved. */
bool sinew_vicinity_wants_review(const sinew_vicinity *vicinity, const sinew_room *room);

/* Takes out of `actors` those that are not to be in the layout. Between reviews only newcomers are judged, so that
 * actors that come and go elsewhere bring no layout. */
void sinew_vicinity_choose(sinew_vicinity *vicinity, const sinew_room *room, sinew_list *actors);

/* Whether it is the actor's turn in this frame. */
bool sinew_vicinity_is_due(const sinew_vicinity *vicinity, const sinew_actor *actor);
