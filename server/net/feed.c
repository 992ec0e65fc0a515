#include "server/net/feed.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/metrics.h"
#include "server/net/delivery.h"

enum {
    USUAL_WINDOW = 8
};

static const uint64_t no_piece = UINT64_MAX;

struct sinew_feed {
    sinew_connection *connection;
    bool binary;
    sinew_urgency urgency;
    sinew_blob *waiting; /* the newest frame that could not go, or NULL */
    sinew_blob *waiting_base;
    uint64_t waiting_tick;
    uint64_t last_piece; /* the newest queued frame's number in the output, unless that is a base */
    sinew_blob *base;    /* the last that was queued; held, so that no other frame can have its address */
    uint64_t base_piece;

    /* The ticks of unacknowledged frames, in a ring. */
    size_t window;
    size_t capacity; /* more than the window if that has shrunk below what was on its way */
    size_t oldest;
    size_t unacknowledged;
    uint64_t *ticks; /* `few_ticks` if that will do */
    uint64_t few_ticks[USUAL_WINDOW];
};

sinew_feed *sinew_feed_open(sinew_connection *connection, bool binary, int window) {
    sinew_feed *feed = sinew_alloc(1, sizeof *feed);
    feed->connection = connection;
    feed->binary = binary;
    feed->urgency = SINEW_PROMPT;
    feed->last_piece = feed->base_piece = no_piece;
    sinew_feed_set_window(feed, window);
    sinew_list_add(&connection->feeds, feed);
    return feed;
}

static void free_ticks(sinew_feed *feed) {
    if (feed->ticks != feed->few_ticks)
        free(feed->ticks);
}

void sinew_feed_set_window(sinew_feed *feed, int window) {
    size_t kept = window > 0 ? feed->unacknowledged : 0;
    size_t capacity = kept > (size_t)window ? kept : (size_t)window;
    uint64_t *ticks = sinew_alloc(capacity > USUAL_WINDOW ? capacity : USUAL_WINDOW, sizeof *ticks);
    for (size_t i = 0; i < kept; i++)
        ticks[i] = feed->ticks[(feed->oldest + i) % feed->capacity];
    free_ticks(feed);
    feed->ticks = capacity > USUAL_WINDOW ? ticks : memcpy(feed->few_ticks, ticks, sizeof feed->few_ticks);
    if (feed->ticks != ticks)
        free(ticks);
    feed->window = (size_t)window;
    feed->capacity = capacity;
    feed->oldest = 0;
    feed->unacknowledged = kept;
    sinew_feed_resume(feed);
}

void sinew_feed_set_urgency(sinew_feed *feed, sinew_urgency urgency) {
    feed->urgency = urgency;
}

void sinew_feed_close(sinew_feed *feed) {
    sinew_list_remove(&feed->connection->feeds, feed);
    sinew_feed_drop_waiting(feed);
    sinew_blob_release(feed->base);
    free_ticks(feed);
    free(feed);
}

static bool may_send(sinew_feed *feed) {
    sinew_connection *connection = feed->connection;
    bool window_full = feed->window > 0 && feed->unacknowledged >= feed->window;
    return !window_full && sinew_connection_is_open(connection) && connection->wire->wrap &&
           !sinew_delivery_check_backlog(connection);
}

static uint64_t queue(sinew_feed *feed, sinew_blob *frame) {
    sinew_piece piece = {.body = frame, .kind = SINEW_PIECE_FRAME};
    feed->connection->wire->wrap(&piece, feed->binary);
    sinew_metric_add(SINEW_METRIC_FRAMES_SENT, 1);
    return sinew_delivery_queue(feed->connection, &piece, feed->urgency);
}

/* Stale frames are dropped all at once, so the old base goes only with every frame that needs it. */
static void change_base(sinew_feed *feed, sinew_blob *base) {
    sinew_output_mark_stale(&feed->connection->output, feed->base_piece);
    sinew_blob_release(feed->base);
    feed->base = sinew_blob_retain(base);
    feed->base_piece = queue(feed, base);
}

static void send_frame(sinew_feed *feed, sinew_blob *frame, sinew_blob *base, uint64_t tick) {
    sinew_connection *connection = feed->connection;
    /* A stale frame that is dropped keeps its place in the window: acknowledging the newer one frees that too. */
    sinew_output_mark_stale(&connection->output, feed->last_piece);
    if (base && base != feed->base)
        change_base(feed, base);
    feed->last_piece = frame == base ? no_piece : queue(feed, frame);
    if (feed->window > 0)
        feed->ticks[(feed->oldest + feed->unacknowledged++) % feed->capacity] = tick;
}

void sinew_feed_prefetch(const sinew_feed *feed) {
    __builtin_prefetch(feed->connection);
    __builtin_prefetch(&feed->connection->output.bytes);
    __builtin_prefetch(feed->few_ticks);
}

void sinew_feed_offer(sinew_feed *feed, sinew_blob *frame, sinew_blob *base, uint64_t tick) {
    if (feed->waiting)
        sinew_metric_add(SINEW_METRIC_FRAMES_SKIPPED, 1);
    sinew_feed_drop_waiting(feed);
    if (may_send(feed)) {
        send_frame(feed, frame, base, tick);
        return;
    }
    feed->waiting = sinew_blob_retain(frame);
    feed->waiting_base = base ? sinew_blob_retain(base) : NULL;
    feed->waiting_tick = tick;
}

void sinew_feed_resume(sinew_feed *feed) {
    if (!feed->waiting || !may_send(feed))
        return;
    send_frame(feed, feed->waiting, feed->waiting_base, feed->waiting_tick);
    sinew_feed_drop_waiting(feed);
}

void sinew_feed_acknowledge(sinew_feed *feed, uint64_t tick) {
    while (feed->unacknowledged > 0 && feed->ticks[feed->oldest] <= tick) {
        feed->oldest = (feed->oldest + 1) % feed->capacity;
        feed->unacknowledged--;
    }
    sinew_feed_resume(feed);
}

void sinew_feed_drop_waiting(sinew_feed *feed) {
    sinew_blob_release(feed->waiting);
    sinew_blob_release(feed->waiting_base);
    feed->waiting = feed->waiting_base = NULL;
}
