/* A model in glTF's terms. A bone's node and its joint both have the bone's index. */
#pragma once

#include "server/formats/glb_builder.h"
#include "tools/mannequin/clips.h"
#include "tools/mannequin/paint.h"

typedef struct model {
    const char *name;
    const skeleton_bone *bones; /* the one root first, and parents before their children */
    int bone_count;
    const mesh *skin; /* of at most 65,535 vertices */
    const paint_material *materials;
    int material_count;
} model;

void export_material(sinew_glb_builder *file, const paint_material *paint);

/* Adds the scene: the bones, and after them one node for the skinned mesh. */
void export_model(sinew_glb_builder *file, const model *subject);

typedef struct animation {
    sinew_glb_builder *file;
    sinew_glb_animation clip;
    int key_count;
    int times; /* their accessor */
} animation;

/* Adds a clip with no channels yet, whose keys come at CLIP_RATE. */
animation export_animation(sinew_glb_builder *file, const char *name, int key_count);

/* `keys` holds the bone's local frame at each key. */
void export_translations(animation *to, int bone, const frame *keys);
void export_rotations(animation *to, int bone, const frame *keys);

/* `keys` holds the weight of each of the node's morphs at each key. */
void export_weights(animation *to, int node, const float *keys, int morph_count);
