#include "server/world/lenders.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

static int compare(const sinew_held_lender *held, const char *name, const char *hash) {
    int by_name = strcmp(held->lender.name, name);
    return by_name != 0 ? by_name : strcmp(held->use.rig->hash.text, hash);
}

/* They are kept sorted, so that the order in which they came does not change the room's hash. */
static size_t place_for(const sinew_stage *stage, const char *name, const char *hash) {
    size_t at = 0;
    while (at < stage->lenders.count && compare(stage->lenders.items[at], name, hash) < 0)
        at++;
    return at;
}

sinew_lender *sinew_lenders_find(const sinew_stage *stage, const char *name, const char *hash) {
    size_t at = place_for(stage, name, hash);
    sinew_held_lender *held = at < stage->lenders.count ? stage->lenders.items[at] : NULL;
    return held && compare(held, name, hash) == 0 ? &held->lender : NULL;
}

sinew_held_lender *sinew_lenders_add(sinew_stage *stage, const char *name, const sinew_rig_use *use) {
    sinew_lender *known = sinew_lenders_find(stage, name, use->rig->hash.text);
    if (known)
        return (sinew_held_lender *)known;
    sinew_held_lender *held = sinew_alloc(1, sizeof *held);
    *held = (sinew_held_lender){{use->rig, sinew_copy_text(name)}, sinew_rig_use_retain(use)};
    sinew_list_insert(&stage->lenders, place_for(stage, name, use->rig->hash.text), held);
    return held;
}

const sinew_rig_use *sinew_lender_use(const sinew_lender *lender) {
    return &((const sinew_held_lender *)lender)->use;
}

bool sinew_lender_is_wanted(const sinew_held_lender *held) {
    return held->lender.motions > 0 || held->noted;
}

static void free_lender(sinew_held_lender *held) {
    sinew_rig_use_release(&held->use);
    free(held->lender.name);
    free(held);
}

void sinew_lenders_prune(sinew_stage *stage) {
    size_t kept = 0;
    for (size_t i = 0; i < stage->lenders.count; i++) {
        if (sinew_lender_is_wanted(stage->lenders.items[i]))
            stage->lenders.items[kept++] = stage->lenders.items[i];
        else
            free_lender(stage->lenders.items[i]);
    }
    stage->lenders.count = kept;
}

void sinew_lenders_note(sinew_stage *stage) {
    for (size_t i = 0; i < stage->lenders.count; i++) {
        sinew_held_lender *held = stage->lenders.items[i];
        held->noted = sinew_lender_is_wanted(held);
    }
}

void sinew_lenders_forget_notes(sinew_stage *stage) {
    for (size_t i = 0; i < stage->lenders.count; i++)
        ((sinew_held_lender *)stage->lenders.items[i])->noted = false;
    sinew_lenders_prune(stage);
}

void sinew_lenders_free(sinew_stage *stage) {
    for (size_t i = 0; i < stage->lenders.count; i++)
        free_lender(stage->lenders.items[i]);
    sinew_list_free(&stage->lenders);
}
