/* A host's life, from its claim until it lets go of the room. */
#include "server/cluster/host.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/base/log.h"
#include "server/cluster/node.h"
#include "server/world/winding_down.h"

static const uint64_t settling_ms = 50; /* for the last frame of a robot's rest to leave */
static const uint64_t retry_ms = 250;

sinew_host *sinew_host_hold(sinew_host *host) {
    host->holds++;
    return host;
}

void sinew_host_let_go(sinew_host *host) {
    if (--host->holds > 0)
        return;
    sinew_host_free_storing(host);
    sinew_list_free(&host->deliveries);
    free(host);
}

static void close_room(sinew_host *host) {
    sinew_host_drop_deliveries(host);
    if (host->link)
        host->link->close(host->link);
    host->link = NULL;
}

void sinew_host_abandon(sinew_host *host) {
    close_room(host);
    sinew_host_free_audiences(host);
    host->room->host = NULL;
    host->room->trouble.code = SINEW_OK;
    host->room = NULL;
    sinew_host_let_go(host);
}

static void tell_released(const sinew_host *host, bool is_clean) {
    for (size_t i = 0; i < host->cluster->peers.count; i++) {
        sinew_peer *peer = host->cluster->peers.items[i];
        sinew_packer p = sinew_letter_begin(peer, SINEW_LETTER_RELEASED, host->id, host->fence);
        sinew_pack_bool(&p, is_clean);
        sinew_letter_end(peer);
    }
}

void sinew_host_give_up(sinew_host *host, bool is_clean) {
    tell_released(host, is_clean);
    host->room->next_try = sinew_cluster_now() + retry_ms;
    sinew_host_abandon(host);
}

void sinew_host_tell(sinew_host *host, sinew_command *command) {
    sinew_command_queue one = {0};
    sinew_command_queue_add(&one, command);
    host->link->submit(host->link, &one);
}

static void set_wound_down(sinew_host *host, bool is_wound_down) {
    if (host->is_wound_down != is_wound_down)
        sinew_host_tell(host, sinew_winding_down_command(host->room->name, !is_wound_down));
    host->is_wound_down = is_wound_down;
}

typedef struct release {
    sinew_errand errand;
    sinew_host *host;
} release;

/* If either fails, the end of this node's lease or the sweeper sees to it. */
static void delete_key(sinew_errand *errand) {
    const sinew_host *host = ((release *)errand)->host;
    sinew_error passed_over;
    if (host->is_removed)
        sinew_shelf_clear(&host->cluster->logs, host->log.subject.text, 0, UINT64_MAX);
    const sinew_subject key = sinew_owner_key(host->log.subject.text);
    sinew_bucket_update(&host->cluster->leases, key.text, NULL, &(uint64_t){host->fence}, &passed_over);
}

static void finish_release(sinew_errand *errand) {
    sinew_host *host = ((release *)errand)->host;
    const sinew_shared_room *room = host->room;
    sinew_host_let_go(host);
    if (room) {
        sinew_peers_nudge(room->cluster);
        sinew_host_abandon(room->host);
    }
    free(errand);
}

static void start_release(sinew_host *host) {
    if (host->is_removed)
        sinew_host_tell_stored(host, UINT64_MAX, NULL);
    else
        sinew_log(SINEW_LOG_INFO, "room \"%s\" is handed over", host->room->name);
    tell_released(host, true);
    host->phase = SINEW_HOST_RELEASING;
    host->room->finished_fence = host->fence;
    release *job = sinew_alloc(1, sizeof *job);
    *job = (release){{delete_key, finish_release}, sinew_host_hold(host)};
    sinew_errands_add(host->cluster->log_errands, &job->errand);
}

static void tend_braking(sinew_host *host, uint64_t now) {
    bool owes_rest = atomic_load(&sinew_runtime_vitals(host->link)->owes_rest);
    bool time_is_up = now >= host->cluster->draining_since + (uint64_t)sinew_limit_value(SINEW_LIMIT_STOP_TIME);
    if (owes_rest && time_is_up)
        sinew_log(SINEW_LOG_WARNING, "room \"%s\": its robots were not seen at rest within --max-stop-time",
                  host->room->name);
    if (owes_rest)
        host->closes_at = now + settling_ms;
    if (time_is_up || now >= host->closes_at) {
        host->phase = SINEW_HOST_CLOSING;
        close_room(host);
    }
}

static void tend_running(sinew_host *host, uint64_t now) {
    sinew_cluster *cluster = host->cluster;
    if (!host->room->is_listed) {
        host->is_removed = true;
        host->phase = SINEW_HOST_CLOSING;
        close_room(host);
        return;
    }
    set_wound_down(host, cluster->draining_since != 0 || sinew_lease_is_at_risk(cluster, now));
    sinew_host_deliver(host);
    sinew_host_tend_audiences(host, now);
    if (cluster->draining_since != 0)
        host->phase = SINEW_HOST_BRAKING;
    if (host->phase == SINEW_HOST_BRAKING)
        tend_braking(host, now);
}

static void tend(sinew_host *host, uint64_t now) {
    if (host->phase != SINEW_HOST_RELEASING && host->room->owner.fence != host->fence) {
        sinew_host_give_up(host, false);
        return;
    }
    if (host->phase == SINEW_HOST_SERVING || host->phase == SINEW_HOST_BRAKING)
        tend_running(host, now);
    if (host->phase < SINEW_HOST_SERVING || host->phase == SINEW_HOST_RELEASING)
        return;
    sinew_host_store(host, now);
    bool has_said_all = host->phase == SINEW_HOST_CLOSING && !host->is_running && host->unanswered == 0;
    if (has_said_all && !host->is_storing && (host->is_removed || !sinew_host_is_behind(host)))
        start_release(host);
}

static bool is_to_start(const sinew_shared_room *room, uint64_t now) {
    const sinew_cluster *cluster = room->cluster;
    bool is_ours = room->owner.node == cluster->lease.node && sinew_shared_room_owner(room);
    return is_ours && room->owner.fence != room->finished_fence && now >= room->next_try && room->is_listed &&
           cluster->draining_since == 0 && sinew_shared_room_handle(room);
}

void sinew_host_tend_room(sinew_shared_room *room, uint64_t now) {
    if (room->host) {
        tend(room->host, now);
    } else if (is_to_start(room, now)) {
        sinew_host *host = room->host = sinew_alloc(1, sizeof *host);
        *host = (sinew_host){room->cluster, room, 1, room->id, room->owner.fence};
        host->log = (sinew_room_log){&room->cluster->logs, sinew_subject_of("%s", room->key), host->fence};
        sinew_host_start_claim(host);
    }
}
