#include "server/cluster/peers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/cluster/letters.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

enum {
    RETRY_MS = 250,
    TURN_MS = 100, /* that an older node gets to end a lease, so that they do not all race to */
};

/* Bytes for a node that renews its lease, and yet takes none of them. */
static const size_t largest_backlog = (size_t)1 << 30;

static void take_record(sinew_peer *peer, const sinew_node_record *read) {
    if (!peer->name)
        peer->name = sinew_copy_text(read->name);
    peer->is_relay = read->relay;
    peer->is_draining = read->draining;
    peer->load = read->load;
}

static bool is_self(const sinew_peer *peer) {
    return peer->node == peer->cluster->lease.node;
}

/* Where it is, or would go. */
static size_t place_of(const sinew_cluster *cluster, uint32_t node) {
    size_t place = 0;
    while (place < cluster->peers.count && ((const sinew_peer *)cluster->peers.items[place])->node < node)
        place++;
    return place;
}

static sinew_peer *find_any_life(const sinew_cluster *cluster, uint32_t node) {
    size_t place = place_of(cluster, node);
    sinew_peer *peer = place < cluster->peers.count ? cluster->peers.items[place] : NULL;
    return peer && peer->node == node ? peer : NULL;
}

sinew_peer *sinew_peers_find(const sinew_cluster *cluster, uint32_t node, uint64_t life) {
    sinew_peer *peer = find_any_life(cluster, node);
    return peer && peer->life == life ? peer : NULL;
}

static void send_packet(void *user, sinew_blob *packet) {
    sinew_peer *peer = user;
    sinew_courier_send(&peer->cluster->courier, peer->node, packet);
}

static void forget(sinew_peer *peer) {
    sinew_cluster *cluster = peer->cluster;
    if (cluster->lease.life != 0)
        sinew_log(SINEW_LOG_INFO, "node %" PRIu32 " has gone", peer->node);
    peer->is_gone = true;
    sinew_list_remove(&cluster->peers, peer);
    sinew_shared_rooms_lose_peer(cluster, peer);
    sinew_circuit_free(&peer->circuit);
    free(peer->name);
    free(peer);
}

/* A node begins a life only once its last has ended. NULL if a later one is known. */
static sinew_peer *meet(sinew_cluster *cluster, uint32_t node, uint64_t life) {
    sinew_peer *peer = find_any_life(cluster, node);
    if (peer && peer->life >= life)
        return peer->life == life ? peer : NULL;
    size_t place = place_of(cluster, node);
    if (peer)
        forget(peer);
    peer = sinew_alloc(1, sizeof *peer);
    const sinew_packet_head head = {SINEW_PACKET_VERSION, cluster->lease.node, cluster->lease.life, life};
    *peer = (sinew_peer){cluster, node, life, {head, send_packet, sinew_letter_take, peer}};
    sinew_list_insert(&cluster->peers, place, peer);
    if (!is_self(peer))
        sinew_log(SINEW_LOG_INFO, "node %" PRIu32 " is here", node);
    sinew_letter_send(peer, SINEW_LETTER_LOOK, 0);
    sinew_shared_rooms_meet_peer(cluster, peer);
    return peer;
}

void sinew_peers_note(sinew_cluster *cluster, const sinew_bucket_entry *entry) {
    uint32_t node = sinew_node_of_key(entry->key);
    if (cluster->lease.life == 0 || node == 0 || node == cluster->lease.node)
        return;
    sinew_peer *peer = find_any_life(cluster, node);
    if (!entry->value) {
        if (peer && peer->life < entry->revision)
            forget(peer);
        return;
    }
    sinew_node_record read;
    cJSON *json = sinew_node_record_read(entry, &read);
    peer = json ? meet(cluster, node, read.life) : NULL;
    if (peer) {
        take_record(peer, &read);
        peer->revision = entry->revision;
        peer->expires = sinew_cluster_now() + read.lease_ms;
    }
    cJSON_Delete(json);
}

static void update_self(sinew_cluster *cluster) {
    sinew_peer *self = meet(cluster, cluster->lease.node, cluster->lease.life);
    const sinew_node_record own = sinew_lease_record(cluster);
    take_record(self, &own);
    self->revision = cluster->lease.revision;
}

void sinew_peers_meet_all(sinew_cluster *cluster) {
    update_self(cluster);
    const sinew_map *entries = &cluster->lease_news.entries;
    for (size_t i = 0; i < entries->capacity; i++) {
        if (entries->slots[i].key)
            sinew_peers_note(cluster, entries->slots[i].value);
    }
}

void sinew_peers_forget_all(sinew_cluster *cluster) {
    sinew_shared_rooms_abandon(cluster);
    while (cluster->peers.count > 0)
        forget(cluster->peers.items[cluster->peers.count - 1]);
}

void sinew_peers_take_packet(void *user, const char *bytes, size_t size) {
    sinew_cluster *cluster = user;
    sinew_packet_head head;
    uint64_t now = sinew_cluster_now();
    if (size < sizeof head || !sinew_lease_is_held(cluster, now))
        return;
    memcpy(&head, bytes, sizeof head);
    if (head.version != SINEW_PACKET_VERSION || head.to_life != cluster->lease.life || head.from == cluster->lease.node)
        return;
    /* A life that began before what has been read, and is not known, has ended. */
    sinew_peer *peer = head.from_life > cluster->lease_news.accepted
                           ? meet(cluster, head.from, head.from_life)
                           : sinew_peers_find(cluster, head.from, head.from_life);
    if (peer)
        sinew_circuit_receive(&peer->circuit, &head, bytes + sizeof head, size - sizeof head, now);
}

void sinew_peers_flush(sinew_cluster *cluster, uint64_t now) {
    for (size_t i = 0; i < cluster->peers.count; i++) {
        sinew_peer *peer = cluster->peers.items[i];
        if (is_self(peer))
            sinew_circuit_loop_back(&peer->circuit);
        else
            sinew_circuit_flush(&peer->circuit, cluster->courier.broker.piece_size, now);
    }
}

void sinew_peers_nudge(sinew_cluster *cluster) {
    for (size_t i = 0; i < cluster->peers.count; i++)
        sinew_letter_send(cluster->peers.items[i], SINEW_LETTER_LOOK, 0);
}

typedef struct ending {
    sinew_errand errand;
    sinew_cluster *cluster;
    uint32_t node;
    uint64_t revision;
    sinew_outcome outcome;
} ending;

static void end_lease(sinew_errand *errand) {
    ending *e = (ending *)errand;
    sinew_error tried_again;
    e->outcome =
        sinew_bucket_update(&e->cluster->leases, sinew_node_key(e->node).text, NULL, &e->revision, &tried_again);
}

static void take_ending(sinew_errand *errand) {
    ending *e = (ending *)errand;
    e->cluster->is_ending_a_lease = false;
    if (e->outcome == SINEW_DONE)
        sinew_log(SINEW_LOG_WARNING, "the lease of node %" PRIu32 " has run out", e->node);
    if (e->outcome != SINEW_FAILED)
        sinew_peers_nudge(e->cluster);
    free(e);
}

static void start_ending(sinew_peer *peer, uint64_t now) {
    ending *e = sinew_alloc(1, sizeof *e);
    *e = (ending){{end_lease, take_ending}, peer->cluster, peer->node, peer->revision};
    peer->expires = now + RETRY_MS;
    peer->cluster->is_ending_a_lease = true;
    sinew_errands_add(peer->cluster->lease_errands, &e->errand);
}

static void check_hearing(sinew_peer *peer, uint64_t now) {
    bool is_deaf = sinew_circuit_lag(&peer->circuit, now) > sinew_cluster_patience(peer->cluster);
    if (is_deaf && !peer->is_deaf)
        sinew_log(SINEW_LOG_WARNING, "node %" PRIu32 " holds a lease, but takes no letters from this one", peer->node);
    peer->is_deaf = is_deaf;
}

/* The milliseconds that this node leaves to older ones whose own leases go on. */
static uint64_t head_start(const sinew_cluster *cluster, uint64_t now) {
    uint64_t wait = 0;
    for (size_t i = 0; i < cluster->peers.count && !is_self(cluster->peers.items[i]); i++)
        wait += now < ((const sinew_peer *)cluster->peers.items[i])->expires ? TURN_MS : 0;
    return wait;
}

void sinew_peers_tend(sinew_cluster *cluster, uint64_t now) {
    if (cluster->lease.life != 0)
        update_self(cluster);
    uint64_t wait = head_start(cluster, now);
    sinew_peer *overdue = NULL;
    bool is_overwhelmed = false;
    for (size_t i = 0; i < cluster->peers.count; i++) {
        sinew_peer *peer = cluster->peers.items[i];
        if (is_self(peer))
            continue;
        sinew_circuit_tend(&peer->circuit, now);
        check_hearing(peer, now);
        if (peer->revision != 0 && now >= peer->expires + wait && (!overdue || peer->expires < overdue->expires))
            overdue = peer;
        is_overwhelmed = is_overwhelmed || sinew_circuit_backlog(&peer->circuit) > largest_backlog;
    }
    if (is_overwhelmed)
        sinew_lease_give_up(cluster, "a gigabyte waits for a node that takes no letters");
    else if (overdue && !cluster->is_ending_a_lease && !sinew_lease_is_at_risk(cluster, now))
        start_ending(overdue, now);
}
