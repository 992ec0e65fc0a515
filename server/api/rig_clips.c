#include "server/api/rig_clips.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/rig_spec.h"
#include "server/api/scene.h"
#include "server/runtime/rig_load.h"

typedef struct clip_file {
    const char *path;
    const char *name;
    int match;
    const cJSON *roles;
} clip_file;

#define FIELD(name) SINEW_FIELD(clip_file, name)
static const sinew_param clip_file_params[] = {
    {FIELD(path), SINEW_TEXT, SINEW_REQUIRED, "A file with clips, found as the model is. It may stand for the item."},
    {FIELD(name), SINEW_NAME, SINEW_OPTIONAL, "For its clip, if it has only one. By default the file's name."},
    {FIELD(match), SINEW_CHOICE, SINEW_DEFAULTED, SINEW_MATCH_DOC, .choices = sinew_match_names},
    {FIELD(roles), SINEW_MAP, SINEW_OPTIONAL, "As for the model, but of this file's bones.", .inner = &sinew_any_item},
    {0},
};
#undef FIELD
const sinew_param sinew_clip_file_item = {.type = SINEW_OBJECT, .inner = clip_file_params, .shorthand = true};

static char *find_anywhere(void *user, const char *path, sinew_error *err) {
    (void)user;
    char *real = realpath(path, NULL);
    if (!real)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "%s: %s", path, errno == ENOENT ? "no such file" : strerror(errno));
    return real;
}

sinew_file_finder sinew_trusting_finder(void) {
    return (sinew_file_finder){find_anywhere};
}

/* With the path as a scene would give it, and as that alone if there is no more to say. */
static cJSON *origin_of(const clip_file *item, const char *file, const sinew_assets *assets) {
    char *path = sinew_path_for_scene(item->path, file, assets);
    cJSON *all = cJSON_CreateObject();
    sinew_params_write(clip_file_params, &(clip_file){path, item->name, item->match, item->roles}, all);
    cJSON *json = sinew_params_tidy(clip_file_params, all);
    cJSON_Delete(all);
    if (!json->child->next) {
        cJSON_Delete(json);
        json = cJSON_CreateString(path);
    }
    free(path);
    return json;
}

static bool load_found(sinew_clip_files *files, const clip_file *item, const char *file, const sinew_assets *assets,
                       sinew_error *err) {
    sinew_rig_use use = {0};
    if (!sinew_rig_spec_load(&(sinew_rig_spec){.path = item->path, .roles = item->roles}, file, assets, &use, err))
        return false;
    char *name = item->name ? sinew_copy_text(item->name) : sinew_name_from_path(item->path);
    files->borrowings[files->count++] =
        (sinew_borrowing){sinew_rig_retain(use.rig), sinew_copy_text(item->path), name, (sinew_match)item->match};
    cJSON_AddItemToArray(files->origin, origin_of(item, file, assets));
    sinew_rig_use_release(&use);
    return true;
}

static bool load_item(sinew_clip_files *files, clip_file item, sinew_file_finder finder, const sinew_assets *assets,
                      sinew_error *err) {
    if (sinew_path_is_builtin(item.path))
        return load_found(files, &item, NULL, assets, err);
    char *file = finder.find ? finder.find(finder.user, item.path, err) : sinew_assets_find(assets, item.path, err);
    bool loaded = file && load_found(files, &item, file, assets, err);
    free(file);
    return loaded;
}

bool sinew_clip_files_load(sinew_clip_files *files, const cJSON *list, sinew_file_finder finder,
                           const sinew_assets *assets, sinew_error *err) {
    *files = (sinew_clip_files){0};
    if (!list || !list->child)
        return true;
    files->borrowings = sinew_alloc((size_t)cJSON_GetArraySize(list), sizeof *files->borrowings);
    files->origin = cJSON_CreateArray();
    for (const cJSON *json = list->child; json; json = json->next) {
        clip_file item;
        sinew_param_read_item(&sinew_clip_file_item, json, &item);
        if (!load_item(files, item, finder, assets, err))
            return sinew_fail_in(err, "clips[%d]", files->count);
    }
    return true;
}

void sinew_clip_files_free(sinew_clip_files *files) {
    for (int i = 0; i < files->count; i++) {
        sinew_rig_release(files->borrowings[i].rig);
        free((char *)files->borrowings[i].shown);
        free((char *)files->borrowings[i].name);
    }
    free(files->borrowings);
    cJSON_Delete(files->origin);
}
