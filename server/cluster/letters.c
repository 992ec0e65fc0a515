#include "server/cluster/letters.h"

#include "server/cluster/host.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

/* Nothing leaves a node whose lease has run out, even if it was frozen and has yet to notice. */
static void send_all(uv_idle_t *next_turn) {
    sinew_cluster *cluster = next_turn->data;
    uv_idle_stop(next_turn);
    uint64_t now = sinew_cluster_now();
    if (sinew_lease_is_held(cluster, now))
        sinew_peers_flush(cluster, now);
}

static sinew_packer begin(sinew_peer *to, sinew_letter_kind kind) {
    sinew_packer p = sinew_circuit_begin(&to->circuit);
    sinew_pack_whole(&p, kind, SINEW_LAST_LETTER);
    return p;
}

sinew_packer sinew_letter_begin(sinew_peer *to, sinew_letter_kind kind, uint64_t room, uint64_t fence) {
    sinew_packer p = begin(to, kind);
    sinew_pack_whole(&p, room, UINT64_MAX);
    sinew_pack_whole(&p, fence, UINT64_MAX);
    return p;
}

void sinew_letter_end(sinew_peer *to) {
    sinew_circuit_end(&to->circuit);
    if (!to->cluster->is_stopped)
        uv_idle_start(&to->cluster->next_turn, send_all);
}

void sinew_letter_send(sinew_peer *to, sinew_letter_kind kind, uint64_t value) {
    sinew_packer p = begin(to, kind);
    sinew_pack_whole(&p, value, UINT64_MAX);
    sinew_letter_end(to);
}

static void take_about_room(sinew_peer *from, sinew_letter_kind kind, sinew_packer *letter) {
    uint64_t id = sinew_pack_whole(letter, 0, UINT64_MAX);
    uint64_t fence = sinew_pack_whole(letter, 0, UINT64_MAX);
    if (letter->broken)
        return;
    if (kind == SINEW_LETTER_READY) {
        sinew_route_take_offer(sinew_shared_room_of(from->cluster, id), from, fence);
        return;
    }
    sinew_shared_room *room = sinew_shared_room_find(from->cluster, id);
    bool is_for_host = room && room->host && room->host->fence == fence;
    if (kind == SINEW_LETTER_ATTACH && is_for_host)
        sinew_host_attach(room->host, from, letter);
    else if (kind == SINEW_LETTER_COMMANDS && is_for_host)
        sinew_host_take_commands(room->host, from, letter);
    else if (kind > SINEW_LETTER_READY && room)
        sinew_route_take_letter(room, from, fence, kind, letter);
}

void sinew_letter_take(void *user, sinew_packer *letter) {
    sinew_peer *from = user;
    sinew_letter_kind kind = (sinew_letter_kind)sinew_pack_whole(letter, 0, SINEW_LAST_LETTER);
    if (letter->broken)
        return;
    if (kind == SINEW_LETTER_LOOK)
        sinew_follower_look(&from->cluster->lease_news);
    else if (kind == SINEW_LETTER_CATCH_UP)
        sinew_catalog_catch_up_for(from, sinew_pack_whole(letter, 0, UINT64_MAX));
    else if (kind == SINEW_LETTER_CAUGHT_UP)
        sinew_catalog_note_caught_up(from, sinew_pack_whole(letter, 0, UINT64_MAX));
    else
        take_about_room(from, kind, letter);
}
