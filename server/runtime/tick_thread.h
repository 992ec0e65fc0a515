/* A thread that owns some rooms. It applies their commands between ticks, ticks them, and mails what they say. All of
 * these are called from the loop. */
#pragma once

#include "server/runtime/mailbox.h"
#include "server/runtime/room_link.h"
#include "server/world/room.h"

typedef struct sinew_tick_thread sinew_tick_thread;

/* NULL if the system will not start a thread. */
sinew_tick_thread *sinew_tick_thread_start(sinew_mailbox *mailbox, sinew_error *err);

/* Takes the room. */
sinew_room_link *sinew_tick_thread_open_room(sinew_tick_thread *thread, sinew_room *room);

/* Hands a room over to `to`, which must then be stopped after the thread that had it. A room moves only once. */
void sinew_tick_thread_move_room(sinew_room_link *link, sinew_tick_thread *to);

/* Rooms that are open. */
int sinew_tick_thread_load(const sinew_tick_thread *thread);

/* Refuses the commands that still wait, ends every room and link, joins the thread and frees it. */
void sinew_tick_thread_stop(sinew_tick_thread *thread);
