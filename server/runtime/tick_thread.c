#include "server/runtime/tick_thread.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "protocol/memory.h"
#include "server/runtime/hosted_room.h"

/* Nanoseconds, for a removed room to finish what it was asked before. */
static const uint64_t closing_grace = 1000000000;

/* What the loop asks of a room's thread, beside commands. */
typedef struct room_orders {
    uint64_t close_by;
    sinew_tick_thread *move_to; /* or NULL */
} room_orders;

typedef struct guest {
    sinew_room_link link;      /* first, so that the link is the guest */
    sinew_tick_thread *thread; /* the loop's own: the one that has it, or is about to */

    uv_mutex_t lock;
    sinew_command_queue inbox;
    room_orders asked;

    /* The thread's own. */
    sinew_hosted_room hosted;
    room_orders orders;
} guest;

struct sinew_tick_thread {
    uv_thread_t id;
    sinew_mailbox *mailbox;
    int load;          /* the loop's own */
    sinew_list guests; /* the thread's own */

    uv_mutex_t lock;
    uv_cond_t wake;
    sinew_list arrivals; /* guests that the thread has not seen yet */
    bool poked;          /* something under this lock or a guest's has changed */
    bool stop_asked;
};

static void poke_and_unlock(sinew_tick_thread *thread) {
    thread->poked = true;
    uv_mutex_unlock(&thread->lock);
    uv_cond_signal(&thread->wake);
}

static void poke(sinew_tick_thread *thread) {
    uv_mutex_lock(&thread->lock);
    poke_and_unlock(thread);
}

static void send_to(sinew_tick_thread *thread, guest *room) {
    uv_mutex_lock(&thread->lock);
    sinew_list_add(&thread->arrivals, room);
    poke_and_unlock(thread);
}

static void submit(sinew_room_link *link, sinew_command_queue *commands) {
    guest *room = (guest *)link;
    for (sinew_command *command = commands->first; command; command = command->next)
        command->follows = command != commands->first;
    uv_mutex_lock(&room->lock);
    sinew_command_queue_join(&room->inbox, commands);
    uv_mutex_unlock(&room->lock);
    poke(room->thread);
}

static void ask_to_close(sinew_room_link *link) {
    guest *room = (guest *)link;
    sinew_tick_thread *thread = room->thread; /* the guest may be freed as soon as it is unlocked */
    thread->load--;
    uv_mutex_lock(&room->lock);
    room->asked.close_by = uv_hrtime() + closing_grace;
    uv_mutex_unlock(&room->lock);
    poke(thread);
}

static void collect(guest *room) {
    uv_mutex_lock(&room->lock);
    sinew_command_queue_join(&room->hosted.waiting, &room->inbox);
    room->orders = room->asked;
    uv_mutex_unlock(&room->lock);
}

/* Sleeps until `wake_at` or until there is news, and collects that. Returns false once asked to stop. */
static bool wait_for_work(sinew_tick_thread *thread, uint64_t wake_at) {
    uv_mutex_lock(&thread->lock);
    uint64_t now = uv_hrtime();
    if (!thread->poked && wake_at == SINEW_NEVER)
        uv_cond_wait(&thread->wake, &thread->lock);
    else if (!thread->poked && wake_at > now)
        uv_cond_timedwait(&thread->wake, &thread->lock, wake_at - now);

    for (size_t i = 0; i < thread->arrivals.count; i++)
        sinew_list_add(&thread->guests, thread->arrivals.items[i]);
    thread->arrivals.count = 0;
    bool poked = thread->poked;
    bool running = !thread->stop_asked;
    thread->poked = false;
    uv_mutex_unlock(&thread->lock);

    for (size_t i = 0; poked && i < thread->guests.count; i++)
        collect(thread->guests.items[i]);
    return running;
}

static void retire(guest *room, sinew_mailbox *mailbox) {
    sinew_hosted_room_retire(&room->hosted, mailbox);
    uv_mutex_destroy(&room->lock);
    free(room);
}

static uint64_t serve_rooms(sinew_tick_thread *thread) {
    uint64_t wake_at = SINEW_NEVER;
    size_t kept = 0;
    for (size_t i = 0; i < thread->guests.count; i++) {
        guest *room = thread->guests.items[i];
        if (room->orders.move_to && room->orders.move_to != thread) {
            send_to(room->orders.move_to, room);
            continue;
        }
        uint64_t next = sinew_hosted_room_serve(&room->hosted, thread->mailbox);
        uint64_t close_by = room->orders.close_by;
        if (close_by != SINEW_NEVER && (!sinew_hosted_room_has_work(&room->hosted) || uv_hrtime() >= close_by)) {
            retire(room, thread->mailbox);
            continue;
        }
        thread->guests.items[kept++] = room;
        wake_at = next < wake_at ? next : wake_at;
    }
    thread->guests.count = kept;
    return wake_at;
}

static void run(void *argument) {
    sinew_tick_thread *thread = argument;
#ifdef __linux__
    prctl(PR_SET_NAME, "sinew-tick");
    prctl(PR_SET_TIMERSLACK, 1UL); /* the default lets each wake-up be 50 µs late */
#endif
    uint64_t wake_at = SINEW_NEVER;
    while (wait_for_work(thread, wake_at))
        wake_at = serve_rooms(thread);
    for (size_t i = 0; i < thread->guests.count; i++)
        retire(thread->guests.items[i], thread->mailbox);
}

static void free_thread(sinew_tick_thread *thread) {
    sinew_list_free(&thread->guests);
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

sinew_room_link *sinew_tick_thread_open_room(sinew_tick_thread *thread, sinew_room *hosted) {
    guest *room = sinew_alloc(1, sizeof *room);
    room->link = (sinew_room_link){submit, ask_to_close};
    room->thread = thread;
    room->orders.close_by = room->asked.close_by = SINEW_NEVER;
    room->hosted.room = hosted;
    if (uv_mutex_init(&room->lock) != 0)
        abort();
    thread->load++;
    send_to(thread, room);
    return &room->link;
}

void sinew_tick_thread_move_room(sinew_room_link *link, sinew_tick_thread *to) {
    guest *room = (guest *)link;
    sinew_tick_thread *from = room->thread;
    from->load--;
    to->load++;
    room->thread = to;
    uv_mutex_lock(&room->lock);
    room->asked.move_to = to;
    uv_mutex_unlock(&room->lock);
    poke(from);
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
