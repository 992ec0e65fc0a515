/* A rig as a file gives it: plain arrays, before bones are ordered and clips are baked. Every reader fills one. */
#pragma once

#include "server/anim/lanes.h"
#include "server/anim/transform.h"
#include "server/base/arena.h"
#include "server/base/blob.h"

enum {
    SINEW_MAX_BONES = 65535,
    SINEW_MAX_CLIPS = 10000,
};

typedef enum sinew_path {
    SINEW_TRANSLATION,
    SINEW_ROTATION,
    SINEW_SCALE,
    SINEW_PATH_COUNT,
} sinew_path;

/* Floats in one value. */
static inline int sinew_path_width(sinew_path path) {
    return path == SINEW_ROTATION ? 4 : 3;
}

typedef struct sinew_bone_source {
    const char *name; /* not empty; it may repeat, and then gets a suffix */
    int parent;       /* index into the source's bones, before or after this one; -1 for a root */
    int node;         /* index in the file, or -1 */
    sinew_transform rest;
} sinew_bone_source;

typedef struct sinew_channel {
    int bone; /* index into the source's bones */
    sinew_path path;
    sinew_interpolation interpolation;
    int key_count;       /* at least 1 */
    const float *times;  /* seconds; finite and never falling. Two equal times are a jump. */
    const float *values; /* finite; a value per key, or in-tangent, value, out-tangent if cubic. Rotations (not their
                            tangents) are unit length. */
} sinew_channel;

typedef struct sinew_clip_source {
    const char *name; /* not empty; it may repeat */
    float duration;   /* seconds, from 0 */
    int channel_count;
    sinew_channel *channels; /* at most one for a bone and path */
} sinew_clip_source;

typedef struct sinew_skin_source {
    int bone_count;
    int *bones;                 /* indices into the source's bones, in the order that vertices use */
    float (*inverse_binds)[16]; /* column-major */
} sinew_skin_source;

typedef struct sinew_rig_source {
    int bone_count;
    sinew_bone_source *bones;
    int clip_count;
    sinew_clip_source *clips;
    int skin_count;
    sinew_skin_source *skins;
    sinew_list warnings; /* of text in the arena: what was odd but could be read */
    sinew_blob *model;   /* a self-contained GLB for viewers, with the file's own node indices; or NULL */
    sinew_arena arena;   /* owns all the arrays and names */
} sinew_rig_source;

void sinew_rig_source_free(sinew_rig_source *source);
