/* An endless plane, solid below. */
#include "server/geometry/ground_shape.h"

typedef struct plane {
    double point[3];
    double normal[3];
} plane;

static const sinew_param params[] = {
    {SINEW_FIELD(plane, point), SINEW_VEC3, SINEW_DEFAULTED, "A point on it.", "m"},
    {SINEW_FIELD(plane, normal), SINEW_VEC3, SINEW_OPTIONAL, "Upward, of any length. By default [0, 1, 0]."},
    {0},
};

static bool check(const void *given, const cJSON *json, sinew_ground_model *model, sinew_error *err) {
    (void)model;
    const double *normal = ((const plane *)given)->normal;
    if (!sinew_params_has(json, "normal") || normal[1] > 1e-6 * hypot(normal[0], normal[2]))
        return true;
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"normal\" must point upward, and is [%g, %g, %g]",
                      normal[0], normal[1], normal[2]);
}

static const void *build(const void *given, sinew_ground_site *site, sinew_error *err) {
    (void)err;
    plane *built = sinew_arena_alloc(site->arena, 1, sizeof *built);
    *built = *(const plane *)given;
    /* With a y of 1, the other two are the slopes downhill. */
    if (built->normal[1] > 0) {
        built->normal[0] /= built->normal[1];
        built->normal[2] /= built->normal[1];
    }
    built->normal[1] = 1;
    return built;
}

static double height_at(const plane *p, const double point[3]) {
    return p->point[1] - p->normal[0] * (point[0] - p->point[0]) - p->normal[2] * (point[2] - p->point[2]);
}

static double height(const void *shape, double x, double z) {
    return height_at(shape, (const double[]){x, 0, z});
}

static void trace(const void *shape, sinew_ground_descent *descent) {
    const plane *p = shape;
    sinew_ground_descent_offer(descent, height_at(p, descent->from), p->normal);
}

static bool contains(const void *shape, const double point[3]) {
    return point[1] < height_at(shape, point);
}

static sinew_patch survey(const void *shape, const sinew_region *area, double span) {
    (void)span;
    const plane *p = shape;
    const double *normal = p->normal;
    double middle = (height_at(p, area->low) + height_at(p, area->high)) / 2;
    double swing =
        (fabs(normal[0]) * (area->high[0] - area->low[0]) + fabs(normal[2]) * (area->high[2] - area->low[2])) / 2;
    return (sinew_patch){middle - swing, middle + swing, {sqrt(normal[0] * normal[0] + normal[2] * normal[2]), 0}};
}

const sinew_ground_type sinew_ground_plane = {
    .summary = "An endless plane.",
    .params = params,
    .params_size = sizeof(plane),
    .check = check,
    .build = build,
    .trace = trace,
    .height = height,
    .contains = contains,
    .survey = survey,
};
