/* Retargeting, measured by where the kernels put the joints. */
#include <stdio.h>

#include "protocol/memory.h"
#include "server/anim/rest_space.h"
#include "server/anim/root_motion.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/skeleton.h"

static const double degree = M_PI / 180;
static const int limb_parts[] = {SINEW_LEFT_UPPER_LEG, SINEW_LEFT_LOWER_LEG, SINEW_LEFT_UPPER_ARM,
                                 SINEW_LEFT_LOWER_ARM};
static test_skeleton skeleton;

static const sinew_rig *load(const char *path) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(path, &(sinew_assets){0}, &err);
    CHECK(rig, "%s", err.message);
    return rig;
}

static const sinew_rig *load_outside(const char *file) {
    char name[64];
    snprintf(name, sizeof name, "characters/%s", file);
    return load(test_corpus_path(name));
}

static const sinew_rig *build(sinew_rig_source source) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_build(&source, &err);
    CHECK(rig, "%s", err.message);
    sinew_rig_source_free(&source);
    return rig;
}

static sinew_retarget *retarget(const sinew_rig *from, const sinew_rig *to, sinew_match match) {
    sinew_error err;
    sinew_retarget *made = sinew_retarget_new(from, to, match, &err);
    CHECK(made, "%s", err.message);
    return made;
}

/* The joints of one pose, along the body's own left, up and ahead. */
typedef struct joints {
    const sinew_rig *rig;
    sinew_vec at[TEST_MOST_JOINTS];
} joints;

static joints joints_of(const sinew_pose *pose) {
    static sinew_affine matrices[TEST_MOST_JOINTS];
    joints found = {pose->rig};
    sinew_body_axes axes = sinew_rest_body_axes(pose->rig);
    sinew_pose_matrices(pose, NULL, matrices);
    for (int bone = 0; bone < pose->rig->bone_count; bone++) {
        sinew_vec at = {matrices[bone].rows[0][3], matrices[bone].rows[1][3], matrices[bone].rows[2][3]};
        found.at[bone] =
            (sinew_vec){sinew_vec_dot(at, axes.left), sinew_vec_dot(at, axes.up), sinew_vec_dot(at, axes.ahead)};
    }
    return found;
}

/* Clip -1 is the rest pose. */
static joints own_joints(const sinew_rig *rig, int clip, float time) {
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    if (clip >= 0)
        sinew_pose_sample(&pose, clip, time, 1);
    joints found = joints_of(&pose);
    sinew_pose_free(&pose);
    return found;
}

static sinew_vec place_of(const joints *body, int part) {
    return body->at[body->rig->roles[part]];
}

static double worst_limb_angle(const joints *a, const joints *b) {
    double worst = 0;
    for (int i = 0; i < 8; i++) {
        int part = sinew_body_part_on(limb_parts[i / 2], i % 2);
        sinew_quat turn = sinew_quat_between(sinew_vec_sub(place_of(a, part + 1), place_of(a, part)),
                                             sinew_vec_sub(place_of(b, part + 1), place_of(b, part)));
        worst = fmax(worst, sinew_vec_length(sinew_quat_log(turn)));
    }
    return worst;
}

static double leg_of(const joints *body) {
    return sinew_vec_distance(place_of(body, SINEW_LEFT_UPPER_LEG), place_of(body, SINEW_LEFT_LOWER_LEG)) +
           sinew_vec_distance(place_of(body, SINEW_LEFT_LOWER_LEG), place_of(body, SINEW_LEFT_FOOT));
}

/* How far the lowest ankle or toe is above where it rests. */
static double lift_of(const joints *body) {
    joints rest = own_joints(body->rig, -1, 0);
    double lowest = INFINITY;
    for (int i = 0; i < 4; i++) {
        int part = sinew_body_part_on(SINEW_LEFT_FOOT + i / 2, i % 2);
        if (body->rig->roles[part] >= 0)
            lowest = fmin(lowest, place_of(body, part).y - place_of(&rest, part).y);
    }
    return lowest;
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
    const sinew_rig *from = load(SINEW_BUILTIN_MANNEQUIN);
    const char *const clips[] = {"walk", "crouch", "wave", "sneak", "walk_circle"};
    for (uint64_t seed = 1, round = 0; round < 60; round++) {
        test_skeleton_human(&skeleton, &seed);
        const sinew_rig *to = disguise(&seed, powf(10, (float)test_random(&seed, -2, 2)));
        sinew_retarget *r = retarget(from, to, SINEW_MATCH_AUTO);
        int clip = sinew_rig_find_clip(from, clips[round % SINEW_COUNT(clips)]);
        float time = (float)test_random(&seed, 0, from->clips[clip].duration);
        joints wanted = own_joints(from, clip, time);
        joints got = joints_of(sinew_retarget_sample(r, clip, time));
        CHECK_NEAR(worst_limb_angle(&wanted, &got), 0, 0.05 * degree);
        CHECK_NEAR(lift_of(&got) / leg_of(&got), lift_of(&wanted) / leg_of(&wanted), 1e-3);
        sinew_retarget_free(r);
        sinew_rig_release(to);
    }
    sinew_rig_release(from);
}

TEST(a_runner_leaves_the_floor_with_toes_or_without) {
    const sinew_rig *from = load(SINEW_BUILTIN_MANNEQUIN);
    int run = sinew_rig_find_clip(from, "run");
    for (uint64_t seed = 1, round = 0; round < 8; round++) {
        test_skeleton_human(&skeleton, &seed);
        const sinew_rig *to = disguise(&seed, 1);
        sinew_retarget *r = retarget(from, to, SINEW_MATCH_AUTO);
        double highest = 0;
        for (int frame = 0; frame < 22; frame++) {
            joints wanted = own_joints(from, run, (float)frame / 30);
            joints got = joints_of(sinew_retarget_sample(r, run, (float)frame / 30));
            CHECK_NEAR(lift_of(&got) / leg_of(&got), lift_of(&wanted) / leg_of(&wanted), 0.03);
            highest = fmax(highest, lift_of(&got));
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
    sinew_retarget *to_plain = retarget(from, plain, SINEW_MATCH_AUTO);
    sinew_retarget *to_other = retarget(from, other, SINEW_MATCH_AUTO);
    int clip = sinew_rig_find_clip(from, "wave");
    joints wanted = joints_of(sinew_retarget_sample(to_plain, clip, 0.4F));
    joints got = joints_of(sinew_retarget_sample(to_other, clip, 0.4F));
    for (int bone = 0; bone < other->bone_count; bone++)
        CHECK_NEAR(sinew_vec_distance(sinew_vec_scale(got.at[bone], 1 / scale), wanted.at[other->bones[bone].node]), 0,
                   2e-4);
    sinew_retarget_free(to_plain);
    sinew_retarget_free(to_other);
}

TEST(one_body_moves_the_same_whatever_its_rest_pose_axes_and_units) {
    const sinew_rig *from = load(SINEW_BUILTIN_MANNEQUIN);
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
    sinew_retarget *r = retarget(from, to, SINEW_MATCH_ROLE);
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
    sinew_retarget *r = retarget(from, to, SINEW_MATCH_AUTO);
    joints got = joints_of(sinew_retarget_sample(r, 0, 0));
    CHECK_NEAR(sinew_vec_distance(got.at[3], (sinew_vec){2, 2, 2}), 0, 1e-5);
    const sinew_retarget_report *report = sinew_retarget_describe(r);
    assert_int_equal(report->match, SINEW_MATCH_NAME);
    assert_int_equal(report->matched, 3);
    assert_int_equal(report->unmatched.count + report->unmoved.count, 2);
    assert_string_equal(report->unmatched.items[0], "rig:Extra");
    assert_string_equal(report->unmoved.items[0], "claw");
    sinew_retarget_free(r);

    const sinew_rig *stranger = load(SINEW_BUILTIN_MANNEQUIN);
    sinew_error err;
    assert_null(sinew_retarget_new(from, stranger, SINEW_MATCH_AUTO, &err));
    CHECK_CONTAINS(err.message, "no bone of the same name");
    CHECK_CONTAINS(err.message, "the clips' rig is no humanoid");
    sinew_rig_release(stranger);
    sinew_rig_release(to);
    sinew_rig_release(from);
}

TEST(a_borrowed_clip_is_the_retargeted_one) {
    const sinew_rig *from = load(SINEW_BUILTIN_MANNEQUIN);
    uint64_t seed = 7;
    test_skeleton_human(&skeleton, &seed);
    sinew_rig_source source = test_skeleton_source(&skeleton, &seed, GLM_QUAT_IDENTITY, 1);
    sinew_error err;
    const sinew_rig *plain = sinew_rig_build(&source, &err);
    const sinew_rig *to = sinew_rig_build_borrowing(&source, &(sinew_borrowing){from, "m.glb"}, 1, &err);
    CHECK(plain && to, "%s", err.message);
    assert_int_equal(to->clip_count, from->clip_count);
    assert_string_not_equal(to->hash.text, plain->hash.text);
    sinew_retarget *r = retarget(from, plain, SINEW_MATCH_AUTO);
    for (int clip = 0; clip < to->clip_count; clip++) {
        float time = (float)test_random(&seed, 0, to->clips[clip].duration);
        joints wanted = joints_of(sinew_retarget_sample(r, clip, time));
        joints got = own_joints(to, clip, time);
        for (int bone = 0; bone < to->bone_count; bone++)
            CHECK_NEAR(sinew_vec_distance(got.at[bone], wanted.at[bone]), 0, 0.005);
    }
    sinew_retarget_free(r);
    sinew_rig_source_free(&source);
    sinew_rig_release(to);
    sinew_rig_release(plain);
    sinew_rig_release(from);
}

TEST(the_cmu_walk_keeps_its_limbs_and_its_feet_on_the_floor) {
    const char *const models[] = {"Mannequin.glb", "Mannequin-cm.glb", "Godette.vrm", "Godette-vrm1.vrm"};
    const sinew_rig *from = load_outside("cmu_12_01_walk.bvh");
    for (size_t i = 0; i < SINEW_COUNT(models); i++) {
        const sinew_rig *to = load_outside(models[i]);
        sinew_retarget *r = retarget(from, to, SINEW_MATCH_AUTO);
        double angle = 0;
        double lifts[2] = {INFINITY, -INFINITY};
        for (int frame = 1; frame < 524; frame++) {
            joints wanted = own_joints(from, 0, (float)frame / 120);
            joints got = joints_of(sinew_retarget_sample(r, 0, (float)frame / 120));
            angle = fmax(angle, worst_limb_angle(&wanted, &got));
            lifts[0] = fmin(lifts[0], lift_of(&got));
            lifts[1] = fmax(lifts[1], lift_of(&got));
        }
        print_message("%s: limbs within %.4f degrees, lowest sole from %.1f to %.1f mm\n", models[i], angle / degree,
                      lifts[0] * 1000, lifts[1] * 1000);
        CHECK(angle < 5 * degree && lifts[0] > -0.02 && lifts[1] < 0.02, "%s", models[i]);
        sinew_retarget_free(r);
        sinew_rig_release(to);
    }
    sinew_rig_release(from);
}

TEST(a_capture_does_not_play_its_opening_t_pose) {
    const sinew_rig *from = load_outside("cmu_12_01_walk.bvh");
    const sinew_rig *to = load(SINEW_BUILTIN_MANNEQUIN);
    sinew_retarget *r = retarget(from, to, SINEW_MATCH_AUTO);
    joints second = own_joints(from, 0, 1.0F / 120);
    joints got = joints_of(sinew_retarget_sample(r, 0, 0));
    CHECK_NEAR(worst_limb_angle(&second, &got), 0, 0.1 * degree);
    sinew_retarget_free(r);
    sinew_rig_release(to);
    sinew_rig_release(from);
}

TEST(root_motion_follows_the_root_of_the_clip_and_not_its_hips) {
    const sinew_rig *from = load_outside("Mannequin.glb");
    const sinew_rig *to = load(SINEW_BUILTIN_MANNEQUIN);
    sinew_retarget *r = retarget(from, to, SINEW_MATCH_AUTO);
    int clip = sinew_rig_find_clip(from, "Roll_RM");
    sinew_root_track own;
    sinew_root_track borrowed;
    assert_true(sinew_root_track_init(&own, from, NULL, clip, sinew_rig_find_root(from), true));
    assert_true(sinew_root_track_init(&borrowed, to, r, clip, sinew_retarget_root(r), true));
    joints rests[] = {own_joints(from, -1, 0), own_joints(to, -1, 0)};
    CHECK(own.whole.z > 1, "the roll goes %g m", own.whole.z);
    CHECK_NEAR(borrowed.whole.z, own.whole.z * leg_of(&rests[1]) / leg_of(&rests[0]), 1e-3);
    CHECK_NEAR(borrowed.whole.x, 0, 1e-3);
    CHECK_NEAR(borrowed.whole.turn, 0, 1e-4);
    sinew_retarget_free(r);
    sinew_rig_release(to);
    sinew_rig_release(from);
}

/* One rests along Y and moves along Z, one has no rest pose but a stride, and one hangs its arms from its neck. */
TEST(every_outside_motion_stands_a_mannequin_on_the_floor) {
    const char *const files[] = {"mixed_orders.bvh", "walk01.bvh", "pab_walk.fbx", "player_walk.smd", "CesiumMan.glb"};
    const sinew_rig *to = load(SINEW_BUILTIN_MANNEQUIN);
    for (size_t i = 0; i < SINEW_COUNT(files); i++) {
        const sinew_rig *from = load_outside(files[i]);
        sinew_retarget *r = retarget(from, to, SINEW_MATCH_AUTO);
        double lowest = INFINITY;
        for (int step = 1; step < 20; step++) {
            joints got = joints_of(sinew_retarget_sample(r, 0, from->clips[0].duration * (float)step / 20));
            double height = place_of(&got, SINEW_HEAD).y;
            CHECK(height > 1.3 && height < 1.8, "%s has the head at %g m", files[i], height);
            lowest = fmin(lowest, lift_of(&got));
        }
        CHECK(fabs(lowest) < 0.05, "%s has the lowest sole at %g m", files[i], lowest);
        sinew_retarget_free(r);
        sinew_rig_release(from);
    }
    sinew_rig_release(to);
}

TEST(files_of_motion_play_on_their_own_models_bone_for_bone) {
    const char *const files[][2] = {{"pab_walk.fbx", "pab_arnaud.fbx"}, {"player_walk.smd", "player_ref.smd"}};
    for (size_t i = 0; i < SINEW_COUNT(files); i++) {
        const sinew_rig *from = load_outside(files[i][0]);
        const sinew_rig *to = load_outside(files[i][1]);
        sinew_retarget *r = retarget(from, to, SINEW_MATCH_AUTO);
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
        cmocka_unit_test(any_human_takes_the_limb_directions_and_the_feet_of_a_clip),
        cmocka_unit_test(a_runner_leaves_the_floor_with_toes_or_without),
        cmocka_unit_test(one_body_moves_the_same_whatever_its_rest_pose_axes_and_units),
        cmocka_unit_test(a_bow_is_spread_evenly_over_a_longer_spine),
        cmocka_unit_test(other_rigs_go_by_name_across_prefixes_and_units_and_report_the_rest),
        cmocka_unit_test(a_borrowed_clip_is_the_retargeted_one),
        cmocka_unit_test(the_cmu_walk_keeps_its_limbs_and_its_feet_on_the_floor),
        cmocka_unit_test(a_capture_does_not_play_its_opening_t_pose),
        cmocka_unit_test(root_motion_follows_the_root_of_the_clip_and_not_its_hips),
        cmocka_unit_test(every_outside_motion_stands_a_mannequin_on_the_floor),
        cmocka_unit_test(files_of_motion_play_on_their_own_models_bone_for_bone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
