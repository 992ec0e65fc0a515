/* The figure's colours: a pale shell over a dark suit, and a visor. */
#pragma once

#include "tools/mannequin/mesh.h"

enum {
    MATERIAL_SHELL,
    MATERIAL_SUIT,
    MATERIAL_VISOR,
    MATERIAL_COUNT
};

typedef struct paint_material {
    const char *name;
    float colour[4]; /* linear RGBA */
    float roughness;
} paint_material;

extern const paint_material MATERIALS[MATERIAL_COUNT];

/* How far a glove runs up the arm from the wrist. */
#define GLOVE_CUFF 0.022f

/* Gives each triangle its material, cutting those that a border crosses so that borders are smooth lines. */
void paint_mesh(mesh *skin, const body *shape);
