/* The figure in glTF's terms. A bone's node and its joint both have the bone's index. */
#pragma once

#include "tools/mannequin/clips.h"
#include "tools/mannequin/glb.h"
#include "tools/mannequin/mesh.h"

/* Adds the scene: the bones, and after them one node for the skinned mesh, of at most 65,535 vertices. */
void export_figure(glb *file, const body *shape, const mesh *skin);

/* Keys every bone but the root, so that any clip wholly replaces another. Its speed goes in `extras`. */
void export_clip(glb *file, const skeleton *rig, const clip *motion);
