/* Grounds for tests. In all JSON here, ' stands for ". */
#pragma once

#include "server/geometry/ground.h"

/* Both free `json`. The first fails the test on an error, and the second unless there is one. `rig` is for a first
 * shape that is a mesh, or NULL. */
const sinew_ground *test_ground(cJSON *json, const sinew_rig *rig);
sinew_error test_ground_refuse(cJSON *json, const sinew_rig *rig);

/* Of the first surface under a point, or NaN. A trace and the height alone must agree on it. */
double test_ground_height(const sinew_ground *ground, double x, double y, double z);

/* A model whose accessor 0 is `points`, and whose accessor 1 is `indices`. */
typedef struct test_mesh {
    const float (*points)[3];
    int point_count;
    const uint32_t *indices;
    int index_count;
    const char *primitives; /* by default, one of indexed triangles */
    const char *nodes;      /* the first is the root; by default, one node with the mesh */
} test_mesh;

/* Reads it as a GLB. */
const sinew_rig *test_mesh_rig(test_mesh mesh);
