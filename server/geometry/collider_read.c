#include <math.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/geometry/collider.h"

const char *const sinew_collider_type_names[] = {"sphere", "capsule", "plane", NULL};
const sinew_param sinew_collider_params[] = {SINEW_COLLIDER_ROWS, {0}};

static double size_of(const double vector[3]) {
    return hypot(hypot(vector[0], vector[1]), vector[2]);
}

/* Another shape's parameter may be there if it is zero, as a description has them all. */
static bool check_unused(const sinew_collider_args *args, sinew_error *err) {
    const struct {
        const char *key;
        double size;
        bool used;
    } fields[] = {
        {"center", size_of(args->center), args->type == SINEW_SPHERE},
        {"start", size_of(args->start), args->type == SINEW_CAPSULE},
        {"end", size_of(args->end), args->type == SINEW_CAPSULE},
        {"radius", args->radius, args->type != SINEW_PLANE},
        {"point", size_of(args->point), args->type == SINEW_PLANE},
        {"normal", size_of(args->normal), args->type == SINEW_PLANE},
    };
    for (size_t i = 0; i < SINEW_COUNT(fields); i++) {
        if (!fields[i].used && fields[i].size > 0)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a %s takes no \"%s\"",
                              sinew_collider_type_names[args->type], fields[i].key);
    }
    return true;
}

static bool make_plane(const sinew_collider_args *args, bool has_normal, sinew_collider *plane, sinew_error *err) {
    double size = size_of(args->normal);
    if (has_normal && size < 1e-300)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"normal\": is zero, and so has no direction");
    *plane = (sinew_collider){SINEW_PLANE, .normal = {0, 1, 0}};
    for (int i = 0; i < 3 && has_normal; i++)
        plane->normal[i] = args->normal[i] / size;
    memcpy(plane->start, args->point, sizeof plane->start);
    memcpy(plane->end, args->point, sizeof plane->end);
    return true;
}

bool sinew_collider_read(const cJSON *json, const sinew_param *others, sinew_collider *collider, sinew_error *err) {
    sinew_collider_args args;
    if (!sinew_params_read(sinew_collider_params, others, json, &args, err) || !check_unused(&args, err))
        return false;
    if (args.type == SINEW_PLANE)
        return make_plane(&args, sinew_params_has(json, "normal"), collider, err);
    if (args.radius <= 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a %s needs a \"radius\" above 0",
                          sinew_collider_type_names[args.type]);
    bool sphere = args.type == SINEW_SPHERE;
    *collider = (sinew_collider){sphere ? SINEW_SPHERE : SINEW_CAPSULE, .radius = args.radius};
    memcpy(collider->start, sphere ? args.center : args.start, sizeof collider->start);
    memcpy(collider->end, sphere ? args.center : args.end, sizeof collider->end);
    return true;
}
