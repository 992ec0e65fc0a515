/* What the server's own lists make of the listings. */
#include "server/cluster/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

/* Bytes. A longer description or origin stays on its own node, as a value must fit in one message. */
static const size_t longest_text = (size_t)8 << 10;

typedef struct catalog_round {
    sinew_cluster *cluster;
    bool is_heard;
    sinew_list *changed;
} catalog_round;

/* `use` may be NULL. */
static void set_local(const catalog_round *r, sinew_listing *listing, const char *value, const sinew_rig_use *use) {
    sinew_catalog *catalog = &r->cluster->catalog;
    listing->seen = catalog->round;
    if (sinew_bucket_values_equal(listing->local, value))
        return;
    free(listing->local);
    listing->local = value ? sinew_copy_text(value) : NULL;
    sinew_rig_use held = use ? sinew_rig_use_retain(use) : (sinew_rig_use){0};
    sinew_rig_use_release(&listing->use);
    listing->use = held;
    listing->is_dirty = (listing->is_dirty || !r->is_heard) && !sinew_bucket_values_equal(value, listing->stored);
    catalog->has_dirt = catalog->has_dirt || listing->is_dirty;
    if (r->changed)
        sinew_list_add(r->changed, listing);
}

static void set_listed(const catalog_round *r, sinew_listing *listing, const sinew_listing_value *listed,
                       const sinew_rig_use *use) {
    sinew_buffer text = {0};
    sinew_listing_write(listing->kind, listed, &text);
    set_local(r, listing, text.data, use);
    sinew_buffer_free(&text);
}

static const char *if_short(const char *text) {
    return text && strlen(text) <= longest_text ? text : NULL;
}

static void look_at_rig(const catalog_round *r, const sinew_named_rig *named) {
    sinew_listing *listing = sinew_listing_named(&r->cluster->catalog, SINEW_LISTING_RIG, named->name);
    listing->seen = r->cluster->catalog.round;
    if (listing->serial == named->serial)
        return;
    listing->serial = named->serial;
    listing->yields = named->yields;
    const sinew_rig_use *use = &named->use;
    const sinew_listing_value listed = {named->name, named->yields, .hash = use->rig->hash.text, .units = use->units,
                                        .origin = if_short(use->origin ? use->origin->bytes.data : NULL)};
    set_listed(r, listing, &listed, use);
}

static void look_at_use(const catalog_round *r, const sinew_shared_room *room, const char *hash) {
    sinew_listing *listing = sinew_listing_of(&r->cluster->catalog, sinew_listing_key_of_use(room, hash).text);
    const sinew_named_rig *content =
        listing->local ? NULL : sinew_named_rigs_find(&r->cluster->server->rigs.contents, hash);
    if (listing->local || content)
        set_local(r, listing, "{}", content ? &content->use : NULL);
}

static void look_at_room(const catalog_round *r, const sinew_room_handle *handle) {
    sinew_shared_room *room = (sinew_shared_room *)handle->link;
    room->name = room->name ? room->name : sinew_copy_text(handle->name);
    const sinew_listing_value listed = {handle->name,
                                        handle->yields,
                                        room->id,
                                        room->born_ms,
                                        handle->rate,
                                        handle->manual,
                                        if_short(handle->description)};
    set_listed(r, sinew_listing_named(&r->cluster->catalog, SINEW_LISTING_ROOM, handle->name), &listed, NULL);
    for (size_t i = 0; i < handle->rig_hashes.capacity; i++) {
        if (handle->rig_hashes.slots[i].key)
            look_at_use(r, room, handle->rig_hashes.slots[i].key);
    }
}

/* Until its deletion has been read back, an older value might be taken for news. */
static bool is_spent(const sinew_catalog *catalog, const sinew_listing *listing) {
    return !listing->stored && !listing->local && !listing->is_writing && listing->holds == 0 &&
           listing->revision <= catalog->news.accepted;
}

void sinew_catalog_look_over(sinew_cluster *cluster, bool is_heard, sinew_list *changed) {
    sinew_catalog *catalog = &cluster->catalog;
    const sinew_server *server = cluster->server;
    if (catalog->rooms_revision == server->rooms_revision && catalog->rigs_revision == server->rigs.revision)
        return;
    catalog->rooms_revision = server->rooms_revision;
    catalog->rigs_revision = server->rigs.revision;
    catalog->round++;
    const catalog_round r = {cluster, is_heard, changed};
    for (size_t i = 0; i < server->rigs.names.count; i++)
        look_at_rig(&r, server->rigs.names.items[i]);
    for (size_t i = 0; i < server->rooms.count; i++)
        look_at_room(&r, server->rooms.items[i]);

    size_t kept = 0;
    for (size_t i = 0; i < catalog->listings.count; i++) {
        sinew_listing *listing = catalog->listings.items[i];
        if (is_spent(catalog, listing)) {
            sinew_map_remove(&catalog->keys, listing->key);
            sinew_listing_free(listing);
            continue;
        }
        catalog->listings.items[kept++] = listing;
        if (listing->seen != catalog->round)
            set_local(&r, listing, NULL, NULL);
    }
    catalog->listings.count = kept;
}

sinew_cover sinew_catalog_cover(sinew_shared_room *room, const sinew_command *command, bool is_first,
                                uint64_t *revision) {
    size_t count = sinew_command_count_models(command);
    sinew_cluster *cluster = room->cluster;
    if (count == 0)
        return SINEW_COVER_WHOLE;
    /* The owner may have struck one off since the call was made. */
    if (is_first && room->route.is_open)
        sinew_rooms_note_rigs(cluster->server, command);
    sinew_catalog_look_over(cluster, false, NULL);
    const sinew_rig *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const sinew_rig *rig = sinew_command_model(command, i)->rig;
        if (!rig || rig == last)
            continue;
        last = rig;
        const sinew_listing *listing =
            sinew_map_get(&cluster->catalog.keys, sinew_listing_key_of_use(room, rig->hash.text).text);
        bool is_wanted = listing && listing->local;
        if (!is_wanted && !is_first && room->route.is_open)
            return SINEW_COVER_REFUSED;
        if (is_wanted && (!listing->stored || listing->is_writing))
            return SINEW_COVER_PENDING;
        *revision = listing && listing->revision > *revision ? listing->revision : *revision;
    }
    return SINEW_COVER_WHOLE;
}

void sinew_catalog_start(sinew_cluster *cluster) {
    sinew_follower_start(&cluster->catalog.news, &cluster->names, cluster->catalog_errands, sinew_catalog_hear,
                         cluster);
}

void sinew_catalog_tend(sinew_cluster *cluster, uint64_t now) {
    sinew_catalog *catalog = &cluster->catalog;
    sinew_catalog_look_over(cluster, false, NULL);
    if (catalog->must_fetch_again && now >= catalog->next_try)
        sinew_catalog_hear(cluster);
    sinew_catalog_write(cluster, now);
    sinew_catalog_answer(cluster, now);
}

bool sinew_catalog_is_settled(sinew_cluster *cluster) {
    const sinew_catalog *catalog = &cluster->catalog;
    sinew_catalog_look_over(cluster, false, NULL);
    return !catalog->has_dirt && !catalog->is_writing && sinew_catalog_is_known(cluster, catalog->written);
}

void sinew_catalog_free(sinew_catalog *catalog) {
    for (size_t i = 0; i < catalog->listings.count; i++)
        sinew_listing_free(catalog->listings.items[i]);
    sinew_list_free(&catalog->listings);
    sinew_map_free(&catalog->keys);
    sinew_list_free(&catalog->calls);
    sinew_follower_free(&catalog->news);
}
