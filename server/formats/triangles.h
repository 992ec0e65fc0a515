/* A model as bare triangles. A rig keeps its vertices but not how they are joined, so that is read from its GLB. */
#pragma once

#include "server/anim/rig.h"

typedef struct sinew_triangle {
    float corners[3][3]; /* anticlockwise from the front */
} sinew_triangle;

typedef struct sinew_triangles {
    sinew_triangle *items; /* the caller's to free, after a failure too */
    int count;
} sinew_triangles;

/* Every triangle of the rig's meshes, in model space, where their nodes put them at rest. Skins, morphs, points
 * and lines are ignored. Fails if there are none, or more than `limit`. Runs on any thread. */
bool sinew_triangles_read(const sinew_rig *rig, int limit, sinew_triangles *triangles, sinew_error *err);
