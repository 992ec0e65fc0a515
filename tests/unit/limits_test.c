/* Joint limits, and the chain solvers under them. Angles are measured from where the joints are. */
#include "server/anim/rest_space.h"
#include "server/anim/rig_limits.h"
#include "server/api/rig_spec.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/figure.h"
#include "tests/unit/support/motion.h"

static const char *const chain_types[] = {"ccd", "fabrik"};

/* Links of 1 along X, as rig.define makes them. Returns its error. */
static sinew_error define_arm(test_room *t, const char *limits) {
    cJSON *json = test_json("{'rig':'a','limits':[%s],'bones':[{'name':'b0'},"
                            "{'name':'b1','parent':'b0','translation':[1,0,0]},"
                            "{'name':'b2','parent':'b1','translation':[1,0,0]},"
                            "{'name':'b3','parent':'b2','translation':[1,0,0]}]}",
                            limits);
    sinew_error err = {0};
    sinew_rig_spec spec = {0};
    sinew_rig_use use = {0};
    if (sinew_params_read(sinew_rig_define_params, NULL, json, &spec, &err) &&
        sinew_rig_spec_define(&spec, &use, &err)) {
        CHECK(sinew_rigs_add(&t->rigs, "a", &use, &err), "%s", err.message);
        test_call(t, "actor.add", "{'actor':'a','rig':'a'}");
    }
    sinew_rig_use_release(&use);
    cJSON_Delete(json);
    return err;
}

/* A shoulder that swings by 1 and twists by 0.5, an elbow that bends one way about Z, and a wrist that is fixed. */
static test_room open_arm(const char *type, const char *more) {
    test_room t = test_room_open(60);
    sinew_error err = define_arm(&t, "{'bone':'b0','type':'cone','swing':1,'min':-0.5,'max':0.5},"
                                     "{'bone':'b1','type':'hinge','axis':[0,0,2],'min':0,'max':2},"
                                     "{'bone':'b2','type':'fixed'}");
    CHECK(err.code == SINEW_OK, "%s", err.message);
    bool chain = strcmp(type, "full_body") != 0;
    test_call(&t, "solver.add", "{'actor':'a','solver':'ik','type':'%s',%s%s}", type,
              chain ? "'root':'b0','tip':'b3','target':'goal'"
                    : "'shift_stiffness':1,'effectors':[{'bone':'b3','target':'goal'}]",
              more);
    return t;
}

static void check_arm(const test_room *t) {
    sinew_quat shoulder = sinew_quat_of_floats(test_local(t, "a", "b0").rotation);
    sinew_quat elbow = sinew_quat_of_floats(test_local(t, "a", "b1").rotation);
    sinew_quat wrist = sinew_quat_of_floats(test_local(t, "a", "b2").rotation);
    CHECK(test_angle(sinew_quat_rotate(shoulder, SINEW_X), SINEW_X) < 1 + 1e-5, "the shoulder has left its cone");
    CHECK_NEAR(2 * atan(shoulder.v.x / shoulder.w), 0, 0.5 + 1e-5);
    CHECK_NEAR(hypot(elbow.v.x, elbow.v.y), 0, 1e-6);
    CHECK_NEAR(2 * atan(elbow.v.z / elbow.w), 1, 1 + 1e-5);
    CHECK_NEAR(sinew_vec_length(wrist.v), 0, 1e-6);
}

static test_point arm_tip(double swing, double around, double twist, double bend) {
    sinew_quat shoulder = sinew_quat_mul(sinew_quat_about((sinew_vec){0, cos(around), sin(around)}, swing),
                                         sinew_quat_about(SINEW_X, twist));
    test_point tip;
    sinew_vec_store(sinew_quat_rotate(shoulder, (sinew_vec){1 + 2 * cos(bend), 2 * sin(bend), 0}), tip.at);
    return tip;
}

static const char *const all_types[] = {"ccd", "fabrik", "full_body"};

TEST(no_target_takes_a_joint_past_its_limit) {
    for (int type = 0; type < 6; type++) {
        uint64_t seed = 1;
        test_room t = open_arm(all_types[type % 3], type < 3 ? "" : ",'warm_start':true");
        for (int round = 0; round < 300; round++) {
            test_point goal = test_add_scaled((test_point){0}, test_random_direction(&seed), test_random(&seed, 0, 4));
            test_set_target(&t, "goal", goal);
            test_step(&t, 1);
            check_arm(&t);
        }
        test_room_close(&t);
    }
}

TEST(a_target_that_the_limits_allow_is_met) {
    for (int type = 0; type < 3; type++) {
        uint64_t seed = 2;
        test_room t = open_arm(all_types[type], ",'iterations':30");
        for (int round = 0; round < 300; round++) {
            test_point goal = arm_tip(test_random(&seed, 0, 0.95), test_random(&seed, 0, 7),
                                      test_random(&seed, -0.45, 0.45), test_random(&seed, 0.05, 1.95));
            test_set_target(&t, "goal", goal);
            test_step(&t, 3);
            double miss = test_distance(test_position(&t, "a", "b3"), goal);
            CHECK(miss < 3e-3, "%s misses by %g in round %d", all_types[type], miss, round);
        }
        test_room_close(&t);
    }
}

TEST(a_chain_that_is_held_against_its_limits_is_still) {
    for (int type = 0; type < 6; type++) {
        uint64_t seed = 3;
        test_room t = open_arm(all_types[type % 3], type < 3 ? "" : ",'warm_start':true");
        for (int round = 0; round < 40; round++) {
            test_point goal = test_add_scaled((test_point){0}, test_random_direction(&seed), test_random(&seed, 0, 4));
            test_set_target(&t, "goal", goal);
            test_step(&t, 300);
            double turn = test_largest_change(&t, "a", 10).turn;
            CHECK(turn < 1e-4, "%s %d turns by %g a tick in round %d", all_types[type % 3], type, turn, round);
        }
        test_room_close(&t);
    }
}

/* The circle passes behind the shoulder, where the nearest pose changes sides. */
TEST(a_creeping_target_makes_no_joint_jump) {
    for (int type = 0; type < 3; type++) {
        test_room t = open_arm(all_types[type], "");
        test_set_target(&t, "goal", (test_point){{2, 0, 0.1}});
        test_step(&t, 1);
        test_snapshot last = test_snap(&t, "a");
        for (int tick = 0; tick < 4200; tick++) {
            test_set_target(&t, "goal", (test_point){{2 * cos(tick * 0.0015), 2 * sin(tick * 0.0015), 0.1}});
            double turn = test_step_from(&t, "a", &last).turn;
            CHECK(turn < 0.04, "%s turns by %g in tick %d", all_types[type], turn, tick);
            check_arm(&t);
        }
        test_room_close(&t);
    }
}

TEST(limits_bound_only_what_a_solver_adds) {
    for (int type = 0; type < 3; type++) {
        test_room t = open_arm(all_types[type], "");
        test_call(&t, "solver.set", "{'actor':'a','solver':'ik','weight':0}");
        test_call(&t, "bone.set", "{'actor':'a','bone':'b0','rotation':[0.5,0.7,0.2,0.6]}");
        test_call(&t, "bone.set", "{'actor':'a','bone':'b1','rotation':[0.1,0.2,-0.3,1]}");
        test_call(&t, "bone.set", "{'actor':'a','bone':'b2','rotation':[0,0.3,0,1]}");
        test_step(&t, 1);
        test_snapshot before = test_snap(&t, "a");
        test_point tip = test_position(&t, "a", "b3");
        test_set_target(&t, "goal", tip);
        test_call(&t, "solver.set", "{'actor':'a','solver':'ik','weight':1}");
        test_step(&t, 2);
        test_snapshot after = test_snap(&t, "a");
        for (int bone = 0; bone < 4; bone++)
            CHECK(sinew_transform_equals(&before.locals[bone], &after.locals[bone]), "%s changed b%d", all_types[type],
                  bone);

        /* And a target next to it does not snap the arm into range. */
        test_set_target(&t, "goal", test_add_scaled(tip, (test_point){{1, 1, 1}}, 1e-3));
        test_step(&t, 100);
        after = test_snap(&t, "a");
        CHECK(test_change_between(&before, &after).turn < 0.02, "%s snaps", all_types[type]);
        test_room_close(&t);
    }
}

TEST(limits_can_be_turned_off) {
    for (int type = 0; type < 3; type++) {
        test_room t = open_arm(all_types[type], ",'iterations':100");
        test_point behind = {{-1.5, -1, 0.5}};
        test_set_target(&t, "goal", behind);
        test_step(&t, 1);
        assert_string_equal(test_solver_status(&t, "a", "ik"), "missed");
        test_call(&t, "solver.set", "{'actor':'a','solver':'ik','limits':false}");
        test_step(&t, 1);
        CHECK_NEAR(test_distance(test_position(&t, "a", "b3"), behind), 0, 1e-3);
        test_room_close(&t);
    }
}

TEST(a_bad_limit_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"{'bone':'b9','type':'fixed'}", "b9"},
        {"{'bone':'b1','type':'hinge'}", "needs an \"axis\""},
        {"{'bone':'b1','type':'hinge','axis':[0,0,1],'min':1,'max':0}", "is above"},
        {"{'bone':'b1','type':'hinge','axis':[0,0,1],'min':-5,'max':5}", "full turn"},
        {"{'bone':'b1','type':'hinge','axis':[0,0,1],'max':90}", "max"},
        {"{'bone':'b1','type':'hinge','axis':[0,0,1],'swing':1}", "takes no \"swing\""},
        {"{'bone':'b1','type':'cone'}", "needs a \"swing\""},
        {"{'bone':'b1','type':'cone','swing':-1}", "swing"},
        {"{'bone':'b3','type':'cone','swing':1}", "no child"},
        {"{'bone':'b1','type':'cone','swing':[1,2],'across':[1,0,0]}", "across"},
        {"{'bone':'b1','type':'fixed'},{'bone':1,'type':'free'}", "two limits"},
    };
    test_room t = test_room_open(60);
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_error err = define_arm(&t, cases[i][0]);
        CHECK_CONTAINS(err.message, cases[i][1]);
    }
    test_room_close(&t);
}

TEST(an_oval_cone_swings_toward_across_by_its_second_angle) {
    test_room t = test_room_open(60);
    define_arm(&t, "{'bone':'b2','type':'cone','swing':[0.2,0.7],'across':[0,1,0]}");
    test_call(&t, "solver.add", "{'actor':'a','solver':'ik','type':'ccd','root':'b2','tip':'b3','target':'goal'}");
    test_set_target(&t, "goal", (test_point){{2, 5, 0}});
    test_step(&t, 1);
    CHECK_NEAR(test_position(&t, "a", "b3").at[1], sin(0.7), 1e-5);
    test_set_target(&t, "goal", (test_point){{2, 0, 5}});
    test_step(&t, 1);
    CHECK_NEAR(test_position(&t, "a", "b3").at[2], sin(0.2), 1e-5);
    test_room_close(&t);
}

/* Each joint's place, for a hand and a foot that are drawn in toward the body from the rest pose. */
static void check_limbs_fold_right(const char *model, const char *type) {
    test_room t = test_figure_open(model, NULL, 60);
    const sinew_actor *actor = test_actor(&t, "a");
    sinew_quat stood = sinew_quat_of(sinew_actor_model_placement(actor).rotation);
    sinew_vec ahead = sinew_quat_rotate(stood, sinew_rest_body_axes(actor->pose.rig).ahead);
    static const char *const limbs[][3] = {
        {"leftUpperArm", "leftLowerArm", "leftHand"},
        {"rightUpperArm", "rightLowerArm", "rightHand"},
        {"leftUpperLeg", "leftLowerLeg", "leftFoot"},
        {"rightUpperLeg", "rightLowerLeg", "rightFoot"},
    };
    test_step(&t, 1);
    for (int i = 0; i < 4; i++) {
        const char *const *limb = limbs[i];
        test_call(&t, "solver.add", "{'actor':'a','solver':'%s','type':'%s','root':'%s','tip':'%s','target':'%s'}",
                  limb[2], type, limb[0], limb[2], limb[2]);
        sinew_vec root = test_joint(&t, "a", limb[0]);
        sinew_vec goal = sinew_vec_lerp(root, test_joint(&t, "a", limb[2]), 0.6);
        test_set_target(&t, limb[2], (test_point){{goal.x, goal.y, goal.z}});
        test_step(&t, 1);
        double length = sinew_vec_distance(root, goal);
        double forward =
            sinew_vec_dot(ahead, sinew_vec_sub(test_joint(&t, "a", limb[1]), sinew_vec_lerp(root, goal, 0.5)));
        double miss = sinew_vec_distance(test_joint(&t, "a", limb[2]), goal);
        CHECK(miss < 2e-3 * length, "%s misses the %s of %s by %g", type, limb[2], model, miss);
        CHECK((i < 2 ? -forward : forward) > 0.25 * length, "%s of %s is %g ahead", limb[1], model, forward / length);
    }
    test_room_close(&t);
}

TEST(the_mannequins_knees_point_forward_and_its_elbows_back) {
    for (int type = 0; type < 2; type++)
        check_limbs_fold_right("builtin:mannequin", chain_types[type]);
}

TEST(so_do_those_of_the_corpus) {
    static const char *const models[] = {"Mannequin.glb", "Mannequin-cm.glb", "Godette.vrm",  "Godette-vrm1.vrm",
                                         "HumanMale.vrm", "RiggedFigure.glb", "CesiumMan.glb"};
    for (size_t i = 0; i < 2 * SINEW_COUNT(models); i++)
        check_limbs_fold_right(models[i / 2], chain_types[i % 2]);
}

TEST(described_limits_read_back_as_the_same) {
    test_room t = test_figure_open("builtin:mannequin", NULL, 60);
    const sinew_rig *rig = test_actor(&t, "a")->pose.rig;
    cJSON *described = sinew_limits_describe(rig);
    CHECK(cJSON_GetArraySize(described) > 40, "a humanoid with fingers has more limits");
    sinew_rig_use use;
    sinew_error err;
    sinew_rig_spec spec = {.path = "builtin:mannequin", .limits = described};
    CHECK(sinew_rig_spec_load(&spec, NULL, &(sinew_assets){0}, &use, &err), "%s", err.message);
    uint64_t seed = 4;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        sinew_quat rest = sinew_rest_local_rotation(rig, bone);
        sinew_range first = sinew_range_open(sinew_rig_limit(rig, bone), rest);
        sinew_range second = sinew_range_open(sinew_rig_limit(use.rig, bone), rest);
        sinew_quat far = sinew_quat_mul(rest, sinew_quat_about(sinew_vec_of(test_random_direction(&seed).at), 2));
        sinew_vec apart = sinew_quat_offset(sinew_range_hold(&first, far), sinew_range_hold(&second, far));
        CHECK_NEAR(sinew_vec_length(apart), 0, 1e-6);
    }
    sinew_rig_use_release(&use);
    cJSON_Delete(described);
    test_room_close(&t);
}

TEST(a_warm_start_answers_a_jump_within_a_second) {
    test_room t = test_figure_open("builtin:mannequin", NULL, 60);
    test_call(
        &t, "solver.add",
        "{'actor':'a','solver':'ik','type':'ccd','root':'spine','tip':'leftHand','target':'goal','warm_start':true}");
    test_step(&t, 120);
    test_set_target(&t, "goal", (test_point){{-0.8, 1.5, -0.6}});
    test_step(&t, 60);
    CHECK_NEAR(test_largest_change(&t, "a", 60).turn, 0, 1e-3);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_target_takes_a_joint_past_its_limit),
        cmocka_unit_test(a_target_that_the_limits_allow_is_met),
        cmocka_unit_test(a_chain_that_is_held_against_its_limits_is_still),
        cmocka_unit_test(a_creeping_target_makes_no_joint_jump),
        cmocka_unit_test(limits_bound_only_what_a_solver_adds),
        cmocka_unit_test(limits_can_be_turned_off),
        cmocka_unit_test(a_bad_limit_is_refused_by_name),
        cmocka_unit_test(an_oval_cone_swings_toward_across_by_its_second_angle),
        cmocka_unit_test(the_mannequins_knees_point_forward_and_its_elbows_back),
        cmocka_unit_test(so_do_those_of_the_corpus),
        cmocka_unit_test(described_limits_read_back_as_the_same),
        cmocka_unit_test(a_warm_start_answers_a_jump_within_a_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
