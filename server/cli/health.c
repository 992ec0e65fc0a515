/* A health check for where there is no curl. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/cli/command.h"
#include "server/net/probe.h"
#include "server/net/remote.h"

enum {
    PATIENCE_SECONDS = 3
};

static const sinew_option options[] = {
    {"server", "URL", "http://HOST:PORT, https://HOST:PORT or HOST:PORT. By default SINEW_LISTEN, or 127.0.0.1:7420."},
    {0},
};

static void give_up(int number) {
    static const char message[] = "sinew: error: the server did not answer in time\n";
    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(SINEW_EXIT_BAD_INPUT);
}

static bool read_server(const char *text, sinew_address *server, bool *secure) {
    sinew_origin origin = {0};
    if (strstr(text, "://")) {
        const char *path = sinew_origin_parse(text, &origin);
        *secure = strcmp(origin.scheme, "https") == 0;
        if (!path || path[strspn(path, "/")] != '\0' || (!*secure && strcmp(origin.scheme, "http") != 0))
            return false;
    } else if (!sinew_address_parse(text, strlen(text), &origin.address)) {
        return false;
    }
    *server = origin.address;
    int port_of_scheme = *secure ? 443 : 80;
    if (server->port == SINEW_NO_PORT)
        server->port = origin.scheme[0] ? port_of_scheme : SINEW_DEFAULT_PORT;
    /* One that listens on every address is on loopback too. */
    if (strcmp(server->host, "0.0.0.0") == 0 || strcmp(server->host, "::") == 0)
        snprintf(server->host, sizeof server->host, "%s", server->host[0] == ':' ? "::1" : "127.0.0.1");
    return true;
}

static int report(sinew_probe_answer *answer) {
    for (char *rest = answer->body.data, *line; (line = strsep(&rest, "\n"));) {
        sinew_print_plain(stdout, line);
        if (*line)
            putchar('\n');
    }
    return answer->status == 200 ? SINEW_EXIT_OK : SINEW_EXIT_BAD_INPUT;
}

static int run(const sinew_arguments *arguments) {
    const char *text = sinew_option_value(arguments, "server");
    const char *listen = getenv("SINEW_LISTEN");
    if (!text)
        text = listen && *listen ? listen : "127.0.0.1";
    sinew_address server;
    bool secure = false;
    if (!read_server(text, &server, &secure))
        return sinew_bad_usage(arguments,
                               "cannot ask \"%.200s\": give http://HOST:PORT, the same with https, or HOST:PORT", text);

    signal(SIGPIPE, SIG_IGN);
    signal(SIGALRM, give_up);
    alarm(PATIENCE_SECONDS);
    sinew_probe_answer answer = {0};
    sinew_error err;
    bool answered = sinew_probe(&server, secure, &answer, &err);
    /* That is how a server says that it needs TLS. */
    if (answered && !secure && answer.status == 403) {
        sinew_buffer_clear(&answer.body);
        answered = sinew_probe(&server, true, &answer, &err);
    }
    alarm(0);
    int status = answered ? report(&answer) : sinew_bad_input(&err);
    sinew_buffer_free(&answer.body);
    return status;
}

const sinew_cli_command sinew_health_command = {
    .name = "health",
    .operands = "",
    .summary = "Asks a running server whether it is well, and exits with 0 if so.",
    .options = options,
    .run = run,
};
