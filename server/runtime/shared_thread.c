#include "server/runtime/shared_thread.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/runtime/time_slice.h"

struct sinew_shared_thread {
    uv_thread_t id;
    sinew_doorbell bell;
    sinew_list rooms; /* of sinew_tick_thread; the thread's own */

    uv_mutex_t lock;
    sinew_list arrivals;
    bool stopping;
};

/* Returns false once there is nothing more to do. */
static bool take_arrivals(sinew_shared_thread *shared) {
    uv_mutex_lock(&shared->lock);
    for (size_t i = 0; i < shared->arrivals.count; i++)
        sinew_list_add(&shared->rooms, shared->arrivals.items[i]);
    shared->arrivals.count = 0;
    bool stopping = shared->stopping;
    uv_mutex_unlock(&shared->lock);
    return !stopping || shared->rooms.count > 0;
}

static void run(void *argument) {
    sinew_shared_thread *shared = argument;
    sinew_tick_thread_prepare("sinew-shared");
    while (take_arrivals(shared)) {
        uint64_t now = uv_hrtime();
        uint64_t wake_at = SINEW_NEVER;
        size_t kept = 0;
        for (size_t i = 0; i < shared->rooms.count; i++) {
            sinew_tick_thread *room = shared->rooms.items[i];
            if (sinew_tick_thread_take_turn(room, now, &wake_at) && !sinew_tick_thread_try_start(room))
                shared->rooms.items[kept++] = room;
        }
        bool has_changed = kept < shared->rooms.count;
        shared->rooms.count = kept;
        sinew_time_slice_check();
        if (!has_changed)
            sinew_doorbell_wait(&shared->bell, wake_at);
    }
}

static void free_thread(sinew_shared_thread *shared) {
    sinew_list_free(&shared->rooms);
    sinew_list_free(&shared->arrivals);
    sinew_doorbell_free(&shared->bell);
    uv_mutex_destroy(&shared->lock);
    free(shared);
}

sinew_shared_thread *sinew_shared_thread_start(sinew_error *err) {
    sinew_shared_thread *shared = sinew_alloc(1, sizeof *shared);
    sinew_doorbell_init(&shared->bell);
    if (uv_mutex_init(&shared->lock) != 0)
        abort();
    int status = uv_thread_create(&shared->id, run, shared);
    if (status == 0)
        return shared;
    sinew_error_set(err, SINEW_ERROR_LIMIT, "cannot start a tick thread: %s", uv_strerror(status));
    free_thread(shared);
    return NULL;
}

sinew_doorbell *sinew_shared_thread_bell(sinew_shared_thread *shared) {
    return &shared->bell;
}

void sinew_shared_thread_add(sinew_shared_thread *shared, sinew_tick_thread *room) {
    uv_mutex_lock(&shared->lock);
    sinew_list_add(&shared->arrivals, room);
    uv_mutex_unlock(&shared->lock);
    sinew_doorbell_ring(&shared->bell);
}

void sinew_shared_thread_stop(sinew_shared_thread *shared) {
    uv_mutex_lock(&shared->lock);
    shared->stopping = true;
    uv_mutex_unlock(&shared->lock);
    sinew_doorbell_ring(&shared->bell);
    uv_thread_join(&shared->id);
    free_thread(shared);
}
