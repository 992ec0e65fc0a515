/* What the commands that run a server share. */
#pragma once

#include "server/api/server.h"
#include "server/cli/log_options.h"
#include "server/cli/tls_options.h"

/* clang-format off */
#define SINEW_DAEMON_OPTIONS \
    {"listen", "HOST:PORT", "Where to listen. By default 127.0.0.1:7420; port 0 picks a free one."}, \
    {"allow-origin", "URL", "Let web pages from this origin connect.", .repeats = true}, \
    {"tokens", "FILE", "Let in only these tokens, and those in SINEW_TOKEN_LIST. SIGHUP reads the file again."}, \
    {"open", NULL, "Listen beyond loopback with no tokens. Whoever reaches the port has full control."}, \
    {"threads", "N", "How many threads may share a heavy room's tick. By default one for each core, up to 8."}, \
    SINEW_TLS_OPTIONS, \
    SINEW_LOG_LEVEL_OPTION, \
    SINEW_LOG_FORMAT_OPTION
/* clang-format on */

/* Fills a server that has just started. */
typedef bool sinew_daemon_opener(sinew_server *server, const sinew_arguments *arguments, void *user, sinew_error *err);

/* Adds those options, but the log's, to `settings`, and serves until it is stopped. Returns the exit status. */
int sinew_daemon_run(const sinew_arguments *arguments, const sinew_server_settings *settings, sinew_daemon_opener *open,
                     void *user);
