/* This node's changes to the catalog, each after the rig that it needs. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/cluster/models.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

enum {
    CONFLICT_MS = 20, /* for the follower to bring the change that came first */
    RETRY_MS = 250,
    CLOSING_MS = 1000, /* that a removed room has to finish what it was asked before */
};

typedef struct change {
    sinew_listing *listing; /* the loop's; the errand reads only its key */
    char *before;
    char *value;
    sinew_rig_use use; /* to be put in the object store first, or zeroed */
    uint64_t revision;
    sinew_outcome outcome;
    bool is_refused; /* for want of space */
} change;

typedef struct writing {
    sinew_errand errand;
    sinew_cluster *cluster;
    sinew_list changes; /* owned */
    bool has_failed;
    sinew_error error;
} writing;

/* Later changes may need a rig that was refused, so they are refused with it. Deletions make space. */
static void write_changes(sinew_errand *errand) {
    writing *job = (writing *)errand;
    const sinew_cluster *cluster = job->cluster;
    bool is_full = false;
    for (size_t i = 0; !job->has_failed && i < job->changes.count; i++) {
        change *c = job->changes.items[i];
        c->is_refused = is_full && c->value;
        if (c->is_refused)
            continue;
        sinew_error err;
        if (!c->use.rig || sinew_models_put(&cluster->models, &c->use, &err))
            c->outcome =
                sinew_bucket_replace(&cluster->names, c->listing->key, c->before, c->value, &c->revision, &err);
        if (c->outcome != SINEW_FAILED)
            continue;
        job->error = err;
        c->is_refused = c->value && err.code == SINEW_ERROR_LIMIT;
        is_full = is_full || c->is_refused;
        job->has_failed = !c->is_refused;
    }
}

/* Returns whether it was made. News of a later change may have overtaken it. */
static bool take_change(sinew_cluster *cluster, change *c, sinew_list *refused) {
    sinew_catalog *catalog = &cluster->catalog;
    sinew_listing *listing = c->listing;
    bool is_made = c->outcome == SINEW_DONE;
    /* One that is refused stays so until it has been undone. */
    listing->is_writing = c->is_refused;
    if (c->is_refused)
        sinew_list_add(refused, listing);
    if (is_made && c->revision >= listing->revision) {
        sinew_listing_set_stored(cluster, listing, c->value, c->revision);
        listing->is_dirty = !sinew_bucket_values_equal(listing->local, c->value);
    }
    catalog->written = is_made && c->revision > catalog->written ? c->revision : catalog->written;
    catalog->has_dirt = catalog->has_dirt || listing->is_dirty;
    sinew_rig_use_release(&c->use);
    free(c->before);
    free(c->value);
    free(c);
    return is_made;
}

static void take_changes(sinew_errand *errand) {
    writing *job = (writing *)errand;
    sinew_cluster *cluster = job->cluster;
    sinew_catalog *catalog = &cluster->catalog;
    bool are_all_made = true;
    sinew_list refused = {0};
    for (size_t i = 0; i < job->changes.count; i++)
        are_all_made = take_change(cluster, job->changes.items[i], &refused) && are_all_made;
    if (refused.count > 0)
        sinew_catalog_undo(cluster, refused);
    uint64_t now = sinew_cluster_now();
    catalog->is_writing = false;
    catalog->next_try = are_all_made ? 0 : now + (job->has_failed ? RETRY_MS : CONFLICT_MS);
    if (job->has_failed || refused.count > 0)
        catalog->error = job->error;
    if (!job->has_failed || catalog->failing_since == 0)
        catalog->failing_since = job->has_failed ? now : 0;
    sinew_list_free(&job->changes);
    free(job);
    sinew_follower_look(&catalog->news);
    sinew_catalog_is_known(cluster, catalog->written);
    sinew_cluster_tend(cluster);
}

/* The owner would close the room as soon as it read this, with the calls before the removal still on their way. */
static bool must_wait(const sinew_cluster *cluster, const sinew_listing *listing, uint64_t now) {
    const sinew_shared_room *room = listing->stored ? sinew_shared_room_find(cluster, listing->room) : NULL;
    return room && !room->route.is_open && sinew_route_is_busy(&room->route) &&
           now < room->route.closed_at + CLOSING_MS;
}

/* A rig that the bucket names is in the object store. */
static void list_shared_rigs(const sinew_catalog *catalog, sinew_map *hashes) {
    for (size_t i = 0; i < catalog->listings.count; i++) {
        sinew_listing *listing = catalog->listings.items[i];
        if (listing->stored && listing->use.rig && !listing->is_dirty)
            sinew_map_put(hashes, listing->use.rig->hash.text, listing);
    }
}

static change *begin_change(sinew_listing *listing, sinew_map *shared_rigs) {
    change *c = sinew_alloc(1, sizeof *c);
    *c = (change){listing, listing->stored ? sinew_copy_text(listing->stored) : NULL,
                  listing->local ? sinew_copy_text(listing->local) : NULL, .revision = listing->revision,
                  .outcome = SINEW_FAILED};
    const sinew_rig *rig = listing->use.rig;
    if (rig && !sinew_map_get(shared_rigs, rig->hash.text)) {
        c->use = sinew_rig_use_retain(&listing->use);
        sinew_map_put(shared_rigs, rig->hash.text, listing);
    }
    listing->is_writing = true;
    return c;
}

void sinew_catalog_write(sinew_cluster *cluster, uint64_t now) {
    sinew_catalog *catalog = &cluster->catalog;
    if (!catalog->has_dirt || catalog->is_writing || now < catalog->next_try || cluster->lease.life == 0)
        return;
    catalog->has_dirt = false;
    sinew_map shared_rigs = {0};
    list_shared_rigs(catalog, &shared_rigs);
    sinew_list changes = {0};
    for (size_t i = 0; i < catalog->listings.count; i++) {
        sinew_listing *listing = catalog->listings.items[i];
        if (listing->is_dirty && (listing->is_writing || must_wait(cluster, listing, now)))
            catalog->has_dirt = true;
        else if (listing->is_dirty)
            sinew_list_add(&changes, begin_change(listing, &shared_rigs));
    }
    sinew_map_free(&shared_rigs);
    if (changes.count == 0) {
        catalog->failing_since = 0;
        return;
    }
    writing *job = sinew_alloc(1, sizeof *job);
    *job = (writing){{write_changes, take_changes}, cluster, changes};
    catalog->is_writing = true;
    sinew_errands_add(cluster->catalog_errands, &job->errand);
}
