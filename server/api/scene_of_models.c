/* The scene that shows bare models. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/anim/rest_space.h"
#include "server/api/rig_spec.h"
#include "server/api/scene.h"
#include "server/api/scene_of_robot.h"
#include "server/base/log.h"
#include "server/world/scene_format.h"

/* One file that the operator named. */
typedef struct model {
    const char *path;
    sinew_rig_use use;
    int clip;  /* that it starts with */
    bool lent; /* it is only motion, and plays on another */
} model;

static const sinew_named_rig *add_rig(sinew_scene *scene, const char *path, const sinew_rig_use *use) {
    char *stem = sinew_name_from_path(path);
    char name[SINEW_MAX_NAME + 1];
    snprintf(name, sizeof name, "%s", stem);
    for (int suffix = 2; sinew_named_rigs_find(&scene->rigs, name); suffix++)
        snprintf(name, sizeof name, "%s_%d", stem, suffix);
    free(stem);
    return sinew_named_rigs_add(&scene->rigs, name, use);
}

static bool fits(const model *motion, const model *body, sinew_error *why_not) {
    sinew_retarget *retarget = sinew_retarget_new(motion->use.rig, body->use.rig, SINEW_MATCH_AUTO, why_not);
    sinew_retarget_free(retarget);
    return retarget != NULL;
}

/* Gives a body the clips of each file of motion that fits it. */
static bool lend_motions(sinew_scene *scene, model *models, size_t count, model *body, sinew_error *err) {
    sinew_list paths = {0};
    for (model *motion = models; motion < models + count; motion++) {
        sinew_error why_not;
        if (!sinew_rig_is_only_motion(motion->use.rig) || body->use.rig->robot)
            continue;
        if (!fits(motion, body, &why_not)) {
            sinew_log(SINEW_LOG_WARNING, "%s does not play on %s: %s", motion->path, body->path, why_not.message);
            continue;
        }
        motion->lent = true;
        sinew_list_add(&paths, (void *)motion->path);
    }
    sinew_rig_use with_clips = {0};
    bool loaded = paths.count == 0 || sinew_rig_load_named(body->path, &paths, &scene->assets, &with_clips, err);
    if (with_clips.rig) {
        body->clip = body->use.rig->clip_count;
        sinew_rig_use_release(&body->use);
        body->use = with_clips;
    }
    sinew_list_free(&paths);
    return loaded;
}

static bool load_models(sinew_scene *scene, const sinew_list *paths, model *models, sinew_error *err) {
    for (size_t i = 0; i < paths->count; i++) {
        models[i].path = paths->items[i];
        sinew_stamps_add(&scene->stamps, models[i].path);
        if (!sinew_rig_load_named(models[i].path, &(sinew_list){0}, &scene->assets, &models[i].use, err))
            return false;
    }
    for (size_t i = 0; i < paths->count; i++) {
        if (!sinew_rig_is_only_motion(models[i].use.rig) && !lend_motions(scene, models, paths->count, &models[i], err))
            return false;
    }
    return true;
}

/* The room that a rig needs on either side of its origin, from its bones at rest. */
static double half_width(const sinew_rig *rig) {
    double reach = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        if (!sinew_rest_is_of_body(rig, bone))
            continue;
        for (int axis = 0; axis < 3; axis++)
            reach = fmax(reach, fabsf(rig->rest_model[bone].rows[axis][3]) * (axis == 0 ? 1.1 : 0.5));
    }
    return reach > 0 ? fmin(reach, 1e6) : 1;
}

static cJSON *actor_of(const sinew_named_rig *named, int clip, double x, bool is_alone) {
    cJSON *actor = cJSON_CreateObject();
    cJSON_AddStringToObject(actor, "actor", named->name);
    cJSON_AddStringToObject(actor, "rig", named->name);
    double y =
        named->use.rig->robot ? sinew_scene_equip_robot(actor, named->use.rig, is_alone ? NULL : named->name) : 0;
    cJSON_AddItemToObject(actor, "position", cJSON_CreateDoubleArray((const double[]){x, y, 0}, 3));
    if (named->use.rig->clip_count > 0) {
        cJSON *layer = cJSON_CreateObject();
        cJSON_AddNumberToObject(layer, "clip", clip);
        cJSON_AddItemToArray(cJSON_AddArrayToObject(actor, "layers"), layer);
    }
    return actor;
}

static void add_actors(sinew_scene *scene, const model *models, size_t count, cJSON *actors) {
    double edge = 0;
    for (size_t i = 0; i < count; i++) {
        const sinew_named_rig *named = add_rig(scene, models[i].path, &models[i].use);
        if (models[i].lent)
            continue;
        double margin = half_width(named->use.rig);
        double x = actors->child ? edge + margin : 0;
        cJSON_AddItemToArray(actors, actor_of(named, models[i].clip, x, count == 1));
        edge = x + margin;
    }
}

bool sinew_scene_of_models(sinew_scene *scene, const sinew_list *paths, sinew_error *err) {
    model *models = sinew_alloc(paths->count, sizeof *models);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "version", SINEW_SCENE_VERSION);
    bool loaded = load_models(scene, paths, models, err);
    if (loaded)
        add_actors(scene, models, paths->count, cJSON_AddArrayToObject(json, "actors"));
    bool read = loaded && sinew_scene_read_json(scene, &(sinew_json_file){.root = json}, err);
    cJSON_Delete(json);
    for (size_t i = 0; i < paths->count; i++)
        sinew_rig_use_release(&models[i].use);
    free(models);
    return read;
}
