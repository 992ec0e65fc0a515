/* From a path to a scene's JSON. */
#include <stdlib.h>
#include <string.h>

#include "server/api/builtin_scenes.h"
#include "server/api/scene.h"
#include "server/formats/file.h"
#include "server/formats/path.h"
#include "server/runtime/rig_load.h"

static const size_t largest_file = (size_t)64 << 20;

static bool read_text(const char *path, sinew_buffer *text, sinew_error *err) {
    sinew_buffer bytes = {0};
    bool read =
        sinew_file_read(path, largest_file, &bytes, err) && sinew_file_decode_text(bytes.data, bytes.size, text, err);
    sinew_buffer_free(&bytes);
    if (!read && err->code == SINEW_ERROR_LIMIT)
        sinew_error_set(err, SINEW_ERROR_LIMIT, "a scene file may hold %zu MiB", largest_file >> 20);
    return read && sinew_file_check_json_size(text->data, text->size, err);
}

static bool fetch(sinew_scene *scene, const char *path, sinew_buffer *text, sinew_error *err) {
    if (sinew_path_is_builtin(path)) {
        const char *builtin = sinew_builtin_scene_text(path + strlen(SINEW_BUILTIN), err);
        if (builtin)
            sinew_buffer_add_text(text, builtin);
        return builtin || sinew_fail_in(err, "%s", path);
    }
    char *found = scene->trusted ? NULL : sinew_assets_find(&scene->assets, path, err);
    if (!scene->trusted && !found)
        return false;
    sinew_stamps_add(&scene->stamps, path);
    scene->folder = sinew_path_folder(found ? found : path);
    bool read = read_text(found ? found : path, text, err);
    free(found);
    return read || sinew_fail_in(err, "%s", path);
}

bool sinew_scene_read_file(sinew_scene *scene, const char *path, sinew_error *err) {
    sinew_json_file file = {path};
    bool fetched = fetch(scene, path, &file.text, err);
    cJSON *json = fetched ? sinew_json_file_parse(&file, err) : NULL;
    bool read = json && sinew_scene_read_json(scene, &file, err);
    /* The call was well formed, whatever is wrong in the file. */
    if (fetched && !read && (err->code == SINEW_ERROR_PARSE || err->code == SINEW_ERROR_BAD_PARAMS))
        err->code = SINEW_ERROR_BAD_FILE;
    cJSON_Delete(json);
    sinew_buffer_free(&file.text);
    return read;
}

/* JSON is a scene unless it has what only glTF has. If it is malformed, its errors should still be told as the right
 * kind's. */
static bool is_scene_text(const sinew_buffer *text) {
    const char *start = text->data + strspn(text->data, " \t\r\n");
    if (*start != '{' && *start != '[' && *start != '/')
        return false;
    if (!strstr(start, "\"asset\"") && !strstr(start, "\"nodes\""))
        return true;
    sinew_error malformed;
    cJSON *json = sinew_json_parse(text->data, text->size, &malformed);
    bool is_scene = json && !sinew_json_get(json, "asset") && !sinew_json_get(json, "nodes");
    cJSON_Delete(json);
    return is_scene;
}

bool sinew_path_is_scene(const char *path) {
    sinew_error unused;
    if (sinew_path_is_builtin(path))
        return sinew_builtin_scene_text(path + strlen(SINEW_BUILTIN), &unused) != NULL;
    sinew_buffer text = {0};
    bool is_scene = read_text(path, &text, &unused) && is_scene_text(&text);
    sinew_buffer_free(&text);
    return is_scene;
}
