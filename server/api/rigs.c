#include "server/api/rigs.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/describe.h"

static sinew_named_rig *find_in(const sinew_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++) {
        sinew_named_rig *named = list->items[i];
        if (strcmp(named->name, name) == 0)
            return named;
    }
    return NULL;
}

static sinew_named_rig *add_to(sinew_list *list, const char *name, sinew_rig_use use) {
    sinew_named_rig *named = sinew_alloc(1, sizeof *named);
    *named = (sinew_named_rig){{sinew_rig_retain(use.rig), use.units}, sinew_copy_text(name)};
    sinew_list_add(list, named);
    return named;
}

static void remove_from(sinew_list *list, sinew_named_rig *named) {
    sinew_list_remove(list, named);
    sinew_rig_release(named->use.rig);
    free(named->name);
    free(named);
}

/* Drops the content that no name, actor or command holds. Actors leave on other threads, so this is done in passing. */
static void sweep(sinew_rigs *rigs) {
    for (size_t i = rigs->contents.count; i-- > 0;) {
        sinew_named_rig *content = rigs->contents.items[i];
        if (sinew_rig_is_unshared(content->use.rig))
            remove_from(&rigs->contents, content);
    }
}

static const sinew_named_rig *add(sinew_rigs *rigs, const char *name, sinew_rig_use use, sinew_error *err) {
    const sinew_named_rig *named = find_in(&rigs->names, name);
    if (named && sinew_digest_equals(&named->use.rig->hash, &use.rig->hash) && named->use.units == use.units)
        return named;
    if (named) {
        sinew_error_set(err, SINEW_ERROR_EXISTS, "there is already a different rig called \"%s\"; remove it first",
                        name);
        return NULL;
    }
    if (rigs->names.count >= SINEW_MAX_RIGS) {
        sinew_error_set(err, SINEW_ERROR_LIMIT, "the server is at its limit of %d rigs", SINEW_MAX_RIGS);
        return NULL;
    }
    const sinew_named_rig *content = find_in(&rigs->contents, use.rig->hash.text);
    if (!content)
        content = add_to(&rigs->contents, use.rig->hash.text, use);
    return add_to(&rigs->names, name, (sinew_rig_use){content->use.rig, use.units});
}

const sinew_named_rig *sinew_rigs_add(sinew_rigs *rigs, const char *name, const sinew_rig *rig, double units,
                                      sinew_error *err) {
    sweep(rigs);
    const sinew_named_rig *named = add(rigs, name, (sinew_rig_use){rig, units}, err);
    sinew_rig_release(rig);
    return named;
}

bool sinew_rigs_remove(sinew_rigs *rigs, const char *name, sinew_error *err) {
    sinew_named_rig *named = find_in(&rigs->names, name);
    if (!named)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no rig is called \"%s\"", name);
    remove_from(&rigs->names, named);
    sweep(rigs);
    return true;
}

const sinew_named_rig *sinew_rigs_find(sinew_rigs *rigs, const char *name, sinew_error *err) {
    const sinew_named_rig *named = find_in(&rigs->names, name);
    for (size_t i = 0; !named && i < rigs->names.count; i++) {
        const sinew_named_rig *other = rigs->names.items[i];
        named = strcmp(other->use.rig->hash.text, name) == 0 ? other : NULL;
    }
    if (!named) {
        sweep(rigs);
        named = find_in(&rigs->contents, name);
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

static const sinew_rig_use *find_use(void *user, const char *name, sinew_error *err) {
    const sinew_named_rig *named = sinew_rigs_find(user, name, err);
    return named ? &named->use : NULL;
}

sinew_rig_finder sinew_rigs_finder(sinew_rigs *rigs) {
    return (sinew_rig_finder){find_use, rigs};
}

void sinew_rigs_free(sinew_rigs *rigs) {
    sinew_list *lists[] = {&rigs->names, &rigs->contents};
    for (size_t i = 0; i < SINEW_COUNT(lists); i++) {
        while (lists[i]->count > 0)
            remove_from(lists[i], lists[i]->items[0]);
        sinew_list_free(lists[i]);
    }
}
