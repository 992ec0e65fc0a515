/* The thread of one room. It applies the room's commands between ticks, ticks it, and mails what it says. Until it is
 * started, if it ever is, a shared thread takes the room's turns. */
#pragma once

#include "server/runtime/doorbell.h"
#include "server/runtime/mailbox.h"
#include "server/runtime/turnstile.h"
#include "server/runtime/vitals.h"
#include "server/store/journal.h"
#include "server/world/room.h"

typedef struct sinew_tick_thread sinew_tick_thread;

/* What all of them share. The loop gets no more of a busy machine than any other thread does, so both how many there
 * are and how many of them compute at once are bounded. */
typedef struct sinew_tick_bounds {
    atomic_int started; /* and not yet freed */
    sinew_turnstile heavy_turns;
} sinew_tick_bounds;

/* These five are for the loop. */

/* Takes the room and its journal, and closes the mailbox when that has ended. Until it is started, news rings `shared`.
 */
sinew_tick_thread *sinew_tick_thread_new(sinew_room *room, sinew_journal *journal, sinew_mailbox *mailbox,
                                         sinew_doorbell *shared, sinew_tick_bounds *bounds);

/* Empties `commands`. */
void sinew_tick_thread_submit(sinew_tick_thread *thread, sinew_command_queue *commands);

/* The room ends once it has done what was submitted, or after `grace` nanoseconds, when it refuses the rest. */
void sinew_tick_thread_end(sinew_tick_thread *thread, uint64_t grace);

const sinew_vitals *sinew_tick_thread_vitals(const sinew_tick_thread *thread);

/* Waits for it to end, if it was started. If not, the room must have ended. */
void sinew_tick_thread_free(sinew_tick_thread *thread);

/* The rest are for whoever has the room before that. */

/* Starts it if the room deserves it and the system allows. The room is then no longer the caller's. */
bool sinew_tick_thread_try_start(sinew_tick_thread *thread);

/* Gives the room a turn if it has news or one is due, and lowers `wake_at` to when it wants the next. Returns false if
 * the room has ended. */
bool sinew_tick_thread_take_turn(sinew_tick_thread *thread, uint64_t now, uint64_t *wake_at);

/* Names the calling thread, and has it woken on time. */
void sinew_tick_thread_prepare(const char *name);
