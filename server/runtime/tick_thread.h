/* The thread of one room. It applies the room's commands between ticks, ticks it, and mails what it says. All of these
 * are called from the loop. */
#pragma once

#include "server/runtime/mailbox.h"
#include "server/world/room.h"

typedef struct sinew_tick_thread sinew_tick_thread;

/* Takes the room, and closes the mailbox as its last act. If the system will not start a thread, it frees the room,
 * leaves the mailbox open, and gives NULL. */
sinew_tick_thread *sinew_tick_thread_start(sinew_room *room, sinew_mailbox *mailbox, sinew_error *err);

/* Empties `commands`. */
void sinew_tick_thread_submit(sinew_tick_thread *thread, sinew_command_queue *commands);

/* The room ends once it has done what was submitted, or after `grace` nanoseconds, when it refuses the rest. */
void sinew_tick_thread_end(sinew_tick_thread *thread, uint64_t grace);

/* Waits for that, and frees the thread. */
void sinew_tick_thread_join(sinew_tick_thread *thread);
