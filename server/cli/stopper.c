#include "server/cli/stopper.h"

#include <signal.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/cli/command.h"
#include "server/cli/service_manager.h"
#include "server/formats/convert_process.h"

enum {
    LOOK_MS = 2,
    LAST_SECONDS = 10,
};

static const int stop_signals[] = {SIGINT, SIGTERM};

static void *give_up_later(void *unused) {
    for (unsigned left = LAST_SECONDS; left > 0;)
        left = sleep(left);
    sinew_log(SINEW_LOG_ERROR, "a tick or a load was still running %d s after the stop", LAST_SECONDS);
    sinew_log_flush();
    _exit(SINEW_EXIT_BAD_INPUT);
    return unused;
}

/* No tick is interrupted, and the loop waits for each room's last. */
static void bound_the_stop(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, give_up_later, NULL) == 0)
        pthread_detach(thread);
    else
        alarm(LAST_SECONDS);
}

/* A container's first process is not ended by a signal's default action. */
static void end_at_once(int number) {
    sigset_t all;
    sigfillset(&all);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &all, NULL);
    raise(number);
    _exit(128 + number);
}

/* Not through the loop, which may be waiting for a room. */
static void make_next_signal_final(sinew_stopper *stopper) {
    for (size_t i = 0; i < SINEW_COUNT(stop_signals); i++) {
        uv_close((uv_handle_t *)&stopper->signals[i], NULL);
        signal(stop_signals[i], end_at_once);
    }
}

static void stop_when_done(uv_timer_t *timer) {
    sinew_stopper *stopper = timer->data;
    if (stopper->status == SINEW_EXIT_OK && !sinew_shutdown_is_done(stopper->server))
        return;
    uv_close((uv_handle_t *)timer, NULL);
    bound_the_stop();
    sinew_convert_stop_all();
    sinew_server_stop(stopper->server);
}

static void begin(sinew_stopper *stopper, int status) {
    stopper->status = status;
    make_next_signal_final(stopper);
    uv_timer_start(&stopper->timer, stop_when_done, 0, LOOK_MS);
}

static void on_signal(uv_signal_t *handle, int number) {
    sinew_stopper *stopper = handle->data;
    begin(stopper, SINEW_EXIT_OK);
    sinew_log(SINEW_LOG_INFO, "stopping on %s; a second signal ends it at once",
              number == SIGINT ? "SIGINT" : "SIGTERM");
    sinew_service_notify("STOPPING=1");
    sinew_shutdown_begin(stopper->server);
}

void sinew_stopper_start(sinew_stopper *stopper, uv_loop_t *loop, sinew_server *server) {
    *stopper = (sinew_stopper){.server = server, .timer.data = stopper};
    uv_timer_init(loop, &stopper->timer);
    for (size_t i = 0; i < SINEW_COUNT(stop_signals); i++) {
        uv_signal_init(loop, &stopper->signals[i]);
        stopper->signals[i].data = stopper;
        uv_signal_start(&stopper->signals[i], on_signal, stop_signals[i]);
    }
}

void sinew_stopper_abandon(sinew_stopper *stopper, int status) {
    begin(stopper, status);
}
