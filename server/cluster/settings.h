/* How a node joins a cluster. What these point to must outlive the server. */
#pragma once

#include <stdint.h>

#include "server/base/list.h"

enum {
    SINEW_LONGEST_CLUSTER_NAME = 32,
    SINEW_MOST_REPLICAS = 5,
};

typedef struct sinew_cluster_settings {
    const sinew_list *urls;  /* of the broker's servers; they may hold passwords */
    const char *credentials; /* these four are files, or NULL */
    const char *authority;
    const char *certificate;
    const char *key;
    int replicas; /* 0 for three, or one where the broker is a single server */

    const char *name;      /* letters, digits, - and _ */
    const char *node_name; /* for people, or NULL */
    bool is_relay;
    uint64_t lease_ms;
} sinew_cluster_settings;
