#include "server/bake/travel.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/kinematics/robot.h"

static const double most_sway = 0.25; /* of the rig's size */
static const double stride_time = 1;  /* seconds over which sway evens out */

enum {
    MOST_TRIED = 16 /* bones that slide. Each costs a walk up to the root in every frame. */
};

bool sinew_is_travel(const sinew_reel *reel, double distance) {
    return distance > most_sway * sinew_reel_size(reel);
}

static void parent_matrix(const sinew_reel *reel, int frame, int bone, mat4 matrix) {
    sinew_pose pose = sinew_reel_pose(reel, frame);
    sinew_pose_bone_model(&pose, reel->rig->bones[bone].parent, matrix);
}

static sinew_vec to_model(mat4 parent, sinew_vec local) {
    vec3 vector;
    sinew_vec_store_floats(local, vector);
    glm_mat4_mulv3(parent, vector, 0, vector);
    return sinew_vec_of_floats(vector);
}

/* Zero if the parent has flattened space. */
static sinew_vec to_local(mat4 parent, sinew_vec model) {
    mat3 inverse;
    if (!sinew_invert_axes(parent, inverse))
        return (sinew_vec){0};
    vec3 vector;
    sinew_vec_store_floats(model, vector);
    glm_mat3_mulv(inverse, vector, vector);
    return sinew_vec_of_floats(vector);
}

sinew_vec sinew_reel_level_part(const sinew_reel *reel, int frame, int bone, sinew_vec change, double *length) {
    mat4 parent;
    parent_matrix(reel, frame, bone, parent);
    sinew_vec level = sinew_vec_level(to_model(parent, change));
    *length = sinew_vec_length(level);
    return to_local(parent, level);
}

static sinew_vec translation_at(const sinew_reel *reel, int frame, int bone) {
    sinew_pose pose = sinew_reel_pose(reel, frame);
    sinew_transform local = sinew_pose_get(&pose, bone);
    return sinew_vec_of_floats(local.translation);
}

static bool slides(const sinew_reel *reel, int bone) {
    for (int frame = 1; frame < reel->frame_count; frame++) {
        if (sinew_vec_distance(translation_at(reel, frame, bone), translation_at(reel, 0, bone)) > 0)
            return true;
    }
    return false;
}

/* How far its own translation has taken a bone since the first frame: level, in model space. */
static sinew_vec way_gone(const sinew_reel *reel, int frame, int bone) {
    sinew_vec change = sinew_vec_sub(translation_at(reel, frame, bone), translation_at(reel, 0, bone));
    mat4 parent;
    parent_matrix(reel, frame, bone, parent);
    return sinew_vec_level(to_model(parent, change));
}

int sinew_reel_traveller(const sinew_reel *reel) {
    const sinew_rig *rig = reel->rig;
    for (int bone = 0, tried = 0; bone < rig->bone_count && tried < MOST_TRIED && !rig->robot; bone++) {
        if (2 * rig->bones[bone].family_size <= rig->bone_count && bone != rig->roles[SINEW_HIPS])
            continue;
        if (!slides(reel, bone))
            continue;
        tried++;
        double furthest = 0;
        for (int frame = 1; frame < reel->frame_count; frame++)
            furthest = fmax(furthest, sinew_vec_length(way_gone(reel, frame, bone)));
        if (sinew_is_travel(reel, furthest))
            return bone;
    }
    return -1;
}

/* Past either end the path goes on as its own image through that end, so that a mean over it keeps the ends. */
static sinew_vec path_at(const sinew_vec *path, int last, int frame) {
    if (frame >= 0 && frame <= last)
        return path[frame];
    int end = frame < 0 ? 0 : last;
    return sinew_vec_lerp(path[2 * end - frame], path[end], 2);
}

/* Takes the running mean of its path out of the bone, and has it start over its place at rest. */
static void hold_back(const sinew_reel *reel, int bone) {
    int last = reel->frame_count - 1;
    sinew_vec *path = sinew_alloc((size_t)reel->frame_count, sizeof *path);
    for (int frame = 0; frame <= last; frame++)
        path[frame] = way_gone(reel, frame, bone);
    sinew_transform rest = sinew_rig_rest(reel->rig, bone);
    sinew_vec astray = sinew_vec_sub(translation_at(reel, 0, bone), sinew_vec_of_floats(rest.translation));

    int reach = (int)fmin(round(stride_time / 2 / reel->frame_time), last);
    sinew_vec sum = {0};
    for (int frame = -reach; frame < reach; frame++)
        sum = sinew_vec_add(sum, path_at(path, last, frame));
    for (int frame = 0; frame <= last; frame++) {
        mat4 parent;
        parent_matrix(reel, frame, bone, parent);
        sum = sinew_vec_add(sum, path_at(path, last, frame + reach));
        sinew_vec away = sinew_vec_step(sinew_vec_level(to_model(parent, astray)), sum, 1.0 / (2 * reach + 1));
        sum = sinew_vec_sub(sum, path_at(path, last, frame - reach));

        sinew_pose pose = sinew_reel_pose(reel, frame);
        sinew_transform local = sinew_pose_get(&pose, bone);
        sinew_vec held = sinew_vec_sub(sinew_vec_of_floats(local.translation), to_local(parent, away));
        sinew_vec_store_floats(held, local.translation);
        sinew_pose_set(&pose, bone, &local);
    }
    free(path);
}

void sinew_reel_keep_in_place(const sinew_reel *reel) {
    sinew_placement home = SINEW_PLACEMENT_IDENTITY;
    sinew_quat_store(sinew_rig_upright(reel->rig), home.rotation);
    for (int frame = 0; frame < reel->frame_count; frame++)
        reel->placements[frame] = home;
    int traveller = sinew_reel_traveller(reel);
    if (traveller >= 0)
        hold_back(reel, traveller);
}

void sinew_reel_scale(const sinew_reel *reel, double by) {
    for (int frame = 0; frame < reel->frame_count; frame++) {
        sinew_placement *placement = &reel->placements[frame];
        sinew_vec_store(sinew_vec_scale(sinew_vec_of(placement->position), by), placement->position);
        placement->scale *= by;
    }
}
