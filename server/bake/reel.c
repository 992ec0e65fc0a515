#include "server/bake/reel.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/anim/rest_space.h"
#include "server/kinematics/robot.h"

static size_t joint_count(const sinew_rig *rig) {
    return rig->robot ? (size_t)rig->robot->joint_count : 0;
}

bool sinew_reel_init(sinew_reel *reel, const sinew_rig *rig, double frame_count, double frame_time, sinew_error *err) {
    size_t frame_size =
        (size_t)rig->group_count * sizeof(sinew_group) + sizeof(sinew_placement) + joint_count(rig) * sizeof(double);
    size_t fitting = ((size_t)SINEW_MAX_REEL_MIB << 20) / frame_size;
    double most = fmin((double)fitting, SINEW_MAX_REEL_FRAMES);
    if (frame_count > most)
        return sinew_fail(err, SINEW_ERROR_LIMIT,
                          "that is %.0f frames, and the limit for this rig is %.0f; bake less time or fewer a second",
                          frame_count, most);
    size_t frames = (size_t)frame_count;
    *reel = (sinew_reel){sinew_rig_retain(rig), (int)frames, frame_time};
    reel->poses = sinew_alloc_aligned(frames * (size_t)rig->group_count, sizeof *reel->poses);
    reel->placements = sinew_alloc(frames, sizeof *reel->placements);
    if (rig->robot)
        reel->joints = sinew_alloc(frames * joint_count(rig) + 1, sizeof *reel->joints);
    return true;
}

void sinew_reel_free(sinew_reel *reel) {
    sinew_rig_release(reel->rig);
    free(reel->poses);
    free(reel->placements);
    free(reel->joints);
    *reel = (sinew_reel){0};
}

sinew_pose sinew_reel_pose(const sinew_reel *reel, int frame) {
    sinew_group *groups = reel->poses + (size_t)frame * (size_t)reel->rig->group_count;
    return (sinew_pose){reel->rig, groups, .edited = true, .still_moved = true};
}

double *sinew_reel_joints(const sinew_reel *reel, int frame) {
    return reel->joints + (size_t)frame * joint_count(reel->rig);
}

void sinew_reel_follow_joints(const sinew_reel *reel, int frame) {
    const sinew_robot *robot = reel->rig->robot;
    double *values = sinew_reel_joints(reel, frame);
    sinew_pose pose = sinew_reel_pose(reel, frame);
    sinew_robot_follow(robot, values);
    for (int link = 0; link < robot->link_count; link++) {
        sinew_rigid exact = sinew_robot_local(robot, values, link);
        sinew_transform local = SINEW_TRANSFORM_IDENTITY;
        sinew_vec_store_floats(exact.position, local.translation);
        sinew_quat_store_floats(exact.rotation, local.rotation);
        sinew_pose_set(&pose, link, &local);
    }
}

static sinew_placement blend_placements(const sinew_placement *from, const sinew_placement *to, double share) {
    sinew_placement blend = {.scale = from->scale + (to->scale - from->scale) * share};
    sinew_vec_store(sinew_vec_lerp(sinew_vec_of(from->position), sinew_vec_of(to->position), share), blend.position);
    sinew_rotation_blend(from->rotation, to->rotation, share, blend.rotation);
    return blend;
}

void sinew_reel_blend(const sinew_reel *reel, int frame, const sinew_reel *ends, double share) {
    const sinew_rig *rig = reel->rig;
    sinew_group *groups = sinew_reel_pose(reel, frame).groups;
    const sinew_group *earlier = sinew_reel_pose(ends, 0).groups;
    const sinew_group *later = sinew_reel_pose(ends, 1).groups;
    memcpy(groups, later, (size_t)rig->group_count * sizeof *groups);
    reel->placements[frame] = ends->placements[1];
    if (rig->robot)
        memcpy(sinew_reel_joints(reel, frame), sinew_reel_joints(ends, 1), joint_count(rig) * sizeof(double));
    if (share == 1)
        return;

    reel->placements[frame] = blend_placements(&ends->placements[0], &ends->placements[1], share);
    if (rig->robot) {
        double *values = sinew_reel_joints(reel, frame);
        for (size_t i = 0; i < joint_count(rig); i++)
            values[i] += (sinew_reel_joints(ends, 0)[i] - values[i]) * (1 - share);
        sinew_reel_follow_joints(reel, frame);
        return;
    }
    for (int lane = 0; lane < rig->group_count * SINEW_LANES; lane++) {
        sinew_transform from = sinew_lane_get(earlier, lane);
        sinew_transform to = sinew_lane_get(later, lane);
        if (sinew_transform_equals(&from, &to))
            continue;
        sinew_transform_blend(&from, &to, (float)share, &to);
        sinew_lane_set(groups, lane, &to);
    }
}

double sinew_reel_size(const sinew_reel *reel) {
    double size = sinew_rest_size(reel->rig);
    return size > 0 ? size : 1;
}

void sinew_reel_mark_skin_holders(const sinew_reel *reel, bool *marks) {
    const sinew_rig *rig = reel->rig;
    memset(marks, 0, (size_t)rig->bone_count * sizeof *marks);
    for (int i = 0; i < rig->part_count; i++)
        marks[rig->parts[i].bone] = rig->bones[rig->parts[i].bone].family_size == 1;
    for (int i = 0; i < rig->part_count; i++) {
        if (rig->parts[i].skin < 0)
            marks[rig->parts[i].bone] = false;
    }
    for (int i = 0; i < rig->skin_count; i++) {
        for (int joint = 0; joint < rig->skins[i].bone_count; joint++)
            marks[rig->skins[i].bones[joint]] = false;
    }
}
