#include "server/runtime/tick_thread.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/runtime/pacer.h"
#include "server/world/room.h"

/* All in nanoseconds. */
static const uint64_t never = UINT64_MAX;
static const uint64_t step_slice = 500000;           /* of a long room.step, before the other rooms get a turn */
static const uint64_t mailbox_retry = 1000000;       /* while the loop catches up */
static const uint64_t warning_interval = 5000000000; /* between complaints about one room */

typedef struct hosted_room {
    sinew_room_link link; /* first, so that the link is the room */
    sinew_tick_thread *thread;

    /* Under the thread's lock. */
    sinew_command_queue inbox;
    bool close_asked;

    /* The thread's own. */
    sinew_room *room;
    sinew_command_queue waiting;
    bool closing;
    sinew_pacer pacer; /* it starts anew when its rate is not the room's */
    uint64_t next_warning;
} hosted_room;

struct sinew_tick_thread {
    uv_thread_t id;
    sinew_mailbox *mailbox;
    int load;         /* the loop's own */
    sinew_list rooms; /* the thread's own */

    uv_mutex_t lock;
    uv_cond_t wake;
    sinew_list arrivals; /* rooms that the thread has not seen yet */
    bool poked;          /* something under the lock has changed */
    bool stop_asked;
};

static void poke_and_unlock(sinew_tick_thread *thread) {
    thread->poked = true;
    uv_mutex_unlock(&thread->lock);
    uv_cond_signal(&thread->wake);
}

static void submit(sinew_room_link *link, sinew_command_queue *commands) {
    hosted_room *hosted = (hosted_room *)link;
    uv_mutex_lock(&hosted->thread->lock);
    sinew_command_queue_join(&hosted->inbox, commands);
    poke_and_unlock(hosted->thread);
}

static void ask_to_close(sinew_room_link *link) {
    hosted_room *hosted = (hosted_room *)link;
    hosted->thread->load--;
    uv_mutex_lock(&hosted->thread->lock);
    hosted->close_asked = true;
    poke_and_unlock(hosted->thread);
}

/* Sleeps until `wake_at` or until there is news, and collects that. Returns false once asked to stop. */
static bool wait_for_work(sinew_tick_thread *thread, uint64_t wake_at) {
    uv_mutex_lock(&thread->lock);
    uint64_t now = uv_hrtime();
    if (!thread->poked && wake_at == never)
        uv_cond_wait(&thread->wake, &thread->lock);
    else if (!thread->poked && wake_at > now)
        uv_cond_timedwait(&thread->wake, &thread->lock, wake_at - now);

    for (size_t i = 0; i < thread->arrivals.count; i++)
        sinew_list_add(&thread->rooms, thread->arrivals.items[i]);
    thread->arrivals.count = 0;
    for (size_t i = 0; thread->poked && i < thread->rooms.count; i++) {
        hosted_room *hosted = thread->rooms.items[i];
        sinew_command_queue_join(&hosted->waiting, &hosted->inbox);
        hosted->closing = hosted->close_asked;
    }
    thread->poked = false;
    bool running = !thread->stop_asked;
    uv_mutex_unlock(&thread->lock);
    return running;
}

static void apply_waiting(hosted_room *hosted) {
    while (!hosted->room->stepping && hosted->waiting.first)
        sinew_room_apply(hosted->room, sinew_command_queue_take(&hosted->waiting));
}

/* Each of these two gives a room one turn, and returns when it wants the next. */

static uint64_t serve_manual(hosted_room *hosted, sinew_mailbox *mailbox) {
    sinew_room *room = hosted->room;
    uint64_t end = uv_hrtime() + step_slice;
    hosted->pacer.rate = 0;
    while (room->stepping) {
        /* Nothing presses a manual room, so it waits for the loop and leaves out no frame. */
        if (sinew_mailbox_is_full(mailbox))
            return end + mailbox_retry;
        sinew_room_tick(room, true);
        apply_waiting(hosted);
        if (uv_hrtime() >= end)
            return end;
    }
    return room->manual ? never : 0; /* a scene may have made it live */
}

static uint64_t serve_live(hosted_room *hosted, sinew_mailbox *mailbox) {
    sinew_room *room = hosted->room;
    uint64_t now = uv_hrtime();
    if (hosted->pacer.rate != room->rate)
        hosted->pacer = (sinew_pacer){.start = now, .rate = room->rate, .lost = hosted->pacer.lost};
    uint64_t lost_before = hosted->pacer.lost;
    if (sinew_pacer_take(&hosted->pacer, now))
        sinew_room_tick(room, !sinew_mailbox_is_full(mailbox));

    room->lost_time = (double)hosted->pacer.lost / 1e9;
    if (hosted->pacer.lost > lost_before && now >= hosted->next_warning) {
        hosted->next_warning = now + warning_interval;
        sinew_log(SINEW_LOG_WARNING, "room \"%s\" could not keep up, and is %.3f s behind the wall clock", room->name,
                  room->lost_time);
    }
    return sinew_pacer_deadline(&hosted->pacer);
}

static void retire(hosted_room *hosted, sinew_mailbox *mailbox) {
    sinew_room_close(hosted->room);
    while (hosted->waiting.first)
        sinew_room_refuse(hosted->room, sinew_command_queue_take(&hosted->waiting), "the server is stopping");
    sinew_mailbox_send(mailbox, &hosted->room->outbox);
    sinew_room_free(hosted->room);
    free(hosted);
}

static uint64_t serve_rooms(sinew_tick_thread *thread) {
    uint64_t wake_at = never;
    size_t kept = 0;
    for (size_t i = 0; i < thread->rooms.count; i++) {
        hosted_room *hosted = thread->rooms.items[i];
        apply_waiting(hosted);
        uint64_t next =
            hosted->room->manual ? serve_manual(hosted, thread->mailbox) : serve_live(hosted, thread->mailbox);
        if (hosted->closing && !hosted->room->stepping) {
            retire(hosted, thread->mailbox);
            continue;
        }
        sinew_mailbox_send(thread->mailbox, &hosted->room->outbox);
        thread->rooms.items[kept++] = hosted;
        wake_at = next < wake_at ? next : wake_at;
    }
    thread->rooms.count = kept;
    return wake_at;
}

static void run(void *argument) {
    sinew_tick_thread *thread = argument;
#ifdef __linux__
    prctl(PR_SET_NAME, "sinew-tick");
    prctl(PR_SET_TIMERSLACK, 1UL); /* the default lets each wake-up be 50 µs late */
#endif
    uint64_t wake_at = never;
    while (wait_for_work(thread, wake_at))
        wake_at = serve_rooms(thread);
    for (size_t i = 0; i < thread->rooms.count; i++)
        retire(thread->rooms.items[i], thread->mailbox);
}

static void free_thread(sinew_tick_thread *thread) {
    sinew_list_free(&thread->rooms);
    sinew_list_free(&thread->arrivals);
    uv_cond_destroy(&thread->wake);
    uv_mutex_destroy(&thread->lock);
    free(thread);
}

sinew_tick_thread *sinew_tick_thread_start(sinew_mailbox *mailbox, sinew_error *err) {
    sinew_tick_thread *thread = sinew_alloc(1, sizeof *thread);
    thread->mailbox = mailbox;
    if (uv_mutex_init(&thread->lock) != 0 || uv_cond_init(&thread->wake) != 0)
        abort();
    int status = uv_thread_create(&thread->id, run, thread);
    if (status == 0)
        return thread;
    sinew_error_set(err, SINEW_ERROR_LIMIT, "cannot start a tick thread: %s", uv_strerror(status));
    free_thread(thread);
    return NULL;
}

sinew_room_link *sinew_tick_thread_open_room(sinew_tick_thread *thread, const char *name, double rate, bool manual) {
    hosted_room *hosted = sinew_alloc(1, sizeof *hosted);
    hosted->link = (sinew_room_link){submit, ask_to_close};
    hosted->thread = thread;
    hosted->room = sinew_room_new(name, rate, manual);
    thread->load++;

    uv_mutex_lock(&thread->lock);
    sinew_list_add(&thread->arrivals, hosted);
    poke_and_unlock(thread);
    return &hosted->link;
}

int sinew_tick_thread_load(const sinew_tick_thread *thread) {
    return thread->load;
}

void sinew_tick_thread_stop(sinew_tick_thread *thread) {
    uv_mutex_lock(&thread->lock);
    thread->stop_asked = true;
    poke_and_unlock(thread);
    uv_thread_join(&thread->id);
    free_thread(thread);
}
