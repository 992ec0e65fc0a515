#include "server/anim/pose.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

void sinew_pose_init(sinew_pose *pose, const sinew_rig *rig) {
    pose->rig = rig;
    pose->groups = sinew_alloc_aligned((size_t)rig->group_count, sizeof *pose->groups);
    sinew_pose_reset(pose);
}

void sinew_pose_free(sinew_pose *pose) {
    free(pose->groups);
    *pose = (sinew_pose){0};
}

void sinew_pose_reset(sinew_pose *pose) {
    memcpy(pose->groups, pose->rig->rest, (size_t)pose->rig->group_count * sizeof *pose->groups);
    pose->edited = false;
    pose->still_moved = false;
}

void sinew_pose_set(sinew_pose *pose, int bone, const sinew_transform *local) {
    sinew_lane_set(pose->groups, pose->rig->bones[bone].lane, local);
    sinew_pose_note_edit(pose, bone);
}

void sinew_pose_note_edit(sinew_pose *pose, int bone) {
    pose->edited = true;
    if (pose->still_moved || pose->rig->bones[bone].lane >= pose->rig->still_count)
        return;
    sinew_transform local = sinew_pose_get(pose, bone);
    sinew_transform rest = sinew_rig_rest(pose->rig, bone);
    pose->still_moved = !sinew_transform_equals(&local, &rest);
}

void sinew_pose_add_to_morph(sinew_pose *pose, int morph, float weight) {
    const sinew_morph *place = &pose->rig->morphs[morph];
    sinew_morph_set(pose->groups, place, sinew_morph_get(pose->groups, place) + weight);
    pose->edited = true;
}

void sinew_pose_sample_all(sinew_pose *pose, const sinew_sampling *clips, int count) {
    const sinew_rig *rig = pose->rig;
    rig->kernels->sample(rig->blocks, rig->block_count, clips, count, pose->groups);
    for (int i = 0; i < count && pose->edited; i++)
        rig->kernels->blend(rig->blocks + rig->block_count, sinew_pose_block_count(pose) - rig->block_count, rig->rest,
                            clips[i].weight, pose->groups);
}

void sinew_pose_sample(sinew_pose *pose, int clip, float time, float weight) {
    sinew_pose_sample_all(pose, &(sinew_sampling){pose->rig->clips[clip].tracks, time, weight}, 1);
}

sinew_transform sinew_clip_sample_bone(const sinew_rig *rig, int clip, int bone, float time) {
    int lane = rig->bones[bone].lane;
    sinew_group group = rig->rest[lane / SINEW_LANES];
    for (int i = 0; i < rig->block_count; i++) {
        sinew_block block = rig->blocks[i];
        if (sinew_block_group(block) != lane / SINEW_LANES)
            continue;
        block.offset %= (int)(sizeof group / sizeof(float));
        rig->kernels->sample(&block, 1, &(sinew_sampling){&rig->clips[clip].tracks[i], time, 1}, 1, &group);
    }
    return sinew_lane_get(&group, lane % SINEW_LANES);
}

void sinew_pose_first_matrices(const sinew_pose *pose, int lanes, const sinew_affine *root, sinew_affine *out) {
    const sinew_rig *rig = pose->rig;
    int known = pose->still_moved ? 0 : rig->still_count;
    for (int lane = 0; lane < known && lane < lanes; lane++) {
        int bone = rig->lanes[lane].bone;
        if (root)
            rig->kernels->multiply(root, &rig->rest_model[bone], &out[bone]);
        else
            out[bone] = rig->rest_model[bone];
    }
    rig->kernels->compose(rig->lanes, known, lanes, pose->groups, root ? root : &SINEW_AFFINE_IDENTITY, out);
}

void sinew_pose_matrices(const sinew_pose *pose, const sinew_affine *root, sinew_affine *out) {
    sinew_pose_first_matrices(pose, pose->rig->bone_count, root, out);
}

void sinew_pose_bone_model(const sinew_pose *pose, int bone, mat4 out) {
    sinew_lanes_product(pose->rig, pose->groups, -1, bone, out);
}

void sinew_affine_to_matrix(const sinew_affine *affine, mat4 out) {
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 3; row++)
            out[column][row] = affine->rows[row][column];
        out[column][3] = column == 3 ? 1 : 0;
    }
}

void sinew_affine_from_matrix(mat4 matrix, sinew_affine *out) {
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 3; row++)
            out->rows[row][column] = matrix[column][row];
    }
}
