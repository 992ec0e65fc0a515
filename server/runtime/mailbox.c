#include "server/runtime/mailbox.h"

#include <stdlib.h>

#include "protocol/memory.h"

static const size_t full_bytes = (size_t)16 << 20;

struct sinew_mailbox {
    uv_async_t wake;
    sinew_post_handler handler;
    void *user;
    sinew_outbox delivering; /* the loop's own */
    atomic_bool full;

    uv_mutex_t lock;
    sinew_outbox waiting;
};

static void deliver(uv_async_t *wake) {
    sinew_mailbox *mailbox = wake->data;
    uv_mutex_lock(&mailbox->lock);
    sinew_outbox taken = mailbox->waiting;
    mailbox->waiting = mailbox->delivering;
    mailbox->delivering = taken;
    atomic_store_explicit(&mailbox->full, false, memory_order_relaxed);
    uv_mutex_unlock(&mailbox->lock);

    for (size_t i = 0; i < taken.count; i++)
        mailbox->handler(mailbox->user, &taken.posts[i]);
    sinew_outbox_clear(&mailbox->delivering);
}

sinew_mailbox *sinew_mailbox_open(uv_loop_t *loop, sinew_post_handler handler, void *user) {
    sinew_mailbox *mailbox = sinew_alloc(1, sizeof *mailbox);
    mailbox->handler = handler;
    mailbox->user = user;
    mailbox->wake.data = mailbox;
    if (uv_mutex_init(&mailbox->lock) != 0 || uv_async_init(loop, &mailbox->wake, deliver) != 0)
        abort();
    return mailbox;
}

void sinew_mailbox_send(sinew_mailbox *mailbox, sinew_outbox *outbox) {
    if (outbox->count == 0)
        return;
    uv_mutex_lock(&mailbox->lock);
    sinew_outbox_move(&mailbox->waiting, outbox);
    atomic_store_explicit(&mailbox->full, mailbox->waiting.bytes > full_bytes, memory_order_relaxed);
    uv_mutex_unlock(&mailbox->lock);
    uv_async_send(&mailbox->wake);
}

bool sinew_mailbox_is_full(sinew_mailbox *mailbox) {
    return atomic_load_explicit(&mailbox->full, memory_order_relaxed);
}

static void free_mailbox(uv_handle_t *wake) {
    sinew_mailbox *mailbox = wake->data;
    sinew_outbox_free(&mailbox->waiting);
    sinew_outbox_free(&mailbox->delivering);
    uv_mutex_destroy(&mailbox->lock);
    free(mailbox);
}

void sinew_mailbox_close(sinew_mailbox *mailbox) {
    deliver(&mailbox->wake);
    uv_close((uv_handle_t *)&mailbox->wake, free_mailbox);
}
