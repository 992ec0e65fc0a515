#include "server/api/rig_spec.h"

#include <stdlib.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/anim/rig_limits.h"
#include "server/formats/path.h"
#include "server/runtime/rig_load.h"

typedef struct bone_args {
    const char *name;
    const char *parent;
    double translation[3];
    double rotation[4];
    double scale[3];
} bone_args;

#define FIELD(name) SINEW_FIELD(bone_args, name)
static const sinew_param bone_params[] = {
    {FIELD(name), SINEW_NAME, SINEW_REQUIRED, "Unique in the rig."},
    {FIELD(parent), SINEW_NAME, SINEW_OPTIONAL, "The name of another bone, before or after this one."},
    {FIELD(translation), SINEW_VEC3, SINEW_DEFAULTED, "At rest, in local space."},
    {FIELD(rotation), SINEW_QUAT, SINEW_DEFAULTED, "At rest, in local space."},
    {FIELD(scale), SINEW_VEC3, SINEW_DEFAULTED, "At rest, in local space.", .fallback = 1},
    {0},
};
static const sinew_param bone_item = {.type = SINEW_OBJECT, .inner = bone_params};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_rig_spec, name)
#define NEW_NAME_ROW \
    { FIELD(rig), SINEW_NAME, SINEW_REQUIRED, "A name for the rig." }
#define UNITS_ROW                                                                                                      \
    {                                                                                                                  \
        FIELD(units), SINEW_NUMBER, SINEW_DEFAULTED, "Metres per unit of the rig: its actors' default scale.", "m", 1, \
            .min = 1e-6, .max = 1e6                                                                                    \
    }
/* What a user may say over a model. Each goes to the rig's builder under its key, and into the hash and the origin. */
#define ROLES_ROW                                                                                 \
    {                                                                                             \
        FIELD(roles), SINEW_MAP, SINEW_OPTIONAL,                                                  \
            "For a humanoid role, its bone, or false for none. The other roles are still found.", \
            .inner = &sinew_any_item                                                              \
    }
#define LIMITS_ROW                                                                                                    \
    {                                                                                                                 \
        FIELD(limits), SINEW_LIST, SINEW_OPTIONAL, "How far solvers may turn bones. Each replaces a humanoid's own.", \
            .max = SINEW_MAX_BONES, .inner = &sinew_limit_item                                                        \
    }
static const sinew_param override_params[] = {ROLES_ROW, LIMITS_ROW, {0}};
const sinew_param sinew_rig_load_params[] = {
    NEW_NAME_ROW,
    {FIELD(path), SINEW_TEXT, SINEW_REQUIRED, "Relative to the first asset folder that has it, or `builtin:NAME`."},
    {FIELD(clips), SINEW_LIST, SINEW_OPTIONAL, "Other files, whose clips are retargeted and become the rig's own.",
     .max = SINEW_MAX_CLIP_FILES, .inner = &sinew_clip_file_item},
    UNITS_ROW,
    ROLES_ROW,
    LIMITS_ROW,
    {0},
};
const sinew_param sinew_rig_define_params[] = {
    NEW_NAME_ROW, {FIELD(bones), SINEW_LIST, SINEW_REQUIRED, "The bones.", .max = SINEW_MAX_BONES, .inner = &bone_item},
    UNITS_ROW,    ROLES_ROW,
    LIMITS_ROW,   {0},
};
#undef LIMITS_ROW
#undef ROLES_ROW
#undef UNITS_ROW
#undef NEW_NAME_ROW
#undef FIELD

/* Fills the source's bones but for their parents, and `names` with where each is. */
static bool read_bones(const cJSON *list, sinew_rig_source *source, sinew_map *names, sinew_error *err) {
    source->bones = sinew_arena_alloc(&source->arena, (size_t)cJSON_GetArraySize(list), sizeof *source->bones);
    for (const cJSON *item = list->child; item; item = item->next) {
        bone_args args;
        sinew_param_read_item(&bone_item, item, &args);
        if (sinew_map_get(names, args.name))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "two bones are called \"%s\"", args.name);
        sinew_bone_source *bone = &source->bones[source->bone_count++];
        *bone = (sinew_bone_source){args.name, -1, -1,
                                    sinew_transform_from_doubles(args.translation, args.rotation, args.scale)};
        sinew_map_put(names, args.name, bone);
    }
    return source->bone_count > 0 || sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a rig needs at least one bone");
}

static bool link_parents(const cJSON *list, sinew_rig_source *source, const sinew_map *names, sinew_error *err) {
    sinew_bone_source *bone = source->bones;
    for (const cJSON *item = list->child; item; item = item->next, bone++) {
        const char *name = cJSON_GetStringValue(sinew_json_get(item, "parent"));
        const sinew_bone_source *parent = name ? sinew_map_get(names, name) : NULL;
        if (name && !parent)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "bone \"%s\" has the parent \"%s\", which is no bone",
                              bone->name, name);
        bone->parent = parent ? (int)(parent - source->bones) : -1;
    }
    return true;
}

/* Adds those that are given and not empty, which must be lists or maps. */
static void add_overrides(const sinew_rig_spec *spec, cJSON *object) {
    for (const sinew_param *row = override_params; row->key; row++) {
        const cJSON *given = *(const cJSON *const *)((const char *)spec + row->offset);
        if (given && given->child)
            cJSON_AddItemToObject(object, row->key, cJSON_Duplicate(given, true));
    }
}

/* NULL if there are none. */
static cJSON *overrides_of(const sinew_rig_spec *spec) {
    cJSON *overrides = cJSON_CreateObject();
    add_overrides(spec, overrides);
    if (overrides->child)
        return overrides;
    cJSON_Delete(overrides);
    return NULL;
}

static const sinew_rig *build_defined(const sinew_rig_spec *spec, sinew_error *err) {
    const cJSON *list = spec->bones;
    cJSON *overrides = overrides_of(spec);
    sinew_rig_source source = {.overrides = overrides};
    sinew_map names = {0};
    bool read = read_bones(list, &source, &names, err) && link_parents(list, &source, &names, err);
    const sinew_rig *rig = read ? sinew_rig_build(&source, err) : NULL;
    if (!rig)
        err->code = SINEW_ERROR_BAD_PARAMS;
    sinew_map_free(&names);
    sinew_rig_source_free(&source);
    cJSON_Delete(overrides);
    return rig;
}

/* Takes `value`. */
static sinew_blob *origin_with(const sinew_rig_spec *spec, const char *key, cJSON *value) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, key, value);
    if (spec->clips && spec->clips->child)
        cJSON_AddItemToObject(json, "clips", cJSON_Duplicate(spec->clips, true));
    add_overrides(spec, json);
    sinew_blob *origin = sinew_blob_new();
    sinew_json_write(&origin->bytes, json);
    cJSON_Delete(json);
    return origin;
}

bool sinew_rig_spec_define(const sinew_rig_spec *spec, sinew_rig_use *use, sinew_error *err) {
    const sinew_rig *rig = build_defined(spec, err);
    if (!rig)
        return false;
    cJSON *bones = cJSON_CreateArray();
    for (const cJSON *bone = spec->bones->child; bone; bone = bone->next)
        cJSON_AddItemToArray(bones, sinew_params_tidy(bone_params, bone));
    *use = (sinew_rig_use){rig, spec->units, origin_with(spec, "bones", bones)};
    return true;
}

static const char *folder_to_start_from(const char *file, const sinew_assets *assets) {
    for (size_t i = 0; file && i < assets->folders.count; i++) {
        if (sinew_path_is_under(file, assets->folders.items[i]))
            return assets->folders.items[i];
    }
    return file && assets->folders.count > 0 ? assets->folders.items[0] : NULL;
}

char *sinew_path_for_scene(const char *given, const char *file, const sinew_assets *assets) {
    const char *folder = folder_to_start_from(file, assets);
    char *relative = folder ? sinew_path_from(folder, file) : NULL;
    return relative ? relative : sinew_copy_text(given);
}

sinew_blob *sinew_rig_spec_origin(const sinew_rig_spec *spec) {
    return origin_with(spec, "path", cJSON_CreateString(spec->path));
}

bool sinew_rig_spec_load(const sinew_rig_spec *spec, const char *file, const sinew_assets *assets, sinew_rig_use *use,
                         sinew_error *err) {
    sinew_clip_files clips;
    cJSON *overrides = overrides_of(spec);
    const sinew_rig *rig = NULL;
    if (sinew_clip_files_load(&clips, spec->clips, spec->finder, assets, err))
        rig = sinew_rig_load_as(file ? file : spec->path, spec->path, assets, overrides, clips.borrowings, clips.count,
                                err);
    if (rig) {
        char *path = sinew_path_for_scene(spec->path, file, assets);
        sinew_rig_spec found = *spec;
        found.path = path;
        found.clips = clips.origin;
        *use = (sinew_rig_use){rig, spec->units, sinew_rig_spec_origin(&found)};
        free(path);
    }
    cJSON_Delete(overrides);
    sinew_clip_files_free(&clips);
    return rig != NULL;
}

bool sinew_rig_load_named(const char *path, const sinew_list *clip_paths, const sinew_assets *assets,
                          sinew_rig_use *use, sinew_error *err) {
    cJSON *clips = cJSON_CreateArray();
    for (size_t i = 0; i < clip_paths->count; i++)
        cJSON_AddItemToArray(clips, cJSON_CreateString(clip_paths->items[i]));
    sinew_rig_spec spec = {.path = path, .units = 1, .clips = clips, .finder = sinew_trusting_finder()};
    char *file = sinew_path_is_builtin(path) ? NULL : realpath(path, NULL);
    bool loaded = sinew_rig_spec_load(&spec, file, assets, use, err);
    free(file);
    cJSON_Delete(clips);
    return loaded;
}
