/* One node's view of its cluster. docs/cluster-design.md tells how the parts work together.
 *
 * All of it belongs to the loop, but for what an errand has. Times are milliseconds of sinew_cluster_now. */
#pragma once

#include "server/api/server.h"
#include "server/cluster/catalog.h"
#include "server/cluster/courier.h"
#include "server/cluster/lease.h"
#include "server/cluster/peers.h"
#include "server/cluster/placement.h"
#include "server/cluster/sweeper.h"

struct sinew_cluster {
    sinew_cluster_hooks hooks; /* first, so that the hooks are this */
    sinew_server *server;
    sinew_runtime *runtime; /* the server's, which that lets go of before it stops the cluster */
    sinew_cluster_settings settings;

    sinew_broker broker;
    sinew_courier courier;
    sinew_shelf leases; /* a bucket: of nodes, and of rooms' owners */
    sinew_shelf names;  /* a bucket: the catalog */
    sinew_shelf models;
    sinew_shelf logs;
    sinew_errands *renewing; /* nothing else may delay that */
    sinew_errands *lease_errands;
    sinew_errands *catalog_errands;
    sinew_errands *log_errands;
    sinew_errands *tidying; /* no answer waits for that */

    sinew_lease lease;
    sinew_follower lease_news;
    sinew_list peers; /* of sinew_peer, owned, oldest first, with this node; empty while it holds no lease */
    bool is_ending_a_lease;
    sinew_catalog catalog;
    sinew_placement_state placement;
    sinew_sweeper sweeper;
    sinew_list rooms;   /* of sinew_shared_room, owned */
    sinew_map room_ids; /* to the same */
    uint32_t last_room;

    uv_timer_t timer;
    uv_idle_t next_turn; /* runs when there are letters to send */
    uint64_t next_look;
    uint64_t draining_since; /* or 0 */
    uint64_t drained_at;     /* likewise */
    bool is_stopped;
};

/* It goes on while the machine sleeps, as other nodes' clocks do. */
uint64_t sinew_cluster_now(void);

/* The milliseconds for which a call waits for the cluster: a lease, and time to restore a room. */
static inline uint64_t sinew_cluster_patience(const sinew_cluster *cluster) {
    return cluster->settings.lease_ms + 5000;
}

/* Does all that is due. It may answer calls, and free rooms and peers. */
void sinew_cluster_tend(sinew_cluster *cluster);

/* These two are hooks. */
cJSON *sinew_cluster_describe(sinew_cluster_hooks *hooks, const sinew_grant *grant);
void sinew_cluster_write_metrics(sinew_cluster_hooks *hooks, sinew_buffer *out);

/* Raises and clears the faults that /healthz shows. */
void sinew_cluster_check_health(const sinew_cluster *cluster, uint64_t now);
