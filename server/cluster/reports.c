/* What a node tells of its cluster: cluster.describe, /metrics and /healthz. */
#include "server/base/faults.h"
#include "server/base/metrics.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"
#include "server/world/describe.h"

static cJSON *describe_peer(const sinew_peer *peer, const sinew_grant *grant) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "node", peer->node);
    cJSON_AddItemToObject(json, "name", sinew_text_or_null(peer->name));
    cJSON_AddBoolToObject(json, "relay", peer->is_relay);
    cJSON_AddBoolToObject(json, "draining", peer->is_draining);
    cJSON_AddNumberToObject(json, "load", peer->load);
    cJSON *rooms = cJSON_AddArrayToObject(json, "rooms");
    const sinew_list *handles = &peer->cluster->server->rooms;
    for (size_t i = 0; i < handles->count; i++) {
        const sinew_room_handle *handle = handles->items[i];
        const sinew_route *route = &((const sinew_shared_room *)handle->link)->route;
        if (route->owner != peer || !sinew_grant_has_room(grant, handle->name))
            continue;
        cJSON *room = cJSON_CreateObject();
        cJSON_AddStringToObject(room, "room", handle->name);
        cJSON_AddNumberToObject(room, "fence", (double)route->fence);
        cJSON_AddItemToArray(rooms, room);
    }
    return json;
}

cJSON *sinew_cluster_describe(sinew_cluster_hooks *hooks, const sinew_grant *grant) {
    const sinew_cluster *cluster = (const sinew_cluster *)hooks;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "node", cluster->lease.node);
    cJSON *nodes = cJSON_AddArrayToObject(json, "nodes");
    for (size_t i = 0; i < cluster->peers.count; i++)
        cJSON_AddItemToArray(nodes, describe_peer(cluster->peers.items[i], grant));
    return json;
}

void sinew_cluster_write_metrics(sinew_cluster_hooks *hooks, sinew_buffer *out) {
    const sinew_cluster *cluster = (const sinew_cluster *)hooks;
    double owned = 0;
    double stopped = 0;
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        const sinew_shared_room *room = cluster->rooms.items[i];
        owned += room->host != NULL;
        stopped += room->is_listed && !room->route.owner;
    }
    sinew_metric_write(out, "sinew_cluster_nodes", "gauge", "Nodes that hold a lease.", (double)cluster->peers.count);
    sinew_metric_write(out, "sinew_cluster_rooms_owned", "gauge", "Rooms that run on this node.", owned);
    sinew_metric_write(out, "sinew_cluster_rooms_stopped", "gauge", "Rooms that run nowhere.", stopped);
    sinew_metric_write(out, "sinew_cluster_sent_bytes_total", "counter", "Bytes to other nodes.",
                       (double)cluster->courier.sent_bytes);
    sinew_metric_write(out, "sinew_cluster_received_bytes_total", "counter", "Bytes from other nodes.",
                       (double)cluster->courier.received_bytes);
}

static void check_broker(const sinew_cluster *cluster, uint64_t now) {
    const sinew_lease *lease = &cluster->lease;
    const char *cause = lease->error.code != SINEW_OK ? lease->error.message : "it is slow to answer";
    if (!cluster->broker.is_connected || !cluster->courier.broker.is_connected)
        sinew_fault_raise(SINEW_FAULT_BROKER, "it is out of reach");
    else if (lease->renewed_at != 0 && !lease->has_resigned &&
             (lease->life == 0 || sinew_lease_is_at_risk(cluster, now)))
        sinew_fault_raise(SINEW_FAULT_BROKER, "this node's lease is not being renewed: %s", cause);
    else
        sinew_fault_clear(SINEW_FAULT_BROKER);
}

static void check_rooms(const sinew_cluster *cluster) {
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        const sinew_shared_room *room = cluster->rooms.items[i];
        if (room->trouble.code != SINEW_OK && room->is_listed && room->owner.life == cluster->lease.life) {
            sinew_fault_raise(SINEW_FAULT_ROOMS, "room \"%s\" %s", room->name, room->trouble.message);
            return;
        }
    }
    sinew_fault_clear(SINEW_FAULT_ROOMS);
}

void sinew_cluster_check_health(const sinew_cluster *cluster, uint64_t now) {
    check_broker(cluster, now);
    check_rooms(cluster);
    const sinew_catalog *catalog = &cluster->catalog;
    if (catalog->failing_since != 0 && now >= catalog->failing_since + cluster->settings.lease_ms)
        sinew_fault_raise(SINEW_FAULT_CATALOG, "it cannot be written: %s", catalog->error.message);
    else
        sinew_fault_clear(SINEW_FAULT_CATALOG);
}
