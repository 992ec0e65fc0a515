/* A node's start and end, and the timer that keeps its parts going. */
#include "server/cluster/cluster.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/base/log.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

enum {
    TIMER_MS = 20,
    LOOKS = 20, /* at the buckets, in a lease's length */
    LONGEST_LOOK_MS = 250,
    LOG_THREADS = 4,
    READING_TRIES = 20,
    SETTLING_MS = 60000,
    HANDING_OVER_MS = 5000, /* beyond --max-stop-time */
    LAST_LETTERS_MS = 500,
};

uint64_t sinew_cluster_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void sinew_cluster_tend(sinew_cluster *cluster) {
    if (!uv_is_active((uv_handle_t *)&cluster->timer))
        return;
    uint64_t now = sinew_cluster_now();
    sinew_lease_tend(cluster, now);
    sinew_catalog_tend(cluster, now);
    sinew_placement_tend(cluster, now);
    sinew_shared_rooms_tend(cluster, now);
}

static void on_timer(uv_timer_t *timer) {
    sinew_cluster *cluster = timer->data;
    sinew_cluster_tend(cluster);
    uint64_t now = sinew_cluster_now();
    sinew_peers_tend(cluster, now);
    sinew_sweeper_tend(cluster, now);
    sinew_cluster_check_health(cluster, now);
    if (now < cluster->next_look)
        return;
    uint64_t interval = cluster->settings.lease_ms / LOOKS;
    cluster->next_look = now + (interval < LONGEST_LOOK_MS ? interval : LONGEST_LOOK_MS);
    sinew_follower_look(&cluster->lease_news);
    sinew_follower_look(&cluster->catalog.news);
}

static void hear_of_leases(void *user) {
    sinew_cluster *cluster = user;
    const sinew_list *news = &cluster->lease_news.news;
    for (size_t i = 0; i < news->count; i++) {
        sinew_peers_note(cluster, news->items[i]);
        sinew_placement_note(cluster, news->items[i]);
    }
    sinew_follower_accept(&cluster->lease_news);
    sinew_cluster_tend(cluster);
}

static uint32_t take_topic_id(sinew_cluster_hooks *hooks) {
    return sinew_lease_take_topic_id(&((sinew_cluster *)hooks)->lease);
}

static bool admit(sinew_cluster_hooks *hooks, const sinew_method *method, sinew_error *err) {
    const sinew_cluster *cluster = (const sinew_cluster *)hooks;
    if (method->effect != SINEW_EFFECT_DURABLE || method->scope != SINEW_SCOPE_SERVER)
        return true;
    return (sinew_lease_is_held(cluster, sinew_cluster_now()) && cluster->broker.is_connected) ||
           sinew_fail(err, SINEW_ERROR_BAD_STATE,
                      "no room or rig can change while this node is out of touch with the broker");
}

static void drain(sinew_cluster_hooks *hooks) {
    sinew_cluster *cluster = (sinew_cluster *)hooks;
    cluster->draining_since = sinew_cluster_now();
    cluster->lease.next_try = 0;
    sinew_lease_tend(cluster, cluster->draining_since);
}

static bool has_hosts(const sinew_cluster *cluster) {
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        if (((const sinew_shared_room *)cluster->rooms.items[i])->host)
            return true;
    }
    return false;
}

static bool has_letters_out(const sinew_cluster *cluster) {
    for (size_t i = 0; i < cluster->peers.count; i++) {
        if (sinew_circuit_backlog(&((const sinew_peer *)cluster->peers.items[i])->circuit) > 0)
            return true;
    }
    return false;
}

static bool has_left(sinew_cluster_hooks *hooks, bool calls_are_done) {
    sinew_cluster *cluster = (sinew_cluster *)hooks;
    uint64_t now = sinew_cluster_now();
    if (cluster->lease.life == 0 || cluster->lease.has_resigned)
        return true;
    if (now >= cluster->draining_since + (uint64_t)sinew_limit_value(SINEW_LIMIT_STOP_TIME) + HANDING_OVER_MS) {
        sinew_log(SINEW_LOG_WARNING, "not every room was handed over in time; the rest move when the lease runs out");
        return true;
    }
    sinew_cluster_tend(cluster);
    if (has_hosts(cluster) || !calls_are_done)
        return false;
    cluster->drained_at = cluster->drained_at ? cluster->drained_at : now;
    if (!has_letters_out(cluster) || now >= cluster->drained_at + LAST_LETTERS_MS)
        cluster->lease.is_resigning = true;
    return false;
}

static void stop(sinew_cluster_hooks *hooks) {
    sinew_cluster *cluster = (sinew_cluster *)hooks;
    cluster->is_stopped = true;
    uv_close((uv_handle_t *)&cluster->timer, NULL);
    uv_close((uv_handle_t *)&cluster->next_turn, NULL);
    sinew_follower_stop(&cluster->lease_news);
    sinew_lease_give_up(cluster, NULL);
    sinew_catalog_stop(cluster);
    sinew_clients_resume(cluster->server);
    sinew_shared_rooms_stop(cluster);

    sinew_broker_close(&cluster->broker);
    sinew_courier_stop(&cluster->courier);
    sinew_errands_stop(cluster->renewing);
    sinew_errands_stop(cluster->lease_errands);
    sinew_errands_stop(cluster->catalog_errands);
    sinew_errands_stop(cluster->log_errands);
    sinew_errands_stop(cluster->tidying);
    sinew_broker_free(&cluster->broker);
}

static void free_cluster(sinew_cluster_hooks *hooks) {
    sinew_cluster *cluster = (sinew_cluster *)hooks;
    sinew_broker_end_library();
    sinew_shared_rooms_free(cluster);
    sinew_catalog_free(&cluster->catalog);
    sinew_follower_free(&cluster->lease_news);
    sinew_sweeper_free(&cluster->sweeper);
    sinew_list_free(&cluster->peers);
    free(cluster);
}

static bool open_shelves(sinew_cluster *cluster, sinew_error *err) {
    sinew_broker *broker = &cluster->broker;
    return sinew_broker_connect(broker, &cluster->settings, "store", err) &&
           sinew_shelf_open(&cluster->leases, broker, SINEW_SHELF_BUCKET, "leases", err) &&
           sinew_shelf_open(&cluster->names, broker, SINEW_SHELF_BUCKET, "catalog", err) &&
           sinew_shelf_open(&cluster->models, broker, SINEW_SHELF_OBJECTS, "models", err) &&
           sinew_shelf_open(&cluster->logs, broker, SINEW_SHELF_LOG, "rooms", err);
}

static bool start_threads(sinew_cluster *cluster, sinew_error *err) {
    uv_loop_t *loop = cluster->server->loop;
    cluster->renewing = sinew_errands_start(loop, 1, "sinew-lease", err);
    cluster->lease_errands = sinew_errands_start(loop, 2, "sinew-nodes", err);
    cluster->catalog_errands = sinew_errands_start(loop, 1, "sinew-catalog", err);
    cluster->log_errands = sinew_errands_start(loop, LOG_THREADS, "sinew-logs", err);
    cluster->tidying = sinew_errands_start(loop, 1, "sinew-tidy", err);
    sinew_follower_start(&cluster->lease_news, &cluster->leases, cluster->lease_errands, hear_of_leases, cluster);
    cluster->lease_news.reads_in_rounds = true;
    sinew_catalog_start(cluster);
    return cluster->renewing && cluster->lease_errands && cluster->catalog_errands && cluster->log_errands &&
           cluster->tidying;
}

/* A stream that has just been made may not answer at first. */
static bool read_catalog(sinew_cluster *cluster, sinew_error *err) {
    sinew_catalog *catalog = &cluster->catalog;
    for (int tries = 0; tries < READING_TRIES; tries++, uv_sleep(LONGEST_LOOK_MS)) {
        if (catalog->must_fetch_again)
            sinew_catalog_hear(cluster);
        else
            sinew_follower_look(&catalog->news);
        sinew_errands_finish(cluster->catalog_errands);
        if (!catalog->news.has_failed && !catalog->must_fetch_again)
            return true;
    }
    *err = catalog->must_fetch_again ? catalog->error : catalog->news.error;
    return sinew_fail_in(err, "reading the catalog");
}

bool sinew_cluster_join(sinew_server *server, const sinew_cluster_settings *settings, sinew_error *err) {
    sinew_cluster *cluster = sinew_alloc(1, sizeof *cluster);
    *cluster = (sinew_cluster){
        .hooks = {sinew_shared_room_open, take_topic_id, admit, sinew_catalog_hold_call, drain, has_left, stop,
                  free_cluster, sinew_cluster_describe, sinew_cluster_write_metrics},
        .server = server,
        .runtime = server->runtime,
        .settings = *settings,
        .timer.data = cluster,
        .next_turn.data = cluster,
    };
    server->cluster = &cluster->hooks;
    server->is_joining = true;
    uv_timer_init(server->loop, &cluster->timer);
    uv_idle_init(server->loop, &cluster->next_turn);
    if (!start_threads(cluster, err))
        return false;
    bool joined = open_shelves(cluster, err) && read_catalog(cluster, err) && sinew_lease_prepare(cluster, err) &&
                  sinew_courier_start(&cluster->courier, server->loop, &cluster->settings, cluster->lease.node,
                                      sinew_peers_take_packet, cluster, err);
    if (!joined)
        return sinew_fail_in(err, "cannot use the broker");
    if (sinew_shelf_has_frail_copies(&cluster->leases))
        sinew_log(SINEW_LOG_WARNING, "the broker is several servers of NATS 2.9, and one that crashes may come back "
                                     "with a wrong copy; use NATS 2.10.19 or later");
    /* A renewal that is lost must leave time for another. */
    cluster->leases.patience_ms = (int64_t)settings->lease_ms / 3;
    server->last_client = (uint64_t)cluster->lease.node << 32;
    return true;
}

static bool is_settled(sinew_cluster *cluster) {
    if (cluster->lease.life == 0 || cluster->lease_news.accepted < cluster->lease.life ||
        !sinew_catalog_is_settled(cluster))
        return false;
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        const sinew_shared_room *room = cluster->rooms.items[i];
        if (room->id >> 32 == cluster->lease.node && sinew_route_is_busy(&room->route))
            return false;
    }
    return true;
}

bool sinew_cluster_settle(sinew_server *server, sinew_error *err) {
    sinew_cluster *cluster = (sinew_cluster *)server->cluster;
    /* From here on a log that is not read would cost the lease. */
    sinew_log_detach();
    uv_timer_start(&cluster->timer, on_timer, 0, TIMER_MS);
    uint64_t start = sinew_cluster_now();
    for (size_t i = 0; i < cluster->rooms.count; i++)
        ((sinew_shared_room *)cluster->rooms.items[i])->route.ownerless_since = start;
    while (!server->shutdown.has_begun && !is_settled(cluster)) {
        if (sinew_cluster_now() > start + SETTLING_MS) {
            const sinew_error *cause = cluster->lease.life == 0 ? &cluster->lease.error : &cluster->catalog.error;
            return sinew_fail(err, SINEW_ERROR_BAD_STATE, "cannot join the cluster: %s",
                              cause->code != SINEW_OK ? cause->message : "it does not answer");
        }
        uv_run(server->loop, UV_RUN_ONCE);
    }
    server->is_joining = false;
    return true;
}
