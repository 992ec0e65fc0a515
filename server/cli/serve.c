#include <stdint.h>

#include "server/api/keeper.h"
#include "server/api/opening.h"
#include "server/cli/cluster_options.h"
#include "server/cli/daemon.h"
#include "server/cli/model_options.h"
#include "server/cluster/cluster.h"

static const sinew_option options[] = {
    SINEW_ASSETS_OPTION("A folder that rig.load and room.load may read. By default the current one."),
    {"state", "DIR", "Keep rooms, rigs and uploads in this folder, and start from what it holds."},
    {"takes", "DIR", "Keep recordings here. By default in \"takes\", under --state or else the current folder."},
    {"watch", NULL, "Load a scene or model again whenever it is saved. An error keeps the old one."},
    SINEW_DAEMON_OPTIONS,
    SINEW_CLUSTER_OPTIONS,
    {0},
};

static bool open_files(sinew_server *server, const sinew_arguments *arguments, void *user, sinew_error *err) {
    const sinew_cluster_settings *cluster = user;
    bool watches = sinew_option_value(arguments, "watch") != NULL;
    if (cluster->urls->count == 0)
        return sinew_opening_start(server, &arguments->operands, watches, err) &&
               sinew_keeper_revive(server->keeper, err);
    return sinew_cluster_join(server, cluster, err) &&
           (cluster->is_relay || sinew_opening_start(server, &arguments->operands, watches, err)) &&
           sinew_cluster_settle(server, err);
}

static int serve(const sinew_arguments *arguments, const sinew_assets *assets) {
    sinew_cluster_settings cluster;
    if (sinew_cluster_from_options(arguments, &cluster) != SINEW_EXIT_OK)
        return SINEW_EXIT_BAD_USAGE;
    const char *state = sinew_option_value(arguments, "state");
    const char *takes = sinew_option_value(arguments, "takes");
    sinew_buffer usual_takes = {0};
    sinew_buffer_printf(&usual_takes, "%s%stakes", state ? state : "", state ? "/" : "");
    sinew_server_settings settings = {
        .assets = assets,
        .state_folder = state,
        .takes_folder = takes ? takes : usual_takes.data,
        .has_files = arguments->operands.count > 0,
        .joins_cluster = cluster.urls->count > 0,
    };
    int status = sinew_daemon_run(arguments, &settings, open_files, &cluster);
    sinew_buffer_free(&usual_takes);
    return status;
}

static int run(const sinew_arguments *arguments) {
    if (sinew_log_from_options(arguments) != SINEW_EXIT_OK)
        return SINEW_EXIT_BAD_USAGE;
    if (sinew_option_value(arguments, "watch") && arguments->operands.count == 0)
        return sinew_bad_usage(arguments, "--watch needs a scene or a model");
    const char *takes = sinew_option_value(arguments, "takes");
    if (takes && *takes == '\0')
        return sinew_bad_usage(arguments, "--takes needs a folder");
    const char *state = sinew_option_value(arguments, "state");
    if (state && *state == '\0')
        return sinew_bad_usage(arguments, "--state needs a folder");
    sinew_assets assets = {0};
    sinew_error err;
    bool found = sinew_assets_from_options(arguments, &assets, &err) &&
                 (assets.folders.count > 0 || sinew_assets_add(&assets, ".", &err));
    int status = found ? serve(arguments, &assets) : sinew_bad_input(&err);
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
