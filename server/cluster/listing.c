#include "server/cluster/listing.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/cluster/catalog.h"
#include "server/cluster/shared_room.h"

static const char *const prefixes[] = {"room.", "rig.", "use."};

#define FIELD(name) SINEW_FIELD(sinew_listing_value, name)
static const sinew_param room_params[] = {
    {FIELD(name), SINEW_NAME},
    {FIELD(yields), SINEW_BOOL},
    {FIELD(id), SINEW_SERIAL},
    {FIELD(born_ms), SINEW_SERIAL},
    SINEW_RATE_ROW(sinew_listing_value),
    {FIELD(manual), SINEW_BOOL},
    {FIELD(description), SINEW_TEXT, SINEW_OPTIONAL},
    {0},
};
static const sinew_param rig_params[] = {
    {FIELD(name), SINEW_NAME},
    {FIELD(yields), SINEW_BOOL},
    {FIELD(hash), SINEW_NAME},
    {FIELD(units), SINEW_NUMBER, .min = 1e-6, .max = 1e6},
    {FIELD(origin), SINEW_TEXT, SINEW_OPTIONAL},
    {0},
};
#undef FIELD

static const sinew_param *table_of(sinew_listing_kind kind) {
    return kind == SINEW_LISTING_ROOM ? room_params : rig_params;
}

cJSON *sinew_listing_read(sinew_listing_kind kind, const char *value, sinew_listing_value *listed) {
    sinew_error passed_over;
    sinew_listing_value read = {0};
    bool has_fields = value && kind != SINEW_LISTING_USE;
    cJSON *json = has_fields ? sinew_bucket_value_read(table_of(kind), value, &read, &passed_over) : NULL;
    *listed = json ? read : (sinew_listing_value){0};
    return json;
}

void sinew_listing_write(sinew_listing_kind kind, const sinew_listing_value *listed, sinew_buffer *out) {
    sinew_bucket_value_write(table_of(kind), listed, out);
}

/* Past the last kind if it has none. */
static size_t kind_of(const char *key) {
    size_t kind = 0;
    while (kind < SINEW_COUNT(prefixes) && strncmp(key, prefixes[kind], strlen(prefixes[kind])) != 0)
        kind++;
    return kind;
}

sinew_listing *sinew_listing_of(sinew_catalog *catalog, const char *key) {
    sinew_listing *listing = sinew_map_get(&catalog->keys, key);
    size_t kind = kind_of(key);
    if (listing || kind == SINEW_COUNT(prefixes))
        return listing;
    listing = sinew_alloc(1, sizeof *listing);
    *listing = (sinew_listing){sinew_copy_text(key), (sinew_listing_kind)kind};
    if (kind == SINEW_LISTING_USE)
        listing->room = strtoull(key + strlen(prefixes[kind]), NULL, 10);
    sinew_list_add(&catalog->listings, listing);
    sinew_map_put(&catalog->keys, listing->key, listing);
    return listing;
}

sinew_listing *sinew_listing_named(sinew_catalog *catalog, sinew_listing_kind kind, const char *name) {
    const sinew_subject key = sinew_subject_of("%s%s", prefixes[kind], sinew_digest_of(name, strlen(name)).text);
    sinew_listing *listing = sinew_listing_of(catalog, key.text);
    listing->name = listing->name ? listing->name : sinew_copy_text(name);
    return listing;
}

sinew_subject sinew_listing_key_of_use(const sinew_shared_room *room, const char *hash) {
    return sinew_subject_of("%s%s.%s", prefixes[SINEW_LISTING_USE], room->key, hash);
}

sinew_digest sinew_listing_hash(const char *key, const char *value) {
    sinew_listing_value listed = {0};
    cJSON *json = kind_of(key) == SINEW_LISTING_RIG ? sinew_listing_read(SINEW_LISTING_RIG, value, &listed) : NULL;
    const char *text = value && kind_of(key) == SINEW_LISTING_USE ? strrchr(key, '.') + 1 : listed.hash;
    sinew_digest hash = {0};
    if (text && sinew_is_digest(text))
        memcpy(hash.text, text, sizeof hash.text);
    cJSON_Delete(json);
    return hash;
}

static void replace_text(char **text, const char *with) {
    char *copy = with ? sinew_copy_text(with) : NULL;
    free(*text);
    *text = copy;
}

void sinew_listing_set_stored(sinew_cluster *cluster, sinew_listing *listing, const char *value, uint64_t revision) {
    replace_text(&listing->stored, value);
    listing->revision = revision;
    sinew_listing_value listed;
    cJSON *json = sinew_listing_read(listing->kind, value, &listed);
    if (listed.name)
        replace_text(&listing->name, listed.name);
    if (listing->kind == SINEW_LISTING_ROOM) {
        sinew_shared_room *room = sinew_shared_room_find(cluster, listing->room);
        if (room)
            room->is_listed = false;
        listing->room = listed.id;
        room = listed.name ? sinew_shared_room_of(cluster, listed.id) : NULL;
        if (room) {
            room->is_listed = true;
            room->born_ms = listed.born_ms;
            room->name = room->name ? room->name : sinew_copy_text(listed.name);
        }
    }
    cJSON_Delete(json);
}

void sinew_listing_free(sinew_listing *listing) {
    sinew_rig_use_release(&listing->use);
    free(listing->key);
    free(listing->stored);
    free(listing->local);
    free(listing->name);
    free(listing);
}
