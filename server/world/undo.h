/* Taking back a room's timed calls, while keeping what clients have changed beside them.
 *
 * There is one note for each actor or target that the calls have touched, however many they were, with its saved record
 * from before the first. So no method needs code of its own for this. When a client changes an actor, its note is
 * closed: it is cut down to what the calls changed, and only that is taken back. */
#pragma once

#include "server/anim/placement.h"
#include "server/base/map.h"
#include "server/world/command.h"

enum {
    SINEW_NOTE_ACTOR,
    SINEW_NOTE_TARGET
};

typedef struct sinew_undo_note {
    int kind;
    char *name;
    cJSON *before; /* owned; NULL if the calls added it */
    cJSON *after;  /* owned; NULL unless it is closed */
    bool gone;     /* the calls have left none of this name */

    bool removed;      /* they removed the one of `before`, though they may have added another */
    int index;         /* then its place among its kind */
    sinew_rig_use rig; /* and an actor's rig, held */

    bool moved;            /* they placed or attached the actor; its own travel is not theirs to take back */
    sinew_placement place; /* then where it was */
} sinew_undo_note;

/* Zeroed, it has none. */
typedef struct sinew_undo {
    sinew_list notes;     /* of sinew_undo_note, owned; those that were removed are in that order */
    sinew_map by_name[2]; /* by kind */
    bool stored;          /* a journal has the notes as they are */
} sinew_undo;

/* Applies the command of a timed call, and notes what it touches. */
bool sinew_undo_apply(sinew_room *room, sinew_command *command, sinew_error *err);

/* For a client's command that is about to be applied. */
void sinew_undo_close(sinew_room *room, const sinew_command *command);

/* Takes all back, and empties the notes. It passes over what no longer fits, and what a client holds or set by hand. */
void sinew_undo_take_back(sinew_room *room);

/* Adds an empty note, in place of any of that name. */
sinew_undo_note *sinew_undo_add(sinew_undo *undo, int kind, const char *name);
void sinew_undo_free(sinew_undo *undo);

/* The record that the thing would have without the calls, for the caller to free. NULL if it would not be there. */
cJSON *sinew_undo_earlier_record(const sinew_room *room, sinew_undo_note *note);

/* Whether a client has since removed the thing, or added one of its name. The note is then of no use. */
bool sinew_undo_is_outdated(const sinew_room *room, const sinew_undo_note *note);
