#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/room.h"

/* Bones of the actor "a". Its solver is "ik", with the targets "goal" and "pole". */
typedef struct limb {
    const char *root, *mid, *tip;
} limb;

typedef struct joints {
    test_point root, mid, tip;
    double upper, lower;
} joints;

static const limb chain = {"b1", "b2", "b3"};

static joints measure(const test_room *t, limb bones) {
    joints at = {test_position(t, "a", bones.root), test_position(t, "a", bones.mid), test_position(t, "a", bones.tip)};
    at.upper = test_distance(at.root, at.mid);
    at.lower = test_distance(at.mid, at.tip);
    return at;
}

/* The part of `point` that lies off the line from the root to the tip. */
static test_point off_axis(joints at, test_point point) {
    test_point axis = test_unit(test_add_scaled(at.tip, at.root, -1));
    test_point from_root = test_add_scaled(point, at.root, -1);
    return test_add_scaled(from_root, axis, -test_dot(from_root, axis));
}

static void add_solver(test_room *t, limb bones, const char *more) {
    test_call(t, "solver.add",
              "{'actor':'a','solver':'ik','type':'two_bone','root':'%s','mid':'%s','tip':'%s','target':'goal'%s}",
              bones.root, bones.mid, bones.tip, more);
}

/* Two links of 1, under a root at the origin. */
static test_room open_chain(float bend, const char *more) {
    test_room t = test_room_open(60);
    sinew_transform locals[] = {test_link(0, 0), test_link(0, 0), test_link(1, bend), test_link(1, 0)};
    test_add_chain(&t, "a", locals, 4);
    add_solver(&t, chain, more);
    return t;
}

static void check_random_targets(test_room *t, limb bones, uint64_t seed) {
    add_solver(t, bones, ",'pole':'pole'");
    for (int round = 0; round < 500; round++) {
        test_place_randomly(t, "a", &seed);
        test_call(t, "solver.set", "{'actor':'a','solver':'ik','weight':0}");
        test_step(t, 1);
        joints before = measure(t, bones);
        double length = before.upper + before.lower;
        double reaches[] = {fabs(before.upper - before.lower), length};
        double distance = round % 50 < 2 ? reaches[round % 2] : test_random(&seed, reaches[0], reaches[1]);
        test_point goal = test_add_scaled(before.root, test_random_direction(&seed), distance);
        test_point pole = test_add_scaled(before.root, test_random_direction(&seed), length);
        test_set_target(t, "goal", goal);
        test_set_target(t, "pole", pole);
        test_call(t, "solver.set", "{'actor':'a','solver':'ik','weight':1}");
        test_step(t, 1);

        joints after = measure(t, bones);
        CHECK_NEAR(test_distance(after.tip, goal) / length, 0, 1e-4);
        CHECK_NEAR(after.upper / before.upper, 1, 1e-4);
        CHECK_NEAR(after.lower / before.lower, 1, 1e-4);
        test_point knee = off_axis(after, after.mid);
        if (sqrt(test_dot(knee, knee)) > 0.01 * length && distance > 0.01 * length)
            CHECK_NEAR(test_dot(test_unit(knee), test_unit(off_axis(after, pole))), 1, 1e-4);
    }
    test_call(t, "solver.remove", "{'actor':'a','solver':'ik'}");
}

static void check_model(const char *path, const char *clip, limb arm, limb leg) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", path);
    check_random_targets(&t, arm, 1);
    check_random_targets(&t, leg, 2);
    test_call(&t, "actor.play", "{'actor':'a','clip':'%s','time':0.3,'speed':0}", clip);
    check_random_targets(&t, arm, 3);
    check_random_targets(&t, leg, 4);
    test_room_close(&t);
}

TEST(meets_any_reachable_target_on_the_built_in_mannequin) {
    check_model(SINEW_BUILTIN_MANNEQUIN, "run", (limb){"leftUpperArm", "leftLowerArm", "leftHand"},
                (limb){"rightUpperLeg", "rightLowerLeg", "rightFoot"});
}

TEST(meets_any_reachable_target_on_a_rig_in_metres) {
    check_model(test_corpus_path("characters/Mannequin.glb"), "Walk_Loop",
                (limb){"DEF-upper_arm.L", "DEF-forearm.L", "DEF-hand.L"},
                (limb){"DEF-thigh.R", "DEF-shin.R", "DEF-foot.R"});
}

TEST(meets_any_reachable_target_on_a_rig_in_centimetres) {
    check_model(test_corpus_path("characters/Mannequin-cm.glb"), "Walk_Loop",
                (limb){"mixamorig:LeftArm", "mixamorig:LeftForeArm", "mixamorig:LeftHand"},
                (limb){"mixamorig:RightUpLeg", "mixamorig:RightLeg", "mixamorig:RightFoot"});
}

TEST(meets_any_reachable_target_when_straight_mirrored_or_with_bones_between) {
    for (int mirrored = -1; mirrored < 5; mirrored++) {
        test_room t = test_room_open(60);
        float bend = mirrored < 0 ? 0 : 0.3F;
        sinew_transform locals[] = {test_link(3, 1),       test_link(1, 2),        test_link(0.5F, bend),
                                    test_link(0.5F, bend), test_link(0.4F, -bend), test_link(0.3F, 0)};
        if (mirrored >= 0)
            glm_vec3_copy((vec3){2, -2, 2}, locals[mirrored].scale);
        test_add_chain(&t, "a", locals, 6);
        check_random_targets(&t, (limb){"b1", "b3", "b5"}, 5);
        test_room_close(&t);
    }
}

TEST(meets_a_target_under_non_uniform_scale) {
    uint64_t seed = 6;
    for (int round = 0; round < 300; round++) {
        test_room t = test_room_open(60);
        sinew_transform locals[] = {test_link(0, 1), test_link(1, 2), test_link(1, 0.5F), test_link(1, 0)};
        for (int axis = 0; axis < 3; axis++)
            locals[round % 3].scale[axis] = (float)test_random(&seed, 0.6, 1.6);
        test_add_chain(&t, "a", locals, 4);
        add_solver(&t, chain, "");
        /* Within reach whatever the scale, as it is in the space that the limb moves in. */
        test_point inner = test_add_scaled((test_point){{1, 0, 0}}, test_random_direction(&seed), 1);
        test_point goal = test_carry(&t, "a", "b0", inner);
        test_set_target(&t, "goal", goal);
        test_step(&t, 1);
        CHECK_NEAR(test_distance(measure(&t, chain).tip, goal), 0, 1e-4);
        test_room_close(&t);
    }
}

/* Moves the goal in a line, 2 mm a tick. Returns the largest jump of the knee, or of a point beside it that shows the
 * limb's roll. */
static double sweep(test_room *t, test_point from, test_point to) {
    int steps = (int)(test_distance(from, to) / 0.002);
    test_point last[2];
    double largest = 0;
    for (int step = 0; step <= steps; step++) {
        test_set_target(t, "goal", test_add_scaled(from, test_add_scaled(to, from, -1), (double)step / steps));
        test_step(t, 1);
        test_point now[] = {test_position(t, "a", "b2"), test_carry(t, "a", "b2", (test_point){{0, 0, 0.5}})};
        for (int i = 0; i < 2; i++) {
            double jump = step > 0 ? test_distance(now[i], last[i]) : 0;
            CHECK(isfinite(jump), "step %d is not finite", step);
            largest = fmax(largest, jump);
            last[i] = now[i];
        }
    }
    assert_int_equal(t->room->resets, 0);
    return largest;
}

TEST(does_not_flip_as_the_target_passes_the_pole) {
    const double misses[] = {0, 1e-6, 1e-3, 0.05};
    for (int i = 0; i < 8; i++) {
        test_room t = open_chain(i < 4 ? 0.5F : 0, ",'pole':'pole'");
        test_point pole = {{1, 0, misses[i % 4]}};
        test_set_target(&t, "pole", pole);
        /* A flip would be a jump of 1.7. */
        CHECK_NEAR(sweep(&t, (test_point){{1, -0.5, 0}}, (test_point){{1, 0.5, 0}}), 0, 0.08);
        joints at = measure(&t, chain);
        CHECK_NEAR(test_dot(test_unit(off_axis(at, at.mid)), test_unit(off_axis(at, pole))), 1, 1e-4);
        test_room_close(&t);
    }
}

TEST(does_not_flip_through_full_reach_or_behind_the_limb) {
    for (int i = 0; i < 4; i++) {
        test_room t = open_chain(i < 2 ? 0.5F : 0, i % 2 ? ",'pole':'pole'" : "");
        if (i % 2)
            test_set_target(&t, "pole", (test_point){{0, 1, 1}});
        /* The last 2 mm of reach turn each link by the root of 0.002, which moves the side point by up to 0.051. */
        CHECK_NEAR(sweep(&t, (test_point){{1.5, 0, 0}}, (test_point){{2.5, 0, 0}}), 0, 0.052);
        CHECK_NEAR(sweep(&t, (test_point){{2.5, 0, 0}}, (test_point){{1.5, 0, 0}}), 0, 0.052);
        CHECK_NEAR(sweep(&t, (test_point){{-1, -0.25, -0.5}}, (test_point){{-1, -0.25, 0.5}}), 0, 0.08);
        test_room_close(&t);
    }
}

TEST(a_pose_on_target_or_at_weight_zero_is_unchanged) {
    test_room t = open_chain(0.5F, ",'pole':'pole'");
    joints rest = measure(&t, chain);
    test_step(&t, 3);
    CHECK_NEAR(test_distance(measure(&t, chain).mid, rest.mid), 0, 1e-5);

    test_call(&t, "solver.set", "{'actor':'a','solver':'ik','weight':0,'stretch':true}");
    test_call(&t, "target.set", "{'target':'goal','position':[0,5,0],'rotation':[1,0,0,1]}");
    test_step(&t, 1);
    const sinew_pose *pose = &test_actor(&t, "a")->pose;
    assert_memory_equal(pose->groups, pose->rig->rest, sizeof *pose->groups);
    assert_string_equal(test_solver_status(&t, "a", "ik"), "off");
    CHECK_NEAR(test_solver_error(&t, "a", "ik"), test_distance(rest.tip, (test_point){{0, 5, 0}}), 1e-5);
    test_room_close(&t);
}

TEST(weight_fades_the_rotations_and_the_error_stays_true) {
    test_room t = open_chain(0, ",'fade':1");
    test_point goal = {{0, 3, 0}};
    test_set_target(&t, "goal", goal);
    test_step(&t, 30);
    test_point halfway = {{sqrt(2), sqrt(2), 0}};
    CHECK_NEAR(test_distance(measure(&t, chain).tip, halfway), 0, 1e-5);
    CHECK_NEAR(test_solver_error(&t, "a", "ik"), test_distance(halfway, goal), 1e-5);
    test_step(&t, 30);
    CHECK_NEAR(test_solver_error(&t, "a", "ik"), 1, 1e-5);
    assert_string_equal(test_solver_status(&t, "a", "ik"), "missed");
    test_room_close(&t);
}

TEST(stretch_lengthens_both_links_only_when_it_must) {
    test_room t = open_chain(0.5F, ",'stretch':true");
    test_set_target(&t, "goal", (test_point){{0, 0, 3}});
    test_step(&t, 2);
    CHECK_NEAR(measure(&t, chain).upper, 1.5, 1e-5);
    CHECK_NEAR(measure(&t, chain).lower, 1.5, 1e-5);
    assert_string_equal(test_solver_status(&t, "a", "ik"), "reached");
    test_set_target(&t, "goal", (test_point){{0, 0, 1}});
    test_step(&t, 1);
    CHECK_NEAR(measure(&t, chain).upper, 1, 1e-5);
    test_room_close(&t);
}

TEST(soften_eases_into_full_reach_and_stretch_makes_up_for_it) {
    test_room t = open_chain(0.5F, ",'soften':0.1");
    CHECK_NEAR(sweep(&t, (test_point){{1.5, 0, 0}}, (test_point){{2.5, 0, 0}}), 0, 0.003);
    const double wanted[] = {1.7, 1.8, 2, 3};
    const double reached[] = {1.7, 1.8, 2 - 0.2 * exp(-1), 2 - 0.2 * exp(-6)};
    for (int stretch = 0; stretch < 2; stretch++) {
        for (int i = 0; i < 4; i++) {
            test_set_target(&t, "goal", (test_point){{wanted[i], 0, 0}});
            test_step(&t, 1);
            CHECK_NEAR(measure(&t, chain).tip.at[0], stretch ? wanted[i] : reached[i], 1e-4);
        }
        test_call(&t, "solver.set", "{'actor':'a','solver':'ik','stretch':true}");
    }
    test_room_close(&t);
}

TEST(the_tip_takes_the_targets_rotation_even_in_a_mirror) {
    uint64_t seed = 7;
    for (int round = 0; round < 40; round++) {
        test_room t = test_room_open(60);
        sinew_transform locals[] = {test_link(0, 1), test_link(1, 2), test_link(1, 0.5F), test_link(1, 0.2F)};
        if (round % 5 < 4)
            locals[round % 5].scale[round % 3] = -1;
        test_add_chain(&t, "a", locals, 4);
        test_place_randomly(&t, "a", &seed);
        add_solver(&t, chain, "");
        test_call(&t, "target.set", "{'target':'goal','rotation':[1,0,0,1]}");
        test_step(&t, 1);
        /* A quarter turn about X takes Y to Z, and Z to -Y. */
        test_point tip = test_position(&t, "a", "b3");
        test_point y = test_unit(test_add_scaled(test_carry(&t, "a", "b3", (test_point){{0, 1, 0}}), tip, -1));
        test_point z = test_unit(test_add_scaled(test_carry(&t, "a", "b3", (test_point){{0, 0, 1}}), tip, -1));
        CHECK_NEAR(test_distance(y, (test_point){{0, 0, 1}}), 0, 1e-4);
        CHECK_NEAR(test_distance(z, (test_point){{0, -1, 0}}), 0, 1e-4);
        test_room_close(&t);
    }
}

TEST(every_solver_stays_finite_on_degenerate_limbs) {
    const char *holds[] = {"'translation':[0,0,0]", "'scale':[0,0,0]", "'scale':[1,0,1]", "'rotation':[0,0,1,0]"};
    for (int round = 0; round < 4 * 4 * 2; round++) {
        test_room t = open_chain(0, ",'pole':'pole','stretch':true,'soften':1");
        test_call(&t, "solver.add", "{'actor':'a','solver':'c','type':'ccd','root':'b0','tip':'b3','target':'goal'}");
        test_call(&t, "solver.add", "{'actor':'a','solver':'s','type':'spring','root':'b0','tip':'b3'}");
        test_call(&t, "bone.set", "{'actor':'a','bone':%d,%s}", round % 4, holds[round / 4 % 4]);
        test_call(&t, "target.set", "{'target':'goal','position':[0,%d,0],'rotation':[1,0,0,1]}", round / 16);
        test_set_target(&t, "pole", (test_point){0});
        test_step(&t, 3);
        CHECK(isfinite(test_distance(measure(&t, chain).tip, (test_point){0})), "round %d is not finite", round);
        CHECK(t.room->resets == 0, "round %d needed a reset", round);
        test_room_close(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meets_any_reachable_target_on_the_built_in_mannequin),
        cmocka_unit_test(meets_any_reachable_target_on_a_rig_in_metres),
        cmocka_unit_test(meets_any_reachable_target_on_a_rig_in_centimetres),
        cmocka_unit_test(meets_any_reachable_target_when_straight_mirrored_or_with_bones_between),
        cmocka_unit_test(meets_a_target_under_non_uniform_scale),
        cmocka_unit_test(does_not_flip_as_the_target_passes_the_pole),
        cmocka_unit_test(does_not_flip_through_full_reach_or_behind_the_limb),
        cmocka_unit_test(a_pose_on_target_or_at_weight_zero_is_unchanged),
        cmocka_unit_test(weight_fades_the_rotations_and_the_error_stays_true),
        cmocka_unit_test(stretch_lengthens_both_links_only_when_it_must),
        cmocka_unit_test(soften_eases_into_full_reach_and_stretch_makes_up_for_it),
        cmocka_unit_test(the_tip_takes_the_targets_rotation_even_in_a_mirror),
        cmocka_unit_test(every_solver_stays_finite_on_degenerate_limbs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
