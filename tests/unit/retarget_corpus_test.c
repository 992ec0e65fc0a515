/* Retargeting outside motion, and onto outside models. */
#include <stdio.h>

#include "protocol/memory.h"
#include "server/anim/root_motion.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/joints.h"

static const sinew_rig *load_outside(const char *file) {
    char name[64];
    snprintf(name, sizeof name, "characters/%s", file);
    return test_load_rig(test_corpus_path(name));
}

TEST(the_cmu_walk_keeps_its_limbs_and_its_feet_on_the_floor) {
    const char *const models[] = {"Mannequin.glb", "Mannequin-cm.glb", "Godette.vrm", "Godette-vrm1.vrm"};
    const sinew_rig *from = load_outside("cmu_12_01_walk.bvh");
    for (size_t i = 0; i < SINEW_COUNT(models); i++) {
        const sinew_rig *to = load_outside(models[i]);
        sinew_retarget *r = test_retarget(from, to, SINEW_MATCH_AUTO);
        double angle = 0;
        double lifts[2] = {INFINITY, -INFINITY};
        for (int frame = 1; frame < 524; frame++) {
            test_joints wanted = test_own_joints(from, 0, (float)frame / 120);
            test_joints got = test_joints_of(sinew_retarget_sample(r, 0, (float)frame / 120));
            angle = fmax(angle, test_worst_limb_angle(&wanted, &got));
            lifts[0] = fmin(lifts[0], test_lift_of(&got));
            lifts[1] = fmax(lifts[1], test_lift_of(&got));
        }
        print_message("%s: limbs within %.4f degrees, lowest sole from %.1f to %.1f mm\n", models[i],
                      angle / TEST_DEGREE, lifts[0] * 1000, lifts[1] * 1000);
        CHECK(angle < 5 * TEST_DEGREE && lifts[0] > -0.02 && lifts[1] < 0.02, "%s", models[i]);
        sinew_retarget_free(r);
        sinew_rig_release(to);
    }
    sinew_rig_release(from);
}

TEST(a_capture_does_not_play_its_opening_t_pose) {
    const sinew_rig *from = load_outside("cmu_12_01_walk.bvh");
    const sinew_rig *to = test_load_rig(SINEW_BUILTIN_MANNEQUIN);
    sinew_retarget *r = test_retarget(from, to, SINEW_MATCH_AUTO);
    test_joints second = test_own_joints(from, 0, 1.0F / 120);
    test_joints got = test_joints_of(sinew_retarget_sample(r, 0, 0));
    CHECK_NEAR(test_worst_limb_angle(&second, &got), 0, 0.1 * TEST_DEGREE);
    sinew_retarget_free(r);
    sinew_rig_release(to);
    sinew_rig_release(from);
}

TEST(root_motion_follows_the_root_of_the_clip_and_not_its_hips) {
    const sinew_rig *from = load_outside("Mannequin.glb");
    const sinew_rig *to = test_load_rig(SINEW_BUILTIN_MANNEQUIN);
    sinew_retarget *r = test_retarget(from, to, SINEW_MATCH_AUTO);
    int clip = sinew_rig_find_clip(from, "Roll_RM");
    sinew_root_track own;
    sinew_root_track borrowed;
    assert_true(sinew_root_track_init(&own, from, NULL, clip, sinew_rig_find_root(from), true));
    assert_true(sinew_root_track_init(&borrowed, to, r, clip, sinew_retarget_root(r), true));
    test_joints rests[] = {test_own_joints(from, -1, 0), test_own_joints(to, -1, 0)};
    CHECK(own.whole.z > 1, "the roll goes %g m", own.whole.z);
    CHECK_NEAR(borrowed.whole.z, own.whole.z * test_leg_of(&rests[1]) / test_leg_of(&rests[0]), 1e-3);
    CHECK_NEAR(borrowed.whole.x, 0, 1e-3);
    CHECK_NEAR(borrowed.whole.turn, 0, 1e-4);
    sinew_retarget_free(r);
    sinew_rig_release(to);
    sinew_rig_release(from);
}

/* One rests along Y and moves along Z, one has no rest pose but a stride, and one hangs its arms from its neck. */
TEST(every_outside_motion_stands_a_mannequin_on_the_floor) {
    const char *const files[] = {"mixed_orders.bvh", "walk01.bvh", "pab_walk.fbx", "player_walk.smd", "CesiumMan.glb"};
    for (size_t i = 0; i < SINEW_COUNT(files); i++) {
        const sinew_rig *from = load_outside(files[i]);
        const sinew_rig *to = test_load_rig(SINEW_BUILTIN_MANNEQUIN);
        sinew_retarget *r = test_retarget(from, to, SINEW_MATCH_AUTO);
        double lowest = INFINITY;
        for (int step = 1; step < 20; step++) {
            test_joints got = test_joints_of(sinew_retarget_sample(r, 0, from->clips[0].duration * (float)step / 20));
            double height = test_place_of(&got, SINEW_HEAD).y;
            CHECK(height > 1.3 && height < 1.8, "%s has the head at %g m", files[i], height);
            lowest = fmin(lowest, test_lift_of(&got));
        }
        CHECK(fabs(lowest) < 0.05, "%s has the lowest sole at %g m", files[i], lowest);
        sinew_retarget_free(r);
        sinew_rig_release(to);
        sinew_rig_release(from);
    }
}

TEST(files_of_motion_play_on_their_own_models_bone_for_bone) {
    const char *const files[][2] = {{"pab_walk.fbx", "pab_arnaud.fbx"}, {"player_walk.smd", "player_ref.smd"}};
    for (size_t i = 0; i < SINEW_COUNT(files); i++) {
        const sinew_rig *from = load_outside(files[i][0]);
        const sinew_rig *to = load_outside(files[i][1]);
        sinew_retarget *r = test_retarget(from, to, SINEW_MATCH_AUTO);
        assert_int_equal(sinew_retarget_describe(r)->match, SINEW_MATCH_NAME);
        sinew_pose own;
        sinew_pose_init(&own, from);
        sinew_pose_sample(&own, 0, 0.4F, 1);
        const sinew_pose *pose = sinew_retarget_sample(r, 0, 0.4F);
        for (int part = 0; part <= SINEW_LEFT_HAND; part++) {
            if (!sinew_body_part_is_required(part))
                continue;
            mat4 wanted;
            mat4 got;
            sinew_pose_bone_model(&own, from->roles[part], wanted);
            sinew_pose_bone_model(pose, to->roles[part], got);
            CHECK_NEAR(glm_vec3_distance(wanted[3], got[3]), 0, 1e-3);
        }
        sinew_pose_free(&own);
        sinew_retarget_free(r);
        sinew_rig_release(to);
        sinew_rig_release(from);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cmu_walk_keeps_its_limbs_and_its_feet_on_the_floor),
        cmocka_unit_test(a_capture_does_not_play_its_opening_t_pose),
        cmocka_unit_test(root_motion_follows_the_root_of_the_clip_and_not_its_hips),
        cmocka_unit_test(every_outside_motion_stands_a_mannequin_on_the_floor),
        cmocka_unit_test(files_of_motion_play_on_their_own_models_bone_for_bone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
