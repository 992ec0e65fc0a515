/* The scene that shows bare models. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "protocol/utf8.h"
#include "server/api/rig_spec.h"
#include "server/api/scene.h"
#include "server/api/scene_of_robot.h"
#include "server/runtime/rig_load.h"
#include "server/world/scene_format.h"

char *sinew_name_from_path(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *start = slash ? slash + 1 : path;
    const char *dot = strrchr(start, '.');
    const char *end = dot && dot != start ? dot : start + strlen(start);

    /* A file's name is any bytes; a rig's must go through JSON unchanged, and leave room for a suffix. */
    sinew_buffer name = {0};
    while (start < end && name.size < SINEW_MAX_NAME - 16) {
        size_t length = sinew_utf8_length(start, (size_t)(end - start));
        sinew_buffer_add(&name, length > 0 ? start : "_", length > 0 ? length : 1);
        start += length > 0 ? length : 1;
    }
    return name.data ? name.data : sinew_copy_text("model");
}

static const sinew_named_rig *load_model(sinew_scene *scene, const char *path, sinew_error *err) {
    sinew_stamps_add(&scene->stamps, path);
    sinew_rig_use use = {sinew_rig_load_file(path, &scene->assets, err), 1};
    if (!use.rig)
        return NULL;
    char *file = sinew_path_is_builtin(path) ? NULL : realpath(path, NULL);
    use.origin = sinew_rig_origin_of_file(path, file, &scene->assets);
    free(file);

    char *stem = sinew_name_from_path(path);
    char name[SINEW_MAX_NAME + 1];
    snprintf(name, sizeof name, "%s", stem);
    for (int suffix = 2; sinew_named_rigs_find(&scene->rigs, name); suffix++)
        snprintf(name, sizeof name, "%s_%d", stem, suffix);
    free(stem);
    const sinew_named_rig *named = sinew_named_rigs_add(&scene->rigs, name, &use);
    sinew_rig_use_release(&use);
    return named;
}

/* The room that a rig needs on either side of its origin, from its bones at rest. */
static double half_width(const sinew_rig *rig) {
    double reach = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        for (int axis = 0; axis < 3; axis++)
            reach = fmax(reach, fabsf(rig->rest_model[bone].rows[axis][3]) * (axis == 0 ? 1.1 : 0.5));
    }
    return reach > 0 ? fmin(reach, 1e6) : 1;
}

static cJSON *actor_of(const sinew_named_rig *named, double x, bool is_alone) {
    cJSON *actor = cJSON_CreateObject();
    cJSON_AddStringToObject(actor, "actor", named->name);
    cJSON_AddStringToObject(actor, "rig", named->name);
    double y =
        named->use.rig->robot ? sinew_scene_equip_robot(actor, named->use.rig, is_alone ? NULL : named->name) : 0;
    cJSON_AddItemToObject(actor, "position", cJSON_CreateDoubleArray((const double[]){x, y, 0}, 3));
    if (named->use.rig->clip_count > 0) {
        cJSON *layer = cJSON_CreateObject();
        cJSON_AddNumberToObject(layer, "clip", 0);
        cJSON_AddItemToArray(cJSON_AddArrayToObject(actor, "layers"), layer);
    }
    return actor;
}

static bool add_actors(sinew_scene *scene, const sinew_list *paths, cJSON *actors, sinew_error *err) {
    double edge = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const sinew_named_rig *named = load_model(scene, paths->items[i], err);
        if (!named)
            return false;
        double margin = half_width(named->use.rig);
        double x = i > 0 ? edge + margin : 0;
        cJSON_AddItemToArray(actors, actor_of(named, x, paths->count == 1));
        edge = x + margin;
    }
    return true;
}

bool sinew_scene_of_models(sinew_scene *scene, const sinew_list *paths, sinew_error *err) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "version", SINEW_SCENE_VERSION);
    bool read = add_actors(scene, paths, cJSON_AddArrayToObject(json, "actors"), err) &&
                sinew_scene_read_json(scene, &(sinew_json_file){.root = json}, err);
    cJSON_Delete(json);
    return read;
}
