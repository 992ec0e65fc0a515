/* This node's lease: the key node.NUMBER, which it writes again eight times in a lease's length, each time on condition
 * that no one else has. Another node that has seen no renewal for that length deletes it, on the same condition. This
 * one counts from before it sent the renewal, and gives up a tenth sooner, so no two clocks need agree. */
#pragma once

#include "server/cluster/errands.h"
#include "server/cluster/lease_keys.h"

typedef struct sinew_cluster sinew_cluster;

typedef struct sinew_lease {
    uint32_t node; /* this node's number */
    uint64_t born; /* see numbers.h */
    uint64_t life; /* the revision at which this holding began; 0 while it holds none */
    uint64_t revision;
    uint64_t renewed_at; /* when the last renewal that was made was sent */
    uint64_t next_try;
    bool is_renewing;
    bool is_resigning;
    bool has_resigned;
    sinew_error error; /* of the last renewal, if that failed */

    double load;        /* the share of its cores that ticks take */
    uint64_t tick_time; /* these two as that was last measured, in nanoseconds */
    uint64_t measured_at;

    uint32_t last_topic;
    uint32_t spare_block; /* of topic ids, or 0 */
} sinew_lease;

/* Gets this node its number, once the catalog has been read. It blocks. */
bool sinew_lease_prepare(sinew_cluster *cluster, sinew_error *err);

/* Renews it when that is due, and ends the life of one that has run out. */
void sinew_lease_tend(sinew_cluster *cluster, uint64_t now);

bool sinew_lease_is_held(const sinew_cluster *cluster, uint64_t now);

/* Whether so little of it is left that robots should start to brake. */
bool sinew_lease_is_at_risk(const sinew_cluster *cluster, uint64_t now);

/* Ends this life: all rooms stop, and all peers are forgotten. The next renewal starts another. */
void sinew_lease_give_up(sinew_cluster *cluster, const char *why);

/* What its next renewal would say. */
sinew_node_record sinew_lease_record(const sinew_cluster *cluster);

/* Whether the broker itself says that another node's life has ended. It blocks, and may run on any thread. */
bool sinew_lease_check_ended(const sinew_shelf *leases, uint32_t node, uint64_t life);

uint32_t sinew_lease_take_topic_id(sinew_lease *lease);
