/* A rig as a file gives it: plain arrays, before bones are ordered and clips are baked. Every reader fills one. */
#pragma once

#include <cjson/cJSON.h>

#include "server/anim/avatar.h"
#include "server/anim/humanoid.h"
#include "server/anim/lanes.h"
#include "server/anim/robot_model.h"
#include "server/anim/transform.h"
#include "server/base/arena.h"
#include "server/base/blob.h"
#include "server/base/digest.h"

enum {
    SINEW_MAX_BONES = 65535,
    SINEW_MAX_CLIPS = 10000,
    SINEW_MAX_MORPHS = 65535,
    SINEW_MAX_INFLUENCES = 8, /* bones that move one vertex */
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
    float end[3]; /* where a bone with no child ends, in its own space, if the file says so; else zero */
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

/* The weights of all the morphs of one bone's mesh. Its keys are as a sinew_channel's, with a float for each morph. */
typedef struct sinew_morph_channel {
    int first_morph; /* index into the source's morphs */
    int morph_count;
    sinew_interpolation interpolation;
    int key_count;
    const float *times;
    const float *values;
} sinew_morph_channel;

typedef struct sinew_clip_source {
    const char *name; /* not empty; it may repeat */
    float duration;   /* seconds, from 0 */
    int channel_count;
    sinew_channel *channels; /* at most one for a bone and path */
    int morph_channel_count;
    sinew_morph_channel *morph_channels; /* at most one for a bone */
} sinew_clip_source;

typedef struct sinew_skin_source {
    int bone_count;
    int *bones;                 /* indices into the source's bones, in the order that vertices use */
    float (*inverse_binds)[16]; /* column-major */
} sinew_skin_source;

/* One morph target of one bone's mesh. Those of a bone stand together, in their mesh's order. Morphs of no
 * mesh, such as a VRM's expressions, come before all others, and each has a channel to itself. */
typedef struct sinew_morph_source {
    const char *name; /* not empty; it may repeat */
    int bone;         /* index into the source's bones; -1 if it has no mesh */
    float rest;
} sinew_morph_source;

/* What a morph at full weight adds to the vertices that it moves. */
typedef struct sinew_offsets {
    int count;
    const int *vertices;
    const float (*offsets)[3];
} sinew_offsets;

/* Vertices, which any number of parts may share. */
typedef struct sinew_shape_source {
    int vertex_count;
    const float (*positions)[3];
    int influence_count;    /* for each vertex, up to SINEW_MAX_INFLUENCES; 0 if it cannot be skinned */
    const uint16_t *joints; /* [vertex_count * influence_count]; indices into the bones of a part's skin */
    const float *weights;   /* likewise; none below 0, and with any sum. If all are 0, the first counts alone. */
    int target_count;
    const sinew_offsets *targets;
} sinew_shape_source;

/* One primitive of the mesh of one bone. */
typedef struct sinew_part {
    int bone;
    int skin; /* it has every joint that the shape uses; -1 if the part follows its bone */
    int shape;
    int first_morph; /* the morph of the shape's first target */
    int mesh;        /* these two are indices in the file */
    int primitive;
} sinew_part;

/* A role that the file itself states. */
typedef struct sinew_role_source {
    sinew_body_part part;
    int bone; /* index into the source's bones */
} sinew_role_source;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each count stands beside its array */
typedef struct sinew_rig_source {
    int bone_count;
    sinew_bone_source *bones;
    int clip_count;
    sinew_clip_source *clips;
    int skin_count;
    int morph_count;
    sinew_skin_source *skins;
    sinew_morph_source *morphs;
    int shape_count;
    int part_count;
    sinew_shape_source *shapes;
    sinew_part *parts;
    int role_count; /* if a file states any roles, no others are looked for */
    sinew_role_source *roles;
    sinew_avatar avatar;
    const cJSON *overrides; /* what the user says over the file, as an object with keys such as `roles`; or NULL. It is
                               borrowed, and part of the rig's hash. */
    sinew_digest content;   /* of all that it was made from, if its model does not hold that; else zeroed */
    const char *mesh_fault; /* why the vertices could not be read, or NULL */
    sinew_list warnings;    /* of text in the arena: what was odd but could be read */
    sinew_blob *model;      /* a self-contained GLB for viewers, with the file's own node indices; or NULL */
    sinew_blob *text;       /* of a BVH or a URDF, which has no model; or NULL */
    const char *clip_name;  /* that its file's name gave a clip, or NULL */
    const sinew_robot *robot; /* held; or NULL. Its links are the bones, which so put parents first. */
    sinew_arena arena;        /* owns all the arrays and names */
} sinew_rig_source;

/* The hash of its content, without the overrides. */
sinew_digest sinew_rig_source_hash(const sinew_rig_source *source);

void sinew_rig_source_free(sinew_rig_source *source);
