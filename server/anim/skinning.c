#include "server/anim/skinning.h"

#include <string.h>

#include "server/anim/stretch.h"

const char *const sinew_skinning_names[] = {"linear", "rigid", "dual_quaternion", NULL};

static void pose_skin(sinew_skinner *skinner, int index) {
    const sinew_rig *rig = skinner->pose->rig;
    const sinew_skin *skin = &rig->skins[index];
    sinew_affine *matrices = sinew_arena_alloc(&skinner->arena, (size_t)skin->bone_count, sizeof *matrices);
    rig->kernels->skin(skinner->models, skin->bones, skin->inverse_binds, skin->bone_count, matrices);
    skinner->matrices[index] = matrices;
    if (skinner->method == SINEW_SKINNING_DUAL_QUATERNION) {
        skinner->motions[index] = sinew_arena_alloc(&skinner->arena, (size_t)skin->bone_count, sizeof(sinew_dual_quat));
        sinew_stretch_split(skin, matrices, skinner->motions[index]);
    }
}

void sinew_skinner_init(sinew_skinner *skinner, const sinew_pose *pose, sinew_skinning method) {
    const sinew_rig *rig = pose->rig;
    *skinner = (sinew_skinner){sinew_skin_kernels_best(), pose, method};
    skinner->models = sinew_arena_alloc(&skinner->arena, (size_t)rig->bone_count, sizeof(sinew_affine));
    skinner->matrices = sinew_arena_alloc(&skinner->arena, (size_t)rig->skin_count, sizeof(sinew_affine *));
    skinner->motions = sinew_arena_alloc(&skinner->arena, (size_t)rig->skin_count, sizeof(sinew_dual_quat *));
    sinew_pose_matrices(pose, NULL, skinner->models);
    for (int skin = 0; skin < rig->skin_count; skin++)
        pose_skin(skinner, skin);

    int most = 0;
    for (int i = 0; i < rig->part_count; i++) {
        if (rig->shapes[rig->parts[i].shape].batch_count > most)
            most = rig->shapes[rig->parts[i].shape].batch_count;
    }
    skinner->points = sinew_arena_alloc(&skinner->arena, (size_t)most, sizeof(sinew_points));
    skinner->morphed = sinew_arena_alloc(&skinner->arena, (size_t)most, sizeof(sinew_points));
}

void sinew_skinner_free(sinew_skinner *skinner) {
    sinew_arena_free(&skinner->arena);
    *skinner = (sinew_skinner){0};
}

static void add_offsets(const sinew_offsets *target, float weight, sinew_points *points) {
    for (int i = 0; i < target->count; i++) {
        int place = target->vertices[i];
        for (int axis = 0; axis < 3; axis++)
            points[place / SINEW_LANES].axes[axis][place % SINEW_LANES] += weight * target->offsets[i][axis];
    }
}

/* The shape's own positions, unless a morph moves them. */
static const sinew_points *morph(sinew_skinner *skinner, const sinew_part *part, const sinew_shape *shape) {
    const sinew_pose *pose = skinner->pose;
    const sinew_points *points = shape->positions;
    for (int i = 0; i < shape->target_count; i++) {
        float weight = sinew_morph_get(pose->groups, &pose->rig->morphs[part->first_morph + i]);
        if (weight == 0)
            continue;
        if (points != skinner->morphed)
            points = memcpy(skinner->morphed, points, (size_t)shape->batch_count * sizeof *points);
        add_offsets(&shape->targets[i], weight, skinner->morphed);
    }
    return points;
}

const sinew_points *sinew_skinner_run(sinew_skinner *skinner, const sinew_part *part) {
    const sinew_shape *shape = &skinner->pose->rig->shapes[part->shape];
    const sinew_points *from = morph(skinner, part, shape);
    sinew_points *points = skinner->points;
    if (part->skin < 0) {
        skinner->kernels->transform(shape, &skinner->models[part->bone], from, points);
    } else if (skinner->method == SINEW_SKINNING_RIGID) {
        skinner->kernels->rigid(shape, skinner->matrices[part->skin], from, points);
    } else {
        skinner->kernels->linear(shape, skinner->matrices[part->skin], from, points);
        if (skinner->method == SINEW_SKINNING_DUAL_QUATERNION)
            skinner->kernels->screw(shape, skinner->motions[part->skin], points, points);
    }
    return points;
}
