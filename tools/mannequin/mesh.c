#include "tools/mannequin/mesh.h"

#include <stdlib.h>

#include "protocol/memory.h"

static void *with_room(void *items, int count, int *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 1024;
    return sinew_resize(items, *capacity, size);
}

int mesh_add_vertex(mesh *skin, mesh_vertex vertex) {
    skin->vertices = with_room(skin->vertices, skin->vertex_count, &skin->vertex_capacity, sizeof *skin->vertices);
    skin->vertices[skin->vertex_count] = vertex;
    return skin->vertex_count++;
}

void mesh_add_triangle(mesh *skin, int a, int b, int c, int material) {
    skin->triangles =
        with_room(skin->triangles, skin->triangle_count, &skin->triangle_capacity, sizeof *skin->triangles);
    skin->triangles[skin->triangle_count++] = (mesh_triangle){{a, b, c}, material};
}

void mesh_free(mesh *skin) {
    free(skin->vertices);
    free(skin->triangles);
    *skin = (mesh){0};
}
