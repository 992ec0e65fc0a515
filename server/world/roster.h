/* Which actors a stream has. In a crowd, most of a choice's time would go in fetching actors from memory. So an actor
 * that was there at the last choice is known by its address, and is not looked at. */
#pragma once

#include "server/world/vicinity.h"

/* A zeroed one is empty. Its actors may have been freed. */
typedef struct sinew_actor_index {
    sinew_list actors;
    uint32_t *slots; /* a hash table of places in `actors`, from 1 */
    size_t slot_count;
} sinew_actor_index;

typedef struct sinew_roster {
    sinew_actor_index now; /* in the room's order */
    int *former_places;    /* of each of those in the choice before, or -1 */
    size_t capacity;       /* of the above */
    sinew_actor_index former;
    sinew_actor_index named; /* only during a choice */

    /* The room's, at the last choice. */
    uint64_t entered;
    uint32_t reorders;
    uint32_t epoch;
} sinew_roster;

/* From `candidates`, which are the stage's actors or its robots. `names` is an array, or NULL for any. */
void sinew_roster_choose(sinew_roster *roster, const sinew_room *room, const sinew_list *candidates, const cJSON *names,
                         sinew_vicinity *vicinity);

/* Adds those of the last choice that are still among `actors`, in that order. The room's epoch must not have changed.
 */
void sinew_roster_list_present(sinew_roster *roster, const sinew_list *actors, sinew_list *present);

void sinew_roster_free(sinew_roster *roster);
