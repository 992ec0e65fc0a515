#include "server/world/terrain.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/world/describe.h"

cJSON *sinew_terrain_shape(cJSON *ground, int index) {
    return cJSON_IsArray(ground) ? cJSON_GetArrayItem(ground, index) : ground;
}

/* So that what a room describes can be given back. */
static void drop_urls(cJSON *ground) {
    if (!cJSON_IsArray(ground)) {
        cJSON_DeleteItemFromObjectCaseSensitive(ground, "url");
        return;
    }
    for (cJSON *shape = ground->child; shape; shape = shape->next)
        cJSON_DeleteItemFromObjectCaseSensitive(shape, "url");
}

static bool find(const sinew_rig_finder *finder, const char *name, sinew_rig_use *use, sinew_error *err) {
    const sinew_rig_use *found = finder->find(finder->user, name, err);
    if (found)
        *use = sinew_rig_use_retain(found);
    return found != NULL;
}

static bool get_model(const sinew_rig_finder *finder, sinew_ground_model model, sinew_rig_use *use, sinew_error *err) {
    if (model.rig)
        return find(finder, model.rig, use, err);
    if (!finder->load)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "path \"%s\": no file can be read here", model.path);
    return finder->load(finder->user, model.path, use, err);
}

/* The name or the file may since have come to stand for another model. */
static bool get_saved_model(const sinew_rig_finder *finder, sinew_ground_model model, const char *hash,
                            sinew_rig_use *use, sinew_error *err) {
    if (!hash)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "a mesh has no hash in \"ground_models\"");
    if (get_model(finder, model, use, err) && strcmp(use->rig->hash.text, hash) == 0)
        return true;
    sinew_rig_use_release(use);
    return find(finder, hash, use, err) ||
           sinew_fail(err, SINEW_ERROR_NOT_FOUND, "it needs the model \"%s\" with the hash %s; load it first",
                      model.rig ? model.rig : model.path, hash);
}

static bool get_models(sinew_terrain *terrain, const sinew_ground_model *named, const cJSON *hashes,
                       const sinew_rig_finder *finder, sinew_error *err) {
    for (int i = 0, meshes = 0; i < terrain->shape_count; i++) {
        if (!named[i].rig && !named[i].path)
            continue;
        const char *hash = cJSON_GetStringValue(cJSON_GetArrayItem(hashes, meshes++));
        sinew_rig_use *use = &terrain->models[i];
        if (!(hashes ? get_saved_model(finder, named[i], hash, use, err) : get_model(finder, named[i], use, err)))
            return false;
    }
    return true;
}

static void write_description(sinew_terrain *terrain) {
    for (int i = 0; i < terrain->shape_count; i++) {
        if (terrain->models[i].rig)
            cJSON_AddItemToObject(sinew_terrain_shape(terrain->json, i), "url", sinew_rig_url(terrain->models[i].rig));
    }
    sinew_json_write(&terrain->description, terrain->json);
    drop_urls(terrain->json);
}

/* A scene's path may lead from the scene's own folder, which neither a saved state nor an export has. */
static void use_origin(cJSON *shape, const sinew_rig_use *model) {
    cJSON *origin = model->origin ? cJSON_Parse(model->origin->bytes.data) : NULL;
    const char *path = cJSON_GetStringValue(sinew_json_get(origin, "path"));
    if (path && sinew_params_has(shape, "path"))
        cJSON_SetValuestring(sinew_json_get(shape, "path"), path);
    cJSON_Delete(origin);
}

static bool build_ground(sinew_terrain *terrain, sinew_error *err) {
    const sinew_rig *rigs[SINEW_MAX_GROUND_SHAPES] = {0};
    for (int i = 0; i < terrain->shape_count; i++)
        rigs[i] = terrain->models[i].rig;
    terrain->ground = sinew_ground_build(terrain->json, rigs, err);
    return terrain->ground != NULL;
}

sinew_terrain *sinew_terrain_build(sinew_terrain_order order, const sinew_rig_finder *finder, sinew_error *err) {
    cJSON *json = cJSON_Duplicate(order.ground, true);
    drop_urls(json);
    sinew_ground_model named[SINEW_MAX_GROUND_SHAPES];
    int count = sinew_ground_check(json, named, err);
    sinew_terrain *terrain = sinew_alloc(1, sizeof *terrain + (size_t)(count > 0 ? count : 0) * sizeof(sinew_rig_use));
    atomic_init(&terrain->holders, 1);
    terrain->json = json;
    terrain->shape_count = count;
    if (count < 0 || !get_models(terrain, named, order.hashes, finder, err) || !build_ground(terrain, err)) {
        sinew_terrain_release(terrain);
        sinew_error_prefix(err, "parameter \"ground\"");
        return NULL;
    }
    write_description(terrain);
    for (int i = 0; i < count; i++)
        use_origin(sinew_terrain_shape(json, i), &terrain->models[i]);
    terrain->digest = sinew_digest_of_json(json);
    return terrain;
}

sinew_terrain *sinew_terrain_retain(sinew_terrain *terrain) {
    if (terrain)
        atomic_fetch_add(&terrain->holders, 1);
    return terrain;
}

void sinew_terrain_release(sinew_terrain *terrain) {
    if (!terrain || atomic_fetch_sub(&terrain->holders, 1) > 1)
        return;
    for (int i = 0; i < terrain->shape_count; i++)
        sinew_rig_use_release(&terrain->models[i]);
    sinew_ground_free(terrain->ground);
    sinew_buffer_free(&terrain->description);
    cJSON_Delete(terrain->json);
    free(terrain);
}

cJSON *sinew_terrain_hashes(const sinew_terrain *terrain) {
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < terrain->shape_count; i++) {
        if (terrain->models[i].rig)
            cJSON_AddItemToArray(list, cJSON_CreateString(terrain->models[i].rig->hash.text));
    }
    return list;
}
