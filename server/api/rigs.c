#include "server/api/rigs.h"

#include <string.h>

#include "server/anim/makings.h"
#include "server/base/limits.h"
#include "server/formats/path.h"
#include "server/world/describe.h"

/* Drops the content that no name, actor or command holds. Actors leave on other threads, so this is done in passing. */
static void sweep(sinew_rigs *rigs) {
    for (size_t i = rigs->contents.count; i-- > 0;) {
        sinew_named_rig *content = rigs->contents.items[i];
        if (sinew_rig_is_unshared(content->use.rig))
            sinew_named_rigs_remove(&rigs->contents, content);
    }
}

/* The server's own copy of the rig, which this is made if it has none. */
static const sinew_rig *share_content(sinew_rigs *rigs, const sinew_rig_use *use) {
    sweep(rigs);
    const sinew_named_rig *content = sinew_named_rigs_find(&rigs->contents, use->rig->hash.text);
    return (content ? content : sinew_named_rigs_add(&rigs->contents, use->rig->hash.text, use))->use.rig;
}

static bool is_same_use(const sinew_rig_use *a, const sinew_rig_use *b) {
    return sinew_digest_equals(&a->rig->hash, &b->rig->hash) && a->units == b->units;
}

sinew_named_rig *sinew_rigs_impose(sinew_rigs *rigs, const char *name, const sinew_rig_use *use) {
    sinew_named_rig *before = sinew_named_rigs_find(&rigs->names, name);
    sinew_rig_use shared = {share_content(rigs, use), use->units, use->origin};
    sinew_named_rig *named = sinew_named_rigs_add(&rigs->names, name, &shared);
    named->yields = true;
    named->serial = ++rigs->revision;
    if (before)
        sinew_named_rigs_remove(&rigs->names, before);
    return named;
}

static sinew_named_rig *give_name(sinew_rigs *rigs, const char *name, const sinew_rig_use *use, sinew_error *err) {
    sinew_named_rig *before = sinew_named_rigs_find(&rigs->names, name);
    if (before && !before->yields) {
        if (is_same_use(&before->use, use))
            return before;
        sinew_error_set(err, SINEW_ERROR_EXISTS, "there is already a different rig called \"%s\"; remove it first",
                        name);
        return NULL;
    }
    if (!before && rigs->names.count >= (size_t)sinew_limit_value(SINEW_LIMIT_RIGS)) {
        sinew_limit_refuse(err, SINEW_LIMIT_RIGS, "the server is at its limit of", "rigs");
        return NULL;
    }
    return sinew_rigs_impose(rigs, name, use);
}

const sinew_named_rig *sinew_rigs_add(sinew_rigs *rigs, const char *name, const sinew_rig_use *use, sinew_error *err) {
    sinew_named_rig *named = give_name(rigs, name, use, err);
    if (named)
        named->yields = false;
    return named;
}

static bool check_room_for_upload(const sinew_rigs *rigs, size_t weight, sinew_error *err) {
    for (size_t i = 0; i < rigs->contents.count; i++)
        weight += ((const sinew_named_rig *)rigs->contents.items[i])->uploaded;
    return weight <= (size_t)sinew_limit_value(SINEW_LIMIT_UPLOADED) ||
           sinew_fail_limit(err, SINEW_LIMIT_UPLOADED, "uploaded rigs may keep",
                            "in all; remove some with actor.remove and rig.remove");
}

const sinew_named_rig *sinew_rigs_add_upload(sinew_rigs *rigs, const char *stem, const sinew_rig_use *use,
                                             size_t weight, sinew_error *err) {
    sweep(rigs);
    bool is_known = sinew_named_rigs_find(&rigs->contents, use->rig->hash.text) != NULL;
    if (!is_known && !check_room_for_upload(rigs, weight, err))
        return NULL;
    char name[SINEW_MAX_NAME + 1];
    snprintf(name, sizeof name, "%s", stem);
    const sinew_named_rig *named = NULL;
    for (int suffix = 2; (named = sinew_named_rigs_find(&rigs->names, name)); suffix++) {
        if (is_same_use(&named->use, use))
            return named;
        snprintf(name, sizeof name, "%s_%d", stem, suffix);
    }
    named = sinew_rigs_add(rigs, name, use, err);
    if (named && !is_known)
        sinew_named_rigs_find(&rigs->contents, use->rig->hash.text)->uploaded = weight;
    return named;
}

void sinew_rigs_share(sinew_rigs *rigs, sinew_rig_use *use) {
    const sinew_rig *shared = sinew_rig_retain(share_content(rigs, use));
    sinew_rig_release(use->rig);
    use->rig = shared;
}

size_t sinew_rig_weight(const sinew_rig *rig) {
    return sinew_arena_size(&rig->arena) + sinew_makings_size(rig->makings) +
           (rig->robot ? sinew_arena_size(&rig->robot->arena) : 0);
}

void sinew_rigs_adopt(sinew_rigs *rigs, sinew_rig_use *use) {
    sinew_rigs_share(rigs, use);
    if (use->origin && strstr(use->origin->bytes.data, "\"path\":\"" SINEW_UPLOADED))
        sinew_named_rigs_find(&rigs->contents, use->rig->hash.text)->uploaded = sinew_rig_weight(use->rig);
}

void sinew_rigs_offer(sinew_rigs *rigs, const char *name, sinew_rig_use *use) {
    sinew_rigs_share(rigs, use);
    sinew_error known_by_hash_alone;
    give_name(rigs, name, use, &known_by_hash_alone);
}

bool sinew_rigs_remove(sinew_rigs *rigs, const char *name, sinew_error *err) {
    sinew_named_rig *named = sinew_named_rigs_find(&rigs->names, name);
    if (!named)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no rig is called \"%s\"", name);
    sinew_named_rigs_remove(&rigs->names, named);
    rigs->revision++;
    sweep(rigs);
    return true;
}

const sinew_named_rig *sinew_rigs_find(sinew_rigs *rigs, const char *name, sinew_error *err) {
    const sinew_named_rig *named = sinew_named_rigs_find(&rigs->names, name);
    for (size_t i = 0; !named && i < rigs->names.count; i++) {
        const sinew_named_rig *other = rigs->names.items[i];
        named = strcmp(other->use.rig->hash.text, name) == 0 ? other : NULL;
    }
    if (!named) {
        sweep(rigs);
        named = sinew_named_rigs_find(&rigs->contents, name);
    }
    if (!named)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no rig is called \"%s\"; rig.load and rig.define make them", name);
    return named;
}

const sinew_rig *sinew_rigs_find_by_url(sinew_rigs *rigs, const char *url) {
    sweep(rigs);
    for (size_t i = 0; i < rigs->contents.count; i++) {
        const sinew_rig *rig = ((const sinew_named_rig *)rigs->contents.items[i])->use.rig;
        if (rig->model && strcmp(sinew_rig_path(rig).text, url) == 0)
            return rig;
    }
    return NULL;
}

const sinew_robot_file *sinew_rigs_find_file(sinew_rigs *rigs, const char *url) {
    sinew_digest hash;
    const size_t hash_end = strlen(SINEW_RIGS_PATH) + sizeof hash.text - 1;
    if (strncmp(url, SINEW_RIGS_PATH, strlen(SINEW_RIGS_PATH)) != 0 || strlen(url) <= hash_end || url[hash_end] != '/')
        return NULL;
    snprintf(hash.text, sizeof hash.text, "%.32s", url + strlen(SINEW_RIGS_PATH));
    sweep(rigs);
    const sinew_named_rig *content = sinew_named_rigs_find(&rigs->contents, hash.text);
    if (!content || !content->use.rig->robot)
        return NULL;
    sinew_buffer name = {0};
    sinew_path_decode_percents(url + hash_end + 1, &name);
    const sinew_robot_file *file = sinew_map_get(&content->use.rig->robot->file_names, name.data);
    sinew_buffer_free(&name);
    return file;
}

static const sinew_rig_use *find_use(void *user, const char *name, sinew_error *err) {
    const sinew_named_rig *named = sinew_rigs_find(user, name, err);
    return named ? &named->use : NULL;
}

sinew_rig_finder sinew_rigs_finder(sinew_rigs *rigs) {
    return (sinew_rig_finder){find_use, rigs};
}

void sinew_rigs_free(sinew_rigs *rigs) {
    sinew_named_rigs_free(&rigs->names);
    sinew_named_rigs_free(&rigs->contents);
}
