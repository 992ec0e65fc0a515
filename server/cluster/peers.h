/* The nodes that hold a lease, this one among them, each with its circuit. */
#pragma once

#include "server/cluster/bucket.h"
#include "server/cluster/circuit.h"

typedef struct sinew_cluster sinew_cluster;

/* It lasts for one life of that node, and one of this. */
typedef struct sinew_peer {
    sinew_cluster *cluster;
    uint32_t node;
    uint64_t life;
    sinew_circuit circuit;
    bool is_deaf; /* it has long taken no letters, though its lease goes on */
    bool is_gone; /* it is being forgotten */

    /* From its lease. Until that has been read, `revision` is 0. */
    uint64_t revision;
    uint64_t expires;
    char *name;
    bool is_relay;
    bool is_draining;
    double load;

    /* Revisions of the catalog. */
    uint64_t has;    /* it has said so */
    uint64_t asked;  /* this node has asked it to say when it has that */
    uint64_t awaits; /* it has asked this node; 0 once that is answered */
} sinew_peer;

/* NULL unless that life goes on. */
sinew_peer *sinew_peers_find(const sinew_cluster *cluster, uint32_t node, uint64_t life);

static inline uint32_t sinew_node_of_client(uint64_t client) {
    return (uint32_t)(client >> 32);
}

/* As this node's life begins, and as it ends. */
void sinew_peers_meet_all(sinew_cluster *cluster);
void sinew_peers_forget_all(sinew_cluster *cluster);

/* For an entry of the bucket of leases, whatever its key. */
void sinew_peers_note(sinew_cluster *cluster, const sinew_bucket_entry *entry);

/* For the courier. `user` is the cluster. */
void sinew_peers_take_packet(void *user, const char *bytes, size_t size);

/* Sends the letters that have been written. */
void sinew_peers_flush(sinew_cluster *cluster, uint64_t now);

/* Tends their circuits, and ends the leases that have run out. */
void sinew_peers_tend(sinew_cluster *cluster, uint64_t now);

/* After a write to the bucket of leases: has every node read it. */
void sinew_peers_nudge(sinew_cluster *cluster);
