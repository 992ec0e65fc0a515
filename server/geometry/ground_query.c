/* Asks each of a ground's shapes, and puts their answers together. */
#include <math.h>
#include <string.h>

#include "server/geometry/ground_shape.h"

void sinew_ground_descent_offer(sinew_ground_descent *descent, double height, const double normal[3]) {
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
    sinew_ground_descent descent = {{from[0], from[1] + SINEW_GROUND_SLACK, from[2]},
                                    from[1] - length - SINEW_GROUND_SLACK};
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

static double height_by_trace(const sinew_ground_shape *of, double x, double top, double z, double lowest) {
    sinew_ground_descent descent = {{x, top, z}, lowest};
    of->type->trace(of->built, &descent);
    return descent.met ? descent.lowest : -INFINITY;
}

double sinew_ground_height(const sinew_ground *ground, double x, double top, double z, double length) {
    double found = -INFINITY;
    if (!ground || !isfinite(x + top + z) || !(length >= 0))
        return found;
    double lowest = top - length - SINEW_GROUND_SLACK;
    top += SINEW_GROUND_SLACK;
    for (const sinew_ground_shape *each = ground->shapes; each < ground->shapes + ground->count; each++) {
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
        const sinew_ground_shape *each = &ground->shapes[i];
        if (each->type->crosses && each->type->crosses(each->built, start, end))
            return true;
    }
    return sinew_ground_contains(ground, to);
}
