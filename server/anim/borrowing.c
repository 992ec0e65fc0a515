#include "server/anim/borrowing.h"

#include <string.h>

#include "server/anim/makings.h"

enum {
    NAMES_SHOWN = 12
};

static void warn_of(sinew_rig_source *source, const char *file, const sinew_list *names, const char *what) {
    if (names->count == 0)
        return;
    sinew_buffer text = {0};
    for (size_t i = 0; i < names->count && i < NAMES_SHOWN; i++)
        sinew_buffer_printf(&text, "%s\"%s\"", i > 0 ? ", " : "", (const char *)names->items[i]);
    if (names->count > NAMES_SHOWN)
        sinew_buffer_printf(&text, " and %zu more", names->count - NAMES_SHOWN);
    sinew_list_add(&source->warnings, sinew_arena_printf(&source->arena, "%s: %s: %s", file, what, text.data));
    sinew_buffer_free(&text);
}

/* Between two different bodies much is left over as a rule, such as hair and fingers, so that is no warning. */
static void warn_of_leftovers(sinew_rig_source *source, const char *file, const sinew_retarget_report *report) {
    if (report->match == SINEW_MATCH_ROLE)
        return;
    warn_of(source, file, &report->unmatched, "the model has nothing of these names");
    warn_of(source, file, &report->unmoved, "it does not move these bones of the model");
}

static bool make_room(sinew_rig_source *source, int more, sinew_error *err) {
    if (more == 0)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it has no clips");
    if (source->clip_count + more > SINEW_MAX_CLIPS)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "a rig may have %d clips", SINEW_MAX_CLIPS);
    sinew_clip_source *clips =
        sinew_arena_alloc(&source->arena, (size_t)source->clip_count + (size_t)more, sizeof *clips);
    for (int i = 0; i < source->clip_count; i++)
        clips[i] = source->clips[i];
    source->clips = clips;
    return true;
}

static bool borrow(sinew_rig_source *source, const sinew_rig *plain, const sinew_borrowing *from, size_t *numbers,
                   sinew_error *err) {
    if (!make_room(source, from->rig->clip_count, err))
        return false;
    sinew_retarget *retarget = sinew_retarget_new(from->rig, plain, from->match, err);
    bool baked = retarget != NULL;
    for (int clip = 0; baked && clip < from->rig->clip_count; clip++) {
        const char *name = from->name && from->rig->clip_count == 1 ? from->name : from->rig->clips[clip].name;
        baked =
            sinew_retarget_bake(retarget, clip, sinew_arena_printf(&source->arena, "%s", name), source, numbers, err);
    }
    if (baked)
        warn_of_leftovers(source, from->shown, sinew_retarget_describe(retarget));
    sinew_retarget_free(retarget);
    return baked;
}

static sinew_digest hash_with(const sinew_rig_source *source, const sinew_borrowing *borrowings, int count) {
    sinew_buffer text = {0};
    sinew_buffer_printf(&text, "%s", sinew_rig_source_hash(source).text);
    for (int i = 0; i < count; i++) {
        const sinew_borrowing *from = &borrowings[i];
        const char *name = from->name && from->rig->clip_count == 1 ? from->name : "";
        sinew_buffer_printf(&text, " %s %d %zu %s", from->rig->hash.text, (int)from->match, strlen(name), name);
    }
    sinew_digest hash = sinew_digest_of(text.data, text.size);
    sinew_buffer_free(&text);
    return hash;
}

const sinew_rig *sinew_rig_build_borrowing(sinew_rig_source *source, const sinew_borrowing *borrowings, int count,
                                           sinew_error *err) {
    const sinew_rig *plain = sinew_rig_build(source, err);
    if (!plain || count == 0)
        return plain;
    bool borrowed = true;
    size_t numbers = 0;
    for (int i = 0; borrowed && i < count; i++)
        borrowed = borrow(source, plain, &borrowings[i], &numbers, err) ||
                   sinew_fail_in(err, "the clips of %s", borrowings[i].shown);
    sinew_rig_release(plain);
    source->content = hash_with(source, borrowings, count);
    /* Which bones move decides the lanes, so the rig is built anew. */
    const sinew_rig *rig = borrowed ? sinew_rig_build(source, err) : NULL;
    for (int i = 0; rig && i < count; i++)
        sinew_makings_add_lent(rig->makings, borrowings[i].rig->makings, borrowings[i].name, (int)borrowings[i].match);
    return rig;
}

bool sinew_rig_is_only_motion(const sinew_rig *rig) {
    return rig->clip_count > 0 && !sinew_rig_has_mesh(rig);
}
