#include "server/cluster/shared_room.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/wall_clock.h"
#include "server/cluster/host.h"
#include "server/cluster/node.h"

sinew_shared_room *sinew_shared_room_find(const sinew_cluster *cluster, uint64_t id) {
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, id);
    return sinew_map_get(&cluster->room_ids, key);
}

sinew_shared_room *sinew_shared_room_of(sinew_cluster *cluster, uint64_t id) {
    sinew_shared_room *room = sinew_shared_room_find(cluster, id);
    if (room)
        return room;
    room = sinew_alloc(1, sizeof *room);
    *room = (sinew_shared_room){{sinew_route_submit, sinew_route_close}, cluster, id};
    snprintf(room->key, sizeof room->key, "%" PRIu64, id);
    room->route.ownerless_since = sinew_cluster_now();
    sinew_list_add(&cluster->rooms, room);
    sinew_map_put(&cluster->room_ids, room->key, room);
    return room;
}

sinew_room_link *sinew_shared_room_open(sinew_cluster_hooks *hooks) {
    sinew_cluster *cluster = (sinew_cluster *)hooks;
    sinew_shared_room *room = sinew_shared_room_of(cluster, (uint64_t)cluster->lease.node << 32 | ++cluster->last_room);
    room->route.is_open = true;
    room->born_ms = sinew_wall_ms();
    /* So that it is the last on every node, whatever their clocks say. */
    const sinew_list *others = &cluster->server->rooms;
    const sinew_room_handle *last = others->count > 0 ? others->items[others->count - 1] : NULL;
    if (last && ((const sinew_shared_room *)last->link)->born_ms >= room->born_ms)
        room->born_ms = ((const sinew_shared_room *)last->link)->born_ms + 1;
    return &room->link;
}

sinew_room_handle *sinew_shared_room_handle(const sinew_shared_room *room) {
    sinew_room_handle *handle = room->name ? sinew_map_get(&room->cluster->server->room_names, room->name) : NULL;
    return handle && handle->link == &room->link ? handle : NULL;
}

sinew_peer *sinew_shared_room_owner(const sinew_shared_room *room) {
    return room->owner.fence != 0 ? sinew_peers_find(room->cluster, room->owner.node, room->owner.life) : NULL;
}

static void free_room(sinew_shared_room *room) {
    sinew_map_remove(&room->cluster->room_ids, room->key);
    sinew_route_free(room);
    free(room->name);
    free(room);
}

void sinew_shared_rooms_tend(sinew_cluster *cluster, uint64_t now) {
    /* Answering a call may start another, which adds a room. */
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        sinew_host_tend_room(cluster->rooms.items[i], now);
        sinew_route_tend(cluster->rooms.items[i], now);
    }
    for (size_t i = cluster->rooms.count; i-- > 0;) {
        sinew_shared_room *room = cluster->rooms.items[i];
        if (room->is_listed || room->owner.fence != 0 || room->host || !sinew_route_is_over(&room->route))
            continue;
        sinew_list_remove_at(&cluster->rooms, i);
        free_room(room);
    }
}

void sinew_shared_rooms_meet_peer(sinew_cluster *cluster, sinew_peer *peer) {
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        const sinew_shared_room *room = cluster->rooms.items[i];
        if (room->host)
            sinew_host_greet(room->host, peer);
    }
}

void sinew_shared_rooms_lose_peer(sinew_cluster *cluster, const sinew_peer *peer) {
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        sinew_shared_room *room = cluster->rooms.items[i];
        if (room->host)
            sinew_host_lose_peer(room->host, peer);
        sinew_route_lose_peer(room, peer);
    }
}

void sinew_shared_rooms_abandon(sinew_cluster *cluster) {
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        sinew_shared_room *room = cluster->rooms.items[i];
        if (room->host)
            sinew_host_abandon(room->host);
    }
}

void sinew_shared_rooms_stop(sinew_cluster *cluster) {
    for (size_t i = 0; i < cluster->rooms.count; i++)
        sinew_route_stop(cluster->rooms.items[i]);
}

void sinew_shared_rooms_free(sinew_cluster *cluster) {
    for (size_t i = 0; i < cluster->rooms.count; i++)
        free_room(cluster->rooms.items[i]);
    sinew_list_free(&cluster->rooms);
    sinew_map_free(&cluster->room_ids);
}
