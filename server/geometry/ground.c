#include "server/geometry/ground.h"

#include <stdlib.h>
#include <string.h>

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

typedef struct shape {
    const sinew_ground_type *type;
    const void *built;
} shape;

struct sinew_ground {
    sinew_arena arena;
    int count;
    shape shapes[];
};

/* Reads and checks one shape, and builds it if there is a site. */
static bool read_shape(const cJSON *json, sinew_ground_model *model, sinew_ground_site *site, shape *out,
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
        *out = (shape){type, type->build(params, site, err)};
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
    sinew_ground *ground = sinew_alloc(1, sizeof *ground + (size_t)count * sizeof(shape));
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

void sinew_descent_offer(sinew_descent *descent, double height, const double normal[3]) {
    if (height < descent->lowest || height > descent->from[1])
        return;
    /* Of two faces that meet in an edge, the flatter is the one to stand on. */
    if (descent->met && height == descent->lowest) {
        const double *old = descent->normal;
        if (hypot(normal[0], normal[2]) * old[1] >= hypot(old[0], old[2]) * normal[1])
            return;
    }
    descent->lowest = height;
    descent->normal[0] = normal[0];
    descent->normal[1] = normal[1];
    descent->normal[2] = normal[2];
    descent->met = true;
}

static bool is_finite(const double point[3]) {
    return isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]);
}

bool sinew_ground_trace(const sinew_ground *ground, const double from[3], double length, sinew_ground_hit *hit) {
    if (!ground || !is_finite(from) || !(length >= 0))
        return false;
    sinew_descent descent = {{from[0], from[1] + SINEW_GROUND_SLACK, from[2]}, from[1] - length - SINEW_GROUND_SLACK};
    for (int i = 0; i < ground->count; i++)
        ground->shapes[i].type->trace(ground->shapes[i].built, &descent);
    if (!descent.met)
        return false;

    const double *normal = descent.normal;
    double shrink = 1 / sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    *hit = (sinew_ground_hit){{from[0], descent.lowest, from[2]},
                              {normal[0] * shrink, normal[1] * shrink, normal[2] * shrink}};
    return true;
}

static double height_by_trace(const shape *of, double x, double top, double z, double lowest) {
    sinew_descent descent = {{x, top, z}, lowest};
    of->type->trace(of->built, &descent);
    return descent.met ? descent.lowest : -INFINITY;
}

double sinew_ground_height(const sinew_ground *ground, double x, double top, double z, double length) {
    double found = -INFINITY;
    if (!ground || !isfinite(x + top + z) || !(length >= 0))
        return found;
    double lowest = top - length - SINEW_GROUND_SLACK;
    top += SINEW_GROUND_SLACK;
    for (const shape *each = ground->shapes; each < ground->shapes + ground->count; each++) {
        double height =
            each->type->height ? each->type->height(each->built, x, z) : height_by_trace(each, x, top, z, lowest);
        if (height >= lowest && height <= top)
            found = lowest = height;
    }
    return found;
}

static bool is_there(void *context, int item, sinew_region *region) {
    (void)context;
    (void)item;
    (void)region;
    return true;
}

sinew_patch sinew_patch_of_tree(const sinew_bounds_tree *tree, sinew_region area) {
    if (!sinew_bounds_tree_search(tree, area, is_there, NULL))
        return SINEW_NO_PATCH;
    return (sinew_patch){-INFINITY, INFINITY, {INFINITY, INFINITY}};
}

/* The shape that is sure to be highest hides all that stay below it. Where two meet there is a crease. */
sinew_relief sinew_ground_survey(const sinew_ground *ground, const double centre[3], double reach, double span) {
    static const sinew_relief broken = {INFINITY, INFINITY};
    if (!ground || !is_finite(centre) || !isfinite(reach))
        return broken;
    sinew_region area = {{centre[0] - reach, -INFINITY, centre[2] - reach},
                         {centre[0] + reach, INFINITY, centre[2] + reach}};
    sinew_patch patches[SINEW_MAX_GROUND_SHAPES];
    double lowest = -INFINITY;
    for (int i = 0; i < ground->count; i++) {
        patches[i] = ground->shapes[i].type->survey(ground->shapes[i].built, &area, span);
        lowest = patches[i].low > lowest ? patches[i].low : lowest;
    }
    if (lowest == -INFINITY)
        return broken;
    sinew_relief relief = {0};
    for (int i = 0, shown = 0; i < ground->count; i++) {
        if (patches[i].high < lowest)
            continue;
        relief.slope = patches[i].relief.slope > relief.slope ? patches[i].relief.slope : relief.slope;
        relief.bend = shown++ == 0 ? patches[i].relief.bend : 2 * relief.slope;
    }
    return relief;
}

/* Lifts a point clear of a top that it lies on. */
static void lift(const double point[3], double lifted[3]) {
    memcpy(lifted, point, 3 * sizeof *lifted);
    lifted[1] += 2 * SINEW_GROUND_SLACK;
}

bool sinew_ground_contains(const sinew_ground *ground, const double point[3]) {
    if (!ground || !is_finite(point))
        return false;
    double lifted[3];
    lift(point, lifted);
    for (int i = 0; i < ground->count; i++) {
        if (ground->shapes[i].type->contains(ground->shapes[i].built, lifted))
            return true;
    }
    return false;
}

bool sinew_ground_blocks(const sinew_ground *ground, const double from[3], const double to[3]) {
    if (!ground || !is_finite(from) || !is_finite(to))
        return false;
    double start[3];
    double end[3];
    lift(from, start);
    lift(to, end);
    for (int i = 0; i < ground->count; i++) {
        const shape *each = &ground->shapes[i];
        if (each->type->crosses && each->type->crosses(each->built, start, end))
            return true;
    }
    return sinew_ground_contains(ground, to);
}
