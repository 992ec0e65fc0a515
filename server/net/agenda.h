/* Work put off to the end of the loop's turn, so that all that one turn queued for a connection is written together. A
 * long agenda is done in slices, with the loop polling between them. */
#pragma once

#include <uv.h>

#include "server/net/link.h"
#include "server/net/urgency.h"

typedef struct sinew_agenda {
    uv_check_t check; /* does the work, after the loop has polled */
    uv_idle_t idle;   /* keeps the poll from sleeping while there is work */
    sinew_link due[SINEW_URGENCY_COUNT];
    void (*visit)(void *item);
} sinew_agenda;

/* An item's place. sinew_link_remove takes it off the agenda. */
typedef struct sinew_agenda_entry {
    sinew_link link;
    sinew_urgency urgency;
} sinew_agenda_entry;

/* The owner closes the two handles. */
void sinew_agenda_init(sinew_agenda *agenda, uv_loop_t *loop, void (*visit)(void *item));

/* Does nothing if the item is already due as urgently. */
void sinew_agenda_add(sinew_agenda *agenda, sinew_agenda_entry *entry, sinew_urgency urgency);
