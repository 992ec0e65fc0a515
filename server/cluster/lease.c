#include "server/cluster/lease.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/cluster/node.h"
#include "server/cluster/numbers.h"
#include "server/cluster/shared_room.h"

enum {
    RENEWALS = 8,              /* in one length */
    LONGEST_INTERVAL_MS = 500, /* they also tell of the load */
    RETRY_MS = 100,
    BLOCK_BITS = 16, /* of topic ids */
};

typedef struct renewal {
    sinew_errand errand;
    sinew_cluster *cluster;
    sinew_subject key;
    sinew_buffer value; /* empty to resign */
    uint64_t life;
    uint64_t born;
    uint64_t sent_at;
    bool wants_block;

    uint64_t revision;
    uint32_t block;
    sinew_outcome outcome; /* SINEW_NONE if another node has ended that life */
    sinew_error error;
} renewal;

bool sinew_lease_prepare(sinew_cluster *cluster, sinew_error *err) {
    sinew_lease *lease = &cluster->lease;
    /* The counter may be from an older backup than the rooms, whose ids have their makers' numbers. */
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        uint32_t maker = (uint32_t)(((const sinew_shared_room *)cluster->rooms.items[i])->id >> 32);
        lease->node = maker > lease->node ? maker : lease->node;
    }
    if (!sinew_numbers_take(&cluster->leases, &lease->born, &lease->node, err))
        return false;
    lease->last_topic = lease->node << BLOCK_BITS;
    return true;
}

/* With no spare block, as after a long time without the broker, it starts this one over. */
uint32_t sinew_lease_take_topic_id(sinew_lease *lease) {
    const uint32_t mask = (1U << BLOCK_BITS) - 1;
    if ((lease->last_topic & mask) == mask) {
        lease->last_topic = lease->spare_block ? lease->spare_block << BLOCK_BITS : lease->last_topic & ~mask;
        lease->spare_block = 0;
    }
    return ++lease->last_topic;
}

/* Only this node gives its key a value, so one that it does not know of is a renewal that seemed to fail. */
static sinew_outcome write_key(renewal *r) {
    const sinew_shelf *bucket = &r->cluster->leases;
    sinew_outcome outcome = sinew_bucket_update(bucket, r->key.text, r->value.data, &r->revision, &r->error);
    if (outcome != SINEW_NONE)
        return outcome;
    sinew_bucket_entry *found = sinew_bucket_get(bucket, r->key.text, &r->error);
    if (!found)
        return SINEW_FAILED;
    bool is_ended = !found->value && r->life != 0;
    r->revision = found->revision;
    sinew_bucket_entry_free(found);
    if (is_ended)
        return SINEW_NONE;
    outcome = sinew_bucket_update(bucket, r->key.text, r->value.data, &r->revision, &r->error);
    return outcome == SINEW_DONE ? SINEW_DONE : SINEW_FAILED;
}

static void renew(sinew_errand *errand) {
    renewal *r = (renewal *)errand;
    const sinew_shelf *bucket = &r->cluster->leases;
    r->outcome = r->life != 0 || sinew_numbers_check(bucket, r->born, &r->error) ? write_key(r) : SINEW_FAILED;
    sinew_error left_to_the_next;
    if (r->outcome == SINEW_DONE && r->wants_block)
        sinew_numbers_take(bucket, &r->born, &r->block, &left_to_the_next);
}

static void count_renewal(sinew_cluster *cluster, const renewal *r) {
    sinew_lease *lease = &cluster->lease;
    uint64_t interval = cluster->settings.lease_ms / RENEWALS;
    lease->renewed_at = r->sent_at;
    lease->next_try = r->sent_at + (interval < LONGEST_INTERVAL_MS ? interval : LONGEST_INTERVAL_MS);
    lease->error.code = SINEW_OK;
    if (lease->life != 0)
        return;
    lease->life = r->revision;
    sinew_log(SINEW_LOG_INFO, "node %" PRIu32 " is in the cluster \"%s\"", lease->node, cluster->settings.name);
    sinew_peers_meet_all(cluster);
}

static void take_renewal(sinew_errand *errand) {
    renewal *r = (renewal *)errand;
    sinew_cluster *cluster = r->cluster;
    sinew_lease *lease = &cluster->lease;
    lease->is_renewing = false;
    lease->revision = r->revision;
    lease->spare_block = r->block ? r->block : lease->spare_block;
    lease->has_resigned = !r->value.data;
    bool counts = !cluster->is_stopped && !lease->has_resigned && r->life == lease->life;
    if (counts && r->outcome == SINEW_DONE)
        count_renewal(cluster, r);
    else if (counts && r->outcome == SINEW_NONE)
        sinew_lease_give_up(cluster, "the other nodes have given it up");
    else if (counts)
        lease->error = r->error;
    sinew_buffer_free(&r->value);
    free(r);
}

static void measure_load(sinew_lease *lease) {
    uint64_t now = uv_hrtime();
    uint64_t tick_time = atomic_load(&sinew_all_ticks.tick_time);
    double share = (double)(tick_time - lease->tick_time) / (double)(now - lease->measured_at + 1);
    lease->load += (share / uv_available_parallelism() - lease->load) / 2;
    lease->tick_time = tick_time;
    lease->measured_at = now;
}

sinew_node_record sinew_lease_record(const sinew_cluster *cluster) {
    return (sinew_node_record){
        .life = cluster->lease.life,
        .lease_ms = cluster->settings.lease_ms,
        .name = cluster->settings.node_name,
        .relay = cluster->settings.is_relay,
        .draining = cluster->draining_since != 0,
        .load = round(cluster->lease.load * 1000) / 1000,
    };
}

static void start_renewal(sinew_cluster *cluster, uint64_t now) {
    sinew_lease *lease = &cluster->lease;
    renewal *r = sinew_alloc(1, sizeof *r);
    *r = (renewal){{renew, take_renewal}, cluster,        sinew_node_key(lease->node), .life = lease->life,
                   .born = lease->born,   .sent_at = now, .revision = lease->revision};
    r->wants_block = lease->spare_block == 0 && (lease->last_topic & (1U << (BLOCK_BITS - 2)));
    measure_load(lease);
    const sinew_node_record own = sinew_lease_record(cluster);
    if (!lease->is_resigning)
        sinew_node_record_write(&own, &r->value);
    lease->is_renewing = true;
    lease->next_try = now + RETRY_MS;
    sinew_errands_add(cluster->renewing, &r->errand);
}

bool sinew_lease_is_held(const sinew_cluster *cluster, uint64_t now) {
    return cluster->lease.life != 0 && now < cluster->lease.renewed_at + cluster->settings.lease_ms * 9 / 10;
}

bool sinew_lease_is_at_risk(const sinew_cluster *cluster, uint64_t now) {
    return now >= cluster->lease.renewed_at + cluster->settings.lease_ms / 2;
}

bool sinew_lease_check_ended(const sinew_shelf *leases, uint32_t node, uint64_t life) {
    sinew_error err;
    sinew_bucket_entry *entry = sinew_bucket_get(leases, sinew_node_key(node).text, &err);
    if (!entry)
        return false;
    sinew_node_record read;
    cJSON *json = sinew_node_record_read(entry, &read);
    bool has_ended = !entry->value || (json && read.life != life);
    cJSON_Delete(json);
    sinew_bucket_entry_free(entry);
    return has_ended;
}

void sinew_lease_give_up(sinew_cluster *cluster, const char *why) {
    if (why)
        sinew_log(SINEW_LOG_WARNING, "this node stops its rooms, and will join again: %s", why);
    cluster->lease.life = 0;
    sinew_peers_forget_all(cluster);
}

void sinew_lease_tend(sinew_cluster *cluster, uint64_t now) {
    sinew_lease *lease = &cluster->lease;
    if (lease->life != 0 && !sinew_lease_is_held(cluster, now))
        sinew_lease_give_up(cluster, "its lease could not be renewed in time");
    /* A node that no letter can reach must not look alive. */
    bool is_due = now >= lease->next_try && cluster->courier.broker.is_connected;
    if (!lease->is_renewing && !lease->has_resigned && (is_due || lease->is_resigning))
        start_renewal(cluster, now);
}
