#include "server/cluster/sweeper.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/cluster/models.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

enum {
    LEASES_BETWEEN_SWEEPS = 10
};

static bool has_text(const sinew_list *texts, const char *text) {
    for (size_t i = 0; i < texts->count; i++) {
        if (strcmp(texts->items[i], text) == 0)
            return true;
    }
    return false;
}

/* An object that has grown since the last sweep is still being written, or has been written anew. */
static bool is_at_rest(const sinew_shelf *shelf, const char *subject, uint64_t last) {
    natsMsg *later = NULL;
    sinew_error passed_over;
    sinew_outcome outcome = sinew_shelf_next(shelf, subject, last, &later, &passed_over);
    natsMsg_Destroy(later);
    return outcome == SINEW_NONE;
}

static void sweep_shelf(const sinew_sweeper *sweeper, const sinew_shelf *shelf, sinew_suspects *suspects) {
    sinew_list subjects = {0};
    sinew_suspects now = {0};
    sinew_error passed_over;
    sinew_shelf_list(shelf, &subjects, &now.last, &passed_over);
    for (size_t i = 0; i < subjects.count; i++) {
        const char *subject = subjects.items[i];
        const sinew_digest hash = sinew_models_hash_of(subject);
        const char *name = shelf == &sweeper->cluster->models ? hash.text : subject;
        if (!*name || sinew_map_get(&sweeper->needed, name))
            continue;
        if (has_text(&suspects->subjects, subject) && is_at_rest(shelf, subject, suspects->last))
            sinew_shelf_clear(shelf, subject, 0, suspects->last);
        else
            sinew_list_add(&now.subjects, sinew_copy_text(subject));
    }
    sinew_list_free_all(&subjects);
    sinew_list_free_all(&suspects->subjects);
    *suspects = now;
}

static void sweep(sinew_errand *errand) {
    sinew_sweeper *sweeper = (sinew_sweeper *)errand;
    const sinew_cluster *cluster = sweeper->cluster;
    sweep_shelf(sweeper, &cluster->models, &sweeper->models);
    sweep_shelf(sweeper, &cluster->logs, &sweeper->logs);
    for (size_t i = 0; i < sweeper->owners.count; i++) {
        sinew_bucket_entry *owner = sweeper->owners.items[i];
        sinew_error passed_over;
        sinew_bucket_update(&cluster->leases, owner->key, NULL, &owner->revision, &passed_over);
        sinew_bucket_entry_free(owner);
    }
    sinew_list_free(&sweeper->owners);
}

static void finish_sweep(sinew_errand *errand) {
    sinew_sweeper *sweeper = (sinew_sweeper *)errand;
    sinew_name_set_free(&sweeper->needed);
    sweeper->is_busy = false;
}

static void look_over_rooms(sinew_cluster *cluster) {
    for (size_t i = 0; i < cluster->rooms.count; i++) {
        sinew_shared_room *room = cluster->rooms.items[i];
        if (room->is_listed)
            sinew_name_set_add(&cluster->sweeper.needed, room->key);
        if (!room->is_listed && room->is_suspect && room->owner.fence != 0) {
            sinew_bucket_entry *owner = sinew_alloc(1, sizeof *owner);
            owner->key = sinew_copy_text(sinew_owner_key(room->key).text);
            owner->revision = room->owner.fence;
            sinew_list_add(&cluster->sweeper.owners, owner);
        }
        room->is_suspect = !room->is_listed;
    }
}

static void look_over_listings(sinew_cluster *cluster) {
    sinew_catalog *catalog = &cluster->catalog;
    for (size_t i = 0; i < catalog->listings.count; i++) {
        sinew_listing *listing = catalog->listings.items[i];
        sinew_name_set_add(&cluster->sweeper.needed, sinew_listing_hash(listing->key, listing->stored).text);
        const sinew_shared_room *room = sinew_shared_room_find(cluster, listing->room);
        bool is_stray =
            listing->kind == SINEW_LISTING_USE && listing->stored && !listing->local && !(room && room->is_listed);
        if (is_stray && listing->is_suspect)
            catalog->has_dirt = listing->is_dirty = true;
        listing->is_suspect = is_stray;
    }
}

/* Only a node that has just read the whole catalog may judge what is needed. */
static bool is_up_to_date(const sinew_cluster *cluster) {
    const sinew_follower *news = &cluster->catalog.news;
    return !news->is_busy && !news->has_failed && news->last_read + 2 >= time(NULL);
}

void sinew_sweeper_tend(sinew_cluster *cluster, uint64_t now) {
    sinew_sweeper *sweeper = &cluster->sweeper;
    bool is_ours = sinew_placement_is_ours(cluster);
    if (is_ours && (sweeper->is_busy || now < sweeper->next_sweep || !is_up_to_date(cluster)))
        return;
    sweeper->next_sweep = now + LEASES_BETWEEN_SWEEPS * cluster->settings.lease_ms;
    if (!is_ours)
        return;
    look_over_rooms(cluster);
    look_over_listings(cluster);
    sweeper->errand = (sinew_errand){sweep, finish_sweep};
    sweeper->cluster = cluster;
    sweeper->is_busy = true;
    sinew_errands_add(cluster->tidying, &sweeper->errand);
}

void sinew_sweeper_free(sinew_sweeper *sweeper) {
    sinew_list_free_all(&sweeper->models.subjects);
    sinew_list_free_all(&sweeper->logs.subjects);
}
