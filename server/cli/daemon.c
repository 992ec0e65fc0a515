#include "server/cli/daemon.h"

#include <signal.h>
#include <stdlib.h>

#include "server/base/log.h"
#include "server/base/process_metrics.h"
#include "server/base/version.h"
#include "server/bridges/rosbridge.h"
#include "server/cli/access_options.h"
#include "server/cli/hangup.h"
#include "server/cli/service_manager.h"
#include "server/cli/stopper.h"
#include "server/runtime/workers.h"

static const char usual_address[] = "127.0.0.1:7420";
static const unsigned most_usual_threads = 8;

/* From here on the process is a daemon, whose log must hold nothing up. */
static void announce(const sinew_server *server) {
    printf("listening on %s\n", sinew_listener_url(server->listener));
    fflush(stdout);
    sinew_log_detach();
    sinew_log(SINEW_LOG_INFO, "version %s serves on %s", SINEW_VERSION, sinew_listener_url(server->listener));
    sinew_service_notify("READY=1");
}

static int serve(const sinew_arguments *arguments, const sinew_server_settings *settings, sinew_daemon_opener *open,
                 void *user) {
    uv_loop_t *loop = uv_default_loop();
    sinew_server server;
    sinew_stopper stopper;
    signal(SIGPIPE, SIG_IGN);
    sinew_stopper_start(&stopper, loop, &server);
    sinew_process_metrics_start();

    sinew_error err;
    if (!sinew_server_start(&server, loop, settings, &err)) {
        bool misspelt = err.code == SINEW_ERROR_BAD_PARAMS;
        sinew_stopper_abandon(&stopper,
                              misspelt ? sinew_bad_usage(arguments, "%s", err.message) : sinew_bad_input(&err));
    } else if (!open(&server, arguments, user, &err)) {
        sinew_stopper_abandon(&stopper, sinew_bad_input(&err));
    } else if (!server.shutdown.has_begun) {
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

int sinew_daemon_run(const sinew_arguments *arguments, const sinew_server_settings *settings, sinew_daemon_opener *open,
                     void *user) {
    sinew_server_settings all = *settings;
    all.open_bridge = sinew_rosbridge;
    all.threads = threads_of(arguments);
    if (all.threads == 0)
        return sinew_bad_usage(arguments, "--threads must be a whole number from 1 to %d", SINEW_MAX_THREADS);
    sinew_tls_settings tls;
    if (sinew_tls_from_options(arguments, all.state_folder, &tls) != SINEW_EXIT_OK)
        return SINEW_EXIT_BAD_USAGE;
    const char *address = sinew_option_value(arguments, "listen");
    all.listen =
        (sinew_listen_settings){address ? address : usual_address, sinew_option_values(arguments, "allow-origin"), tls};
    sinew_access access = {0};
    int status = sinew_access_from_options(arguments, &access);
    all.access = &access;
    all.listen.loopback_only = !access.open && !sinew_access_has_tokens(&access);
    if (sinew_tls_is_wanted(&tls) || sinew_access_has_tokens(&access) || sinew_service_is_managed())
        sinew_hangup_disarm();
    if (status == SINEW_EXIT_OK)
        status = serve(arguments, &all, open, user);
    sinew_access_free(&access);
    return status;
}
