#include "server/runtime/runtime.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/runtime/tick_thread.h"

enum {
    MOST_THREADS = 4
};

struct sinew_runtime {
    sinew_mailbox *mailbox;
    sinew_tick_thread *threads[MOST_THREADS];
    unsigned thread_count;
};

sinew_runtime *sinew_runtime_start(uv_loop_t *loop, sinew_post_handler handler, void *user, sinew_error *err) {
    sinew_runtime *runtime = sinew_alloc(1, sizeof *runtime);
    runtime->mailbox = sinew_mailbox_open(loop, handler, user);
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
    return sinew_tick_thread_open_room(lightest, name, rate, manual);
}

void sinew_runtime_stop(sinew_runtime *runtime) {
    for (unsigned i = 0; i < runtime->thread_count; i++)
        sinew_tick_thread_stop(runtime->threads[i]);
    sinew_mailbox_close(runtime->mailbox);
    free(runtime);
}
