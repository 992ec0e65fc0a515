/* Reads, checks and builds a ground. ground_query.c answers questions about it. */
#include "server/geometry/ground.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/geometry/ground_shape.h"

static const char *const type_names[] = {"plane", "heightfield", "boxes", "stairs", "mesh", NULL};
static const sinew_ground_type *const types[] = {
    &sinew_ground_plane, &sinew_ground_heightfield, &sinew_ground_boxes, &sinew_ground_stairs, &sinew_ground_mesh,
};

const sinew_param sinew_ground_params[] = {
    {"type", 0, SINEW_CHOICE, SINEW_REQUIRED, "The kind of shape.", .choices = type_names},
    {0},
};

/* Reads and checks one shape, and builds it if there is a site. */
static bool read_shape(const cJSON *json, sinew_ground_model *model, sinew_ground_site *site, sinew_ground_shape *out,
                       sinew_error *err) {
    int choice = 0;
    if (!sinew_params_read(sinew_ground_params, sinew_any_params, json, &choice, err))
        return false;
    const sinew_ground_type *type = types[choice];
    void *params = sinew_alloc(1, type->params_size);
    *model = (sinew_ground_model){0};
    bool ok = sinew_params_read(type->params, sinew_ground_params, json, params, err) &&
              (!type->check || type->check(params, json, model, err));
    if (ok && site) {
        *out = (sinew_ground_shape){type, type->build(params, site, err)};
        ok = out->built != NULL;
    }
    free(params);
    return ok || sinew_fail_in(err, "%s", type_names[choice]);
}

static int count_shapes(const cJSON *json, sinew_error *err) {
    if (cJSON_IsObject(json))
        return 1;
    if (!cJSON_IsArray(json))
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "must be a shape, such as {\"type\": \"plane\"}, or an array");
    else if (cJSON_GetArraySize(json) > SINEW_MAX_GROUND_SHAPES)
        sinew_error_set(err, SINEW_ERROR_LIMIT, "has more than the limit of %d shapes", SINEW_MAX_GROUND_SHAPES);
    else
        return cJSON_GetArraySize(json);
    return -1;
}

static const cJSON *shape_at(const cJSON *json, int index) {
    return cJSON_IsArray(json) ? cJSON_GetArrayItem(json, index) : json;
}

static void name_shape(const cJSON *json, int index, sinew_error *err) {
    if (cJSON_IsArray(json))
        sinew_error_prefix(err, "item %d", index);
}

int sinew_ground_check(const cJSON *json, sinew_ground_model models[SINEW_MAX_GROUND_SHAPES], sinew_error *err) {
    int count = count_shapes(json, err);
    for (int i = 0; i < count; i++) {
        sinew_ground_model unused;
        if (!read_shape(shape_at(json, i), models ? &models[i] : &unused, NULL, NULL, err)) {
            name_shape(json, i, err);
            return -1;
        }
    }
    return count;
}

const sinew_ground *sinew_ground_build(const cJSON *json, const sinew_rig *const *rigs, sinew_error *err) {
    int count = count_shapes(json, err);
    if (count < 0)
        return NULL;
    sinew_ground *ground = sinew_alloc(1, sizeof *ground + (size_t)count * sizeof *ground->shapes);
    ground->count = count;

    sinew_ground_site site = {.arena = &ground->arena};
    for (int i = 0; i < count; i++) {
        sinew_ground_model unused;
        site.rig = rigs ? rigs[i] : NULL;
        if (!read_shape(shape_at(json, i), &unused, &site, &ground->shapes[i], err)) {
            name_shape(json, i, err);
            sinew_ground_free(ground);
            return NULL;
        }
    }
    return ground;
}

bool sinew_ground_spend(sinew_ground_site *site, double triangles, sinew_error *err) {
    double total = (double)site->triangles + triangles;
    if (total > SINEW_MAX_GROUND_TRIANGLES)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "it brings the ground to %.10g triangles, and the limit is %d", total,
                          SINEW_MAX_GROUND_TRIANGLES);
    site->triangles = (size_t)total;
    return true;
}

void sinew_ground_free(const sinew_ground *ground) {
    sinew_ground *owned = (sinew_ground *)ground;
    if (!owned)
        return;
    sinew_arena_free(&owned->arena);
    free(owned);
}

static cJSON *schema_of_type(size_t index) {
    cJSON *schema = sinew_params_schema(types[index]->params);
    cJSON_AddStringToObject(schema, "description", types[index]->summary);
    cJSON *type = cJSON_AddObjectToObject(sinew_json_get(schema, "properties"), "type");
    cJSON_AddStringToObject(type, "const", type_names[index]);
    cJSON_AddItemToArray(sinew_json_get(schema, "required"), cJSON_CreateString("type"));
    return schema;
}

cJSON *sinew_ground_schema(void) {
    cJSON *schema = cJSON_CreateObject();
    cJSON *choices = cJSON_AddArrayToObject(schema, "anyOf");
    for (size_t i = 0; i < SINEW_COUNT(types); i++)
        cJSON_AddItemToArray(choices, schema_of_type(i));

    cJSON *list = cJSON_CreateObject();
    cJSON_AddStringToObject(list, "type", "array");
    cJSON_AddItemToObject(list, "items", cJSON_Duplicate(schema, true));
    cJSON_AddNumberToObject(list, "maxItems", SINEW_MAX_GROUND_SHAPES);
    cJSON_AddItemToArray(choices, list);
    return schema;
}
