/* The rigs whose clips a room's actors play, besides their own. The room holds them, as a seek may bring back a play
 * that has long been replaced. */
#pragma once

#include "server/anim/motion.h"
#include "server/world/room.h"

typedef struct sinew_held_lender {
    sinew_lender lender;
    sinew_rig_use use;
    bool noted; /* it was in use when a timed call took a note, so a seek may need it */
} sinew_held_lender;

/* The stage's lender of that name and content, which is added if it is new. */
sinew_held_lender *sinew_lenders_add(sinew_stage *stage, const char *name, const sinew_rig_use *use);

/* NULL if there is none. */
sinew_lender *sinew_lenders_find(const sinew_stage *stage, const char *name, const char *hash);

const sinew_rig_use *sinew_lender_use(const sinew_lender *lender);

/* Whether anything may still ask for it. Only those are part of the room's state. */
bool sinew_lender_is_wanted(const sinew_held_lender *held);

/* Lets go of the others. */
void sinew_lenders_prune(sinew_stage *stage);

/* Call the first whenever an actor's record goes into a note, and the second once the notes are gone. */
void sinew_lenders_note(sinew_stage *stage);
void sinew_lenders_forget_notes(sinew_stage *stage);

/* After the stage's actors. */
void sinew_lenders_free(sinew_stage *stage);
