/* What a server asks of its cluster, if it is in one. server/cluster fills these in. */
#pragma once

#include "server/runtime/room_link.h"

typedef struct sinew_call sinew_call;
typedef struct sinew_grant sinew_grant;
typedef struct sinew_cluster_hooks sinew_cluster_hooks;

struct sinew_cluster_hooks {
    /* The link to a room that is new to all nodes. Its commands wait until it has an owner. */
    sinew_room_link *(*open_link)(sinew_cluster_hooks *cluster);

    /* An id that no other topic in the cluster has. */
    uint32_t (*take_topic_id)(sinew_cluster_hooks *cluster);

    /* Refuses a change to the lists of rooms and rigs while no other node could hear of it. */
    bool (*admit)(sinew_cluster_hooks *cluster, const sinew_method *method, sinew_error *err);

    /* For a call whose method has run well. If it returns true, the call needs a change to those lists that not every
     * node has yet, and sinew_call_resume follows. */
    bool (*hold_call)(sinew_cluster_hooks *cluster, sinew_call *call);

    /* The first starts to hand this node's rooms over. The second says whether that is done and the node has left,
     * which it does not before `calls_are_done`. */
    void (*drain)(sinew_cluster_hooks *cluster);
    bool (*has_left)(sinew_cluster_hooks *cluster, bool calls_are_done);

    /* The first comes before the server's rooms close, which then removes none from the cluster. The second comes once
     * the loop has ended. */
    void (*stop)(sinew_cluster_hooks *cluster);
    void (*free)(sinew_cluster_hooks *cluster);

    /* The result of cluster.describe, for the caller to free; and lines for /metrics. */
    cJSON *(*describe)(sinew_cluster_hooks *cluster, const sinew_grant *grant);
    void (*write_metrics)(sinew_cluster_hooks *cluster, sinew_buffer *out);
};
