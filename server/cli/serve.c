#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/api/opening.h"
#include "server/cli/model_options.h"
#include "server/formats/convert_process.h"
#include "server/runtime/workers.h"

static const char usual_address[] = "127.0.0.1:7420";
static const unsigned most_usual_threads = 8;

static const sinew_option options[] = {
    {"listen", "HOST:PORT", "Where to listen. By default 127.0.0.1:7420; port 0 picks a free one."},
    SINEW_ASSETS_OPTION("A folder that rig.load and room.load may read. By default the current one."),
    {"allow-origin", "URL", "Let web pages from this origin connect.", .repeats = true},
    {"state", "DIR", "Keep rooms, rigs and uploads in this folder, and start from what it holds."},
    {"threads", "N", "How many threads may share a heavy room's tick. By default one for each core, up to 8."},
    {"watch", NULL, "Load a scene or model again whenever it is saved. An error keeps the old one."},
    {0},
};

static const int stop_signals[] = {SIGINT, SIGTERM};

typedef struct daemon_state {
    sinew_server server;
    uv_signal_t signals[SINEW_COUNT(stop_signals)];
    uv_idle_t stopper; /* stopping waits for the loop's next turn, so that it is never done from inside the server */
    bool stopping;
    int status;
} daemon_state;

/* No tick is interrupted, and one can be made to take hours. */
static void give_up_stopping(int number) {
    static const char message[] = "sinew: error: a tick or a load was still running 10 s after the stop\n";
    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(SINEW_EXIT_BAD_INPUT);
}

static void stop_now(uv_idle_t *stopper) {
    daemon_state *state = stopper->data;
    signal(SIGALRM, give_up_stopping);
    alarm(10);
    /* With the handlers gone, a second signal ends the process at once. */
    for (size_t i = 0; i < SINEW_COUNT(stop_signals); i++)
        uv_close((uv_handle_t *)&state->signals[i], NULL);
    uv_close((uv_handle_t *)stopper, NULL);
    sinew_convert_stop_all();
    sinew_server_stop(&state->server);
}

static void stop_soon(daemon_state *state, int status) {
    if (state->stopping)
        return;
    state->stopping = true;
    state->status = status;
    uv_idle_start(&state->stopper, stop_now);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    stop_soon(handle->data, SINEW_EXIT_OK);
}

static int serve(const sinew_arguments *arguments, const sinew_server_settings *settings) {
    uv_loop_t *loop = uv_default_loop();
    daemon_state state = {.stopper.data = &state};
    uv_idle_init(loop, &state.stopper);
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < SINEW_COUNT(stop_signals); i++) {
        uv_signal_init(loop, &state.signals[i]);
        state.signals[i].data = &state;
        uv_signal_start(&state.signals[i], on_signal, stop_signals[i]);
    }

    bool watch = sinew_option_value(arguments, "watch") != NULL;
    sinew_error err;
    if (!sinew_server_start(&state.server, loop, settings, &err)) {
        bool misspelt = err.code == SINEW_ERROR_BAD_PARAMS;
        stop_soon(&state, misspelt ? sinew_bad_usage(arguments, "%s", err.message) : sinew_bad_input(&err));
    } else if (!sinew_opening_start(&state.server, &arguments->operands, watch, &err)) {
        stop_soon(&state, sinew_bad_input(&err));
    } else {
        printf("listening on %s\n", sinew_listener_url(state.server.listener));
        fflush(stdout);
    }

    uv_run(loop, UV_RUN_DEFAULT);
    sinew_server_free(&state.server);
    uv_loop_close(loop);
    return state.status;
}

/* 0 if the option is no count of threads. */
static int threads_of(const sinew_arguments *arguments) {
    const char *text = sinew_option_value(arguments, "threads");
    if (!text)
        return (int)fmin(uv_available_parallelism(), most_usual_threads);
    char *end = NULL;
    long threads = strtol(text, &end, 10);
    return *end == '\0' && threads >= 1 && threads <= SINEW_MAX_THREADS ? (int)threads : 0;
}

static int run(const sinew_arguments *arguments) {
    if (sinew_option_value(arguments, "watch") && arguments->operands.count == 0)
        return sinew_bad_usage(arguments, "--watch needs a scene or a model");
    int threads = threads_of(arguments);
    if (threads == 0)
        return sinew_bad_usage(arguments, "--threads must be a whole number from 1 to %d", SINEW_MAX_THREADS);
    sinew_assets assets = {0};
    sinew_error err;
    bool found = sinew_assets_from_options(arguments, &assets, &err) &&
                 (assets.folders.count > 0 || sinew_assets_add(&assets, ".", &err));
    const char *address = sinew_option_value(arguments, "listen");
    sinew_server_settings settings = {
        .listen = {address ? address : usual_address, sinew_option_values(arguments, "allow-origin")},
        .assets = &assets,
        .threads = threads,
        .state_folder = sinew_option_value(arguments, "state"),
    };
    int status = found ? serve(arguments, &settings) : sinew_bad_input(&err);
    sinew_assets_free(&assets);
    return status;
}

const sinew_cli_command sinew_serve_command = {
    "serve",
    "[SCENE.json | MODEL]...",
    "Runs the server and its viewer, with the given files or the built-in scenes.",
    0,
    SIZE_MAX,
    options,
    run,
    .is_daemon = true,
};
