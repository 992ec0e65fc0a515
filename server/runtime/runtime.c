#include "server/runtime/runtime.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/runtime/shared_thread.h"
#include "server/runtime/time_slice.h"
#include "server/runtime/workers.h"
#include "server/store/replay_screening.h"
#include "server/world/coalesce.h"

/* Nanoseconds, for a removed room to finish what it was asked before. */
static const uint64_t closing_grace = 1000000000;

enum {
    MOST_SHARED_THREADS = 4
};

struct sinew_runtime {
    sinew_post_office *office;
    sinew_crew *crew;
    sinew_studio *studio;
    sinew_screening *screening;
    sinew_list shared; /* of sinew_shared_thread, owned; the first is the next to be given a room */
    sinew_tick_bounds bounds;
    sinew_list rooms;      /* of local_room, owned; each until its last post is delivered */
    sinew_list called;     /* those of them that have been given commands in this turn of the loop */
    uv_prepare_t turn_end; /* runs before the loop polls */
};

typedef struct local_room {
    sinew_room_link link; /* first, so that the link is this */
    sinew_runtime *runtime;
    sinew_tick_thread *thread; /* NULL once it has been freed */
    sinew_mailbox *mailbox;
    void (*ended)(void *user); /* or NULL */
    void *user;
    char *name;
    bool is_closing;
    bool called;
    sinew_command_queue gathered;
} local_room;

static void hand_over(local_room *room) {
    if (!room->gathered.first)
        return;
    sinew_commands_coalesce(&room->gathered);
    sinew_tick_thread_submit(room->thread, &room->gathered);
}

static void end_turn(uv_prepare_t *turn_end) {
    sinew_runtime *runtime = turn_end->data;
    for (size_t i = 0; i < runtime->called.count; i++) {
        local_room *room = runtime->called.items[i];
        room->called = false;
        hand_over(room);
    }
    runtime->called.count = 0;
}

/* A turn's first message goes at once. The others go together at its end, so that a flood seldom wakes the room. */
static void submit(sinew_room_link *link, sinew_command_queue *commands) {
    local_room *room = (local_room *)link;
    for (sinew_command *command = commands->first; command; command = command->next)
        command->follows = command != commands->first;
    sinew_command_queue_join(&room->gathered, commands);
    if (room->called)
        return;
    room->called = true;
    sinew_list_add(&room->runtime->called, room);
    hand_over(room);
}

static void close_room(sinew_room_link *link) {
    local_room *room = (local_room *)link;
    hand_over(room);
    sinew_list_remove(&room->runtime->called, room);
    room->is_closing = true;
    sinew_tick_thread_end(room->thread, closing_grace);
}

static void forget_room(void *owner) {
    local_room *room = owner;
    if (room->thread)
        sinew_tick_thread_free(room->thread);
    sinew_list_remove(&room->runtime->rooms, room);
    if (room->ended)
        room->ended(room->user);
    free(room->name);
    free(room);
}

sinew_runtime *sinew_runtime_start(uv_loop_t *loop, int threads, sinew_post_handler handler, void *user,
                                   sinew_error *err) {
    sinew_crew *crew = sinew_workers_start(threads, err);
    if (!crew)
        return NULL;
    sinew_runtime *runtime = sinew_alloc(1, sizeof *runtime);
    runtime->crew = crew;
    unsigned cores = uv_available_parallelism();
    /* At least two, so that one endless tick stops no other room. */
    sinew_turnstile_init(&runtime->bounds.heavy_turns, cores > 2 ? cores : 2);
    runtime->office = sinew_post_office_open(loop, handler, user);
    uv_prepare_init(loop, &runtime->turn_end);
    runtime->turn_end.data = runtime;
    uv_prepare_start(&runtime->turn_end, end_turn);
    while (runtime->shared.count < cores && runtime->shared.count < MOST_SHARED_THREADS) {
        sinew_shared_thread *shared = sinew_shared_thread_start(err);
        if (!shared) {
            sinew_runtime_stop(runtime);
            return NULL;
        }
        sinew_list_add(&runtime->shared, shared);
    }
    sinew_time_slice_set(SINEW_SLICE_LOOP);
    return runtime;
}

void sinew_runtime_equip(sinew_runtime *runtime, sinew_studio *studio, sinew_screening *screening) {
    runtime->studio = studio;
    runtime->screening = screening;
}

sinew_room_link *sinew_runtime_open_room(sinew_runtime *runtime, const char *name, double rate, bool manual,
                                         sinew_journal *journal) {
    local_room *room = sinew_alloc(1, sizeof *room);
    *room = (local_room){{submit, close_room}, runtime, .name = sinew_copy_text(name)};
    sinew_list_add(&runtime->rooms, room);
    sinew_mailbox *mailbox = room->mailbox = sinew_mailbox_open(runtime->office, forget_room, room);
    sinew_room *hosted = sinew_room_new(name, rate, manual);
    hosted->crew = runtime->crew;
    hosted->recording.studio = runtime->studio;
    if (runtime->screening)
        sinew_screening_open(runtime->screening, hosted);
    runtime->screening = NULL;
    sinew_shared_thread *shared = runtime->shared.items[0];
    room->thread = sinew_tick_thread_new(hosted, journal, mailbox, sinew_shared_thread_bell(shared), &runtime->bounds);
    if (!sinew_tick_thread_try_start(room->thread)) {
        sinew_shared_thread_add(shared, room->thread);
        sinew_list_remove_at(&runtime->shared, 0);
        sinew_list_add(&runtime->shared, shared);
    }
    return &room->link;
}

void sinew_runtime_redirect(sinew_room_link *link, sinew_post_handler handler, void (*ended)(void *user), void *user) {
    local_room *room = (local_room *)link;
    room->ended = ended;
    room->user = user;
    sinew_mailbox_redirect(room->mailbox, handler, user);
}

const sinew_vitals *sinew_runtime_vitals(const sinew_room_link *link) {
    return sinew_tick_thread_vitals(((const local_room *)link)->thread);
}

sinew_mailbox *sinew_runtime_open_mailbox(sinew_runtime *runtime) {
    return sinew_mailbox_open(runtime->office, NULL, NULL);
}

bool sinew_runtime_view_room(const sinew_runtime *runtime, size_t index, sinew_local_room_view *view) {
    if (index >= runtime->rooms.count)
        return false;
    const local_room *room = runtime->rooms.items[index];
    *view = (sinew_local_room_view){room->name, sinew_tick_thread_vitals(room->thread), room->is_closing};
    return true;
}

void sinew_runtime_await_posts(sinew_runtime *runtime, uint64_t longest) {
    sinew_post_office_await(runtime->office, longest);
}

static void free_runtime(uv_handle_t *turn_end) {
    sinew_runtime *runtime = turn_end->data;
    sinew_turnstile_free(&runtime->bounds.heavy_turns);
    sinew_list_free(&runtime->shared);
    sinew_list_free(&runtime->rooms);
    sinew_list_free(&runtime->called);
    free(runtime);
}

void sinew_runtime_stop(sinew_runtime *runtime) {
    for (size_t i = 0; i < runtime->rooms.count; i++)
        sinew_tick_thread_end(((local_room *)runtime->rooms.items[i])->thread, 0);
    for (size_t i = 0; i < runtime->shared.count; i++)
        sinew_shared_thread_stop(runtime->shared.items[i]);
    for (size_t i = 0; i < runtime->rooms.count; i++) {
        local_room *room = runtime->rooms.items[i];
        sinew_tick_thread_free(room->thread);
        room->thread = NULL;
    }
    sinew_workers_stop(runtime->crew);
    sinew_post_office_close(runtime->office);
    uv_close((uv_handle_t *)&runtime->turn_end, free_runtime);
}
