/* A closed triangle mesh of the body's skin, and the steps that make it. */
#pragma once

#include <stdint.h>

#include "tools/mannequin/body.h"

enum {
    MAX_INFLUENCES = 4
};

typedef struct influences {
    uint8_t bones[MAX_INFLUENCES];
    float weights[MAX_INFLUENCES]; /* largest first, summing to exactly 1; an unused place has bone 0 */
} influences;

typedef struct mesh_vertex {
    vec3s position; /* model space */
    vec3s normal;
    influences bound; /* set last, on the finished mesh */
} mesh_vertex;

typedef struct mesh_triangle {
    int corners[3]; /* anticlockwise from outside */
    int material;
} mesh_triangle;

/* A zeroed mesh is empty. */
typedef struct mesh {
    mesh_vertex *vertices;
    mesh_triangle *triangles;
    int vertex_count, vertex_capacity;
    int triangle_count, triangle_capacity;
} mesh;

/* Returns the new vertex's index. */
int mesh_add_vertex(mesh *skin, mesh_vertex vertex);
void mesh_add_triangle(mesh *skin, int a, int b, int c, int material);
void mesh_free(mesh *skin);

/* Fills an empty mesh with small, uneven triangles that follow the skin (polygonize.c). */
void mesh_polygonize(mesh *skin, const body *shape);

/* Merges them into well-shaped ones, as large as the skin's curve allows (remesh.c). */
void mesh_remesh(mesh *skin, const body *shape);
