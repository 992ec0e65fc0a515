/* Turns what happens in a room into changes for a store, on the room's own thread. Times are nanoseconds of uv_hrtime.
 *
 * It stores outcomes and not commands: an entry for each actor, target and timed call, and a few for the room. So a
 * change costs what it touched, whatever the room's size, and coming back needs no replay. What merely moves is looked
 * over about once a second, a little at a time. */
#pragma once

#include "server/world/room.h"

typedef struct sinew_journal sinew_journal;

/* It starts when a client first changes the room; with `keeps_scenes`, also when the operator's scene fills it. Its
 * changes bear `number`. */
sinew_journal *sinew_journal_new(uint32_t number, bool keeps_scenes);

/* The rest take NULL for no journal. */
void sinew_journal_free(sinew_journal *journal);

/* For a command that has just been applied. */
void sinew_journal_note(sinew_journal *journal, const sinew_command *command);

/* Before the room's outbox is mailed: puts in it what is due. Returns when it wants another turn. */
uint64_t sinew_journal_serve(sinew_journal *journal, sinew_room *room);

/* For a room that ends with its server: puts in all that has moved. */
void sinew_journal_finish(sinew_journal *journal, sinew_room *room);
