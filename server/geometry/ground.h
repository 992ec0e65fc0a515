/* What actors stand on: planes, heightfields, boxes, stairs and triangle meshes. All is in the room's space, in metres.
 * A ground never changes once built, so any thread may read it. No query allocates, and a NULL ground is an empty one.
 *
 * Solid is what lies under a plane or a heightfield, in a box, or under more faces of a mesh that look up than down. */
#pragma once

#include "server/anim/rig.h"

enum {
    SINEW_MAX_GROUND_SHAPES = 256,
    SINEW_MAX_GROUND_TRIANGLES = 4000000, /* of all shapes; a heightfield's cell counts as 2, and a box as 12 */
};

typedef struct sinew_ground sinew_ground;

typedef struct sinew_ground_hit {
    double point[3];
    double normal[3]; /* unit length, and upward */
} sinew_ground_hit;

/* The first surface straight down from `from`, within `length`; one that `from` lies on counts. What is above `from`
 * is never met, so a trace that starts in a wall finds the floor under the wall, and one that starts under the only
 * surface finds nothing. A miss leaves `hit` alone. */
bool sinew_ground_trace(const sinew_ground *ground, const double from[3], double length, sinew_ground_hit *hit);

/* The height at which that trace from (x, top, z) ends, or -INFINITY if it misses. It is several times cheaper. */
double sinew_ground_height(const sinew_ground *ground, double x, double top, double z, double length);

/* Whether `point` is in something solid, which tells a wall from a place with no ground. A point on a top is not. */
bool sinew_ground_contains(const sinew_ground *ground, const double point[3]);

/* Whether a short straight move ends in something solid, or passes through a box or a mesh, however thin. */
bool sinew_ground_blocks(const sinew_ground *ground, const double from[3], const double to[3]);

/* Bounds on the lie of the land in some area. Both are infinite unless it is one unbroken surface with nothing on it or
 * over it, as planes and heightfields are. */
typedef struct sinew_relief {
    double slope; /* the most that it rises in a metre */
    double bend;  /* the most that its slope, as a vector, differs between two points that are `span` apart or less */
} sinew_relief;

/* Of the square that reaches `reach` from `centre` along x and z. It costs about as much as one trace. */
sinew_relief sinew_ground_survey(const sinew_ground *ground, const double centre[3], double reach, double span);

/* The model that a shape names: by one of the two if it is a mesh, and otherwise by neither. Borrowed from the JSON. */
typedef struct sinew_ground_model {
    const char *rig;
    const char *path;
} sinew_ground_model;

/* Checks the parameters of `json`, which is one shape or an array of shapes, and builds nothing. Fills `models`, if it
 * is given, for each shape in order. Returns the number of shapes, or -1 with `err`. */
int sinew_ground_check(const cJSON *json, sinew_ground_model models[SINEW_MAX_GROUND_SHAPES], sinew_error *err);

/* Checks and builds, on any thread. `rigs[i]` is the rig of shape i if that is a mesh; with no meshes `rigs` may be
 * NULL. The ground keeps nothing of `json` or `rigs`. NULL with `err`. */
const sinew_ground *sinew_ground_build(const cJSON *json, const sinew_rig *const *rigs, sinew_error *err);

/* Takes NULL too. */
void sinew_ground_free(const sinew_ground *ground);

/* What every shape has: its `type`. Each type adds rows of its own. */
extern const sinew_param sinew_ground_params[];

/* JSON Schema for one shape or an array of them. The caller frees it with cJSON_Delete. */
cJSON *sinew_ground_schema(void);
