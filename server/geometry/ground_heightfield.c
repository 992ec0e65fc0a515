/* Heights on a grid, solid below. Each cell is two triangles, split from its corner of least x and z to the opposite.
 */
#include "server/anim/doubles.h"
#include "server/geometry/height_tiles.h"
#include "server/geometry/noise.h"

typedef struct field_params {
    double center[3];
    sinew_point size;
    const cJSON *heights;
    sinew_noise noise;
    double cell;
} field_params;

typedef struct heightfield {
    double center[3];
    double size[2]; /* these two are along x, then z */
    int cells[2];
    double per_metre[2]; /* cells */
    double *heights;     /* over the centre, row by row; a row runs along x */
    sinew_height_tiles tiles;
} heightfield;

static const sinew_param noise_params[] = {
    {SINEW_FIELD(sinew_noise, seed), SINEW_INT, SINEW_DEFAULTED, "Each gives other hills.", NULL, 1, .max = INT32_MAX},
    {SINEW_FIELD(sinew_noise, amplitude), SINEW_NUMBER, SINEW_DEFAULTED,
     "No height is further than this from 0, and most are within a quarter of it.", "m", 1, .max = 1e4},
    {SINEW_FIELD(sinew_noise, wavelength), SINEW_NUMBER, SINEW_DEFAULTED, "The width of the largest hills.", "m", 6,
     .min = 0.01, .max = 1e6},
    {SINEW_FIELD(sinew_noise, octaves), SINEW_INT, SINEW_DEFAULTED, "Sizes of hill, each half as wide as the last.",
     NULL, 3, .min = 1, .max = 8},
    {SINEW_FIELD(sinew_noise, roughness), SINEW_NUMBER, SINEW_DEFAULTED, "How high each size is, beside the last.",
     NULL, 0.5, .max = 1},
    {0},
};

static const sinew_param height_row = {.type = SINEW_NUMBER, .unit = "m", .min = -1e6, .max = 1e6};
static const sinew_param heights_row = {.type = SINEW_LIST, .min = 2, .inner = &height_row};

static const sinew_param params[] = {
    {SINEW_FIELD(field_params, center), SINEW_VEC3, SINEW_DEFAULTED, "Its middle, at a height of 0.", "m"},
    {SINEW_FIELD(field_params, size), SINEW_POINT, SINEW_REQUIRED, "Along x and z, or one number for both.", "m",
     .min = 0.001, .max = 1e6},
    {SINEW_FIELD(field_params, heights), SINEW_LIST, SINEW_OPTIONAL,
     "Rows from the least z to the greatest, each from the least x to the greatest.", .min = 2, .inner = &heights_row},
    {SINEW_FIELD(field_params, noise), SINEW_OBJECT, SINEW_OPTIONAL, "Makes the heights from a seed instead.",
     .inner = noise_params},
    {SINEW_FIELD(field_params, cell), SINEW_NUMBER, SINEW_DEFAULTED, "With noise, the spacing of the grid.", "m", 0.25,
     .min = 0.001, .max = 1e6},
    {0},
};

static bool check(const void *given, const cJSON *json, sinew_ground_model *model, sinew_error *err) {
    (void)model;
    const cJSON *heights = ((const field_params *)given)->heights;
    if ((heights != NULL) == sinew_params_has(json, "noise"))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give either \"heights\" or \"noise\"");
    if (!heights)
        return true;
    if (sinew_params_has(json, "cell"))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "\"cell\" goes with \"noise\"; \"heights\" are spread over \"size\"");

    int width = cJSON_GetArraySize(heights->child);
    int index = 0;
    for (const cJSON *row = heights->child; row; row = row->next, index++) {
        if (cJSON_GetArraySize(row) != width)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "row %d of \"heights\" has %d numbers, but the first has %d",
                              index, cJSON_GetArraySize(row), width);
    }
    return true;
}

static void copy_heights(heightfield *field, const cJSON *heights) {
    double *next = field->heights;
    for (const cJSON *row = heights->child; row; row = row->next) {
        for (const cJSON *height = row->child; height; height = height->next)
            *next++ = height->valuedouble;
    }
}

/* The noise is laid over the room, so that fields with the same noise join up. */
static void make_heights(heightfield *field, const sinew_noise *noise) {
    double *next = field->heights;
    for (int row = 0; row <= field->cells[1]; row++) {
        double z = field->center[2] + ((double)row / field->cells[1] - 0.5) * field->size[1];
        for (int column = 0; column <= field->cells[0]; column++) {
            double x = field->center[0] + ((double)column / field->cells[0] - 0.5) * field->size[0];
            *next++ = sinew_noise_at(noise, x, z);
        }
    }
}

static const void *build(const void *given, sinew_ground_site *site, sinew_error *err) {
    const field_params *p = given;
    double width = p->size.at[0];
    double depth = p->size.at[p->size.dimensions - 1];
    double columns = p->heights ? cJSON_GetArraySize(p->heights->child) - 1 : fmax(round(width / p->cell), 1);
    double rows = p->heights ? cJSON_GetArraySize(p->heights) - 1 : fmax(round(depth / p->cell), 1);
    if (!sinew_ground_spend(site, 2 * columns * rows, err)) {
        sinew_error_prefix(err, "%.0f by %.0f cells", columns, rows);
        return NULL;
    }

    heightfield *field = sinew_arena_alloc(site->arena, 1, sizeof *field);
    *field = (heightfield){{p->center[0], p->center[1], p->center[2]},
                           {width, depth},
                           {(int)columns, (int)rows},
                           {columns / width, rows / depth}};
    field->heights = sinew_arena_alloc(site->arena, (size_t)((columns + 1) * (rows + 1)), sizeof *field->heights);
    if (p->heights)
        copy_heights(field, p->heights);
    else
        make_heights(field, &p->noise);
    field->tiles = sinew_height_tiles_build(field->heights, field->cells, field->size, site->arena);
    return field;
}

/* Finds the cell along `axis`, and how far across it `offset` from the centre is. */
static inline bool locate(const heightfield *field, int axis, double offset, int *cell, double *fraction) {
    if (fabs(offset) > field->size[axis] / 2 + SINEW_GROUND_SLACK)
        return false;
    double place = (offset + field->size[axis] / 2) * field->per_metre[axis];
    int whole = place > 0 ? (int)place : 0;
    *cell = whole < field->cells[axis] ? whole : field->cells[axis] - 1;
    *fraction = place - *cell;
    return true;
}

/* The triangle over a point. Its rises are across a cell. */
typedef struct facet {
    double height; /* -INFINITY off the field */
    double rise_x, rise_z;
} facet;

static inline facet facet_at(const heightfield *field, double x, double z) {
    int column = 0;
    int row = 0;
    double u = 0;
    double v = 0;
    if (!locate(field, 0, x - field->center[0], &column, &u) || !locate(field, 1, z - field->center[2], &row, &v))
        return (facet){-INFINITY};

    /* The side of the diagonal picks an address, as a branch on it could not be foreseen. */
    ptrdiff_t stride = field->cells[0] + 1;
    const double *near = field->heights + row * stride + column;
    ptrdiff_t is_far = u < v;
    const double *edge_x = near + is_far * stride;
    const double *edge_z = near + 1 - is_far;
    double rise_x = edge_x[1] - edge_x[0];
    double rise_z = edge_z[stride] - edge_z[0];
    return (facet){field->center[1] + near[0] + u * rise_x + v * rise_z, rise_x, rise_z};
}

static double height(const void *shape, double x, double z) {
    return facet_at(shape, x, z).height;
}

static void trace(const void *shape, sinew_ground_descent *descent) {
    const heightfield *field = shape;
    facet under = facet_at(field, descent->from[0], descent->from[2]);
    if (under.height > -INFINITY)
        sinew_ground_descent_offer(
            descent, under.height,
            (const double[]){-under.rise_x * field->per_metre[0], 1, -under.rise_z * field->per_metre[1]});
}

static bool contains(const void *shape, const double point[3]) {
    return point[1] < height(shape, point[0], point[2]);
}

static sinew_patch survey(const void *shape, const sinew_region *area, double span) {
    const heightfield *field = shape;
    int first[2];
    int last[2];
    bool whole = true;
    for (size_t axis = 0; axis < 2; axis++) {
        int cells = field->cells[axis];
        double edge = field->center[2 * axis] - field->size[axis] / 2;
        double from = (area->low[2 * axis] - SINEW_GROUND_SLACK - edge) / field->tiles.cell[axis];
        double to = (area->high[2 * axis] + SINEW_GROUND_SLACK - edge) / field->tiles.cell[axis];
        if (to < 0 || from > cells)
            return SINEW_NO_PATCH;
        whole = whole && from >= 0 && to <= cells;
        first[axis] = from < cells ? (int)sinew_max(from, 0) : cells - 1;
        last[axis] = to < cells ? (int)to : cells - 1;
    }
    sinew_patch patch = sinew_height_tiles_survey(&field->tiles, first, last, span);
    patch.low += field->center[1];
    patch.high += field->center[1];
    return whole ? patch : (sinew_patch){-INFINITY, patch.high, {INFINITY, INFINITY}};
}

const sinew_ground_type sinew_ground_heightfield = {
    .summary = "Heights on a grid, given or made from a seed.",
    .params = params,
    .params_size = sizeof(field_params),
    .check = check,
    .build = build,
    .trace = trace,
    .height = height,
    .contains = contains,
    .survey = survey,
};
