#include <stdlib.h>

#include "protocol/memory.h"
#include "tools/mannequin/models.h"
#include "tools/mannequin/weights.h"

static const clip *const CLIPS[] = {&CLIP_IDLE, &CLIP_WALK, &CLIP_RUN};
static const clip *const LAYER_CLIPS[] = {&CLIP_WAVE,        &CLIP_LEAN,       &CLIP_CROUCH, &CLIP_SNEAK,
                                          &CLIP_WALK_CIRCLE, &CLIP_RUN_CIRCLE, &CLIP_CARRY,  &CLIP_OFFER};

/* Keys every bone, so that any clip wholly replaces another; but the root only if it travels. */
static cJSON *add_poses(sinew_glb_builder *file, const char *name, const pose *poses, int count) {
    animation added = export_animation(file, name, count);
    frame *keys = sinew_alloc_aligned(count, sizeof *keys);
    bool travels = poses[count - 1].local[BONE_ROOT].origin.z != 0;
    for (int bone = travels ? BONE_ROOT : BONE_HIPS; bone < BONE_COUNT; bone++) {
        for (int key = 0; key < count; key++)
            keys[key] = poses[key].local[bone];
        if (bone <= BONE_HIPS)
            export_translations(&added, bone, keys);
        export_rotations(&added, bone, keys);
    }
    free(keys);
    return added.clip.json;
}

static void add_clip(sinew_glb_builder *file, const skeleton *rig, const clip *motion) {
    int count = motion->frames + 1;
    pose *poses = sinew_alloc_aligned(count, sizeof *poses);
    for (int key = 0; key < count; key++) {
        poses[key] = pose_at_rest(rig);
        motion->animate(&poses[key], key < motion->frames ? (float)key / (float)motion->frames : 0);
        if (motion->radius > 0)
            poses[key].local[BONE_ROOT] = frame_on_circle(motion->radius, motion->speed * (float)key / CLIP_RATE);
    }
    cJSON *json = add_poses(file, motion->name, poses, count);
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(json, "extras"), "speed", motion->speed);
    free(poses);
}

void make_mannequin(sinew_glb_builder *file, const body *shape, mesh *skin) {
    const skeleton *rig = shape->rig;
    for (int v = 0; v < skin->vertex_count; v++)
        skin->vertices[v].bound = weights_at(shape, skin->vertices[v].position);
    export_model(file, &(model){"mannequin", rig->bones, BONE_COUNT, skin, MATERIALS, MATERIAL_COUNT});

    for (size_t i = 0; i < SINEW_COUNT(CLIPS); i++)
        add_clip(file, rig, CLIPS[i]);
    for (int i = 0; i < AIM_COUNT; i++) {
        pose figure = pose_at_rest(rig);
        pose_aim(&figure, &AIMS[i]);
        add_poses(file, AIMS[i].name, &figure, 1);
    }
    for (size_t i = 0; i < SINEW_COUNT(LAYER_CLIPS); i++)
        add_clip(file, rig, LAYER_CLIPS[i]);
}
