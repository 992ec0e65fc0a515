#include "server/anim/mesh_bake.h"

#include <stdlib.h>

#include "protocol/memory.h"

typedef struct joint_visit {
    int visit;
    int joint;
} joint_visit;

static int compare_visits(const void *left, const void *right) {
    const joint_visit *a = left;
    const joint_visit *b = right;
    return a->visit != b->visit ? a->visit - b->visit : a->joint - b->joint;
}

/* In depth-first order, a joint's nearest ancestor is the joint before it or an ancestor of that one. */
static void link_joints(sinew_rig *rig, sinew_skin *skin) {
    size_t count = (size_t)skin->bone_count;
    joint_visit *visits = sinew_alloc(count, sizeof *visits);
    for (int joint = 0; joint < skin->bone_count; joint++)
        visits[joint] = (joint_visit){rig->bones[skin->bones[joint]].visit, joint};
    qsort(visits, count, sizeof *visits, compare_visits);

    int *order = sinew_arena_alloc(&rig->arena, count, sizeof *order);
    int *parents = sinew_arena_alloc(&rig->arena, count, sizeof *parents);
    int above = -1;
    for (int i = 0; i < skin->bone_count; i++) {
        int joint = order[i] = visits[i].joint;
        while (above >= 0 && !sinew_rig_is_ancestor(rig, skin->bones[above], skin->bones[joint]))
            above = parents[above];
        parents[joint] = above;
        above = joint;
    }
    skin->order = order;
    skin->parents = parents;
    free(visits);
}

static sinew_skin bake_skin(const sinew_skin_source *from, const int *index_of, sinew_rig *rig) {
    int *bones = sinew_arena_alloc(&rig->arena, (size_t)from->bone_count, sizeof *bones);
    sinew_affine *binds = sinew_arena_alloc(&rig->arena, (size_t)from->bone_count, sizeof *binds);
    for (int i = 0; i < from->bone_count; i++) {
        bones[i] = index_of[from->bones[i]];
        for (int cell = 0; cell < 12; cell++)
            binds[i].rows[cell / 4][cell % 4] = from->inverse_binds[i][4 * (cell % 4) + cell / 4];
    }
    sinew_skin skin = {from->bone_count, bones, binds};
    link_joints(rig, &skin);
    return skin;
}

void sinew_meshes_bake(const sinew_rig_source *source, const int *index_of, sinew_rig *rig) {
    sinew_skin *skins = sinew_arena_alloc(&rig->arena, (size_t)source->skin_count, sizeof *skins);
    for (int i = 0; i < source->skin_count; i++) {
        skins[i] = bake_skin(&source->skins[i], index_of, rig);
        rig->skin_bone_count += skins[i].bone_count;
    }
    sinew_shape *shapes = sinew_arena_alloc(&rig->arena, (size_t)source->shape_count, sizeof *shapes);
    bool fits = true;
    int patches_left = SINEW_MAX_SKIN_PATCHES;
    for (int i = 0; fits && i < source->shape_count; i++) {
        fits = sinew_shape_bake(&source->shapes[i], patches_left, &rig->arena, &shapes[i]);
        patches_left -= shapes[i].patch_count;
    }
    sinew_part *parts = sinew_arena_alloc(&rig->arena, (size_t)source->part_count, sizeof *parts);
    for (int i = 0; i < source->part_count; i++) {
        parts[i] = source->parts[i];
        parts[i].bone = index_of[parts[i].bone];
    }

    rig->skin_count = source->skin_count;
    rig->skins = skins;
    rig->shapes = shapes;
    rig->part_count = fits ? source->part_count : 0;
    rig->parts = parts;
    rig->mesh_fault = source->mesh_fault ? sinew_arena_printf(&rig->arena, "%s", source->mesh_fault) : NULL;
    if (!fits)
        rig->mesh_fault =
            sinew_arena_printf(&rig->arena, "they have over %d different sets of joints", SINEW_MAX_SKIN_PATCHES);
}
