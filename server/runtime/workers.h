/* Threads that help any room whose tick is long enough to be worth sharing. */
#pragma once

#include "protocol/error.h"
#include "server/world/crew.h"

enum {
    SINEW_MAX_THREADS = 256
};

/* `threads` counts the room's own, so one fewer are started. NULL if the system will not start them. */
sinew_crew *sinew_workers_start(int threads, sinew_error *err);

/* No room may be using it. Takes NULL too. */
void sinew_workers_stop(sinew_crew *crew);
