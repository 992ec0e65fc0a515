/* A ring that items join and leave in constant time, through a link inside each. The head is a link with no item. */
#pragma once

#include <stdbool.h>

typedef struct sinew_link {
    struct sinew_link *previous;
    struct sinew_link *next;
    void *item;
} sinew_link;

static inline void sinew_link_init(sinew_link *link, void *item) {
    *link = (sinew_link){link, link, item};
}

/* True for an empty ring's head, and for an item in no ring. */
static inline bool sinew_link_is_alone(const sinew_link *link) {
    return link->next == link;
}

static inline void sinew_link_append(sinew_link *head, sinew_link *link) {
    link->previous = head->previous;
    link->next = head;
    head->previous->next = link;
    head->previous = link;
}

static inline void sinew_link_remove(sinew_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    sinew_link_init(link, link->item);
}
