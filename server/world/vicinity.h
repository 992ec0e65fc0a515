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

    /* Of the last review. */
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

/* Finds the centre for a choice of actors. Returns whether that is a review. */
bool sinew_vicinity_start_choice(sinew_vicinity *vicinity, const sinew_room *room);

/* The actor that carries it and is not carried, or itself. */
static inline const sinew_actor *sinew_vicinity_bearer(const sinew_actor *actor) {
    while (actor->attachment.frame.actor)
        actor = actor->attachment.frame.actor;
    return actor;
}

/* Starts to fetch all that is read of it here. */
static inline void sinew_vicinity_prefetch(const sinew_actor *actor) {
    __builtin_prefetch(actor->placement.position);
    __builtin_prefetch(&actor->attachment.frame);
    __builtin_prefetch(&actor->serial);
}

/* One that `is_in` may be a little further, so that an actor on the edge does not come and go. */
bool sinew_vicinity_admits(const sinew_vicinity *vicinity, const sinew_actor *bearer, bool is_in);

/* Whether it is the actor's turn in this frame. */
bool sinew_vicinity_is_due(const sinew_vicinity *vicinity, const sinew_actor *actor);
