#include "server/runtime/mailbox.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/base/list.h"

static const size_t full_bytes = (size_t)16 << 20;
static const uint64_t slice = 200000; /* nanoseconds */

struct sinew_mailbox {
    sinew_post_office *office;
    void (*emptied)(void *owner);
    void *owner;
    sinew_mailbox *next; /* among those that are announced */
    atomic_bool full;
    atomic_bool urgent;

    /* The loop's own. */
    sinew_post_handler handler;
    void *user;
    sinew_outbox delivering;
    size_t delivered;

    uv_mutex_t lock;
    sinew_outbox waiting;
    bool announced; /* the office knows of it, and will look into it again */
    bool closed;
};

struct sinew_post_office {
    /* A pipe, as a uv_async makes the loop spin and yield until the thread that woke it has its core back. */
    uv_file bell[2];
    uv_poll_t listener;
    sinew_post_handler handler;
    void *user;
    /* A stack without a lock, as a robot's thread must never wait for another room's. */
    _Atomic(sinew_mailbox *) announced;
    sinew_list unfinished; /* of sinew_mailbox, each of which has outlasted a slice; the next to be served is first */
};

/* A pipe that is full has been rung already. */
static void ring(const sinew_post_office *office) {
    (void)!write(office->bell[1], "", 1);
}

static void announce(sinew_mailbox *mailbox) {
    sinew_post_office *office = mailbox->office;
    sinew_mailbox *top = atomic_load(&office->announced);
    do
        mailbox->next = top;
    while (!atomic_compare_exchange_weak(&office->announced, &top, mailbox));
    if (!top)
        ring(office);
}

static void take_waiting(sinew_mailbox *mailbox) {
    uv_mutex_lock(&mailbox->lock);
    sinew_outbox taken = mailbox->waiting;
    mailbox->waiting = mailbox->delivering;
    atomic_store_explicit(&mailbox->full, false, memory_order_relaxed);
    uv_mutex_unlock(&mailbox->lock);
    mailbox->delivering = taken;
    mailbox->delivered = 0;
}

static void free_mailbox(sinew_mailbox *mailbox) {
    if (mailbox->emptied)
        mailbox->emptied(mailbox->owner);
    sinew_outbox_free(&mailbox->waiting);
    sinew_outbox_free(&mailbox->delivering);
    uv_mutex_destroy(&mailbox->lock);
    free(mailbox);
}

static void finish_delivery(sinew_mailbox *mailbox) {
    mailbox->delivering.count = mailbox->delivering.bytes = 0;
    uv_mutex_lock(&mailbox->lock);
    bool has_more = mailbox->announced = mailbox->waiting.count > 0;
    bool closed = mailbox->closed;
    uv_mutex_unlock(&mailbox->lock);
    if (has_more)
        announce(mailbox);
    else if (closed)
        free_mailbox(mailbox);
}

static void deliver_until(sinew_mailbox *mailbox, uint64_t deadline) {
    sinew_post_office *office = mailbox->office;
    for (bool first = true; mailbox->delivered < mailbox->delivering.count; first = false) {
        sinew_post *post = &mailbox->delivering.posts[mailbox->delivered];
        if ((!first && uv_hrtime() >= deadline) || !mailbox->handler(mailbox->user, post, deadline)) {
            sinew_list_add(&office->unfinished, mailbox);
            return;
        }
        sinew_post_free(post);
        mailbox->delivered++;
    }
    finish_delivery(mailbox);
}

/* Each gets a slice of its own: the urgent first, and otherwise the oldest. */
static void deliver_announced(sinew_post_office *office) {
    sinew_mailbox *queues[2] = {NULL, NULL};
    for (sinew_mailbox *each = atomic_exchange(&office->announced, NULL), *next = NULL; each; each = next) {
        next = each->next;
        sinew_mailbox **queue = &queues[!atomic_load_explicit(&each->urgent, memory_order_relaxed)];
        each->next = *queue;
        *queue = each;
    }
    for (size_t i = 0; i < SINEW_COUNT(queues); i++) {
        for (sinew_mailbox *each = queues[i], *next = NULL; each; each = next) {
            next = each->next;
            take_waiting(each);
            deliver_until(each, uv_hrtime() + slice);
        }
    }
}

static void deliver(sinew_post_office *office) {
    bool had_unfinished = office->unfinished.count > 0;
    deliver_announced(office);
    if (had_unfinished) {
        sinew_mailbox *mailbox = office->unfinished.items[0];
        sinew_list_remove_at(&office->unfinished, 0);
        deliver_until(mailbox, uv_hrtime() + slice);
    }
    if (office->unfinished.count > 0)
        ring(office);
}

static void on_rung(uv_poll_t *listener, int status, int events) {
    (void)status;
    (void)events;
    sinew_post_office *office = listener->data;
    char rings[64];
    (void)!read(office->bell[0], rings, sizeof rings);
    deliver(office);
}

sinew_post_office *sinew_post_office_open(uv_loop_t *loop, sinew_post_handler handler, void *user) {
    sinew_post_office *office = sinew_alloc(1, sizeof *office);
    office->handler = handler;
    office->user = user;
    office->listener.data = office;
    if (uv_pipe(office->bell, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE) != 0 ||
        uv_poll_init(loop, &office->listener, office->bell[0]) != 0 ||
        uv_poll_start(&office->listener, UV_READABLE, on_rung) != 0)
        abort();
    return office;
}

void sinew_post_office_await(sinew_post_office *office, uint64_t longest) {
    ppoll(&(struct pollfd){office->bell[0], POLLIN}, 1, &(struct timespec){0, (long)longest}, NULL);
}

static void free_office(uv_handle_t *listener) {
    sinew_post_office *office = listener->data;
    close(office->bell[0]);
    close(office->bell[1]);
    sinew_list_free(&office->unfinished);
    free(office);
}

void sinew_post_office_close(sinew_post_office *office) {
    while (atomic_load(&office->announced) || office->unfinished.count > 0)
        deliver(office);
    uv_close((uv_handle_t *)&office->listener, free_office);
}

sinew_mailbox *sinew_mailbox_open(sinew_post_office *office, void (*emptied)(void *owner), void *owner) {
    sinew_mailbox *mailbox = sinew_alloc(1, sizeof *mailbox);
    mailbox->office = office;
    mailbox->emptied = emptied;
    mailbox->owner = owner;
    sinew_mailbox_redirect(mailbox, office->handler, office->user);
    if (uv_mutex_init(&mailbox->lock) != 0)
        abort();
    return mailbox;
}

void sinew_mailbox_redirect(sinew_mailbox *mailbox, sinew_post_handler handler, void *user) {
    mailbox->handler = handler;
    mailbox->user = user;
}

static void unlock_and_announce(sinew_mailbox *mailbox) {
    bool known = mailbox->announced;
    mailbox->announced = true;
    uv_mutex_unlock(&mailbox->lock);
    if (!known)
        announce(mailbox);
}

void sinew_mailbox_send(sinew_mailbox *mailbox, sinew_outbox *outbox, bool urgent) {
    if (outbox->count == 0)
        return;
    atomic_store_explicit(&mailbox->urgent, urgent, memory_order_relaxed);
    uv_mutex_lock(&mailbox->lock);
    sinew_outbox_move(&mailbox->waiting, outbox);
    atomic_store_explicit(&mailbox->full, mailbox->waiting.bytes > full_bytes, memory_order_relaxed);
    unlock_and_announce(mailbox);
}

bool sinew_mailbox_is_full(sinew_mailbox *mailbox) {
    return atomic_load_explicit(&mailbox->full, memory_order_relaxed);
}

void sinew_mailbox_close(sinew_mailbox *mailbox) {
    uv_mutex_lock(&mailbox->lock);
    mailbox->closed = true;
    unlock_and_announce(mailbox);
}
