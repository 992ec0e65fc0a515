/* Which of a stage's actors and targets have something to tell, so that a tick need not ask the others. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "server/base/list.h"

/* A member of each actor and target. */
typedef struct sinew_news {
    uint64_t ticket;      /* higher than those of its kind that come before it on the stage */
    uint64_t quiet_until; /* a tick; it keeps one thing's moves from flooding the watchers */
    uint64_t tick;        /* of its latest change */
    uint32_t slot;        /* 1 more than its index in the queue, or 0 */
    bool of_actor;
    bool due;    /* a change is yet to be announced */
    bool stored; /* a journal has it as it was when watchers were last to be told */
    bool events; /* in the last step a clip reached an end, or a walk did */
} sinew_news;

/* Zeroed, it is empty. */
typedef struct sinew_news_queue {
    sinew_news **items; /* oldest first; NULL for a thing that has gone */
    _Atomic size_t count;
    size_t sorted; /* how many, from the first, are in their final order */
    size_t capacity;
    size_t members;
    uint64_t tickets; /* given so far */
} sinew_news_queue;

/* For a thing that enters the stage, which gets its ticket, and for one that leaves. */
void sinew_news_join(sinew_news_queue *queue, sinew_news *news, bool of_actor);
void sinew_news_leave(sinew_news_queue *queue, sinew_news *news);

/* Queues it, unless it is already. It allocates nothing, and threads may do this at once for different things. */
void sinew_news_raise(sinew_news_queue *queue, sinew_news *news);

/* Orders what was raised since the last call, whichever thread came first: targets and then actors, oldest first. */
void sinew_news_sort(sinew_news_queue *queue);

/* Drops all that is not `due`. */
void sinew_news_prune(sinew_news_queue *queue);

void sinew_news_free(sinew_news_queue *queue);

/* Where `thing`, which has `news`, is or would go in a list of its kind by rising ticket. It takes no walk. */
size_t sinew_news_place(const sinew_list *things, const void *thing, const sinew_news *news);
