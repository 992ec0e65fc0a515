/* The built-in models. Each is made from the body's shape and its painted skin, which it may change. */
#pragma once

#include "tools/mannequin/export.h"

/* The whole figure, with its clips. */
void make_mannequin(glb *file, const body *shape, mesh *skin);

/* Its left forearm alone, upright and striped, with two twist bones and a clip that rolls the hand. */
void make_forearm(glb *file, const body *shape, mesh *skin);

/* A prop that fits its hand. */
void make_club(glb *file, const body *shape, mesh *skin);
