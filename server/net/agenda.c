#include "server/net/agenda.h"

#include "server/base/prefetch.h"

enum {
    SLICE_NS = 200 * 1000,
    HOT_BYTES = 256, /* of an item, from its entry on */
};

static void stay_awake(uv_idle_t *idle) {
    (void)idle;
}

static void work_on(const sinew_agenda *agenda, sinew_link *due) {
    if (sinew_link_is_alone(due))
        return;
    uint64_t deadline = uv_hrtime() + SLICE_NS;
    do {
        sinew_link *link = due->next;
        sinew_link_remove(link);
        /* The next item arrives in the cache while the kernel works on this one. */
        sinew_prefetch(due->next, HOT_BYTES);
        agenda->visit(link->item);
    } while (!sinew_link_is_alone(due) && uv_hrtime() < deadline);
}

static void work(uv_check_t *check) {
    sinew_agenda *agenda = check->data;
    for (int urgency = 0; urgency < SINEW_URGENCY_COUNT; urgency++)
        work_on(agenda, &agenda->due[urgency]);
    for (int urgency = 0; urgency < SINEW_URGENCY_COUNT; urgency++) {
        if (!sinew_link_is_alone(&agenda->due[urgency]))
            return;
    }
    uv_check_stop(&agenda->check);
    uv_idle_stop(&agenda->idle);
}

void sinew_agenda_init(sinew_agenda *agenda, uv_loop_t *loop, void (*visit)(void *item)) {
    uv_check_init(loop, &agenda->check);
    uv_idle_init(loop, &agenda->idle);
    agenda->check.data = agenda;
    for (int urgency = 0; urgency < SINEW_URGENCY_COUNT; urgency++)
        sinew_link_init(&agenda->due[urgency], NULL);
    agenda->visit = visit;
}

void sinew_agenda_add(sinew_agenda *agenda, sinew_agenda_entry *entry, sinew_urgency urgency) {
    if (!sinew_link_is_alone(&entry->link) && entry->urgency <= urgency)
        return;
    if (sinew_link_is_alone(&agenda->due[urgency])) {
        uv_check_start(&agenda->check, work);
        uv_idle_start(&agenda->idle, stay_awake);
    }
    sinew_link_remove(&entry->link);
    sinew_link_append(&agenda->due[urgency], &entry->link);
    entry->urgency = urgency;
}
