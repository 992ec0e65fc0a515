#include "server/cluster/placement.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

enum {
    RETRY_MS = 100
};

/* The load that a room counts for beside its ticks, so that idle rooms and new ones spread out too. */
static const double load_of_a_room = 0.01;

typedef struct owner_record {
    uint64_t node;
    uint64_t life;
} owner_record;

static const sinew_param owner_params[] = {
    {SINEW_FIELD(owner_record, node), SINEW_SERIAL},
    {SINEW_FIELD(owner_record, life), SINEW_SERIAL},
    {0},
};

void sinew_placement_note(sinew_cluster *cluster, const sinew_bucket_entry *entry) {
    if (strncmp(entry->key, SINEW_OWNER_KEY, strlen(SINEW_OWNER_KEY)) != 0)
        return;
    sinew_shared_room *room = sinew_shared_room_of(cluster, strtoull(entry->key + strlen(SINEW_OWNER_KEY), NULL, 10));
    sinew_error err;
    owner_record read;
    cJSON *json = entry->value ? sinew_json_parse(entry->value, strlen(entry->value), &err) : NULL;
    bool is_owned = json && sinew_params_read(owner_params, sinew_any_params, json, &read, &err);
    room->owner = is_owned ? (sinew_ownership){(uint32_t)read.node, read.life, entry->revision} : (sinew_ownership){0};
    cJSON_Delete(json);
}

bool sinew_placement_is_ours(const sinew_cluster *cluster) {
    /* Until it has read its own lease, it may not know of all the others. */
    return cluster->peers.count > 0 && ((const sinew_peer *)cluster->peers.items[0])->node == cluster->lease.node &&
           cluster->lease_news.accepted >= cluster->lease.life;
}

typedef struct grant {
    sinew_subject key;
    sinew_subject value;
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
    uint64_t revision = g->before.fence;
    sinew_outcome outcome =
        revision != 0 ? sinew_bucket_update(bucket, g->key.text, g->value.text, &revision, &tried_again)
                      : sinew_bucket_replace(bucket, g->key.text, NULL, g->value.text, &revision, &tried_again);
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
            has_ended = sinew_peers_check_ended(bucket, g->before.node, checked_life);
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
        g->key = sinew_subject_of(SINEW_OWNER_KEY "%s", room->key);
        g->value = sinew_subject_of("{\"node\":%" PRIu32 ",\"life\":%" PRIu64 "}", peer->node, peer->life);
        g->before = room->owner;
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
