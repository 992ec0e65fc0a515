/* Calls that wait until the catalog has their changes, and every node has read those. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/cluster/letters.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

typedef struct held_call {
    sinew_call *call;
    sinew_list listings; /* each is held */
    size_t conflicts;    /* these two are theirs, when it began to wait */
    size_t refusals;
    uint64_t revision;   /* that every node must have, at least */
    uint64_t written_at; /* when they were all found written, or 0 */
} held_call;

static bool is_written(const sinew_listing *listing) {
    return !listing->is_dirty && !listing->is_writing;
}

/* Another call may have been the first to give the room that rig. */
static void add_unwritten_uses(const sinew_cluster *cluster, const sinew_command *command, sinew_list *listings) {
    size_t count = command ? sinew_command_count_models(command) : 0;
    const sinew_room_handle *handle = count > 0 ? sinew_map_get(&cluster->server->room_names, command->room) : NULL;
    for (size_t i = 0; handle && (cluster->catalog.has_dirt || cluster->catalog.is_writing) && i < count; i++) {
        const sinew_rig *rig = sinew_command_model(command, i)->rig;
        if (!rig)
            continue;
        const sinew_subject key = sinew_listing_key_of_use((const sinew_shared_room *)handle->link, rig->hash.text);
        sinew_listing *listing = sinew_map_get(&cluster->catalog.keys, key.text);
        if (listing && !is_written(listing) && !sinew_list_has(listings, listing))
            sinew_list_add(listings, listing);
    }
}

static void add_unwritten_rigs(const sinew_catalog *catalog, sinew_list *listings) {
    for (size_t i = 0; i < catalog->listings.count; i++) {
        sinew_listing *listing = catalog->listings.items[i];
        if (listing->kind == SINEW_LISTING_RIG && !is_written(listing))
            sinew_list_add(listings, listing);
    }
}

bool sinew_catalog_hold_call(sinew_cluster_hooks *hooks, sinew_call *call) {
    sinew_cluster *cluster = (sinew_cluster *)hooks;
    if (cluster->is_stopped || !call->is_durable)
        return false;
    sinew_list listings = {0};
    sinew_catalog_look_over(cluster, false, &listings);
    add_unwritten_uses(cluster, sinew_call_queued_command(call), &listings);
    /* One that changed nothing here may only repeat another, which the cluster does not have yet. */
    bool may_repeat = listings.count == 0 && (call->args || call->exchange->upload);
    if (may_repeat)
        add_unwritten_rigs(&cluster->catalog, &listings);
    uint64_t revision = may_repeat ? cluster->catalog.written : 0;
    if (listings.count == 0 && sinew_catalog_is_known(cluster, revision))
        return false;
    held_call *held = sinew_alloc(1, sizeof *held);
    *held = (held_call){call, listings, .revision = revision};
    for (size_t i = 0; i < listings.count; i++) {
        sinew_listing *listing = listings.items[i];
        listing->holds++;
        held->conflicts += listing->conflicts;
        held->refusals += listing->refusals;
    }
    sinew_list_add(&cluster->catalog.calls, held);
    sinew_catalog_write(cluster, sinew_cluster_now());
    return true;
}

bool sinew_catalog_is_known(sinew_cluster *cluster, uint64_t revision) {
    bool is_known = true;
    for (size_t i = 0; i < cluster->peers.count; i++) {
        sinew_peer *peer = cluster->peers.items[i];
        if (peer->has >= revision || peer->is_deaf)
            continue;
        is_known = false;
        if (peer->asked < revision)
            sinew_letter_send(peer, SINEW_LETTER_CATCH_UP, peer->asked = revision);
    }
    return is_known;
}

/* Whether its wait is over. If it has failed, `err` says why. */
static bool is_over(sinew_cluster *cluster, held_call *held, uint64_t now, sinew_error *err) {
    const sinew_catalog *catalog = &cluster->catalog;
    const sinew_listing *overruled = NULL;
    bool are_written = true;
    size_t conflicts = 0;
    size_t refusals = 0;
    uint64_t revision = held->revision;
    for (size_t i = 0; i < held->listings.count; i++) {
        const sinew_listing *listing = held->listings.items[i];
        are_written = are_written && is_written(listing);
        conflicts += listing->conflicts;
        refusals += listing->refusals;
        overruled = listing->conflicts > 0 ? listing : overruled;
        revision = listing->revision > revision ? listing->revision : revision;
    }
    if (refusals > held->refusals) {
        sinew_error_set(err, SINEW_ERROR_BAD_STATE, "the broker has no space for it: %s", catalog->error.message);
        return true;
    }
    if (overruled && conflicts > held->conflicts) {
        sinew_error_set(err, SINEW_ERROR_EXISTS, "the %s \"%s\" was made or changed on another node at the same moment",
                        overruled->kind == SINEW_LISTING_ROOM ? "room" : "rig", overruled->name);
        return true;
    }
    uint64_t patience = sinew_cluster_patience(cluster);
    if (are_written) {
        held->written_at = held->written_at ? held->written_at : now;
        return sinew_catalog_is_known(cluster, revision) || now > held->written_at + 2 * patience;
    }
    bool is_out_of_touch = cluster->lease.life == 0 && now > cluster->lease.renewed_at + patience;
    if (!is_out_of_touch && (catalog->failing_since == 0 || now < catalog->failing_since + cluster->settings.lease_ms))
        return false;
    sinew_error_set(err, SINEW_ERROR_INTERNAL, "the broker has not taken the change, though it may yet: %s",
                    is_out_of_touch ? "this node is out of touch with it" : catalog->error.message);
    return true;
}

static void resume(held_call *held, const sinew_error *err) {
    for (size_t i = 0; i < held->listings.count; i++)
        ((sinew_listing *)held->listings.items[i])->holds--;
    sinew_list_free(&held->listings);
    sinew_call *call = held->call;
    free(held);
    sinew_call_resume(call, err);
}

static void tell_how_far(sinew_peer *peer) {
    sinew_follower *news = &peer->cluster->catalog.news;
    if (peer->awaits > news->accepted) {
        sinew_follower_look(news);
    } else if (peer->awaits != 0) {
        sinew_letter_send(peer, SINEW_LETTER_CAUGHT_UP, news->accepted);
        peer->awaits = 0;
    }
}

void sinew_catalog_answer(sinew_cluster *cluster, uint64_t now) {
    for (size_t i = 0; i < cluster->peers.count; i++)
        tell_how_far(cluster->peers.items[i]);
    /* Resuming one may add others, after it. */
    sinew_list *calls = &cluster->catalog.calls;
    for (size_t i = 0; i < calls->count;) {
        held_call *held = calls->items[i];
        sinew_error err = {SINEW_OK};
        if (!is_over(cluster, held, now, &err)) {
            i++;
            continue;
        }
        sinew_list_remove_at(calls, i);
        resume(held, err.code == SINEW_OK ? NULL : &err);
    }
}

void sinew_catalog_catch_up_for(sinew_peer *peer, uint64_t revision) {
    peer->awaits = revision;
    tell_how_far(peer);
}

void sinew_catalog_note_caught_up(sinew_peer *peer, uint64_t revision) {
    peer->has = revision;
    sinew_catalog_answer(peer->cluster, sinew_cluster_now());
}

void sinew_catalog_stop(sinew_cluster *cluster) {
    static const sinew_error stopping = {SINEW_ERROR_BAD_STATE, "the server is stopping"};
    sinew_list *calls = &cluster->catalog.calls;
    sinew_follower_stop(&cluster->catalog.news);
    while (calls->count > 0)
        resume(calls->items[--calls->count], &stopping);
}
