/* Other nodes' changes to the catalog: their rigs are fetched, and then the server's lists are made the same. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/base/log.h"
#include "server/cluster/models.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

enum {
    RETRY_MS = 250
};

typedef struct fetching {
    sinew_errand errand;
    sinew_cluster *cluster;
    sinew_list missing; /* of hashes, owned */
    sinew_list rigs;    /* of sinew_named_rig, by hash: all that the news needs, and that can be had */
    sinew_list refused; /* of sinew_listing, if it undoes those and brings no news */
    bool has_failed;
    sinew_error error;
} fetching;

static size_t place_by_age(const sinew_server *server, const sinew_shared_room *room) {
    size_t place = server->rooms.count;
    for (; place > 0; place--) {
        const sinew_room_handle *before = server->rooms.items[place - 1];
        const sinew_shared_room *other = (const sinew_shared_room *)before->link;
        if (other->born_ms < room->born_ms || (other->born_ms == room->born_ms && other->id < room->id))
            break;
    }
    return place;
}

static void apply_room(sinew_cluster *cluster, const sinew_listing *listing, const sinew_listing_value *listed) {
    sinew_server *server = cluster->server;
    sinew_shared_room *room = listed->name ? sinew_shared_room_find(cluster, listed->id) : NULL;
    sinew_room_handle *handle = sinew_map_get(&server->room_names, listing->name);
    if (handle && (!room || handle->link != &room->link)) {
        sinew_rooms_close(server, handle);
        handle = NULL;
    }
    if (!room)
        return;
    if (!handle)
        handle = sinew_rooms_add(server, place_by_age(server, room), listed->name, &room->link);
    room->route.is_open = true;
    handle->rate = listed->rate;
    handle->manual = listed->manual;
    handle->yields = listed->yields;
    free(handle->description);
    handle->description = listed->description ? sinew_copy_text(listed->description) : NULL;
    sinew_rooms_announce(server, handle);
}

static void apply_rig(const fetching *job, const sinew_listing *listing, const sinew_listing_value *listed) {
    sinew_rigs *rigs = &job->cluster->server->rigs;
    const sinew_named_rig *content = listed->name ? sinew_named_rigs_find(&job->rigs, listed->hash) : NULL;
    if (!content) {
        sinew_error never_had_it;
        sinew_rigs_remove(rigs, listing->name, &never_had_it);
        return;
    }
    sinew_rig_use use = sinew_rig_use_retain(&content->use);
    use.units = listed->units;
    if (listed->origin) {
        sinew_blob_release(use.origin);
        use.origin = sinew_blob_copy(listed->origin, strlen(listed->origin));
    }
    sinew_rigs_impose(rigs, listed->name, &use)->yields = listed->yields;
    sinew_rig_use_release(&use);
}

static void apply_use(const fetching *job, const sinew_listing *listing) {
    const sinew_shared_room *room = sinew_shared_room_find(job->cluster, listing->room);
    sinew_room_handle *handle = room ? sinew_shared_room_handle(room) : NULL;
    const char *hash = strrchr(listing->key, '.') + 1;
    const sinew_named_rig *content = listing->stored ? sinew_named_rigs_find(&job->rigs, hash) : NULL;
    if (handle && content)
        sinew_room_note_rig(job->cluster->server, handle, content->use.rig);
    else if (handle)
        sinew_room_forget_rig(job->cluster->server, handle, hash);
}

/* Makes the server as its `stored` says. */
static void impose(const fetching *job, const sinew_listing *listing) {
    sinew_listing_value listed;
    cJSON *json = sinew_listing_read(listing->kind, listing->stored, &listed);
    if (listing->kind == SINEW_LISTING_USE)
        apply_use(job, listing);
    else if (listing->name && listing->kind == SINEW_LISTING_ROOM)
        apply_room(job->cluster, listing, &listed);
    else if (listing->name)
        apply_rig(job, listing, &listed);
    cJSON_Delete(json);
}

static void apply(const fetching *job, sinew_listing *listing, const sinew_bucket_entry *entry) {
    bool is_news = !sinew_bucket_values_equal(entry->value, listing->stored);
    sinew_listing_set_stored(job->cluster, listing, entry->value, entry->revision);
    if (!is_news)
        return;
    bool is_as_here = sinew_bucket_values_equal(entry->value, listing->local);
    listing->conflicts += listing->is_dirty && !is_as_here && !listing->yields && listing->kind != SINEW_LISTING_USE;
    listing->is_dirty = false;
    if (!is_as_here)
        impose(job, listing);
}

/* A room may have been written again after its uses, so those go last. */
static void apply_news(const fetching *job, bool uses) {
    sinew_catalog *catalog = &job->cluster->catalog;
    for (size_t i = 0; i < catalog->news.news.count; i++) {
        const sinew_bucket_entry *entry = catalog->news.news.items[i];
        sinew_listing *listing = sinew_listing_of(catalog, entry->key);
        if (listing && (listing->kind == SINEW_LISTING_USE) == uses && entry->revision > listing->revision)
            apply(job, listing, entry);
    }
}

/* One that is not there at all would hold up all later news, so this node does without it. */
static void fetch_rigs(sinew_errand *errand) {
    fetching *job = (fetching *)errand;
    for (size_t i = 0; !job->has_failed && i < job->missing.count; i++) {
        const char *hash = job->missing.items[i];
        if (sinew_named_rigs_find(&job->rigs, hash))
            continue;
        sinew_rig_use use = {0};
        sinew_outcome outcome = sinew_models_get(&job->cluster->models, hash, &use, &job->error);
        job->has_failed = outcome == SINEW_FAILED;
        if (outcome == SINEW_DONE)
            sinew_named_rigs_add(&job->rigs, hash, &use);
        else if (outcome == SINEW_NONE)
            sinew_log(SINEW_LOG_ERROR, "%s; this node does without it", job->error.message);
        sinew_rig_use_release(&use);
    }
}

static void undo_refused(const fetching *job) {
    for (size_t i = 0; i < job->refused.count; i++) {
        sinew_listing *listing = job->refused.items[i];
        listing->is_writing = listing->is_dirty = false;
        listing->refusals++;
        impose(job, listing);
    }
}

static void change_server(const fetching *job) {
    sinew_cluster *cluster = job->cluster;
    sinew_catalog_look_over(cluster, false, NULL);
    for (size_t i = 0; i < job->rigs.count; i++)
        sinew_rigs_adopt(&cluster->server->rigs, &((sinew_named_rig *)job->rigs.items[i])->use);
    if (job->refused.count > 0) {
        undo_refused(job);
    } else {
        apply_news(job, false);
        apply_news(job, true);
    }
    sinew_catalog_look_over(cluster, true, NULL);
    if (job->refused.count == 0)
        sinew_follower_accept(&cluster->catalog.news);
}

static void take_rigs(sinew_errand *errand) {
    fetching *job = (fetching *)errand;
    sinew_cluster *cluster = job->cluster;
    sinew_catalog *catalog = &cluster->catalog;
    if (job->has_failed && job->refused.count == 0) {
        catalog->must_fetch_again = true;
        catalog->next_try = sinew_cluster_now() + RETRY_MS;
        catalog->error = job->error;
    } else if (!cluster->is_stopped) {
        change_server(job);
    }
    sinew_list_free_all(&job->missing);
    sinew_named_rigs_free(&job->rigs);
    sinew_list_free(&job->refused);
    free(job);
    sinew_cluster_tend(cluster);
}

/* For a key that is to have that value. */
static void want_rig(fetching *job, const char *key, const char *value) {
    const sinew_digest hash = sinew_listing_hash(key, value);
    if (!hash.text[0] || sinew_named_rigs_find(&job->rigs, hash.text))
        return;
    const sinew_named_rig *content = sinew_named_rigs_find(&job->cluster->server->rigs.contents, hash.text);
    if (content)
        sinew_named_rigs_add(&job->rigs, hash.text, &content->use);
    else
        sinew_list_add(&job->missing, sinew_copy_text(hash.text));
}

void sinew_catalog_undo(sinew_cluster *cluster, sinew_list refused) {
    fetching *job = sinew_alloc(1, sizeof *job);
    *job = (fetching){{fetch_rigs, take_rigs}, cluster, .refused = refused};
    for (size_t i = 0; i < refused.count; i++) {
        const sinew_listing *listing = refused.items[i];
        want_rig(job, listing->key, listing->stored);
    }
    sinew_errands_add(cluster->catalog_errands, &job->errand);
}

void sinew_catalog_hear(void *user) {
    sinew_cluster *cluster = user;
    cluster->catalog.must_fetch_again = false;
    fetching *job = sinew_alloc(1, sizeof *job);
    *job = (fetching){{fetch_rigs, take_rigs}, cluster};
    const sinew_list *news = &cluster->catalog.news.news;
    for (size_t i = 0; i < news->count; i++) {
        const sinew_bucket_entry *entry = news->items[i];
        const sinew_listing *known = sinew_map_get(&cluster->catalog.keys, entry->key);
        if (!known || known->revision < entry->revision)
            want_rig(job, entry->key, entry->value);
    }
    sinew_errands_add(cluster->catalog_errands, &job->errand);
}
