/* Takes the turns of rooms that have no thread of their own, and hands each over as soon as it may have one. All of
 * these are called from the loop. */
#pragma once

#include "server/runtime/tick_thread.h"

typedef struct sinew_shared_thread sinew_shared_thread;

/* NULL if the system will not start a thread. */
sinew_shared_thread *sinew_shared_thread_start(sinew_error *err);

sinew_doorbell *sinew_shared_thread_bell(sinew_shared_thread *shared);

/* The room's news must ring that bell. */
void sinew_shared_thread_add(sinew_shared_thread *shared, sinew_tick_thread *room);

/* Waits until it has no room left, and frees it. Each must have been asked to end. */
void sinew_shared_thread_stop(sinew_shared_thread *shared);
