/* Retargeting, on bodies that are made to differ in one way or in all. */
#include "protocol/memory.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/joints.h"

static test_skeleton skeleton;

static const sinew_rig *build(sinew_rig_source source) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_build(&source, &err);
    CHECK(rig, "%s", err.message);
    sinew_rig_source_free(&source);
    return rig;
}

/* In a random one of the 24 ways to lie along a file's axes. */
static const sinew_rig *disguise(uint64_t *seed, float scale) {
    versor whole = GLM_QUAT_IDENTITY_INIT;
    for (int i = 0; i < 6; i++) {
        versor quarter = {0, 0, 0, GLM_SQRT1_2f};
        quarter[(int)test_random(seed, 0, 3)] = GLM_SQRT1_2f;
        glm_quat_mul(quarter, (versor){whole[0], whole[1], whole[2], whole[3]}, whole);
    }
    return build(test_skeleton_source(&skeleton, seed, whole, scale));
}

TEST(any_human_takes_the_limb_directions_and_the_feet_of_a_clip) {
    const sinew_rig *from = test_load_rig(SINEW_BUILTIN_MANNEQUIN);
    const char *const clips[] = {"walk", "crouch", "wave", "sneak", "walk_circle"};
    for (uint64_t seed = 1, round = 0; round < 60; round++) {
        test_skeleton_human(&skeleton, &seed);
        const sinew_rig *to = disguise(&seed, powf(10, (float)test_random(&seed, -2, 2)));
        sinew_retarget *r = test_retarget(from, to, SINEW_MATCH_AUTO);
        int clip = sinew_rig_find_clip(from, clips[round % SINEW_COUNT(clips)]);
        float time = (float)test_random(&seed, 0, from->clips[clip].duration);
        test_joints wanted = test_own_joints(from, clip, time);
        test_joints got = test_joints_of(sinew_retarget_sample(r, clip, time));
        CHECK_NEAR(test_worst_limb_angle(&wanted, &got), 0, 0.05 * TEST_DEGREE);
        CHECK_NEAR(test_lift_of(&got) / test_leg_of(&got), test_lift_of(&wanted) / test_leg_of(&wanted), 1e-3);
        sinew_retarget_free(r);
        sinew_rig_release(to);
    }
    sinew_rig_release(from);
}

TEST(a_runner_leaves_the_floor_with_toes_or_without) {
    const sinew_rig *from = test_load_rig(SINEW_BUILTIN_MANNEQUIN);
    int run = sinew_rig_find_clip(from, "run");
    for (uint64_t seed = 1, round = 0; round < 8; round++) {
        test_skeleton_human(&skeleton, &seed);
        const sinew_rig *to = disguise(&seed, 1);
        sinew_retarget *r = test_retarget(from, to, SINEW_MATCH_AUTO);
        double highest = 0;
        for (int frame = 0; frame < 22; frame++) {
            test_joints wanted = test_own_joints(from, run, (float)frame / 30);
            test_joints got = test_joints_of(sinew_retarget_sample(r, run, (float)frame / 30));
            CHECK_NEAR(test_lift_of(&got) / test_leg_of(&got), test_lift_of(&wanted) / test_leg_of(&wanted), 0.03);
            highest = fmax(highest, test_lift_of(&got));
        }
        CHECK(highest > 0.04, "it rises %g m", highest);
        sinew_retarget_free(r);
        sinew_rig_release(to);
    }
    sinew_rig_release(from);
}

/* Turns all below the joint of `part` about it. */
static void turn_at(int part, float angle, vec3 axis) {
    int top = test_skeleton_find(&skeleton, sinew_body_part_names[part]);
    for (int i = top + 1; i < skeleton.count; i++) {
        int above = i;
        while (above > top)
            above = skeleton.joints[above].parent;
        if (above != top)
            continue;
        float *position = skeleton.joints[i].position;
        glm_vec3_sub(position, skeleton.joints[top].position, position);
        glm_vec3_rotate(position, angle, axis);
        glm_vec3_add(position, skeleton.joints[top].position, position);
    }
}

/* The fingers show a wrong roll of the arm, which its direction would not. */
static void check_same_body(const sinew_rig *from, const sinew_rig *plain, const sinew_rig *other, double scale) {
    sinew_retarget *to_plain = test_retarget(from, plain, SINEW_MATCH_AUTO);
    sinew_retarget *to_other = test_retarget(from, other, SINEW_MATCH_AUTO);
    int clip = sinew_rig_find_clip(from, "wave");
    test_joints wanted = test_joints_of(sinew_retarget_sample(to_plain, clip, 0.4F));
    test_joints got = test_joints_of(sinew_retarget_sample(to_other, clip, 0.4F));
    for (int bone = 0; bone < other->bone_count; bone++)
        CHECK_NEAR(sinew_vec_distance(sinew_vec_scale(got.at[bone], 1 / scale), wanted.at[other->bones[bone].node]), 0,
                   2e-4);
    sinew_retarget_free(to_plain);
    sinew_retarget_free(to_other);
}

TEST(one_body_moves_the_same_whatever_its_rest_pose_axes_and_units) {
    const sinew_rig *from = test_load_rig(SINEW_BUILTIN_MANNEQUIN);
    test_skeleton_human(&skeleton, NULL);
    const sinew_rig *plain = build(test_skeleton_source(&skeleton, NULL, GLM_QUAT_IDENTITY, 1));
    for (uint64_t seed = 1, round = 0; round < 20; round++) {
        test_skeleton_human(&skeleton, NULL);
        float elbow = round % 2 == 0 ? 0 : (float)test_random(&seed, 0.1, 0.6);
        float droop = (float)test_random(&seed, 0, 1);
        for (int side = 0; side < 2; side++) {
            float out = side == 0 ? 1 : -1;
            turn_at(sinew_body_part_on(SINEW_LEFT_LOWER_ARM, side), -elbow * out, GLM_YUP);
            turn_at(sinew_body_part_on(SINEW_LEFT_UPPER_ARM, side), -droop * out, GLM_ZUP);
        }
        float scale = round % 3 == 0 ? 100 : 1;
        const sinew_rig *other = disguise(&seed, scale);
        check_same_body(from, plain, other, scale);
        sinew_rig_release(other);
    }
    sinew_rig_release(plain);
    sinew_rig_release(from);
}

/* A human with `count` bones in its spine, at least 3. Its clip bows three of them. */
static const sinew_rig *with_spine(int count, float bow) {
    test_skeleton_human(&skeleton, NULL);
    sinew_rig_source source = test_skeleton_source(&skeleton, NULL, GLM_QUAT_IDENTITY, 1);
    sinew_bone_source *bones =
        sinew_arena_alloc(&source.arena, (size_t)source.bone_count + (size_t)count, sizeof *bones);
    memcpy(bones, source.bones, (size_t)source.bone_count * sizeof *bones);
    source.bones = bones;
    int chest = test_skeleton_find(&skeleton, "chest");
    for (int i = 3; i < count; i++) {
        bones[source.bone_count] =
            (sinew_bone_source){"more", bones[chest].parent, source.bone_count, SINEW_TRANSFORM_IDENTITY};
        bones[source.bone_count].rest.translation[1] = 0.01F;
        bones[chest].parent = source.bone_count++;
    }
    static const float start = 0;
    versor turn;
    glm_quatv(turn, bow, GLM_XUP);
    sinew_channel channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] = (sinew_channel){chest - 1 + i, SINEW_ROTATION, SINEW_STEP, 1, &start, turn};
    source.clips = &(sinew_clip_source){"bow", 0, 3, channels};
    source.clip_count = 1;
    return build(source);
}

TEST(a_bow_is_spread_evenly_over_a_longer_spine) {
    const sinew_rig *from = with_spine(3, 0.2F);
    const sinew_rig *to = with_spine(6, 0);
    sinew_retarget *r = test_retarget(from, to, SINEW_MATCH_ROLE);
    const sinew_pose *pose = sinew_retarget_sample(r, 0, 0);
    int count = 0;
    for (int bone = to->bones[to->roles[SINEW_NECK]].parent; bone != to->roles[SINEW_HIPS];
         bone = to->bones[bone].parent) {
        CHECK_NEAR(sinew_quat_log(sinew_quat_of_floats(sinew_pose_get(pose, bone).rotation)).x, 0.1, 1e-5);
        count++;
    }
    assert_int_equal(count, 6);
    sinew_retarget_free(r);
    sinew_rig_release(to);
    sinew_rig_release(from);
}

/* Its clip slides the first bone and turns the second. */
static const sinew_rig *chain(const char *const names[], int count, float length, bool with_clip) {
    sinew_bone_source bones[4];
    for (int i = 0; i < count; i++) {
        bones[i] = (sinew_bone_source){names[i], i - 1, i, SINEW_TRANSFORM_IDENTITY};
        bones[i].rest.translation[0] = length;
    }
    sinew_channel channels[] = {
        {1, SINEW_ROTATION, SINEW_STEP, 1, &(float){0}, (float[]){0, 0, GLM_SQRT1_2f, GLM_SQRT1_2f}},
        {0, SINEW_TRANSLATION, SINEW_STEP, 1, &(float){0}, (float[]){length, 0, 2 * length}},
    };
    return build((sinew_rig_source){count, bones, with_clip, &(sinew_clip_source){"bend", 0, 2, channels}});
}

TEST(other_rigs_go_by_name_across_prefixes_and_units_and_report_the_rest) {
    const sinew_rig *from = chain((const char *[]){"rig:Base", "rig:Mid Joint", "rig:Tip", "rig:Extra"}, 4, 100, true);
    const sinew_rig *to = chain((const char *[]){"base", "mid_joint", "tip", "claw"}, 4, 1, false);
    sinew_retarget *r = test_retarget(from, to, SINEW_MATCH_AUTO);
    test_joints got = test_joints_of(sinew_retarget_sample(r, 0, 0));
    CHECK_NEAR(sinew_vec_distance(got.at[3], (sinew_vec){2, 2, 2}), 0, 1e-5);
    const sinew_retarget_report *report = sinew_retarget_describe(r);
    assert_int_equal(report->match, SINEW_MATCH_NAME);
    assert_int_equal(report->matched, 3);
    assert_int_equal(report->unmatched.count + report->unmoved.count, 2);
    assert_string_equal(report->unmatched.items[0], "rig:Extra");
    assert_string_equal(report->unmoved.items[0], "claw");
    sinew_retarget_free(r);

    const sinew_rig *stranger = test_load_rig(SINEW_BUILTIN_MANNEQUIN);
    sinew_error err;
    assert_null(sinew_retarget_new(from, stranger, SINEW_MATCH_AUTO, &err));
    CHECK_CONTAINS(err.message, "no bone of the same name");
    CHECK_CONTAINS(err.message, "the clips' rig is no humanoid");
    sinew_rig_release(stranger);
    sinew_rig_release(to);
    sinew_rig_release(from);
}

TEST(a_borrowed_clip_is_the_retargeted_one) {
    const sinew_rig *from = test_load_rig(SINEW_BUILTIN_MANNEQUIN);
    uint64_t seed = 7;
    test_skeleton_human(&skeleton, &seed);
    sinew_rig_source source = test_skeleton_source(&skeleton, &seed, GLM_QUAT_IDENTITY, 1);
    sinew_error err;
    const sinew_rig *plain = sinew_rig_build(&source, &err);
    const sinew_rig *to = sinew_rig_build_borrowing(&source, &(sinew_borrowing){from, "m.glb"}, 1, &err);
    CHECK(plain && to, "%s", err.message);
    assert_int_equal(to->clip_count, from->clip_count);
    assert_string_not_equal(to->hash.text, plain->hash.text);
    sinew_retarget *r = test_retarget(from, plain, SINEW_MATCH_AUTO);
    for (int clip = 0; clip < to->clip_count; clip++) {
        float time = (float)test_random(&seed, 0, to->clips[clip].duration);
        test_joints wanted = test_joints_of(sinew_retarget_sample(r, clip, time));
        test_joints got = test_own_joints(to, clip, time);
        for (int bone = 0; bone < to->bone_count; bone++)
            CHECK_NEAR(sinew_vec_distance(got.at[bone], wanted.at[bone]), 0, 0.005);
    }
    sinew_retarget_free(r);
    sinew_rig_source_free(&source);
    sinew_rig_release(to);
    sinew_rig_release(plain);
    sinew_rig_release(from);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_human_takes_the_limb_directions_and_the_feet_of_a_clip),
        cmocka_unit_test(a_runner_leaves_the_floor_with_toes_or_without),
        cmocka_unit_test(one_body_moves_the_same_whatever_its_rest_pose_axes_and_units),
        cmocka_unit_test(a_bow_is_spread_evenly_over_a_longer_spine),
        cmocka_unit_test(other_rigs_go_by_name_across_prefixes_and_units_and_report_the_rest),
        cmocka_unit_test(a_borrowed_clip_is_the_retargeted_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
