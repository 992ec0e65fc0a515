/* The built-in models. The first two are made from the body's shape and its painted skin, which they may change. */
#pragma once

#include "tools/mannequin/export.h"

/* The whole figure, with its clips. */
void make_mannequin(sinew_glb_builder *file, const body *shape, mesh *skin);

/* Its left forearm alone, upright and striped, with two twist bones and a clip that rolls the hand. */
void make_forearm(sinew_glb_builder *file, const body *shape, mesh *skin);

/* A prop that fits its hand. */
void make_club(sinew_glb_builder *file);

/* A cartoon head with morphs, and clips that key them. */
void make_face(sinew_glb_builder *file);
