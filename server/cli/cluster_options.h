/* The options with which `sinew serve` joins a cluster. */
#pragma once

#include "server/cli/command.h"
#include "server/cluster/settings.h"

/* clang-format off */
#define SINEW_CLUSTER_OPTIONS \
    {"nats", "URL", "Join a cluster on this NATS server, such as nats://127.0.0.1:4222.", .repeats = true}, \
    {"nats-creds", "FILE", "Sign in to NATS with this credentials file."}, \
    {"nats-ca", "FILE", "Speak TLS to NATS, and trust the certificates in this file."}, \
    {"nats-cert", "FILE", "Speak TLS to NATS, and show it this certificate."}, \
    {"nats-key", "FILE", "That certificate's private key, unless it is in the same file."}, \
    {"nats-replicas", "N", "Copies that NATS keeps of a new cluster's data. By default 3, or 1 on a single server."}, \
    {"cluster", "NAME", "Which cluster, where one NATS account has several. By default \"sinew\"."}, \
    {"node-name", "NAME", "What cluster.describe calls this node. By default its host's name."}, \
    {"relay", NULL, "Serve the cluster's rooms to clients, and own none."}, \
    {"lease", "SECONDS", "How long this node may be silent before its rooms move. By default 2."}
/* clang-format on */

/* Returns an exit status. `settings->urls` is empty if the server is to be by itself. */
int sinew_cluster_from_options(const sinew_arguments *arguments, sinew_cluster_settings *settings);
