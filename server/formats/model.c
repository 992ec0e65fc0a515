#include "server/formats/model.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/bvh.h"
#include "server/formats/convert.h"
#include "server/formats/file.h"
#include "server/formats/gltf.h"
#include "server/formats/limits.h"
#include "server/formats/path.h"
#include "server/formats/urdf.h"

#define FORMATS "a glTF 2.0, GLB, VRM, BVH, FBX, COLLADA, SMD or URDF file"

/* What people give in a model's place. */
static const struct {
    const char *start;
    const char *name;
} other_formats[] = {
    {"BLENDER", "a Blender file"},       {"PK\3\4", "a ZIP archive"},
    {"\x1F\x8B", "a gzip archive"},      {"<!DOCTYPE html", "a web page"},
    {"<!doctype html", "a web page"},    {"<html", "a web page"},
    {"```", "Markdown around the text"}, {"/", "text that starts with a comment"},
};

static bool read_text(const sinew_buffer *text, sinew_origin *origin, sinew_rig_source *source, sinew_error *err) {
    size_t blanks = strspn(text->data, " \t\r\n");
    if (blanks == text->size)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the file is empty");
    if (text->data[blanks] == '{')
        return sinew_gltf_read_text((sinew_span){text->data, text->size}, origin, source, err);
    if (sinew_bvh_is_text(text))
        return sinew_bvh_read(text, origin->name, source, err);
    if (sinew_convert_format_of((sinew_span){text->data, text->size}))
        return sinew_convert_read((sinew_span){text->data, text->size}, origin, source, err);
    for (size_t i = 0; i < SINEW_COUNT(other_formats); i++)
        if (sinew_starts_with(text->data + blanks, text->size - blanks, other_formats[i].start))
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it looks like %s, not " FORMATS, other_formats[i].name);
    if (text->data[blanks] == '<')
        return sinew_urdf_read(text, origin, source, err);
    return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is not " FORMATS);
}

static bool read_model(sinew_span file, sinew_origin origin, sinew_rig_source *source, sinew_error *err) {
    origin.size = file.size;
    bool ok = false;
    if (sinew_starts_with(file.data, file.size, SINEW_GLB_MAGIC)) {
        ok = sinew_gltf_read_binary(file, &origin, source, err);
    } else if (sinew_starts_with(file.data, file.size, SINEW_FBX_MAGIC)) {
        ok = sinew_convert_read(file, &origin, source, err);
    } else {
        sinew_buffer text = {0};
        ok = sinew_file_decode_text(file.data, file.size, &text, err) && read_text(&text, &origin, source, err);
        sinew_buffer_free(&text);
    }
    sinew_origin_free(&origin);
    if (!ok)
        sinew_rig_source_free(source);
    return ok;
}

bool sinew_model_read_bytes(const void *bytes, size_t size, sinew_rig_source *source, sinew_error *err) {
    return sinew_model_read_named_bytes(bytes, size, NULL, source, err);
}

bool sinew_model_read_named_bytes(const void *bytes, size_t size, const char *name, sinew_rig_source *source,
                                  sinew_error *err) {
    *source = (sinew_rig_source){0};
    if (size > SINEW_MAX_MODEL_BYTES)
        return sinew_file_too_large(err);
    return sinew_file_check_not_pointer(bytes, size, err) &&
           read_model((sinew_span){size > 0 ? bytes : "", size}, (sinew_origin){.name = name}, source, err);
}

bool sinew_model_read_file(const char *path, const sinew_assets *assets, sinew_rig_source *source, sinew_error *err) {
    *source = (sinew_rig_source){0};
    char *folder = sinew_path_folder(path);
    sinew_buffer file = {0};
    bool ok = sinew_file_read(path, SINEW_MAX_MODEL_BYTES, &file, err) &&
              read_model((sinew_span){file.data, file.size}, (sinew_origin){folder, assets, path}, source, err);
    sinew_buffer_free(&file);
    free(folder);
    return ok;
}

bool sinew_model_read_kept(const sinew_buffer *content, const char *clip_name, sinew_rig_source *source,
                           sinew_error *err) {
    sinew_origin origin = {.size = content->size};
    *source = (sinew_rig_source){0};
    bool read = false;
    if (content->size == 0)
        read = sinew_fail(err, SINEW_ERROR_BAD_FILE, "the file is empty");
    else if (sinew_starts_with(content->data, content->size, SINEW_GLB_MAGIC))
        read = sinew_gltf_read_binary((sinew_span){content->data, content->size}, &origin, source, err);
    else if (sinew_bvh_is_text(content))
        read = sinew_bvh_read(content, NULL, source, err);
    else
        read = sinew_urdf_read(content, &origin, source, err);
    sinew_origin_free(&origin);
    if (!read) {
        sinew_rig_source_free(source);
        return false;
    }
    source->clip_name = clip_name && *clip_name ? sinew_arena_printf(&source->arena, "%s", clip_name) : NULL;
    for (int i = 0; source->clip_name && i < source->clip_count; i++) {
        if (strcmp(source->clips[i].name, SINEW_NAMELESS_CLIP) == 0)
            source->clips[i].name = source->clip_name;
    }
    return true;
}
