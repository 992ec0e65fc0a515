#include <signal.h>
#include <stdint.h>
#include <stdlib.h>

#include "server/api/opening.h"
#include "server/base/log.h"
#include "server/base/process_metrics.h"
#include "server/base/version.h"
#include "server/cli/access_options.h"
#include "server/cli/hangup.h"
#include "server/cli/log_options.h"
#include "server/cli/model_options.h"
#include "server/cli/service_manager.h"
#include "server/cli/stopper.h"
#include "server/cli/tls_options.h"
#include "server/runtime/workers.h"

static const char usual_address[] = "127.0.0.1:7420";
static const unsigned most_usual_threads = 8;

static const sinew_option options[] = {
    {"listen", "HOST:PORT", "Where to listen. By default 127.0.0.1:7420; port 0 picks a free one."},
    SINEW_ASSETS_OPTION("A folder that rig.load and room.load may read. By default the current one."),
    {"allow-origin", "URL", "Let web pages from this origin connect.", .repeats = true},
    {"tokens", "FILE", "Let in only these tokens, and those in SINEW_TOKEN_LIST. SIGHUP reads the file again."},
    {"open", NULL, "Listen beyond loopback with no tokens. Whoever reaches the port has full control."},
    {"state", "DIR", "Keep rooms, rigs and uploads in this folder, and start from what it holds."},
    {"threads", "N", "How many threads may share a heavy room's tick. By default one for each core, up to 8."},
    {"watch", NULL, "Load a scene or model again whenever it is saved. An error keeps the old one."},
    SINEW_TLS_OPTIONS,
    SINEW_LOG_LEVEL_OPTION,
    SINEW_LOG_FORMAT_OPTION,
    {0},
};

/* From here on the process is a daemon, whose log must hold nothing up. */
static void announce(const sinew_server *server) {
    printf("listening on %s\n", sinew_listener_url(server->listener));
    fflush(stdout);
    sinew_log_detach();
    sinew_log(SINEW_LOG_INFO, "version %s serves on %s", SINEW_VERSION, sinew_listener_url(server->listener));
    sinew_service_notify("READY=1");
}

static int serve(const sinew_arguments *arguments, const sinew_server_settings *settings) {
    uv_loop_t *loop = uv_default_loop();
    sinew_server server;
    sinew_stopper stopper;
    signal(SIGPIPE, SIG_IGN);
    sinew_stopper_start(&stopper, loop, &server);
    sinew_process_metrics_start();

    bool watch = sinew_option_value(arguments, "watch") != NULL;
    sinew_error err;
    if (!sinew_server_start(&server, loop, settings, &err)) {
        bool misspelt = err.code == SINEW_ERROR_BAD_PARAMS;
        sinew_stopper_abandon(&stopper,
                              misspelt ? sinew_bad_usage(arguments, "%s", err.message) : sinew_bad_input(&err));
    } else if (!sinew_opening_start(&server, &arguments->operands, watch, &err)) {
        sinew_stopper_abandon(&stopper, sinew_bad_input(&err));
    } else {
        announce(&server);
    }

    uv_run(loop, UV_RUN_DEFAULT);
    sinew_server_free(&server);
    uv_loop_close(loop);
    if (stopper.status == SINEW_EXIT_OK)
        sinew_log(SINEW_LOG_INFO, "stopped");
    sinew_log_flush();
    return stopper.status;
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
    if (sinew_log_from_options(arguments) != SINEW_EXIT_OK)
        return SINEW_EXIT_BAD_USAGE;
    if (sinew_option_value(arguments, "watch") && arguments->operands.count == 0)
        return sinew_bad_usage(arguments, "--watch needs a scene or a model");
    int threads = threads_of(arguments);
    if (threads == 0)
        return sinew_bad_usage(arguments, "--threads must be a whole number from 1 to %d", SINEW_MAX_THREADS);
    sinew_tls_settings tls;
    if (sinew_tls_from_options(arguments, sinew_option_value(arguments, "state"), &tls) != SINEW_EXIT_OK)
        return SINEW_EXIT_BAD_USAGE;
    sinew_assets assets = {0};
    sinew_error err;
    bool found = sinew_assets_from_options(arguments, &assets, &err) &&
                 (assets.folders.count > 0 || sinew_assets_add(&assets, ".", &err));
    const char *address = sinew_option_value(arguments, "listen");
    sinew_server_settings settings = {
        .listen = {address ? address : usual_address, sinew_option_values(arguments, "allow-origin"), tls},
        .assets = &assets,
        .threads = threads,
        .state_folder = sinew_option_value(arguments, "state"),
    };
    sinew_access access = {0};
    int status = found ? sinew_access_from_options(arguments, &access) : sinew_bad_input(&err);
    settings.access = &access;
    settings.listen.loopback_only = !access.open && !sinew_access_has_tokens(&access);
    if (sinew_tls_is_wanted(&tls) || sinew_access_has_tokens(&access) || sinew_service_is_managed())
        sinew_hangup_disarm();
    if (status == SINEW_EXIT_OK)
        status = serve(arguments, &settings);
    sinew_access_free(&access);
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
