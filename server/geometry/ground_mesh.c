/* A model's triangles under a tree of bounds. They are floats, so they are kept relative to the shape's position. */
#include <stdlib.h>
#include <string.h>

#include "server/anim/doubles.h"
#include "server/anim/placement.h"
#include "server/formats/triangles.h"
#include "server/geometry/bounds_tree.h"
#include "server/geometry/ground_shape.h"

#define FARTHEST_CORNER 1e9 /* metres */

typedef struct mesh_params {
    sinew_ground_model model;
    sinew_placement placement;
} mesh_params;

typedef struct mesh {
    double position[3];
    sinew_triangle *triangles;
    sinew_bounds_tree tree;
} mesh;

#define MODEL(name) #name, offsetof(mesh_params, model.name)
#define PLACE(name) #name, offsetof(mesh_params, placement.name)
static const sinew_param params[] = {
    {MODEL(rig), SINEW_NAME, SINEW_OPTIONAL, "A loaded rig, whose model gives the triangles."},
    {MODEL(path), SINEW_TEXT, SINEW_OPTIONAL, "Or a glTF file."},
    {PLACE(position), SINEW_VEC3, SINEW_DEFAULTED, "Of the model's origin.", "m"},
    {PLACE(rotation), SINEW_QUAT, SINEW_DEFAULTED, "About the model's origin."},
    {PLACE(scale), SINEW_NUMBER, SINEW_DEFAULTED, "Metres per unit of the file.", NULL, 1, .min = 1e-6, .max = 1e6},
    {0},
};
#undef PLACE
#undef MODEL

static bool check(const void *given, const cJSON *json, sinew_ground_model *model, sinew_error *err) {
    (void)json;
    *model = ((const mesh_params *)given)->model;
    return !model->rig != !model->path || sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give either \"rig\" or \"path\"");
}

static bool place(const sinew_triangle *triangle, const sinew_placement *turn, sinew_triangle *placed) {
    for (int corner = 0; corner < 3; corner++) {
        double point[3];
        sinew_placement_to_room(turn, triangle->corners[corner], point);
        for (int i = 0; i < 3; i++) {
            if (!(fabs(point[i]) <= FARTHEST_CORNER))
                return false;
            placed->corners[corner][i] = (float)point[i];
        }
    }
    return true;
}

static sinew_bounds measure(const void *item) {
    const sinew_triangle *triangle = item;
    sinew_bounds bounds;
    for (int i = 0; i < 3; i++) {
        bounds.low[i] = glm_min(glm_min(triangle->corners[0][i], triangle->corners[1][i]), triangle->corners[2][i]);
        bounds.high[i] = glm_max(glm_max(triangle->corners[0][i], triangle->corners[1][i]), triangle->corners[2][i]);
    }
    return bounds;
}

static const mesh *make_mesh(const sinew_triangles *read, sinew_placement turn, sinew_arena *arena, sinew_error *err) {
    mesh *built = sinew_arena_alloc(arena, 1, sizeof *built);
    memcpy(built->position, turn.position, sizeof turn.position);
    memset(turn.position, 0, sizeof turn.position);
    built->triangles = sinew_arena_alloc(arena, read->count, sizeof *built->triangles);
    for (int i = 0; i < read->count; i++) {
        if (!place(&read->items[i], &turn, &built->triangles[i])) {
            sinew_error_set(err, SINEW_ERROR_LIMIT, "it reaches further than %g m from its position", FARTHEST_CORNER);
            return NULL;
        }
    }
    built->tree = sinew_bounds_tree_build(built->triangles, read->count, sizeof(sinew_triangle), measure, arena);
    return built;
}

static const void *build(const void *given, sinew_ground_site *site, sinew_error *err) {
    const mesh_params *p = given;
    sinew_triangles read = {0};
    const mesh *built = NULL;
    if (!site->rig)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "it is not loaded");
    else if (sinew_triangles_read(site->rig, SINEW_MAX_GROUND_TRIANGLES, &read, err) &&
             sinew_ground_spend(site, read.count, err))
        built = make_mesh(&read, p->placement, site->arena, err);
    free(read.items);
    if (!built)
        sinew_error_prefix(err, "\"%s\"", p->model.rig ? p->model.rig : p->model.path);
    return built;
}

typedef struct query {
    const mesh *mesh;
    double from[3];  /* relative to the mesh's position */
    sinew_vec along; /* for a crossing */
    sinew_ground_descent *descent;
    int windings[2]; /* below it and above it: the faces that look up, less those that look down */
} query;

static query query_from(const mesh *m, const double point[3]) {
    return (query){m, {point[0] - m->position[0], point[1] - m->position[1], point[2] - m->position[2]}};
}

static sinew_vec corner_of(const query *q, int item, int corner) {
    return sinew_vec_of_floats(q->mesh->triangles[item].corners[corner]);
}

/* A triangle as a line sees it. */
typedef struct sighting {
    sinew_vec corners[3]; /* from the line's start */
    double weights[3];    /* of the corners, where the line meets the triangle's plane */
    double total;         /* of the weights; above 0 if the line comes from behind the triangle */
} sighting;

/* Whether the endless line along `along` passes through a triangle or its rim. Two triangles work out a shared edge's
 * weight from the same products, so theirs are exactly opposite and no line slips between them. */
static inline bool sight(const query *q, int item, sinew_vec along, sighting *seen) {
    sinew_vec *c = seen->corners;
    for (int corner = 0; corner < 3; corner++)
        c[corner] = sinew_vec_sub(corner_of(q, item, corner), sinew_vec_of(q->from));
    double *w = seen->weights;
    w[0] = sinew_vec_dot(sinew_vec_cross(c[1], c[2]), along);
    w[1] = sinew_vec_dot(sinew_vec_cross(c[2], c[0]), along);
    w[2] = sinew_vec_dot(sinew_vec_cross(c[0], c[1]), along);
    seen->total = w[0] + w[1] + w[2];
    int ahead = (w[0] > 0) + (w[1] > 0) + (w[2] > 0);
    int behind = (w[0] < 0) + (w[1] < 0) + (w[2] < 0);
    return (ahead > 0) != (behind > 0);
}

static sinew_vec edge_of(const query *q, int item, int corner) {
    return sinew_vec_sub(corner_of(q, item, corner), corner_of(q, item, 0));
}

/* Relative to the mesh's position, and exact for a level triangle. */
static double height_of(const query *q, int item, const sighting *seen) {
    double rise = seen->weights[1] * edge_of(q, item, 1).y + seen->weights[2] * edge_of(q, item, 2).y;
    return corner_of(q, item, 0).y + rise / seen->total;
}

static bool descend(void *context, int item, sinew_region *region) {
    const query *q = context;
    sighting seen;
    if (!sight(q, item, SINEW_Y, &seen))
        return false;
    sinew_vec front = sinew_vec_cross(edge_of(q, item, 1), edge_of(q, item, 2));
    double normal[3];
    sinew_vec_store(sinew_vec_scale(front, copysign(1, front.y)), normal);
    if (normal[1] > 0)
        sinew_ground_descent_offer(q->descent, q->mesh->position[1] + height_of(q, item, &seen), normal);
    region->low[1] = q->descent->lowest - q->mesh->position[1] - SINEW_GROUND_SLACK;
    return false;
}

static void trace(const void *shape, sinew_ground_descent *descent) {
    query q = query_from(shape, descent->from);
    q.descent = descent;
    sinew_region region = sinew_region_between(q.from, q.from);
    region.low[1] = descent->lowest - q.mesh->position[1];
    sinew_bounds_tree_search(&q.mesh->tree, region, descend, &q);
}

/* A line through an edge or a corner must count once, so it is taken to pass a hair to one side. */
static bool owns_line(const sighting *seen) {
    for (int corner = 0; corner < 3; corner++) {
        sinew_vec a = seen->corners[(corner + 1) % 3];
        sinew_vec b = seen->corners[(corner + 2) % 3];
        bool forward = a.z != b.z ? a.z < b.z : a.x < b.x;
        if (seen->weights[corner] == 0 && forward != (seen->total > 0))
            return false;
    }
    return true;
}

static bool wind(void *context, int item, sinew_region *region) {
    (void)region;
    query *q = context;
    sighting seen;
    if (sight(q, item, SINEW_Y, &seen) && owns_line(&seen))
        q->windings[height_of(q, item, &seen) > q->from[1]] += seen.total > 0 ? 1 : -1;
    return false;
}

/* The space between a floor and a one-sided deck over it is open. */
static bool contains(const void *shape, const double point[3]) {
    query q = query_from(shape, point);
    sinew_region region = sinew_region_between(q.from, q.from);
    region.low[1] = -INFINITY;
    region.high[1] = INFINITY;
    sinew_bounds_tree_search(&q.mesh->tree, region, wind, &q);
    return q.windings[1] > 0 && q.windings[0] <= 0;
}

static bool meets(void *context, int item, sinew_region *region) {
    (void)region;
    const query *q = context;
    sighting seen;
    if (!sight(q, item, q->along, &seen))
        return false;
    double reach = 0;
    for (int corner = 0; corner < 3; corner++)
        reach += sinew_vec_dot(seen.corners[corner], q->along) * seen.weights[corner] / seen.total;
    return reach >= 0 && reach <= sinew_vec_dot(q->along, q->along);
}

static bool crosses(const void *shape, const double from[3], const double to[3]) {
    query q = query_from(shape, from);
    query end = query_from(shape, to);
    q.along = sinew_vec_sub(sinew_vec_of(to), sinew_vec_of(from));
    return sinew_bounds_tree_search(&q.mesh->tree, sinew_region_between(q.from, end.from), meets, &q);
}

static sinew_patch survey(const void *shape, const sinew_region *area, double span) {
    (void)span;
    const mesh *m = shape;
    sinew_region inner = *area;
    for (int axis = 0; axis < 3; axis++) {
        inner.low[axis] -= m->position[axis];
        inner.high[axis] -= m->position[axis];
    }
    return sinew_patch_of_tree(&m->tree, inner);
}

const sinew_ground_type sinew_ground_mesh = {
    .summary = "The triangles of a glTF model, at rest.",
    .params = params,
    .params_size = sizeof(mesh_params),
    .check = check,
    .build = build,
    .trace = trace,
    .contains = contains,
    .survey = survey,
    .crosses = crosses,
};
