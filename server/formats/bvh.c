#include "server/formats/bvh.h"

#include <string.h>

#include "server/formats/bvh_document.h"

static sinew_bvh_text start_of(const sinew_buffer *text, sinew_error *err) {
    return (sinew_bvh_text){text->data, text->data + text->size, 1, err};
}

bool sinew_bvh_is_text(const sinew_buffer *text) {
    sinew_bvh_text start = start_of(text, NULL);
    return sinew_bvh_take(&start, "HIERARCHY");
}

const char *sinew_clip_name_of_file(const char *path, sinew_arena *arena) {
    const char *slash = path ? strrchr(path, '/') : NULL;
    const char *name = slash ? slash + 1 : path;
    if (!name || !*name)
        return "motion";
    const char *dot = strrchr(name + 1, '.');
    return sinew_bvh_copy_name(name, dot ? (size_t)(dot - name) : strlen(name), arena);
}

/* Of what was read and not of the text, so that it does not depend on how the file was saved. */
static sinew_digest hash_content(const sinew_rig_source *source) {
    sinew_buffer all = {0};
    sinew_buffer_add_text(&all, sinew_rig_source_hash(source).text);
    for (int i = 0; i < source->bone_count; i++)
        sinew_buffer_add(&all, source->bones[i].end, sizeof source->bones[i].end);
    if (source->clip_count > 0) {
        const sinew_clip_source *clip = source->clips;
        sinew_buffer_printf(&all, "%s %a", clip->name, (double)clip->duration);
        for (int i = 0; i < clip->channel_count; i++) {
            const sinew_channel *channel = &clip->channels[i];
            size_t size = (size_t)channel->key_count * (size_t)sinew_path_width(channel->path) * sizeof(float);
            sinew_buffer_printf(&all, " %d %d %s", channel->bone, (int)channel->path,
                                sinew_digest_of(channel->values, size).text);
        }
    }
    sinew_digest hash = sinew_digest_of(all.data, all.size);
    sinew_buffer_free(&all);
    return hash;
}

static bool read_sections(sinew_bvh *bvh, const char *file_name) {
    if (!sinew_bvh_read_hierarchy(bvh))
        return false;
    if (sinew_bvh_take(&bvh->text, "MOTION"))
        return sinew_bvh_read_motion(bvh, sinew_clip_name_of_file(file_name, &bvh->source->arena));
    return !sinew_bvh_find_word(&bvh->text) || sinew_bvh_expected(&bvh->text, "MOTION or another ROOT");
}

bool sinew_bvh_read(const sinew_buffer *text, const char *file_name, sinew_rig_source *source, sinew_error *err) {
    sinew_bvh bvh = {.text = start_of(text, err), .source = source};
    bool read = read_sections(&bvh, file_name);
    if (read) {
        source->content = hash_content(source);
        source->text = sinew_blob_copy(text->data, text->size);
        source->clip_name = source->clip_count > 0 ? source->clips[0].name : NULL;
    }
    sinew_list_free(&bvh.joints);
    sinew_list_free(&bvh.moved);
    sinew_arena_free(&bvh.scratch);
    return read;
}
