#include "server/net/agenda.h"

enum {
    SLICE_NS = 200 * 1000
};

static void stay_awake(uv_idle_t *idle) {
    (void)idle;
}

static void work(uv_check_t *check) {
    sinew_agenda *agenda = check->data;
    uint64_t deadline = uv_hrtime() + SLICE_NS;
    while (!sinew_link_is_alone(&agenda->due)) {
        sinew_link *link = agenda->due.next;
        sinew_link_remove(link);
        agenda->visit(link->item);
        if (uv_hrtime() >= deadline)
            break;
    }
    if (sinew_link_is_alone(&agenda->due)) {
        uv_check_stop(&agenda->check);
        uv_idle_stop(&agenda->idle);
    }
}

void sinew_agenda_init(sinew_agenda *agenda, uv_loop_t *loop, void (*visit)(void *item)) {
    uv_check_init(loop, &agenda->check);
    uv_idle_init(loop, &agenda->idle);
    agenda->check.data = agenda;
    sinew_link_init(&agenda->due, NULL);
    agenda->visit = visit;
}

void sinew_agenda_add(sinew_agenda *agenda, sinew_link *link) {
    if (!sinew_link_is_alone(link))
        return;
    if (sinew_link_is_alone(&agenda->due)) {
        uv_check_start(&agenda->check, work);
        uv_idle_start(&agenda->idle, stay_awake);
    }
    sinew_link_append(&agenda->due, link);
}
