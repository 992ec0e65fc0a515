#include "server/anim/rig.h"

#include <stdlib.h>
#include <string.h>

#include "server/anim/makings.h"

/* The count of holders is the one thing in a rig that changes. */
static atomic_int *holders_of(const sinew_rig *rig) {
    return &((sinew_rig *)rig)->holders;
}

const sinew_rig *sinew_rig_retain(const sinew_rig *rig) {
    atomic_fetch_add_explicit(holders_of(rig), 1, memory_order_relaxed);
    return rig;
}

void sinew_rig_release(const sinew_rig *rig) {
    if (!rig || atomic_fetch_sub_explicit(holders_of(rig), 1, memory_order_acq_rel) > 1)
        return;
    sinew_rig *last = (sinew_rig *)rig;
    sinew_map_free(&last->bone_names);
    sinew_map_free(&last->clip_names);
    sinew_map_free(&last->morph_names);
    sinew_list_free(&last->warnings);
    sinew_blob_release(last->model);
    sinew_makings_release(last->makings);
    sinew_robot_release(last->robot);
    sinew_arena_free(&last->arena);
    free(last);
}

bool sinew_rig_is_unshared(const sinew_rig *rig) {
    return atomic_load_explicit(holders_of(rig), memory_order_acquire) == 1;
}

int sinew_rig_find_bone(const sinew_rig *rig, const char *name) {
    const sinew_bone *bone = sinew_map_get(&rig->bone_names, name);
    return bone ? (int)(bone - rig->bones) : -1;
}

int sinew_rig_find_clip(const sinew_rig *rig, const char *name) {
    const sinew_clip *clip = sinew_map_get(&rig->clip_names, name);
    return clip ? (int)(clip - rig->clips) : -1;
}

int sinew_rig_find_morph(const sinew_rig *rig, const char *name) {
    const sinew_morph *morph = sinew_map_get(&rig->morph_names, name);
    return morph ? (int)(morph - rig->morphs) : -1;
}

/* A rig's bones, its clips or its morphs. */
typedef struct catalogue {
    const char *kind;
    int count;
    int (*find)(const sinew_rig *rig, const char *name);
    const char *(*name)(const sinew_rig *rig, int index);
} catalogue;

static const char *bone_name(const sinew_rig *rig, int index) {
    return rig->bones[index].name;
}

static const char *clip_name(const sinew_rig *rig, int index) {
    return rig->clips[index].name;
}

static const char *morph_name(const sinew_rig *rig, int index) {
    return rig->morphs[index].name;
}

static bool resolve(const sinew_rig *rig, const catalogue *all, sinew_ref *ref, sinew_error *err) {
    int index = ref->name ? all->find(rig, ref->name) : ref->index;
    if (index >= 0 && index < all->count) {
        *ref = (sinew_ref){all->name(rig, index), index};
        return true;
    }
    if (!ref->name)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no %s has the index %d: the rig has %d", all->kind, index,
                          all->count);
    for (int i = 0; i < all->count && *ref->name; i++) {
        if (strcasestr(all->name(rig, i), ref->name))
            return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no %s is called \"%s\"; did you mean \"%s\"?", all->kind,
                              ref->name, all->name(rig, i));
    }
    return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no %s is called \"%s\"", all->kind, ref->name);
}

int sinew_rig_role_of(const sinew_rig *rig, int bone) {
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        if (rig->roles[part] == bone)
            return part;
    }
    return -1;
}

bool sinew_rig_resolve_bone(const sinew_rig *rig, sinew_ref *bone, sinew_error *err) {
    int part = bone->name && sinew_rig_find_bone(rig, bone->name) < 0 ? sinew_body_part_find(bone->name) : -1;
    if (part >= 0 && rig->roles[part] < 0)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no bone is called \"%s\" or has that role", bone->name);
    if (part >= 0)
        *bone = (sinew_ref){NULL, rig->roles[part]};
    return resolve(rig, &(catalogue){"bone", rig->bone_count, sinew_rig_find_bone, bone_name}, bone, err);
}

bool sinew_rig_resolve_clip(const sinew_rig *rig, sinew_ref *clip, sinew_error *err) {
    return resolve(rig, &(catalogue){"clip", rig->clip_count, sinew_rig_find_clip, clip_name}, clip, err);
}

bool sinew_rig_resolve_morph(const sinew_rig *rig, sinew_ref *morph, sinew_error *err) {
    return resolve(rig, &(catalogue){"morph", rig->morph_count, sinew_rig_find_morph, morph_name}, morph, err);
}

bool sinew_rig_is_ancestor(const sinew_rig *rig, int ancestor, int bone) {
    int after = rig->bones[bone].visit - rig->bones[ancestor].visit;
    return after > 0 && after < rig->bones[ancestor].family_size;
}

int sinew_rig_links_between(const sinew_rig *rig, int root, int tip) {
    int links = 0;
    for (; tip != root; tip = rig->bones[tip].parent)
        links++;
    return links;
}

sinew_transform sinew_rig_rest(const sinew_rig *rig, int bone) {
    return sinew_lane_get(rig->rest, rig->bones[bone].lane);
}

void sinew_lanes_product(const sinew_rig *rig, const sinew_group *groups, int ancestor, int bone, mat4 out) {
    if (bone == ancestor) {
        glm_mat4_identity(out);
        return;
    }
    sinew_transform local = sinew_lane_get(groups, rig->bones[bone].lane);
    sinew_transform_to_matrix(&local, out);
    while ((bone = rig->bones[bone].parent) != ancestor) {
        local = sinew_lane_get(groups, rig->bones[bone].lane);
        mat4 above;
        mat4 below;
        sinew_transform_to_matrix(&local, above);
        glm_mat4_copy(out, below);
        glm_mul(above, below, out);
    }
}
