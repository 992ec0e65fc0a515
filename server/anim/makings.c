#include "server/anim/makings.h"

#include <stdlib.h>

#include "protocol/memory.h"

sinew_makings *sinew_makings_of(const sinew_rig_source *source) {
    sinew_makings *makings = sinew_alloc(1, sizeof *makings);
    atomic_init(&makings->holders, 1);
    sinew_blob *content = source->model ? source->model : source->text;
    makings->content = content ? sinew_blob_retain(content) : NULL;
    makings->robot = source->robot ? sinew_robot_retain(source->robot) : NULL;
    makings->clip_name = source->clip_name ? sinew_copy_text(source->clip_name) : NULL;
    makings->overrides = cJSON_Duplicate(source->overrides, true);
    return makings;
}

void sinew_makings_add_lent(sinew_makings *makings, sinew_makings *from, const char *name, int match) {
    atomic_fetch_add(&from->holders, 1);
    makings->lent = sinew_resize(makings->lent, (size_t)makings->lent_count + 1, sizeof *makings->lent);
    makings->lent[makings->lent_count++] = (sinew_lent_makings){from, name ? sinew_copy_text(name) : NULL, match};
}

/* NOLINTNEXTLINE(misc-no-recursion): a file that lends borrows nothing itself */
void sinew_makings_release(const sinew_makings *makings) {
    sinew_makings *last = (sinew_makings *)makings;
    if (!last || atomic_fetch_sub(&last->holders, 1) > 1)
        return;
    for (int i = 0; i < last->lent_count; i++) {
        sinew_makings_release(last->lent[i].makings);
        free(last->lent[i].name);
    }
    free(last->lent);
    sinew_blob_release(last->content);
    sinew_robot_release(last->robot);
    free(last->clip_name);
    cJSON_Delete(last->overrides);
    free(last);
}

static size_t own_size(const sinew_makings *makings) {
    size_t size = makings->content ? makings->content->bytes.size : 0;
    for (size_t i = 0; makings->robot && i < makings->robot->files.count; i++)
        size += ((const sinew_robot_file *)makings->robot->files.items[i])->bytes->bytes.size;
    return size;
}

size_t sinew_makings_size(const sinew_makings *makings) {
    size_t size = own_size(makings);
    for (int i = 0; i < makings->lent_count; i++)
        size += own_size(makings->lent[i].makings);
    return size;
}
