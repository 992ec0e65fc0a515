#include "server/cli/cluster_options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "protocol/utf8.h"

static const double usual_lease = 2; /* seconds */
static const double shortest_lease = 0.5;
static const double longest_lease = 120;

static const char *host_name(void) {
    static char name[256];
    return gethostname(name, sizeof name - 1) == 0 ? name : "";
}

static bool is_cluster_name(const char *name) {
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    return length > 0 && length <= SINEW_LONGEST_CLUSTER_NAME && name[length] == '\0';
}

static bool is_node_name(const char *name) {
    size_t size = strlen(name);
    return size <= 255 && sinew_utf8_valid_size(name, size) == size;
}

static bool is_url(const char *url) {
    const char *scheme_end = strstr(url, "://");
    return *url && (!scheme_end || strncmp(url, "nats://", strlen("nats://")) == 0 ||
                    strncmp(url, "tls://", strlen("tls://")) == 0);
}

/* Whether the option is absent, or a number in that range. */
static bool read_number(const char *text, double least, double most, double *number) {
    char *end = NULL;
    if (text)
        *number = strtod(text, &end);
    return !text || (end != text && *end == '\0' && *number >= least && *number <= most);
}

static int refuse_strays(const sinew_arguments *arguments) {
    static const sinew_option options[] = {SINEW_CLUSTER_OPTIONS};
    for (size_t i = 0; i < SINEW_COUNT(options); i++) {
        if (sinew_option_value(arguments, options[i].name))
            return sinew_bad_usage(arguments, "--%s needs --nats", options[i].name);
    }
    return SINEW_EXIT_OK;
}

static int check(const sinew_arguments *arguments, const sinew_cluster_settings *settings) {
    for (size_t i = 0; i < settings->urls->count; i++) {
        if (!is_url(settings->urls->items[i]))
            return sinew_bad_usage(arguments, "--nats must be like nats://HOST:PORT or tls://HOST:PORT");
    }
    if (settings->key && !settings->certificate)
        return sinew_bad_usage(arguments, "--nats-key needs --nats-cert");
    if (!is_cluster_name(settings->name))
        return sinew_bad_usage(arguments, "--cluster takes up to %d letters, digits, - and _",
                               SINEW_LONGEST_CLUSTER_NAME);
    if (!is_node_name(settings->node_name))
        return sinew_bad_usage(arguments, "--node-name takes up to 255 bytes of UTF-8");
    if (settings->is_relay && arguments->operands.count > 0)
        return sinew_bad_usage(arguments, "a relay takes no scene or model; give those to a node that owns rooms");
    return SINEW_EXIT_OK;
}

int sinew_cluster_from_options(const sinew_arguments *arguments, sinew_cluster_settings *settings) {
    const char *name = sinew_option_value(arguments, "cluster");
    const char *node_name = sinew_option_value(arguments, "node-name");
    const char *certificate = sinew_option_value(arguments, "nats-cert");
    const char *key = sinew_option_value(arguments, "nats-key");
    *settings = (sinew_cluster_settings){
        .urls = sinew_option_values(arguments, "nats"),
        .credentials = sinew_option_value(arguments, "nats-creds"),
        .authority = sinew_option_value(arguments, "nats-ca"),
        .certificate = certificate,
        .key = key ? key : certificate,
        .name = name ? name : "sinew",
        .node_name = node_name ? node_name : host_name(),
        .is_relay = sinew_option_value(arguments, "relay") != NULL,
    };
    if (settings->urls->count == 0)
        return refuse_strays(arguments);
    double lease = usual_lease;
    double replicas = 0;
    if (!read_number(sinew_option_value(arguments, "lease"), shortest_lease, longest_lease, &lease))
        return sinew_bad_usage(arguments, "--lease must be from %g to %g seconds", shortest_lease, longest_lease);
    if (!read_number(sinew_option_value(arguments, "nats-replicas"), 1, SINEW_MOST_REPLICAS, &replicas) ||
        replicas != (int)replicas)
        return sinew_bad_usage(arguments, "--nats-replicas must be a whole number from 1 to %d", SINEW_MOST_REPLICAS);
    settings->lease_ms = (uint64_t)(lease * 1000);
    settings->replicas = (int)replicas;
    return check(arguments, settings);
}
