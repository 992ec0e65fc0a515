/* What every type of ground has in common. For the ground*.c files alone. */
#pragma once

#include <math.h>

#include "server/geometry/bounds_tree.h"
#include "server/geometry/ground.h"

/* Metres by which rounding may put a point on the wrong side of a surface. */
#define SINEW_GROUND_SLACK 1e-7

typedef struct sinew_ground_site {
    sinew_arena *arena;   /* lasts as long as the ground */
    const sinew_rig *rig; /* of the shape being built, or NULL */
    size_t triangles;     /* of the shapes so far */
} sinew_ground_site;

/* Counts triangles against the ground's limit, before they are made. */
bool sinew_ground_spend(sinew_ground_site *site, double triangles, sinew_error *err);

/* A trace under way. Each surface that is met raises `lowest`, so the highest is left. */
typedef struct sinew_ground_descent {
    double from[3];
    double lowest;
    double normal[3]; /* at `lowest`: upward, of any length */
    bool met;
} sinew_ground_descent;

/* Takes a surface at `height` under or over the trace's start, if it is the best so far. */
void sinew_ground_descent_offer(sinew_ground_descent *descent, double height, const double normal[3]);

/* What one shape has in an area. */
typedef struct sinew_patch {
    double low; /* its surface is nowhere lower; -INFINITY unless it covers all of the area */
    double high;
    sinew_relief relief;
} sinew_patch;

#define SINEW_NO_PATCH ((sinew_patch){-INFINITY, -INFINITY})

/* For a shape of pieces, any of which may be in the way. */
sinew_patch sinew_patch_of_tree(const sinew_bounds_tree *tree, sinew_region area);

typedef struct sinew_ground_type {
    const char *summary;
    const sinew_param *params;
    size_t params_size;

    /* Optional. Checks what the rows cannot. `json` is the shape, and `model` is zeroed. */
    bool (*check)(const void *params, const cJSON *json, sinew_ground_model *model, sinew_error *err);

    /* The shape, in the site's arena, or NULL with `err`. */
    const void *(*build)(const void *params, sinew_ground_site *site, sinew_error *err);

    void (*trace)(const void *shape, sinew_ground_descent *descent);

    /* Optional, for a shape with one surface over any point. Its height there, or -INFINITY. */
    double (*height)(const void *shape, double x, double z);

    bool (*contains)(const void *shape, const double point[3]);

    /* The area has no end along y. */
    sinew_patch (*survey)(const void *shape, const sinew_region *area, double span);

    /* Optional, for a shape that can be thin. Whether the straight line between two points meets it. */
    bool (*crosses)(const void *shape, const double from[3], const double to[3]);
} sinew_ground_type;

typedef struct sinew_ground_shape {
    const sinew_ground_type *type;
    const void *built;
} sinew_ground_shape;

struct sinew_ground {
    sinew_arena arena;
    int count;
    sinew_ground_shape shapes[];
};

extern const sinew_ground_type sinew_ground_plane;
extern const sinew_ground_type sinew_ground_heightfield;
extern const sinew_ground_type sinew_ground_boxes;
extern const sinew_ground_type sinew_ground_stairs;
extern const sinew_ground_type sinew_ground_mesh;
