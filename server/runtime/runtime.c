#include "server/runtime/runtime.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/runtime/tick_thread.h"
#include "server/runtime/workers.h"

enum {
    MOST_THREADS = 4
};

struct sinew_runtime {
    sinew_mailbox *mailbox;
    sinew_crew *crew;
    sinew_tick_thread *threads[MOST_THREADS];
    unsigned thread_count;
    sinew_list robot_threads; /* each has one room at most, and waits for another when that has gone */
};

/* A link that moves its room to a thread of its own when the first robot comes. */
typedef struct movable_link {
    sinew_room_link link; /* first, so that the link is this */
    sinew_room_link *inner;
    sinew_runtime *runtime;
    bool moved;
} movable_link;

/* NULL if the system will start no more. */
static sinew_tick_thread *idle_robot_thread(sinew_runtime *runtime) {
    for (size_t i = 0; i < runtime->robot_threads.count; i++) {
        if (sinew_tick_thread_load(runtime->robot_threads.items[i]) == 0)
            return runtime->robot_threads.items[i];
    }
    sinew_error err;
    sinew_tick_thread *thread = sinew_tick_thread_start(runtime->mailbox, &err);
    if (thread)
        sinew_list_add(&runtime->robot_threads, thread);
    else
        sinew_log(SINEW_LOG_WARNING, "a room with a robot must share its thread: %s", err.message);
    return thread;
}

static bool brings_a_robot(const sinew_command_queue *commands) {
    for (const sinew_command *command = commands->first; command; command = command->next) {
        for (size_t i = 0; i < command->rigs.count; i++) {
            if (((const sinew_rig_use *)command->rigs.items[i])->rig->robot)
                return true;
        }
    }
    return false;
}

static void submit(sinew_room_link *link, sinew_command_queue *commands) {
    movable_link *room = (movable_link *)link;
    sinew_tick_thread *own = !room->moved && brings_a_robot(commands) ? idle_robot_thread(room->runtime) : NULL;
    if (own) {
        sinew_tick_thread_move_room(room->inner, own);
        room->moved = true;
    }
    room->inner->submit(room->inner, commands);
}

static void close_room(sinew_room_link *link) {
    movable_link *room = (movable_link *)link;
    room->inner->close(room->inner);
    free(room);
}

sinew_runtime *sinew_runtime_start(uv_loop_t *loop, int threads, sinew_post_handler handler, void *user,
                                   sinew_error *err) {
    sinew_runtime *runtime = sinew_alloc(1, sizeof *runtime);
    runtime->mailbox = sinew_mailbox_open(loop, handler, user);
    runtime->crew = sinew_workers_start(threads, err);
    if (!runtime->crew) {
        sinew_runtime_stop(runtime);
        return NULL;
    }
    unsigned cores = uv_available_parallelism();
    while (runtime->thread_count < cores && runtime->thread_count < MOST_THREADS) {
        sinew_tick_thread *thread = sinew_tick_thread_start(runtime->mailbox, err);
        if (!thread) {
            sinew_runtime_stop(runtime);
            return NULL;
        }
        runtime->threads[runtime->thread_count++] = thread;
    }
    return runtime;
}

sinew_room_link *sinew_runtime_open_room(sinew_runtime *runtime, const char *name, double rate, bool manual) {
    sinew_tick_thread *lightest = runtime->threads[0];
    for (unsigned i = 1; i < runtime->thread_count; i++) {
        if (sinew_tick_thread_load(runtime->threads[i]) < sinew_tick_thread_load(lightest))
            lightest = runtime->threads[i];
    }
    movable_link *room = sinew_alloc(1, sizeof *room);
    sinew_room *hosted = sinew_room_new(name, rate, manual);
    hosted->crew = runtime->crew;
    *room = (movable_link){{submit, close_room}, sinew_tick_thread_open_room(lightest, hosted), runtime};
    return &room->link;
}

void sinew_runtime_stop(sinew_runtime *runtime) {
    for (unsigned i = 0; i < runtime->thread_count; i++)
        sinew_tick_thread_stop(runtime->threads[i]);
    for (size_t i = 0; i < runtime->robot_threads.count; i++)
        sinew_tick_thread_stop(runtime->robot_threads.items[i]);
    sinew_list_free(&runtime->robot_threads);
    sinew_workers_stop(runtime->crew);
    sinew_mailbox_close(runtime->mailbox);
    free(runtime);
}
