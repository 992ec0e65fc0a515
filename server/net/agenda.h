/* Work put off to the end of the loop's turn, so that all that one turn queued for a connection is written together. A
 * long agenda is done in slices, with the loop polling between them. */
#pragma once

#include <uv.h>

#include "server/net/link.h"

typedef struct sinew_agenda {
    uv_check_t check; /* does the work, after the loop has polled */
    uv_idle_t idle;   /* keeps the poll from sleeping while there is work */
    sinew_link due;
    void (*visit)(void *item);
} sinew_agenda;

/* The owner closes the two handles. */
void sinew_agenda_init(sinew_agenda *agenda, uv_loop_t *loop, void (*visit)(void *item));

/* Does nothing if the item is already due. sinew_link_remove takes it off again. */
void sinew_agenda_add(sinew_agenda *agenda, sinew_link *link);
