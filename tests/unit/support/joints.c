#include "tests/unit/support/joints.h"

#include "server/anim/rest_space.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"

static const int limb_parts[] = {SINEW_LEFT_UPPER_LEG, SINEW_LEFT_LOWER_LEG, SINEW_LEFT_UPPER_ARM,
                                 SINEW_LEFT_LOWER_ARM};

const sinew_rig *test_load_rig(const char *path) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(path, &(sinew_assets){0}, &err);
    CHECK(rig, "%s", err.message);
    return rig;
}

sinew_retarget *test_retarget(const sinew_rig *from, const sinew_rig *to, sinew_match match) {
    sinew_error err;
    sinew_retarget *made = sinew_retarget_new(from, to, match, &err);
    CHECK(made, "%s", err.message);
    return made;
}

test_joints test_joints_of(const sinew_pose *pose) {
    static sinew_affine matrices[TEST_MOST_JOINTS];
    test_joints found = {pose->rig};
    sinew_body_axes axes = sinew_rest_body_axes(pose->rig);
    sinew_pose_matrices(pose, NULL, matrices);
    for (int bone = 0; bone < pose->rig->bone_count; bone++) {
        sinew_vec at = {matrices[bone].rows[0][3], matrices[bone].rows[1][3], matrices[bone].rows[2][3]};
        found.at[bone] =
            (sinew_vec){sinew_vec_dot(at, axes.left), sinew_vec_dot(at, axes.up), sinew_vec_dot(at, axes.ahead)};
    }
    return found;
}

test_joints test_own_joints(const sinew_rig *rig, int clip, float time) {
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    if (clip >= 0)
        sinew_pose_sample(&pose, clip, time, 1);
    test_joints found = test_joints_of(&pose);
    sinew_pose_free(&pose);
    return found;
}

sinew_vec test_place_of(const test_joints *body, int part) {
    return body->at[body->rig->roles[part]];
}

double test_worst_limb_angle(const test_joints *a, const test_joints *b) {
    double worst = 0;
    for (int i = 0; i < 8; i++) {
        int part = sinew_body_part_on(limb_parts[i / 2], i % 2);
        sinew_quat turn = sinew_quat_between(sinew_vec_sub(test_place_of(a, part + 1), test_place_of(a, part)),
                                             sinew_vec_sub(test_place_of(b, part + 1), test_place_of(b, part)));
        worst = fmax(worst, sinew_vec_length(sinew_quat_log(turn)));
    }
    return worst;
}

double test_leg_of(const test_joints *body) {
    return sinew_vec_distance(test_place_of(body, SINEW_LEFT_UPPER_LEG), test_place_of(body, SINEW_LEFT_LOWER_LEG)) +
           sinew_vec_distance(test_place_of(body, SINEW_LEFT_LOWER_LEG), test_place_of(body, SINEW_LEFT_FOOT));
}

double test_lift_of(const test_joints *body) {
    test_joints rest = test_own_joints(body->rig, -1, 0);
    double lowest = INFINITY;
    for (int i = 0; i < 4; i++) {
        int part = sinew_body_part_on(SINEW_LEFT_FOOT + i / 2, i % 2);
        if (body->rig->roles[part] >= 0)
            lowest = fmin(lowest, test_place_of(body, part).y - test_place_of(&rest, part).y);
    }
    return lowest;
}
