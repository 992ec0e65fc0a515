/* A room's state as JSON, exact to the bit: a room that is restored from it steps as the saved one would have.
 *
 * It holds the stage. It leaves out what belongs to connections (claims, streams, watchers) and what counts on across a
 * restore (tick, epoch). */
#pragma once

#include "server/world/room.h"

enum {
    SINEW_STATE_VERSION = 1
};

/* The caller frees it with cJSON_Delete. */
cJSON *sinew_state_save(const sinew_room *room);

/* The same with the ground's digest in place of the ground, for one who has the terrain at hand. */
cJSON *sinew_state_save_brief(const sinew_room *room);

/* The brief one, without what a seek makes anew: for a room that seeks as soon as it has been restored. */
cJSON *sinew_state_save_unposed(const sinew_room *room);

/* The brief one, without its lists of actors, targets, timed calls and undo notes. */
cJSON *sinew_state_save_outline(const sinew_room *room);

/* Whether it is small enough to send to a client. */
bool sinew_state_check_size(const sinew_room *room, sinew_error *err);

sinew_digest sinew_state_hash(const sinew_room *room);

/* Gives the command the rig of each saved lender and actor, and then of each call and note that has one. */
bool sinew_state_find_rigs(const cJSON *state, sinew_command *command, const sinew_rig_finder *finder,
                           sinew_error *err);

/* Adds to `uses` those that that would give for the room's own state. They are lent. */
void sinew_state_list_rigs(const sinew_room *room, sinew_list *uses);

/* The ground that a saved state needs to have built. */
sinew_terrain_order sinew_state_terrain_order(const cJSON *state);

/* All or nothing. The ground is the command's `terrain`. Actors that were owned become the caller's. `exact` and
 * `old_rate` are as for sinew_drives_hand_over. */
bool sinew_state_restore(sinew_room *room, const cJSON *state, const sinew_command *command, bool exact,
                         double old_rate, sinew_error *err);

/* Another room in the same state, in which nothing is owned. */
sinew_room *sinew_state_copy_room(const sinew_room *room, sinew_error *err);
