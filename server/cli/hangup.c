#include "server/cli/hangup.h"

#include <signal.h>
#include <uv.h>

static void do_nothing(uv_signal_t *handle, int number) {
    (void)handle;
    (void)number;
}

/* libuv makes a signal fatal again when its last watcher closes. This one never does, and its loop never runs. */
void sinew_hangup_disarm(void) {
    static uv_loop_t loop;
    static uv_signal_t watcher;
    if (uv_loop_init(&loop) == 0 && uv_signal_init(&loop, &watcher) == 0)
        uv_signal_start(&watcher, do_nothing, SIGHUP);
}
