/* Taking back a timed call, while keeping what clients have changed beside it.
 *
 * An undo is JSON, so that it is saved with the room. For each thing that the call changed, it has that thing's saved
 * record, as it was before and after: of an actor, only the parts that differ. No method needs code of its own for
 * this. */
#pragma once

#include "server/world/room.h"

typedef struct sinew_undo_note {
    cJSON *changes;
    size_t target_count;
    sinew_rig_use rig; /* held: that of the command's actor, or zeroed */
} sinew_undo_note;

/* Notes the things that `command` may change, before it is applied. */
sinew_undo_note sinew_undo_begin(const sinew_room *room, const sinew_command *command);

/* Turns the note into an undo, or NULL if nothing changed. If the actor is gone, `rig` is made to hold its rig. */
cJSON *sinew_undo_finish(const sinew_room *room, sinew_undo_note *note, sinew_rig_use *rig);

/* Takes NULL, and any JSON. It passes over what can no longer be taken back, and what a client holds or set by hand. */
void sinew_undo_apply(sinew_room *room, const cJSON *undo, const sinew_rig_use *rig);
