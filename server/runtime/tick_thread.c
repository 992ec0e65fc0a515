#include "server/runtime/tick_thread.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "protocol/memory.h"
#include "server/runtime/hosted_room.h"
#include "server/runtime/time_slice.h"

/* Nanoseconds. A room whose ticks take longer lets the loop and lighter rooms have the core first. */
static const uint64_t heavy_tick = 500000;

struct sinew_tick_thread {
    uv_thread_t id;
    sinew_mailbox *mailbox;

    /* The thread's own. */
    sinew_hosted_room hosted;
    sinew_time_slice slice;

    uv_mutex_t lock;
    uv_cond_t wake;
    sinew_command_queue inbox;
    uint64_t end_by; /* SINEW_NEVER until it is asked to end */
};

/* Sleeps until `wake_at` or until there is news, and collects that. Returns by when the room must end. */
static uint64_t wait_for_work(sinew_tick_thread *thread, uint64_t wake_at) {
    uv_mutex_lock(&thread->lock);
    bool has_news =
        thread->inbox.first || (thread->end_by != SINEW_NEVER && !sinew_hosted_room_has_work(&thread->hosted));
    uint64_t now = uv_hrtime();
    if (!has_news && wake_at == SINEW_NEVER)
        uv_cond_wait(&thread->wake, &thread->lock);
    else if (!has_news && wake_at > now)
        uv_cond_timedwait(&thread->wake, &thread->lock, wake_at - now);
    sinew_command_queue_join(&thread->hosted.waiting, &thread->inbox);
    uint64_t end_by = thread->end_by;
    uv_mutex_unlock(&thread->lock);
    return end_by;
}

static void choose_slice(sinew_tick_thread *thread) {
    sinew_time_slice slice = thread->hosted.usual_tick > heavy_tick ? SINEW_SLICE_HEAVY : SINEW_SLICE_LIGHT;
    if (slice != thread->slice)
        sinew_time_slice_set(slice);
    thread->slice = slice;
}

static void run(void *argument) {
    sinew_tick_thread *thread = argument;
#ifdef __linux__
    prctl(PR_SET_NAME, "sinew-tick");
    prctl(PR_SET_TIMERSLACK, 1UL); /* the default lets each wake-up be 50 µs late */
#endif
    uint64_t wake_at = 0;
    uint64_t end_by = SINEW_NEVER;
    while (end_by == SINEW_NEVER || (sinew_hosted_room_has_work(&thread->hosted) && uv_hrtime() < end_by)) {
        choose_slice(thread);
        end_by = wait_for_work(thread, wake_at);
        wake_at = sinew_hosted_room_serve(&thread->hosted, thread->mailbox);
    }
    sinew_hosted_room_retire(&thread->hosted, thread->mailbox);
    sinew_mailbox_close(thread->mailbox);
}

static void free_thread(sinew_tick_thread *thread) {
    uv_cond_destroy(&thread->wake);
    uv_mutex_destroy(&thread->lock);
    free(thread);
}

sinew_tick_thread *sinew_tick_thread_start(sinew_room *room, sinew_mailbox *mailbox, sinew_error *err) {
    sinew_tick_thread *thread = sinew_alloc(1, sizeof *thread);
    thread->mailbox = mailbox;
    thread->hosted.room = room;
    thread->end_by = SINEW_NEVER;
    if (uv_mutex_init(&thread->lock) != 0 || uv_cond_init(&thread->wake) != 0)
        abort();
    int status = uv_thread_create(&thread->id, run, thread);
    if (status == 0)
        return thread;
    sinew_error_set(err, SINEW_ERROR_LIMIT, "cannot start a thread for the room: %s", uv_strerror(status));
    sinew_room_free(room);
    free_thread(thread);
    return NULL;
}

void sinew_tick_thread_submit(sinew_tick_thread *thread, sinew_command_queue *commands) {
    uv_mutex_lock(&thread->lock);
    sinew_command_queue_join(&thread->inbox, commands);
    uv_mutex_unlock(&thread->lock);
    uv_cond_signal(&thread->wake);
}

void sinew_tick_thread_end(sinew_tick_thread *thread, uint64_t grace) {
    uv_mutex_lock(&thread->lock);
    thread->end_by = uv_hrtime() + grace;
    uv_mutex_unlock(&thread->lock);
    uv_cond_signal(&thread->wake);
}

void sinew_tick_thread_join(sinew_tick_thread *thread) {
    uv_thread_join(&thread->id);
    free_thread(thread);
}
