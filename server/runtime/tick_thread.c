#include "server/runtime/tick_thread.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/runtime/hosted_room.h"
#include "server/runtime/time_slice.h"

enum {
    THREADS_FOR_ANY_ROOM = 32,
    THREADS_FOR_HEAVY_ROOMS = 64, /* in all; a room with a robot always gets one */
};

/* Nanoseconds. A room whose ticks take longer lets the loop and lighter rooms have the core first. */
static const uint64_t heavy_tick = 500000;

struct sinew_tick_thread {
    atomic_bool has_news;

    /* These are for whoever has the room. */
    uint64_t wake_at;
    bool is_heavy;
    bool has_robots;
    bool was_refused; /* by the system */
    sinew_mailbox *mailbox;
    sinew_tick_bounds *bounds;
    sinew_hosted_room hosted;

    sinew_doorbell own_bell;

    uv_mutex_t lock;
    uv_thread_t id;
    sinew_doorbell *bell; /* its own once it is started */
    sinew_command_queue inbox;
    uint64_t end_by; /* SINEW_NEVER until it is asked to end */
};

/* Returns by when the room must end. */
static uint64_t collect(sinew_tick_thread *thread) {
    uv_mutex_lock(&thread->lock);
    atomic_store_explicit(&thread->has_news, false, memory_order_relaxed);
    sinew_command_queue_join(&thread->hosted.waiting, &thread->inbox);
    uint64_t end_by = thread->end_by;
    uv_mutex_unlock(&thread->lock);
    return end_by;
}

/* Returns false if the room has ended. */
static bool serve(sinew_tick_thread *thread, bool has_own_thread) {
    sinew_hosted_room *hosted = &thread->hosted;
    bool queues = has_own_thread && thread->is_heavy && !thread->has_robots;
    if (queues)
        sinew_turnstile_enter(&thread->bounds->heavy_turns);
    uint64_t end_by = collect(thread);
    thread->wake_at = sinew_hosted_room_serve(hosted, thread->mailbox);
    if (queues)
        sinew_turnstile_leave(&thread->bounds->heavy_turns);
    thread->is_heavy = hosted->usual_tick > heavy_tick;
    thread->has_robots = hosted->room->stage.robots.count > 0;
    if (end_by == SINEW_NEVER || (sinew_hosted_room_has_work(hosted) && uv_hrtime() < end_by))
        return true;
    sinew_hosted_room_retire(hosted, thread->mailbox);
    sinew_mailbox_close(thread->mailbox);
    return false;
}

bool sinew_tick_thread_take_turn(sinew_tick_thread *thread, uint64_t now, uint64_t *wake_at) {
    if ((now >= thread->wake_at || atomic_load(&thread->has_news)) && !serve(thread, false))
        return false;
    *wake_at = thread->wake_at < *wake_at ? thread->wake_at : *wake_at;
    return true;
}

void sinew_tick_thread_prepare(const char *name) {
#ifdef __linux__
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_TIMERSLACK, 1UL); /* the default lets each wake-up be 50 µs late */
#endif
    sinew_time_slice_set(SINEW_SLICE_LIGHT);
}

static void run(void *argument) {
    sinew_tick_thread *thread = argument;
    sinew_tick_thread_prepare("sinew-tick");
    for (bool was_heavy = false; serve(thread, true); was_heavy = thread->is_heavy) {
        if (thread->is_heavy != was_heavy)
            sinew_time_slice_set(thread->is_heavy ? SINEW_SLICE_HEAVY : SINEW_SLICE_LIGHT);
        sinew_doorbell_wait(&thread->own_bell, thread->wake_at);
    }
}

bool sinew_tick_thread_try_start(sinew_tick_thread *thread) {
    int most = thread->is_heavy ? THREADS_FOR_HEAVY_ROOMS : THREADS_FOR_ANY_ROOM;
    if (thread->was_refused || (!thread->has_robots && atomic_load(&thread->bounds->started) >= most))
        return false;
    /* The new thread takes the lock first, so it cannot end before this is done. */
    uv_mutex_lock(&thread->lock);
    bool started = uv_thread_create(&thread->id, run, thread) == 0;
    if (started) {
        thread->bell = &thread->own_bell;
        atomic_fetch_add(&thread->bounds->started, 1);
    } else {
        thread->was_refused = true;
        sinew_log(SINEW_LOG_WARNING, "room \"%s\" must share a thread, as the system will start no more",
                  thread->hosted.room->name);
    }
    uv_mutex_unlock(&thread->lock);
    return started;
}

sinew_tick_thread *sinew_tick_thread_new(sinew_room *room, sinew_journal *journal, sinew_mailbox *mailbox,
                                         sinew_doorbell *shared, sinew_tick_bounds *bounds) {
    sinew_tick_thread *thread = sinew_alloc(1, sizeof *thread);
    thread->mailbox = mailbox;
    thread->bounds = bounds;
    thread->hosted.room = room;
    thread->hosted.journal = journal;
    thread->bell = shared;
    thread->end_by = SINEW_NEVER;
    sinew_doorbell_init(&thread->own_bell);
    if (uv_mutex_init(&thread->lock) != 0)
        abort();
    return thread;
}

static void unlock_and_ring(sinew_tick_thread *thread) {
    sinew_doorbell *bell = thread->bell;
    atomic_store(&thread->has_news, true);
    uv_mutex_unlock(&thread->lock);
    sinew_doorbell_ring(bell);
}

void sinew_tick_thread_submit(sinew_tick_thread *thread, sinew_command_queue *commands) {
    uv_mutex_lock(&thread->lock);
    sinew_command_queue_join(&thread->inbox, commands);
    unlock_and_ring(thread);
}

void sinew_tick_thread_end(sinew_tick_thread *thread, uint64_t grace) {
    uv_mutex_lock(&thread->lock);
    thread->end_by = uv_hrtime() + grace;
    unlock_and_ring(thread);
}

const sinew_vitals *sinew_tick_thread_vitals(const sinew_tick_thread *thread) {
    return &thread->hosted.vitals;
}

void sinew_tick_thread_free(sinew_tick_thread *thread) {
    if (thread->bell == &thread->own_bell) {
        uv_thread_join(&thread->id);
        atomic_fetch_sub(&thread->bounds->started, 1);
    }
    sinew_doorbell_free(&thread->own_bell);
    uv_mutex_destroy(&thread->lock);
    free(thread);
}
