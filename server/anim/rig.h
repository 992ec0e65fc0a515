/* A skeleton with its clips, skins and meshes. It never changes once built, so any thread may read it. */
#pragma once

#include "protocol/params.h"
#include "server/anim/humanoid.h"
#include "server/anim/kernels.h"
#include "server/anim/limit.h"
#include "server/anim/shape.h"
#include "server/base/digest.h"
#include "server/base/map.h"

typedef struct sinew_bone {
    const char *name; /* unique in the rig */
    int parent;       /* a lower index, or -1 */
    int node;         /* index in the file, or -1 */
    int lane;
    int visit;                      /* its place in a depth-first walk, so that its subtree is a range of visits */
    int family_size;                /* itself and all below it */
    bool sampled[SINEW_PATH_COUNT]; /* that path is in a block that playing any clip writes anew */
    float end[3];                   /* as in its source */
} sinew_bone;

typedef struct sinew_clip {
    const char *name;          /* unique in the rig */
    float duration;            /* seconds */
    const sinew_track *tracks; /* one for each of the rig's `blocks` */
} sinew_clip;

typedef struct sinew_skin {
    int bone_count;
    const int *bones;
    const sinew_affine *inverse_binds;
    /* These two hold indices into `bones`. */
    const int *order;   /* parents first */
    const int *parents; /* for each, its nearest ancestor in the skin, or -1 */
} sinew_skin;

/* A pose keeps morph weights as the translations of lanes after the bones' groups, three to a lane. So whatever samples
 * or blends bones does the same for morphs. */
enum {
    SINEW_MORPHS_PER_LANE = 3
};

typedef struct sinew_morph {
    const char *name; /* unique among the rig's morphs */
    int bone;         /* that of its mesh; -1 if it has none, as a VRM's expressions */
    int target;       /* its index in that mesh, or 0 */
    int leader;       /* the morph of an earlier mesh that has the same name in the file, or -1 */
    int lane;
    int axis; /* of the lane's translation */
} sinew_morph;

static inline float sinew_morph_get(const sinew_group *groups, const sinew_morph *morph) {
    return groups[morph->lane / SINEW_LANES].translation[morph->axis][morph->lane % SINEW_LANES];
}

static inline void sinew_morph_set(sinew_group *groups, const sinew_morph *morph, float weight) {
    groups[morph->lane / SINEW_LANES].translation[morph->axis][morph->lane % SINEW_LANES] = weight;
}

typedef struct sinew_rig {
    const sinew_kernels *kernels;

    /* Still bones take the first lanes: no clip moves them or anything above them. The rest follow by depth, so that
     * neighbouring lanes seldom wait for each other. */
    const sinew_lane *lanes;        /* [bone_count] */
    const int *lane_bones;          /* [group_count * SINEW_LANES]; the bone that a lane belongs to, or -1 */
    const sinew_group *rest;        /* [group_count]; local space */
    const sinew_affine *rest_model; /* [bone_count] */
    const sinew_block *blocks;      /* [SINEW_PATH_COUNT * group_count]; first those that some clip moves from rest */
    int block_count;                /* of those first ones; no other is ever sampled */
    int group_count;
    int still_count;

    int bone_count;
    int clip_count;
    int skin_count;
    int skin_bone_count; /* of all skins together */
    const sinew_bone *bones;
    const sinew_clip *clips;
    const sinew_skin *skins;
    sinew_map bone_names; /* to sinew_bone */
    sinew_map clip_names; /* to sinew_clip */

    /* The bone of each body part, or -1. No bone has two, and each is below the bones of the parts that it hangs from,
     * though other bones may lie between. */
    int roles[SINEW_BODY_PART_COUNT];
    bool humanoid;             /* it has every part that is required */
    const sinew_limit *limits; /* [bone_count], or NULL */

    int morph_count;
    int part_count;
    const sinew_morph *morphs;
    const sinew_part *parts;
    const sinew_shape *shapes;
    const char *mesh_fault; /* why it has no parts, though its model has meshes; or NULL */
    sinew_map morph_names;  /* to sinew_morph */

    sinew_avatar avatar;
    const sinew_robot *robot; /* NULL unless it is one */

    sinew_digest hash;
    sinew_blob *model;             /* a GLB, or NULL */
    struct sinew_makings *makings; /* held */
    sinew_list warnings;           /* of text */
    sinew_arena arena;
    atomic_int holders;
} sinew_rig;

/* The rig has one holder. Bones keep the source's order if that puts parents first, and are otherwise in depth-first
 * order. All else keeps its order. NULL if the bones form a loop or the clips are too large. */
const sinew_rig *sinew_rig_build(const sinew_rig_source *source, sinew_error *err);

const sinew_rig *sinew_rig_retain(const sinew_rig *rig);
/* Takes NULL too. */
void sinew_rig_release(const sinew_rig *rig);
bool sinew_rig_is_unshared(const sinew_rig *rig);

/* The index of that name, or -1. */
int sinew_rig_find_bone(const sinew_rig *rig, const char *name);
int sinew_rig_find_clip(const sinew_rig *rig, const char *name);
int sinew_rig_find_morph(const sinew_rig *rig, const char *name);

/* The body part that a bone is, or -1. */
int sinew_rig_role_of(const sinew_rig *rig, int bone);

/* Fills in whichever of name and index is missing, or says what the rig has instead. A name that no bone has may be a
 * role's. */
bool sinew_rig_resolve_bone(const sinew_rig *rig, sinew_ref *bone, sinew_error *err);
bool sinew_rig_resolve_clip(const sinew_rig *rig, sinew_ref *clip, sinew_error *err);
bool sinew_rig_resolve_morph(const sinew_rig *rig, sinew_ref *morph, sinew_error *err);

static inline bool sinew_rig_has_mesh(const sinew_rig *rig) {
    return rig->part_count > 0 || rig->mesh_fault;
}

/* NULL if the bone is free. */
static inline const sinew_limit *sinew_rig_limit(const sinew_rig *rig, int bone) {
    return rig->limits && rig->limits[bone].type != SINEW_LIMIT_FREE ? &rig->limits[bone] : NULL;
}

/* A bone is not its own ancestor. */
bool sinew_rig_is_ancestor(const sinew_rig *rig, int ancestor, int bone);

static inline bool sinew_rig_is_at_or_below(const sinew_rig *rig, int top, int bone) {
    return top == bone || sinew_rig_is_ancestor(rig, top, bone);
}

/* The steps from `tip` up to `root`, which is it or above it. */
int sinew_rig_links_between(const sinew_rig *rig, int root, int tip);

sinew_transform sinew_rig_rest(const sinew_rig *rig, int bone);

/* One lane of a pose, in and out. */
static inline sinew_transform sinew_lane_get(const sinew_group *groups, int lane) {
    const sinew_group *g = &groups[(unsigned)lane / SINEW_LANES];
    unsigned at = (unsigned)lane % SINEW_LANES;
    return (sinew_transform){{g->rotation[0][at], g->rotation[1][at], g->rotation[2][at], g->rotation[3][at]},
                             {g->translation[0][at], g->translation[1][at], g->translation[2][at]},
                             {g->scale[0][at], g->scale[1][at], g->scale[2][at]}};
}

static inline void sinew_lane_set(sinew_group *groups, int lane, const sinew_transform *transform) {
    sinew_group *group = &groups[(unsigned)lane / SINEW_LANES];
    unsigned at = (unsigned)lane % SINEW_LANES;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        group->rotation[i][at] = transform->rotation[i];
        group->translation[i][at] = transform->translation[i];
        group->scale[i][at] = transform->scale[i];
    }
    group->rotation[3][at] = transform->rotation[3];
}

/* The matrix of `bone` in the space of `ancestor`, which is -1 for model space. */
void sinew_lanes_product(const sinew_rig *rig, const sinew_group *groups, int ancestor, int bone, mat4 out);
