#include "server/cluster/placement.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

enum {
    RETRY_MS = 100
};

/* The load that a room counts for beside its ticks, so that idle rooms and new ones spread out too. */
static const double load_of_a_room = 0.01;

void sinew_placement_note(sinew_cluster *cluster, const sinew_bucket_entry *entry) {
    uint64_t id = sinew_room_of_key(entry->key);
    if (id != 0)
        sinew_shared_room_of(cluster, id)->owner = sinew_ownership_read(entry);
}

bool sinew_placement_is_ours(const sinew_cluster *cluster) {
    /* Until it has read its own lease, it may not know of all the others. */
    return cluster->peers.count > 0 && ((const sinew_peer *)cluster->peers.items[0])->node == cluster->lease.node &&
           cluster->lease_news.accepted >= cluster->lease.life;
}

typedef struct grant {
    sinew_subject key;
    uint32_t node;
    uint64_t life;
    sinew_ownership before;
} grant;

typedef struct placing {
    sinew_errand errand;
    sinew_cluster *cluster;
    sinew_list grants; /* owned */
    uint64_t written;
    bool is_whole;
} placing;

static sinew_outcome write_grant(const sinew_shelf *bucket, const grant *g, uint64_t *written) {
    sinew_error tried_again;
    sinew_buffer value = {0};
    sinew_ownership_write(g->node, g->life, &value);
    uint64_t revision = g->before.fence;
    sinew_outcome outcome = revision != 0
                                ? sinew_bucket_update(bucket, g->key.text, value.data, &revision, &tried_again)
                                : sinew_bucket_replace(bucket, g->key.text, NULL, value.data, &revision, &tried_again);
    sinew_buffer_free(&value);
    if (outcome == SINEW_DONE && revision > *written)
        *written = revision;
    return outcome;
}

/* An owner that this node does not know may only be one whose renewals it has missed. */
static void write_grants(sinew_errand *errand) {
    placing *job = (placing *)errand;
    const sinew_shelf *bucket = &job->cluster->leases;
    uint64_t checked_life = 0;
    bool has_ended = false;
    job->is_whole = true;
    for (size_t i = 0; i < job->grants.count; i++) {
        const grant *g = job->grants.items[i];
        if (g->before.fence != 0 && g->before.life != checked_life) {
            checked_life = g->before.life;
            has_ended = sinew_lease_check_ended(bucket, g->before.node, checked_life);
        }
        sinew_outcome outcome = g->before.fence == 0 || has_ended ? write_grant(bucket, g, &job->written) : SINEW_NONE;
        job->is_whole = job->is_whole && outcome == SINEW_DONE;
        if (outcome == SINEW_FAILED)
            return;
    }
}

static void take_grants(sinew_errand *errand) {
    placing *job = (placing *)errand;
    job->cluster->placement = (sinew_placement_state){.written = job->written,
                                                      .next_try = job->is_whole ? 0 : sinew_cluster_now() + RETRY_MS};
    sinew_peers_nudge(job->cluster);
    sinew_list_free_all(&job->grants);
    free(job);
}

/* By the index of each peer, for the caller to free. */
static double *weigh_peers(const sinew_cluster *cluster) {
    double *loads = sinew_alloc(cluster->peers.count, sizeof *loads);
    for (size_t i = 0; i < cluster->peers.count; i++)
        loads[i] = ((const sinew_peer *)cluster->peers.items[i])->load;
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        const sinew_shared_room *room = cluster->rooms.items[i];
        const sinew_peer *owner = room->is_listed ? sinew_shared_room_owner(room) : NULL;
        if (owner)
            loads[sinew_list_index(&cluster->peers, owner)] += load_of_a_room;
    }
    return loads;
}

/* NULL if no node takes rooms. */
static const sinew_peer *choose(const sinew_cluster *cluster, double *loads) {
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < cluster->peers.count; i++) {
        const sinew_peer *peer = cluster->peers.items[i];
        if (peer->revision != 0 && !peer->is_relay && !peer->is_draining &&
            (best == SIZE_MAX || loads[i] < loads[best]))
            best = i;
    }
    if (best == SIZE_MAX)
        return NULL;
    loads[best] += load_of_a_room;
    return cluster->peers.items[best];
}

static void list_grants(const sinew_cluster *cluster, sinew_list *grants) {
    double *loads = NULL;
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        const sinew_shared_room *room = cluster->rooms.items[i];
        if (!room->is_listed || sinew_shared_room_owner(room))
            continue;
        loads = loads ? loads : weigh_peers(cluster);
        const sinew_peer *peer = choose(cluster, loads);
        if (!peer)
            break;
        grant *g = sinew_alloc(1, sizeof *g);
        *g = (grant){sinew_owner_key(room->key), peer->node, peer->life, room->owner};
        sinew_list_add(grants, g);
    }
    free(loads);
}

void sinew_placement_tend(sinew_cluster *cluster, uint64_t now) {
    sinew_placement_state *state = &cluster->placement;
    if (state->is_writing || now < state->next_try || cluster->lease_news.accepted < state->written ||
        !sinew_placement_is_ours(cluster))
        return;
    sinew_list grants = {0};
    list_grants(cluster, &grants);
    if (grants.count == 0)
        return;
    placing *job = sinew_alloc(1, sizeof *job);
    *job = (placing){{write_grants, take_grants}, cluster, grants};
    state->is_writing = true;
    sinew_errands_add(cluster->lease_errands, &job->errand);
}
