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
static const uint64_t turn_length = 500000;       /* of commands or a long room.step, before the other rooms get one */
static const uint64_t closing_grace = 1000000000; /* for a removed room to finish what it was asked before */
static const uint64_t mailbox_retry = 1000000;    /* while the loop catches up */
static const uint64_t warning_interval = 5000000000; /* between complaints about one room */

typedef struct hosted_room {
    sinew_room_link link; /* first, so that the link is the room */
    sinew_tick_thread *thread;

    /* Under the thread's lock. */
    sinew_command_queue inbox;
    uint64_t asked_to_close_by;

    /* The thread's own. */
    sinew_room *room;
    sinew_command_queue waiting;
    size_t batch_output; /* bytes, of the message that is being applied */
    uint64_t close_by;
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
    for (sinew_command *command = commands->first; command; command = command->next)
        command->follows = command != commands->first;
    uv_mutex_lock(&hosted->thread->lock);
    sinew_command_queue_join(&hosted->inbox, commands);
    poke_and_unlock(hosted->thread);
}

static void ask_to_close(sinew_room_link *link) {
    hosted_room *hosted = (hosted_room *)link;
    hosted->thread->load--;
    uv_mutex_lock(&hosted->thread->lock);
    hosted->asked_to_close_by = uv_hrtime() + closing_grace;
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
        hosted->close_by = hosted->asked_to_close_by;
    }
    thread->poked = false;
    bool running = !thread->stop_asked;
    uv_mutex_unlock(&thread->lock);
    return running;
}

static bool has_work(const hosted_room *hosted) {
    return hosted->room->stepping || hosted->waiting.first;
}

static void apply_next(hosted_room *hosted) {
    sinew_room *room = hosted->room;
    sinew_command *command = sinew_command_queue_take(&hosted->waiting);
    size_t before = room->outbox.bytes;
    if (!command->follows)
        hosted->batch_output = 0;
    if (hosted->batch_output > SINEW_MAX_BATCH_OUTPUT)
        sinew_room_refuse(room, command, SINEW_ERROR_LIMIT, SINEW_TOO_MUCH_OUTPUT);
    else
        sinew_room_apply(room, command);
    hosted->batch_output += room->outbox.bytes - before;
}

/* Between two messages it stops at `end`, so that ticks go on through a flood, or while the loop is behind. */
static void apply_waiting(hosted_room *hosted, sinew_mailbox *mailbox, uint64_t end) {
    for (bool first = true; !hosted->room->stepping && hosted->waiting.first; first = false) {
        if (!hosted->waiting.first->follows && (sinew_mailbox_is_full(mailbox) || (!first && uv_hrtime() >= end)))
            return;
        apply_next(hosted);
    }
}

/* Each of these two gives a room one turn, and returns when it wants the next. */

static uint64_t serve_manual(hosted_room *hosted, sinew_mailbox *mailbox, uint64_t end) {
    sinew_room *room = hosted->room;
    hosted->pacer.rate = 0;
    while (room->stepping) {
        /* Nothing presses a manual room, so it waits for the loop and leaves out no frame. */
        if (sinew_mailbox_is_full(mailbox))
            return end + mailbox_retry;
        sinew_room_tick(room, true);
        apply_waiting(hosted, mailbox, end);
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
        sinew_room_refuse(hosted->room, sinew_command_queue_take(&hosted->waiting), SINEW_ERROR_BAD_STATE,
                          "the room has closed");
    sinew_mailbox_send(mailbox, &hosted->room->outbox);
    sinew_room_free(hosted->room);
    free(hosted);
}

static uint64_t serve_room(hosted_room *hosted, sinew_mailbox *mailbox) {
    uint64_t end = uv_hrtime() + turn_length;
    apply_waiting(hosted, mailbox, end);
    uint64_t next = hosted->room->manual ? serve_manual(hosted, mailbox, end) : serve_live(hosted, mailbox);
    uint64_t for_commands = sinew_mailbox_is_full(mailbox) ? end + mailbox_retry : 0;
    return hosted->waiting.first && for_commands < next ? for_commands : next;
}

static uint64_t serve_rooms(sinew_tick_thread *thread) {
    uint64_t wake_at = never;
    size_t kept = 0;
    for (size_t i = 0; i < thread->rooms.count; i++) {
        hosted_room *hosted = thread->rooms.items[i];
        uint64_t next = serve_room(hosted, thread->mailbox);
        if (hosted->close_by != never && (!has_work(hosted) || uv_hrtime() >= hosted->close_by)) {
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
    hosted->close_by = hosted->asked_to_close_by = never;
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
