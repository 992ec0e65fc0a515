/* Solid boxes, turned any way, under a tree of bounds; and stairs, which are boxes. */
#include "server/anim/placement.h"
#include "server/geometry/bounds_tree.h"
#include "server/geometry/ground_shape.h"

enum {
    TRIANGLES_IN_BOX = 12
};

typedef struct box {
    double center[3];
    double half[3];
    double axes[3][3]; /* its own x, y and z, in the room */
} box;

typedef struct box_set {
    box *boxes;
    int count;
    sinew_bounds_tree tree;
} box_set;

static box_set *start_set(int count, sinew_ground_site *site, sinew_error *err) {
    if (!sinew_ground_spend(site, (double)count * TRIANGLES_IN_BOX, err))
        return NULL;
    box_set *set = sinew_arena_alloc(site->arena, 1, sizeof *set);
    set->boxes = sinew_arena_alloc(site->arena, count, sizeof *set->boxes);
    return set;
}

static void add_box(box_set *set, const double center[3], const double size[3], const double rotation[4]) {
    box *added = &set->boxes[set->count++];
    sinew_placement turn = {.rotation = {rotation[0], rotation[1], rotation[2], rotation[3]}, .scale = 1};
    for (int i = 0; i < 3; i++) {
        added->center[i] = center[i];
        added->half[i] = size[i] / 2;
        added->axes[i][i] = 1;
        sinew_placement_point_out(&turn, added->axes[i], added->axes[i]);
    }
}

static sinew_bounds measure(const void *item) {
    const box *b = item;
    sinew_bounds bounds;
    for (int i = 0; i < 3; i++) {
        double reach = 2 * SINEW_GROUND_SLACK;
        for (int axis = 0; axis < 3; axis++)
            reach += fabs(b->axes[axis][i]) * b->half[axis];
        bounds.low[i] = nextafterf((float)(b->center[i] - reach), -INFINITY);
        bounds.high[i] = nextafterf((float)(b->center[i] + reach), INFINITY);
    }
    return bounds;
}

static const box_set *finish_set(box_set *set, sinew_ground_site *site) {
    set->tree = sinew_bounds_tree_build(set->boxes, set->count, sizeof(box), measure, site->arena);
    return set;
}

/* Where the line `from` + t `along` is in a box. */
typedef struct passage {
    double enters;
    double leaves;
    int axis; /* of the face that it enters by */
} passage;

/* A line along a face counts as inside, so that none slips between two boxes that touch. */
static bool pass_through(const box *b, const double from[3], const double along[3], passage *out) {
    *out = (passage){-INFINITY, INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        double offset = 0;
        double speed = 0;
        for (int i = 0; i < 3; i++) {
            offset += (from[i] - b->center[i]) * b->axes[axis][i];
            speed += along[i] * b->axes[axis][i];
        }
        if (fabs(speed) < 1e-9) {
            if (fabs(offset) > b->half[axis] + SINEW_GROUND_SLACK)
                return false;
            continue;
        }
        double half = copysign(b->half[axis], speed);
        double enters = (-half - offset) / speed;
        if (enters > out->enters) {
            out->enters = enters;
            out->axis = axis;
        }
        out->leaves = fmin(out->leaves, (half - offset) / speed);
    }
    return out->enters <= out->leaves + SINEW_GROUND_SLACK;
}

typedef struct query {
    const box *boxes;
    sinew_ground_descent *descent; /* for a trace */
    const double *from;            /* these two are for a crossing */
    double along[3];
} query;

static bool descend(void *context, int item, sinew_region *region) {
    const query *q = context;
    const box *b = &q->boxes[item];
    /* From the box's own level, so that the height found does not depend on where the trace starts. */
    double level[3] = {q->descent->from[0], b->center[1], q->descent->from[2]};
    passage way;
    if (!pass_through(b, level, (const double[]){0, -1, 0}, &way))
        return false;
    const double *face = b->axes[way.axis];
    double up = copysign(1, face[1]);
    sinew_ground_descent_offer(q->descent, level[1] - way.enters,
                               (const double[]){face[0] * up, face[1] * up, face[2] * up});
    region->low[1] = q->descent->lowest;
    return false;
}

static void trace(const void *shape, sinew_ground_descent *descent) {
    const box_set *set = shape;
    sinew_region region = sinew_region_between(descent->from, descent->from);
    region.low[1] = descent->lowest;
    sinew_bounds_tree_search(&set->tree, region, descend, &(query){set->boxes, descent});
}

static bool meets(void *context, int item, sinew_region *region) {
    (void)region;
    const query *q = context;
    passage way;
    return pass_through(&q->boxes[item], q->from, q->along, &way) && way.enters <= 1 && way.leaves >= 0;
}

static bool crosses(const void *shape, const double from[3], const double to[3]) {
    const box_set *set = shape;
    query q = {set->boxes, NULL, from, {to[0] - from[0], to[1] - from[1], to[2] - from[2]}};
    return sinew_bounds_tree_search(&set->tree, sinew_region_between(from, to), meets, &q);
}

static bool contains(const void *shape, const double point[3]) {
    return crosses(shape, point, point);
}

static sinew_patch survey(const void *shape, const sinew_region *area, double span) {
    (void)span;
    return sinew_patch_of_tree(&((const box_set *)shape)->tree, *area);
}

typedef struct box_params {
    double center[3];
    double size[3];
    double rotation[4];
} box_params;

static const sinew_param box_rows[] = {
    {SINEW_FIELD(box_params, center), SINEW_VEC3, SINEW_DEFAULTED, "Its middle.", "m"},
    {SINEW_FIELD(box_params, size), SINEW_VEC3, SINEW_REQUIRED, "Its full width, height and depth.", "m", .min = 1e-6,
     .max = 1e6},
    {SINEW_FIELD(box_params, rotation), SINEW_QUAT, SINEW_DEFAULTED, "About its middle."},
    {0},
};
static const sinew_param box_row = {.type = SINEW_OBJECT, .inner = box_rows};

typedef struct boxes_params {
    const cJSON *boxes;
} boxes_params;

static const sinew_param boxes_rows[] = {
    {SINEW_FIELD(boxes_params, boxes), SINEW_LIST, SINEW_REQUIRED, "They may overlap.", .inner = &box_row},
    {0},
};

static const void *build_boxes(const void *given, sinew_ground_site *site, sinew_error *err) {
    const cJSON *list = ((const boxes_params *)given)->boxes;
    box_set *set = start_set(cJSON_GetArraySize(list), site, err);
    if (!set)
        return NULL;
    for (const cJSON *item = list->child; item; item = item->next) {
        box_params p;
        sinew_param_read_item(&box_row, item, &p);
        add_box(set, p.center, p.size, p.rotation);
    }
    return finish_set(set, site);
}

const sinew_ground_type sinew_ground_boxes = {
    .summary = "Solid boxes.",
    .params = boxes_rows,
    .params_size = sizeof(boxes_params),
    .build = build_boxes,
    .trace = trace,
    .contains = contains,
    .survey = survey,
    .crosses = crosses,
};

typedef struct stairs_params {
    double position[3];
    double rotation[4];
    int steps;
    double rise;
    double run;
    double width;
    double landing;
    bool descend;
    double footing;
} stairs_params;

#define LENGTH_ROW(name, doc, usual, least) \
    { SINEW_FIELD(stairs_params, name), SINEW_NUMBER, SINEW_DEFAULTED, doc, "m", usual, .min = (least), .max = 1000 }
static const sinew_param stairs_rows[] = {
    {SINEW_FIELD(stairs_params, position), SINEW_VEC3, SINEW_DEFAULTED, "The middle of the foot of the first step.",
     "m"},
    {SINEW_FIELD(stairs_params, rotation), SINEW_QUAT, SINEW_DEFAULTED, "With none, they climb along +Z."},
    {SINEW_FIELD(stairs_params, steps), SINEW_INT, SINEW_DEFAULTED, "How many rises.", NULL, 5, .min = 1, .max = 1000},
    LENGTH_ROW(rise, "The height of a step.", 0.15, 0.001),
    LENGTH_ROW(run, "The depth of a step.", 0.3, 0.001),
    LENGTH_ROW(width, "From side to side.", 2, 0.001),
    LENGTH_ROW(landing, "The depth of the top step.", 1, 0.001),
    {SINEW_FIELD(stairs_params, descend), SINEW_BOOL, SINEW_DEFAULTED, "A second flight leads down the far side."},
    LENGTH_ROW(footing, "How far they reach below their position, to stand in uneven ground.", 0.5, 0),
    {0},
};
#undef LENGTH_ROW

static const void *build_stairs(const void *given, sinew_ground_site *site, sinew_error *err) {
    const stairs_params *p = given;
    int count = p->descend ? 2 * p->steps - 1 : p->steps;
    box_set *set = start_set(count, site, err);
    if (!set)
        return NULL;
    sinew_placement placement = {{p->position[0], p->position[1], p->position[2]},
                                 {p->rotation[0], p->rotation[1], p->rotation[2], p->rotation[3]},
                                 1};
    double start = 0;
    for (int i = 0; i < count; i++) {
        int level = i < p->steps ? i + 1 : count - i;
        double size[3] = {p->width, level * p->rise + p->footing, level == p->steps ? p->landing : p->run};
        double center[3] = {0, size[1] / 2 - p->footing, start + size[2] / 2};
        sinew_placement_point_out(&placement, center, center);
        add_box(set, center, size, p->rotation);
        start += size[2];
    }
    return finish_set(set, site);
}

const sinew_ground_type sinew_ground_stairs = {
    .summary = "A flight of solid steps.",
    .params = stairs_rows,
    .params_size = sizeof(stairs_params),
    .build = build_stairs,
    .trace = trace,
    .contains = contains,
    .survey = survey,
    .crosses = crosses,
};
