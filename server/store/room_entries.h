/* A room as entries of a store, and back. docs/state.md lists them. */
#pragma once

#include "server/store/ledger.h"
#include "server/world/room.h"

/* What the store has been given of one room. Zeroed, that is nothing. */
typedef struct sinew_room_entries {
    bool is_begun;
    sinew_map actors; /* from names to the digests of their entries */
    sinew_map targets;
    size_t call_count;
    sinew_digest outline;
    sinew_digest clock;
    sinew_digest ground;
    sinew_buffer scratch;
} sinew_room_entries;

/* Adds all that has come, gone or been changed by a command. The entries then make a whole room, though what merely
 * moves may be out of date. */
void sinew_room_entries_update(sinew_room_entries *entries, sinew_room *room, bool is_touched, sinew_changes *changes);

/* After that: adds one actor or target, counted in that order, if it has moved. False if there are not so many. */
bool sinew_room_entries_refresh(sinew_room_entries *entries, sinew_room *room, size_t index, sinew_changes *changes);

void sinew_room_entries_free(sinew_room_entries *entries);

/* The parameters of room.revive, but for `room`. The caller frees them. */
cJSON *sinew_room_entries_read(const sinew_ledger_group *group, sinew_error *err);
