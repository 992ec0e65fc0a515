/* Finding and loading the rigs of a scene. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/api/rig_spec.h"
#include "server/api/scene.h"
#include "server/formats/path.h"
#include "server/runtime/rig_load.h"

/* The real path, if there is such a file and the scene may read it. */
static char *look_in(sinew_scene *scene, const char *folder, const char *path) {
    char *real = sinew_path_resolve(folder, path);
    bool allowed = real && (scene->trusted || sinew_assets_contain(&scene->assets, real));
    if (allowed) {
        /* As it is named, so that a link that is made to lead elsewhere counts as a change. */
        sinew_buffer named = {0};
        sinew_buffer_printf(&named, "%s/%s", path[0] == '/' ? "" : folder, path);
        sinew_stamps_add(&scene->stamps, named.data);
        sinew_buffer_free(&named);
    }
    if (allowed && access(real, F_OK) == 0)
        return real;
    free(real);
    return NULL;
}

static char *find_file(sinew_scene *scene, const char *path, sinew_error *err) {
    char *found = scene->folder ? look_in(scene, scene->folder, path) : NULL;
    for (size_t i = 0; !found && i < scene->assets.folders.count; i++)
        found = look_in(scene, scene->assets.folders.items[i], path);
    if (!found && !scene->trusted)
        return sinew_assets_find(&scene->assets, path, err);
    if (!found)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND,
                        "path \"%s\": no such file beside the scene or in the asset folders", path);
    return found;
}

static char *find_clip_file(void *scene, const char *given, sinew_error *err) {
    char *path = sinew_copy_text(given);
    sinew_path_use_slashes(path);
    char *found = find_file(scene, path, err);
    free(path);
    return found;
}

static bool reuse_known(const sinew_scene *scene, const sinew_rig_spec *spec, sinew_rig_use *use) {
    sinew_blob *origin = sinew_rig_spec_origin(spec);
    for (size_t i = 0; i < scene->known.count && !use->rig; i++) {
        const sinew_rig_use *known = &((const sinew_named_rig *)scene->known.items[i])->use;
        if (known->origin && strcmp(known->origin->bytes.data, origin->bytes.data) == 0)
            *use = sinew_rig_use_retain(&(sinew_rig_use){known->rig, spec->units, origin});
    }
    sinew_blob_release(origin);
    return use->rig != NULL;
}

static bool load(sinew_scene *scene, const sinew_rig_spec *spec, sinew_rig_use *use, sinew_error *err) {
    if (strncmp(spec->path, SINEW_UPLOADED, strlen(SINEW_UPLOADED)) == 0)
        return reuse_known(scene, spec, use) ||
               sinew_fail(err, SINEW_ERROR_NOT_FOUND,
                          "rig \"%s\" was uploaded, and this server does not have it; upload it again, or give its "
                          "file as the \"path\"",
                          spec->rig);
    bool builtin = sinew_path_is_builtin(spec->path);
    if (builtin && !spec->clips && reuse_known(scene, spec, use))
        return true;
    char *file = builtin ? NULL : find_file(scene, spec->path, err);
    bool loaded = (builtin || file) && sinew_rig_spec_load(spec, file, &scene->assets, use, err);
    free(file);
    /* A client may load back what it exported, though the operator's own files are out of its reach. */
    bool out_of_reach = !loaded && (err->code == SINEW_ERROR_NOT_FOUND || err->code == SINEW_ERROR_FORBIDDEN);
    return loaded || (out_of_reach && !scene->trusted && reuse_known(scene, spec, use));
}

static bool load_with_either_separator(sinew_scene *scene, sinew_rig_spec spec, sinew_rig_use *use, sinew_error *err) {
    char *path = sinew_copy_text(spec.path);
    sinew_path_use_slashes(path);
    spec.path = path;
    spec.finder = (sinew_file_finder){find_clip_file, scene};
    bool loaded = load(scene, &spec, use, err);
    free(path);
    return loaded;
}

bool sinew_scene_add_rig(sinew_scene *scene, const cJSON *json, sinew_error *err) {
    sinew_rig_spec spec = {0};
    bool defined = sinew_json_get(json, "bones") != NULL;
    if (!sinew_params_read(defined ? sinew_rig_define_params : sinew_rig_load_params, NULL, json, &spec, err))
        return false;
    if (sinew_named_rigs_find(&scene->rigs, spec.rig))
        return sinew_fail(err, SINEW_ERROR_EXISTS, "there is already a rig called \"%s\"", spec.rig);
    sinew_rig_use use = {0};
    if (!(defined ? sinew_rig_spec_define(&spec, &use, err) : load_with_either_separator(scene, spec, &use, err)))
        return false;
    sinew_named_rigs_add(&scene->rigs, spec.rig, &use);
    sinew_rig_use_release(&use);
    return true;
}

static const sinew_rig_use *find_rig(void *scene, const char *name, sinew_error *err) {
    return sinew_named_rigs_find_use(&((sinew_scene *)scene)->rigs, name, " in the scene's \"rigs\"", err);
}

sinew_rig_finder sinew_scene_finder(sinew_scene *scene) {
    return (sinew_rig_finder){find_rig, scene};
}
