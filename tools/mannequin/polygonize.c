/* Marching tetrahedra, a layer of cells at a time. Unlike marching cubes it has no ambiguous case, so the surface is
 * always closed and manifold. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "tools/mannequin/mesh.h"

static const float CELL = 0.005f; /* finer than the gaps between fingers */

/* A corner of a cell is three bits: 1 for +X, 2 for +Z and 4 for +Y. */
enum {
    CELL_CORNERS = 8
};

typedef struct grid_point {
    float distance;
    int crossings[CELL_CORNERS - 1]; /* 1 + the vertex on the edge to each higher corner, or 0 */
} grid_point;

typedef struct grid {
    const body *shape;
    mesh *skin;
    int columns, rows;
    grid_point *layers[2]; /* below and above the cells being marched */
} grid;

typedef struct grid_cell {
    vec3s origin;
    grid_point *corners[CELL_CORNERS];
} grid_cell;

static vec3s grid_position(int column, int layer, int row) {
    return moved(BODY_LOW, point((float)column, (float)layer, (float)row), CELL);
}

static void sample_layer(const grid *space, grid_point *points, int layer) {
    for (int row = 0; row < space->rows; row++) {
        float distance = 0;
        for (int column = 0; column < space->columns; column++) {
            /* Far outside, only the sign matters. The margins allow for a field that overstates. */
            if (distance > 6 * CELL)
                distance -= 1.5f * CELL;
            else
                distance = body_distance(space->shape, grid_position(column, layer, row));
            points[row * space->columns + column] = (grid_point){.distance = distance};
        }
    }
}

static vec3s corner_position(const grid_cell *cell, int corner) {
    return moved(cell->origin, point(corner & 1 ? 1 : 0, corner & 4 ? 1 : 0, corner & 2 ? 1 : 0), CELL);
}

/* The vertex where the skin crosses the edge between two corners, one of which has all of the other's bits. */
static int crossing(const grid *space, const grid_cell *cell, int a, int b) {
    int low = a & b;
    int high = a | b;
    int *known = &cell->corners[low]->crossings[(a ^ b) - 1];
    if (!*known) {
        float from = cell->corners[low]->distance;
        float share = glm_clamp(from / (from - cell->corners[high]->distance), 0.02f, 0.98f);
        vec3s at = glms_vec3_lerp(corner_position(cell, low), corner_position(cell, high), share);
        *known = 1 + mesh_add_vertex(space->skin, (mesh_vertex){.position = at});
    }
    return *known - 1;
}

static void march_tetrahedron(const grid *space, const grid_cell *cell, const int corners[4]) {
    /* Sorts the inside corners first. Each swap turns the tetrahedron inside out. */
    int order[4] = {corners[0], corners[1], corners[2], corners[3]};
    int inside = 0;
    bool mirrored = false;
    for (int i = 0; i < 4; i++) {
        int corner = order[i];
        if (cell->corners[corner]->distance >= 0)
            continue;
        mirrored ^= i != inside;
        order[i] = order[inside];
        order[inside++] = corner;
    }

    static const struct {
        int count;
        int edges[4][2];
    } outlines[5] = {
        [1] = {3, {{0, 1}, {0, 2}, {0, 3}}},
        [2] = {4, {{0, 2}, {0, 3}, {1, 3}, {1, 2}}},
        [3] = {3, {{0, 3}, {1, 3}, {2, 3}}},
    };
    int vertices[4];
    for (int i = 0; i < outlines[inside].count; i++) {
        const int *edge = outlines[inside].edges[i];
        vertices[i] = crossing(space, cell, order[edge[0]], order[edge[1]]);
        if (i >= 2)
            mesh_add_triangle(space->skin, vertices[0], vertices[mirrored ? i : i - 1], vertices[mirrored ? i - 1 : i],
                              0);
    }
}

static void march_cell(const grid *space, int column, int layer, int row) {
    /* All of one handedness, around the cell's long diagonal. */
    static const int tetrahedra[6][4] = {{0, 3, 1, 7}, {0, 2, 3, 7}, {0, 6, 2, 7},
                                         {0, 4, 6, 7}, {0, 5, 4, 7}, {0, 1, 5, 7}};
    if (space->layers[0][row * space->columns + column].distance > 4 * CELL)
        return;
    grid_cell cell = {.origin = grid_position(column, layer, row)};
    for (int corner = 0; corner < CELL_CORNERS; corner++) {
        int index = (row + (corner >> 1 & 1)) * space->columns + column + (corner & 1);
        cell.corners[corner] = &space->layers[corner >> 2][index];
    }
    for (int i = 0; i < 6; i++)
        march_tetrahedron(space, &cell, tetrahedra[i]);
}

void mesh_polygonize(mesh *skin, const body *shape) {
    vec3s cells = glms_vec3_divs(glms_vec3_sub(BODY_HIGH, BODY_LOW), CELL);
    grid space = {.shape = shape, .skin = skin, .columns = (int)cells.x, .rows = (int)cells.z};
    for (int i = 0; i < 2; i++)
        space.layers[i] = sinew_alloc((size_t)space.columns * space.rows, sizeof(grid_point));

    sample_layer(&space, space.layers[1], 0);
    for (int layer = 0; layer < (int)cells.y; layer++) {
        grid_point *spare = space.layers[0];
        space.layers[0] = space.layers[1];
        space.layers[1] = spare;
        sample_layer(&space, spare, layer + 1);
        for (int row = 0; row < space.rows - 1; row++)
            for (int column = 0; column < space.columns - 1; column++)
                march_cell(&space, column, layer, row);
    }
    free(space.layers[0]);
    free(space.layers[1]);
}
