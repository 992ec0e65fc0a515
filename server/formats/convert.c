#include "server/formats/convert.h"

#include <string.h>

#include "protocol/json.h"
#include "protocol/memory.h"
#include "server/formats/bvh.h"
#include "server/formats/convert_process.h"
#include "server/formats/convert_smd.h"
#include "server/formats/file.h"
#include "server/formats/glb_builder.h"
#include "server/formats/gltf.h"
#include "server/formats/image.h"
#include "server/formats/limits.h"
#include "server/formats/path.h"

enum {
    HEAD_BYTES = 8192 /* room for the comments before a file's first word */
};

static bool head_has(sinew_span file, const char *mark) {
    return memmem(file.data, file.size < HEAD_BYTES ? file.size : HEAD_BYTES, mark, strlen(mark)) != NULL;
}

static sinew_span skip_blanks(sinew_span text) {
    while (text.size > 0 && text.data[0] != '\0' && strchr(" \t\r\n", text.data[0]))
        text = (sinew_span){text.data + 1, text.size - 1};
    return text;
}

sinew_convert_format sinew_convert_format_of(sinew_span file) {
    if (sinew_starts_with(file.data, file.size, SINEW_FBX_MAGIC))
        return SINEW_CONVERT_FBX;
    file = skip_blanks(file);
    if (file.size == 0)
        return SINEW_CONVERT_NONE;
    if ((file.data[0] == ';' && head_has(file, "FBX")) || sinew_starts_with(file.data, file.size, "FBXHeaderExtension"))
        return SINEW_CONVERT_FBX;
    if (file.data[0] == '<' && head_has(file, "<COLLADA") && !head_has(file, "<robot"))
        return SINEW_CONVERT_COLLADA;
    return sinew_smd_is_text(file) ? SINEW_CONVERT_SMD : SINEW_CONVERT_NONE;
}

static bool is_image(sinew_origin *origin, const char *uri) {
    sinew_error ignored;
    const sinew_resource *found = sinew_uri_read(origin, uri, &ignored);
    return found && sinew_image_type((sinew_span){found->bytes.data, found->bytes.size});
}

/* A texture's path is as a rule one on the artist's machine, so its base name is tried too. SMD may give no extension,
 * and what a browser cannot show may have a twin that it can. With none found, `uri` is the base name. */
static void find_texture(sinew_origin *origin, const char *path, sinew_buffer *uri) {
    static const char *const folders[] = {"", "textures/", "Textures/"};
    static const char *const extensions[] = {".png", ".jpg"};
    sinew_buffer_add_text(uri, path);
    if (is_image(origin, uri->data))
        return;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *extension = strrchr(name, '.') ? strrchr(name, '.') : name + strlen(name);
    for (size_t f = 0; f < SINEW_COUNT(folders); f++) {
        for (size_t e = 0; e <= SINEW_COUNT(extensions); e++) {
            sinew_buffer_clear(uri);
            sinew_buffer_printf(uri, "%s%.*s%s", folders[f], (int)(extension - name), name,
                                e == 0 ? extension : extensions[e - 1]);
            if (is_image(origin, uri->data))
                return;
        }
    }
    sinew_buffer_clear(uri);
    sinew_buffer_add_text(uri, name);
}

/* Mends the URIs, which the glTF reader then packs or warns of. */
static bool find_textures(sinew_buffer *glb, sinew_origin *origin, sinew_error *err) {
    sinew_glb_builder builder;
    if (!sinew_glb_start_from((sinew_span){glb->data, glb->size}, &builder, err))
        return false;
    int count = 0;
    const cJSON *images = sinew_json_get(builder.json, "images");
    cJSON *image = NULL;
    cJSON_ArrayForEach(image, images) {
        char *path = cJSON_GetStringValue(sinew_json_get(image, "uri"));
        if (!path || ++count > SINEW_MAX_PACKED_IMAGES)
            continue;
        sinew_path_use_slashes(path);
        sinew_buffer uri = {0};
        find_texture(origin, path, &uri);
        cJSON_ReplaceItemInObjectCaseSensitive(image, "uri", cJSON_CreateString(uri.data));
        sinew_buffer_free(&uri);
    }
    sinew_buffer_clear(glb);
    sinew_glb_finish(&builder, glb);
    return true;
}

/* The GLB is the same whatever the file is called. The rig is not, so its hash takes in the name. */
static void name_clips(const char *path, sinew_rig_source *source) {
    const char *name = NULL;
    for (int i = 0; i < source->clip_count; i++) {
        if (strcmp(source->clips[i].name, SINEW_NAMELESS_CLIP) != 0)
            continue;
        name = name ? name : sinew_clip_name_of_file(path, &source->arena);
        source->clips[i].name = name;
    }
    if (!name)
        return;
    source->clip_name = name;
    const char *both = sinew_arena_printf(&source->arena, "%s %s", sinew_rig_source_hash(source).text, name);
    source->content = sinew_digest_of(both, strlen(both));
}

static void add_warnings(char *lines, sinew_rig_source *source) {
    char *rest = NULL;
    char *line = strtok_r(lines, "\n", &rest);
    for (; line && source->warnings.count < SINEW_MAX_WARNINGS; line = strtok_r(NULL, "\n", &rest))
        sinew_list_add(&source->warnings, sinew_arena_printf(&source->arena, "%s", line));
}

/* assimp's time grows with the square of their count, so too many are refused before it starts. */
static bool check_collada_nodes(sinew_span text, sinew_error *err) {
    static const char tag[] = "<node ";
    const char *end = text.data + text.size;
    int count = 0;
    for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), tag, strlen(tag))); at++)
        if (++count > SINEW_MAX_BONES)
            return sinew_fail(err, SINEW_ERROR_LIMIT, "it has more than the limit of %d nodes", SINEW_MAX_BONES);
    return true;
}

static bool convert(sinew_span file, sinew_converted *converted, sinew_error *err) {
    const sinew_convert_caps caps = {SINEW_MAX_CONVERT_SECONDS, SINEW_MAX_CONVERT_MIB};
    sinew_convert_format format = sinew_convert_format_of(file);
    if (format == SINEW_CONVERT_COLLADA && !check_collada_nodes(file, err))
        return false;
    if (format != SINEW_CONVERT_SMD)
        return sinew_convert_run(skip_blanks(file), format, caps, converted, err);
    sinew_buffer tidy = {0};
    bool ok = sinew_smd_tidy(file, &tidy, err) &&
              sinew_convert_run((sinew_span){tidy.data, tidy.size}, format, caps, converted, err);
    sinew_buffer_free(&tidy);
    return ok;
}

bool sinew_convert_read(sinew_span file, sinew_origin *origin, sinew_rig_source *source, sinew_error *err) {
    sinew_converted converted = {0};
    sinew_buffer *glb = &converted.glb;
    bool ok = convert(file, &converted, err);
    origin->size = glb->size;
    ok = ok && find_textures(glb, origin, err) &&
         sinew_gltf_read_binary((sinew_span){glb->data, glb->size}, origin, source, err);
    if (ok) {
        add_warnings(converted.remarks.data, source);
        name_clips(origin->name, source);
    }
    sinew_converted_free(&converted);
    return ok;
}
