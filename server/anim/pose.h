/* The local transform of every bone of a rig, and the way from there to the other spaces. A pose stores no matrices:
 * they are worked out when asked for, straight into the memory where they are needed. */
#pragma once

#include "server/anim/rig.h"

typedef struct sinew_pose {
    const sinew_rig *rig; /* borrowed */
    sinew_group *groups;  /* owned */
    bool edited; /* a bone was set by hand or by another rig's clip, so blocks that no clip samples may be off rest */
    bool still_moved; /* one of the rig's still bones is off rest, so its `rest_model` does not serve */
} sinew_pose;

/* Starts at rest. */
void sinew_pose_init(sinew_pose *pose, const sinew_rig *rig);
void sinew_pose_free(sinew_pose *pose);
void sinew_pose_reset(sinew_pose *pose);

static inline sinew_transform sinew_pose_get(const sinew_pose *pose, int bone) {
    return sinew_lane_get(pose->groups, pose->rig->bones[bone].lane);
}

void sinew_pose_set(sinew_pose *pose, int bone, const sinew_transform *local);

/* For a bone that was written straight into `groups`; the second, if only its rotation was. */
void sinew_pose_note_edit(sinew_pose *pose, int bone);

static inline void sinew_pose_note_turn(sinew_pose *pose, int index) {
    const sinew_bone *bone = &pose->rig->bones[index];
    if (bone->lane < pose->rig->still_count)
        sinew_pose_note_edit(pose, index);
    else if (!bone->sampled[SINEW_ROTATION])
        pose->edited = true;
}

/* How many of the rig's `blocks` can be off rest in it. */
static inline int sinew_pose_block_count(const sinew_pose *pose) {
    return pose->edited ? SINEW_PATH_COUNT * pose->rig->group_count : pose->rig->block_count;
}

void sinew_pose_add_to_morph(sinew_pose *pose, int morph, float weight);

/* Moves the pose toward the clip at `time`, by `weight`. A bone that the clip does not key counts as at rest. */
void sinew_pose_sample(sinew_pose *pose, int clip, float time, float weight);

/* The same for up to SINEW_MOST_SAMPLINGS of its rig's clips in turn, which is quicker than one by one. */
void sinew_pose_sample_all(sinew_pose *pose, const sinew_sampling *clips, int count);

/* One bone's local transform in a clip, with the same bits as in a whole pose. */
sinew_transform sinew_clip_sample_bone(const sinew_rig *rig, int clip, int bone, float time);

/* Writes root × model for every bone. With a NULL `root` that is model space. */
void sinew_pose_matrices(const sinew_pose *pose, const sinew_affine *root, sinew_affine *out);

/* The same, but only for the bones of that many of the first lanes. */
void sinew_pose_first_matrices(const sinew_pose *pose, int lanes, const sinew_affine *root, sinew_affine *out);

/* The model matrix of one bone, from its ancestors alone. Bone -1 gives the identity. */
void sinew_pose_bone_model(const sinew_pose *pose, int bone, mat4 out);

void sinew_affine_to_matrix(const sinew_affine *affine, mat4 out);
void sinew_affine_from_matrix(mat4 matrix, sinew_affine *out);
