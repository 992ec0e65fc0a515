#include "tests/unit/support/check.h"
#include "tests/unit/support/figure.h"
#include "tests/unit/support/motion.h"

static const char *const limbs[] = {"leftHand", "rightHand", "leftFoot", "rightFoot"};

/* At the first frame of `clip`, with a target for each of `parts`, named as it is. */
static test_room open_body(const char *model, const char *clip, const char *parts) {
    test_room t = test_figure_open(model, NULL, 60);
    if (clip)
        test_both(&t, "actor.play", "'clip':'%s','speed':0", clip);
    test_step(&t, 1);
    test_call(&t, "actor.puppet", "{'actor':'a','prefix':'','gaze':false,'parts':%s}", parts ? parts : "null");
    return t;
}

static void aim(test_room *t, const char *target, sinew_vec position) {
    test_set_target(t, target, (test_point){{position.x, position.y, position.z}});
}

static sinew_vec way(const test_room *t, const char *actor, const char *from, const char *to) {
    return sinew_vec_sub(test_joint(t, actor, to), test_joint(t, actor, from));
}

static double moved(const test_room *t, const char *bone) {
    return sinew_vec_distance(test_joint(t, "a", bone), test_joint(t, "plain", bone));
}

/* Takes the four targets from the twin, solves once, and returns the largest miss. */
static double match_twin(test_room *t) {
    test_step(t, 1);
    for (int i = 0; i < 4; i++)
        aim(t, limbs[i], test_joint(t, "plain", limbs[i]));
    test_call(t, "room.seek", "{'time':%.17g}", sinew_room_time(t->room));
    double miss = 0;
    for (int i = 0; i < 4; i++)
        miss = fmax(miss, moved(t, limbs[i]));
    return miss;
}

/* In the rest pose of both mannequins, elbows fold toward +Z and knees toward -Z. */
static void check_folds(const test_room *t) {
    static const char *const joints[][3] = {
        {"leftUpperArm", "leftLowerArm", "leftHand"},
        {"rightUpperArm", "rightLowerArm", "rightHand"},
        {"leftUpperLeg", "leftLowerLeg", "leftFoot"},
        {"rightUpperLeg", "rightLowerLeg", "rightFoot"},
    };
    for (int i = 0; i < 4; i++) {
        const char *const *limb = joints[i];
        sinew_vec upper = sinew_vec_unit(way(t, "a", limb[0], limb[1]));
        sinew_vec bend = sinew_vec_across(sinew_vec_unit(way(t, "a", limb[1], limb[2])), upper);
        sinew_vec fold = test_rest_direction(t, "a", limb[0], (sinew_vec){0, 0, i < 2 ? 1 : -1});
        CHECK(sinew_vec_dot(bend, sinew_vec_unit(fold)) > -0.02, "%s bends backward by %g", limb[1],
              -sinew_vec_dot(bend, sinew_vec_unit(fold)));
    }
}

static void check_lengths(const test_room *t, const test_snapshot *before) {
    test_snapshot now = test_snap(t, "a");
    for (int bone = 0; bone < now.count; bone++) {
        if (bone != test_actor(t, "a")->pose.rig->roles[SINEW_HIPS])
            assert_memory_equal(now.locals[bone].translation, before->locals[bone].translation, sizeof(vec3));
        assert_memory_equal(now.locals[bone].scale, before->locals[bone].scale, sizeof(vec3));
    }
}

static int count_met(test_room *t, int sets, double tolerance) {
    const sinew_rig *rig = test_actor(t, "a")->pose.rig;
    test_snapshot before = test_snap(t, "a");
    uint64_t seed = 1;
    int met = 0;
    for (int set = 0; set < sets;) {
        const sinew_clip *clip = &rig->clips[(int)test_random(&seed, 0, rig->clip_count)];
        if (strstr(clip->name, "_RM"))
            continue;
        test_call(t, "actor.play", "{'actor':'plain','clip':'%s','time':%g,'speed':0}", clip->name,
                  test_random(&seed, 0, clip->duration));
        met += match_twin(t) < tolerance;
        check_folds(t);
        check_lengths(t, &before);
        set++;
    }
    return met;
}

TEST(meets_the_hands_and_feet_of_its_own_clips) {
    test_room t = open_body("Mannequin.glb", "Idle_Loop", NULL);
    int met = count_met(&t, 1000, 1e-3);
    print_message("%d of 1000 sets are met within 1 mm\n", met);
    CHECK(met >= 990, "too few");
    test_room_close(&t);
}

TEST(does_so_wherever_and_however_large_the_actor_is) {
    uint64_t seed = 2;
    for (int round = 0; round < 5; round++) {
        test_room t = open_body("builtin:mannequin", "idle", NULL);
        test_place_randomly(&t, "plain", &(uint64_t){seed});
        test_place_randomly(&t, "a", &seed);
        test_step(&t, 1);
        assert_int_equal(count_met(&t, 100, 1e-3 * test_actor(&t, "a")->shown.scale), 100);
        test_room_close(&t);
    }
}

TEST(a_pose_that_is_on_target_is_left_as_it_is) {
    test_room t = open_body("builtin:mannequin", "sneak", NULL);
    test_step(&t, 3);
    test_snapshot solved = test_snap(&t, "a");
    test_snapshot plain = test_snap(&t, "plain");
    for (int bone = 0; bone < solved.count; bone++)
        CHECK(sinew_transform_equals(&solved.locals[bone], &plain.locals[bone]), "bone %d has changed", bone);
    assert_string_equal(test_solver_status(&t, "a", "body"), "reached");
    test_room_close(&t);
}

TEST(a_hand_out_of_reach_bends_the_spine_and_shifts_the_hips_while_the_feet_stay) {
    static const char *const parts[] = {NULL, "['leftHand']"};
    for (int round = 0; round < 12; round++) {
        test_room t = open_body("builtin:mannequin", "idle", parts[round % 2]);
        sinew_vec pull = {cos(round * 0.25), 0, sin(round * 0.25)};
        aim(&t, "leftHand", sinew_vec_step((sinew_vec){0, 1.2, 0}, pull, round < 10 ? 2 : 1e6));
        test_step(&t, 1);
        sinew_vec shift = sinew_vec_sub(test_joint(&t, "a", "hips"), test_joint(&t, "plain", "hips"));
        sinew_vec chest = test_rest_direction(&t, "a", "upperChest", SINEW_Y);
        CHECK_NEAR(sinew_vec_dot(shift, pull), 0.15, 0.12);
        CHECK(shift.y > -0.3, "the hips sink by %g", -shift.y);
        CHECK(test_angle(chest, test_rest_direction(&t, "a", "hips", SINEW_Y)) > 0.15, "the spine is straight");
        CHECK_NEAR(fmax(moved(&t, "leftFoot"), moved(&t, "rightFoot")), 0, 2e-4);
        CHECK_NEAR(fmax(moved(&t, "leftToes"), moved(&t, "rightToes")), 0, 0.01);
        assert_string_equal(test_solver_status(&t, "a", "body"), "missed");
        test_room_close(&t);
    }
}

TEST(a_target_that_moves_a_millimetre_a_tick_makes_no_bone_pop) {
    uint64_t seed = 3;
    test_change largest = {0};
    for (int round = 0; round < 10; round++) {
        test_room t = open_body("builtin:mannequin", round % 2 ? "idle" : NULL, NULL);
        const char *limb = limbs[round % 5 == 4 ? 2 : 0];
        sinew_vec start = test_joint(&t, "a", limb);
        sinew_vec direction = sinew_vec_of(test_random_direction(&seed).at);
        test_step(&t, 1);
        test_snapshot last = test_snap(&t, "a");
        for (int tick = 0; tick < 1200; tick++) {
            aim(&t, limb, sinew_vec_step(start, direction, tick * 1e-3));
            test_change change = test_step_from(&t, "a", &last);
            largest = (test_change){fmax(largest.move, change.move), fmax(largest.turn, change.turn)};
        }
        test_room_close(&t);
    }
    print_message("at most %.1f mm and %.2f degrees in a tick\n", largest.move * 1000, largest.turn / TEST_DEGREE);
    CHECK_NEAR(largest.move, 0, 0.015);
    CHECK_NEAR(largest.turn, 0, 2 * TEST_DEGREE);
}

/* `yaw` is the way that the whole set of targets faces, `height` the head's, and `x` how far it has walked. */
static void check_stands_under_head(double yaw, double height, double x, bool turns_head) {
    test_room t = open_body("builtin:mannequin", "idle", "['head','leftHand','rightHand']");
    sinew_quat turn = sinew_quat_about(SINEW_Y, yaw);
    sinew_vec head = {x, height, 0.03};
    aim(&t, "head", head);
    if (turns_head)
        test_call(&t, "target.set", "{'target':'head','rotation':[0,%g,0,%g]}", turn.v.y, turn.w);
    for (int i = 0; i < 2; i++)
        aim(&t, limbs[i], sinew_vec_add(head, sinew_quat_rotate(turn, (sinew_vec){i ? -0.25 : 0.25, -0.4, 0.3})));
    test_step(&t, 1);

    CHECK_NEAR(test_solver_error(&t, "a", "body"), 0, 1e-3);
    sinew_vec feet = sinew_vec_lerp(test_joint(&t, "a", "leftFoot"), test_joint(&t, "a", "rightFoot"), 0.5);
    sinew_vec trunk = sinew_vec_lerp(test_joint(&t, "a", "hips"), head, 0.4);
    CHECK_NEAR(hypot(trunk.x - feet.x, trunk.z - feet.z), 0, 0.2);
    CHECK_NEAR(test_angle(way(&t, "a", "hips", "head"), SINEW_Y), 0, height > 1.4 ? 0.35 : 0.9);
    CHECK_NEAR(test_angle(test_rest_direction(&t, "a", "hips", SINEW_X), sinew_quat_rotate(turn, SINEW_X)), 0, 0.7);
    static const char *const soles[] = {"leftFoot", "rightFoot", "leftToes", "rightToes"};
    for (int i = 0; i < 4; i++)
        CHECK_NEAR(test_joint(&t, "a", soles[i]).y, test_joint(&t, "plain", soles[i]).y, 2e-3);
    check_folds(&t);
    test_room_close(&t);
}

TEST(a_head_and_two_hands_give_a_standing_body) {
    for (int round = 0; round < 36; round++)
        check_stands_under_head(round * 0.5, round % 3 ? 1.53 : 1.1, round % 4 * (round % 4) * 0.1, round % 5 < 3);
}

TEST(crossed_hands_do_not_turn_the_body_round) {
    test_room t = open_body("builtin:mannequin", "idle", "['head','leftHand','rightHand']");
    aim(&t, "leftHand", (sinew_vec){-0.15, 1.25, 0.2});
    aim(&t, "rightHand", (sinew_vec){0.15, 1.15, 0.2});
    test_step(&t, 1);
    CHECK_NEAR(test_angle(test_rest_direction(&t, "a", "hips", SINEW_Z), SINEW_Z), 0, 0.3);
    CHECK_NEAR(test_solver_error(&t, "a", "body"), 0, 1e-3);
    test_room_close(&t);
}

TEST(an_effector_takes_its_targets_rotation) {
    test_room t = open_body("builtin:mannequin", "idle", NULL);
    test_call(&t, "actor.play", "{'actor':'plain','clip':'wave','time':0.7,'speed':0}");
    test_step(&t, 1);
    for (int i = 0; i < 4; i++) {
        const sinew_actor *twin = test_actor(&t, "plain");
        sinew_placement at =
            sinew_bone_in_room(&twin->shown, &twin->pose, sinew_rig_find_bone(twin->pose.rig, limbs[i]));
        test_call(&t, "target.set", "{'target':'%s','rotation':[%.9g,%.9g,%.9g,%.9g]}", limbs[i], at.rotation[0],
                  at.rotation[1], at.rotation[2], at.rotation[3]);
    }
    CHECK_NEAR(match_twin(&t), 0, 1e-4);
    CHECK_NEAR(fmax(moved(&t, "leftIndexProximal"), moved(&t, "rightIndexProximal")), 0, 2e-4);
    CHECK_NEAR(fmax(moved(&t, "leftThumbMetacarpal"), moved(&t, "rightThumbMetacarpal")), 0, 2e-4);
    test_room_close(&t);
}

TEST(weights_settle_a_conflict_and_a_share_goes_part_of_the_way) {
    test_room t = open_body("builtin:mannequin", "idle", "['leftHand']");
    sinew_vec near = {0.3, 1.1, 0.2};
    sinew_vec far = {0.3, 1.18, 0.2};
    static const double cases[][2] = {{3, 0.5}, {1, 0.25}, {0, 0}};
    for (int i = 0; i < 3; i++) {
        test_call(&t, "solver.set",
                  "{'actor':'a','solver':'body','effectors':[{'bone':'leftHand','target':'near','weight':3},{'bone':'"
                  "leftHand','target':'far','weight':%g}]}",
                  cases[i][0]);
        aim(&t, "near", near);
        aim(&t, "far", far);
        test_step(&t, 60);
        CHECK_NEAR(sinew_vec_distance(test_joint(&t, "a", "leftHand"), sinew_vec_lerp(near, far, cases[i][1])), 0,
                   3e-3);
    }
    test_call(&t, "solver.set",
              "{'actor':'a','solver':'body','effectors':[{'bone':'leftHand','target':'far','share':0.25}]}");
    test_step(&t, 60);
    CHECK_NEAR(moved(&t, "leftHand"), sinew_vec_distance(test_joint(&t, "plain", "leftHand"), far) / 4, 1e-4);
    test_room_close(&t);
}

TEST(a_stiffer_bone_turns_less_and_one_at_1_not_at_all) {
    test_room t = open_body("builtin:mannequin", "idle", "['leftHand']");
    aim(&t, "leftHand", (sinew_vec){0.4, 1.2, 0.8});
    static const double stiffnesses[] = {0, 0.9, 0.99, 1};
    double last = INFINITY;
    for (int i = 0; i < 4; i++) {
        test_call(&t, "solver.set",
                  "{'actor':'a','solver':'body','bones':[{'bone':'chest','stiffness':%g}],'shift_stiffness':1}",
                  stiffnesses[i]);
        test_step(&t, 120);
        double turn =
            sinew_vec_length(sinew_quat_offset(sinew_quat_of_floats(test_local(&t, "a", "chest").rotation),
                                               sinew_quat_of_floats(test_local(&t, "plain", "chest").rotation)));
        CHECK(turn < last, "at %g it turns by %g, after %g", stiffnesses[i], turn, last);
        CHECK_NEAR(moved(&t, "hips"), 0, 0);
        last = turn;
    }
    CHECK_NEAR(last, 0, 0);
    test_room_close(&t);
}

TEST(a_held_target_causes_no_drift) {
    for (int round = 0; round < 4; round++) {
        test_room t = open_body("builtin:mannequin", "idle", NULL);
        test_call(&t, "solver.set", "{'actor':'a','solver':'body','iterations':%d,'warm_start':%s}",
                  round % 2 ? 10 : 30, round % 2 ? "true" : "false");
        aim(&t, "leftHand", (sinew_vec){0.4, 1.3, round < 2 ? 0.5 : 1.5});
        test_step(&t, 200);
        test_snapshot early = test_snap(&t, "a");
        test_step(&t, round == 2 ? 200 : 10000);
        test_snapshot late = test_snap(&t, "a");
        double drift = test_change_between(&early, &late).move;
        CHECK(drift < 1e-5, "it drifts by %g in round %d", drift, round);
        test_check_restore(&t, 5);
        test_room_close(&t);
    }
}

TEST(a_fox_lowers_its_head_and_keeps_its_paws_down) {
    test_room t = test_figure_open("Fox.glb", NULL, 60);
    test_both(&t, "actor.set", "'scale':0.01");
    test_step(&t, 1);
    const cJSON *added = test_call(
        &t, "solver.add",
        "{'actor':'a','solver':'body','type':'full_body','effectors':[{'bone':'b_Head_05','target':'bowl'}]}");
    assert_string_equal(cJSON_GetStringValue(sinew_json_get(added, "pelvis")), "b_Hip_01");
    aim(&t, "bowl", (sinew_vec){0.05, 0.3, 0.4});
    test_step(&t, 1);
    CHECK_NEAR(test_solver_error(&t, "a", "body"), 0, 1e-3);
    static const char *const paws[] = {"b_LeftHand_011", "b_RightHand_08", "b_LeftFoot02_018", "b_RightFoot02_022"};
    for (int i = 0; i < 4; i++)
        CHECK_NEAR(moved(&t, paws[i]), 0, 1e-3);
    test_room_close(&t);
}

TEST(a_chain_that_is_no_chain_gets_an_error_or_a_finite_pose) {
    test_room t = test_figure_open("RobotExpressive.glb", NULL, 60);
    CHECK_CONTAINS(test_refuse(&t, "actor.puppet", test_json("{'actor':'a'}")).message, "no leftFoot");
    const char *add = "'actor':'a','solver':'body','type':'full_body','effectors':[{'bone':'FootL','target':'foot'},{'"
                      "bone':'head','target':'head'}]";
    CHECK_CONTAINS(test_refuse(&t, "solver.add", test_json("{%s,'pelvis':'hips'}", add)).message, "must descend");
    test_call(&t, "solver.add", "{%s}", add);
    aim(&t, "foot", (sinew_vec){1, 1, 1});
    test_largest_change(&t, "a", 3);
    assert_int_equal(t.room->resets, 0);
    test_room_close(&t);
}

TEST(odd_bones_and_far_targets_give_a_finite_pose) {
    uint64_t seed = 5;
    static const float sizes[] = {0, 0, 1, -1, 1e-6F, 1e3F};
    for (int round = 0; round < 300; round++) {
        test_room t = test_room_open(60);
        sinew_transform locals[5];
        for (int i = 0; i < 5; i++)
            locals[i] = test_link(sizes[(int)test_random(&seed, 0, 6)], (float)test_random(&seed, -1, 1));
        locals[round % 5].scale[round % 3] = sizes[round % 6];
        test_add_chain(&t, "a", locals, 5);
        test_call(&t, "solver.add",
                  "{'actor':'a','solver':'body','type':'full_body','effectors':[{'bone':4,'target':'tip'},{'bone':%d,'"
                  "target':'other','weight':%g}]}",
                  round % 4, pow(10, round % 13 - 6));
        test_call(&t, "target.set", "{'target':'other','position':[0,0,0],'rotation':[1,0,0,0]}");
        test_set_target(&t, "tip", test_add_scaled((test_point){0}, test_random_direction(&seed), round % 2 ? 1e9 : 0));
        test_largest_change(&t, "a", 2);
        assert_int_equal(t.room->resets, 0);
        test_room_close(&t);
    }
}

TEST(one_call_gives_a_humanoid_its_targets) {
    test_room t = test_figure_open("builtin:mannequin", NULL, 60);
    test_call(&t, "solver.add", "{'actor':'a','solver':'gaze','type':'spring','root':'tail1'}");
    CHECK_CONTAINS(test_refuse(&t, "actor.puppet", test_json("{'actor':'a'}")).message, "already has a solver");
    CHECK_CONTAINS(test_refuse(&t, "actor.puppet", test_json("{'actor':'a','parts':['paw']}")).message, "paw");
    test_call(&t, "solver.remove", "{'actor':'a','solver':'gaze'}");
    test_call(&t, "solver.add", "{'actor':'a','solver':'tail','type':'spring','root':'tail1'}");

    const cJSON *targets = sinew_json_get(test_call(&t, "actor.puppet", "{'actor':'a'}"), "targets");
    assert_int_equal(cJSON_GetArraySize(targets), 5);
    assert_string_equal(cJSON_GetStringValue(sinew_json_get(targets, "rightFoot")), "a.rightFoot");
    const cJSON *solvers = sinew_json_get(test_call(&t, "solver.list", "{'actor':'a'}"), "solvers");
    assert_string_equal(cJSON_GetStringValue(sinew_json_get(cJSON_GetArrayItem(solvers, 2), "solver")), "tail");
    test_step(&t, 30);
    CHECK_NEAR(test_twins_gap(&t), 0, 0.01);

    sinew_vec cup = {0.3, 1.3, 0.6};
    aim(&t, "a.leftHand", cup);
    aim(&t, "a.gaze", (sinew_vec){-100, 1.6, 100});
    test_step(&t, 60);
    CHECK_NEAR(sinew_vec_distance(test_joint(&t, "a", "leftHand"), cup), 0, 1e-3);
    CHECK_NEAR(test_angle(test_rest_direction(&t, "a", "head", SINEW_Z), (sinew_vec){-1, 0, 1}), 0, 0.01);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meets_the_hands_and_feet_of_its_own_clips),
        cmocka_unit_test(does_so_wherever_and_however_large_the_actor_is),
        cmocka_unit_test(a_pose_that_is_on_target_is_left_as_it_is),
        cmocka_unit_test(a_hand_out_of_reach_bends_the_spine_and_shifts_the_hips_while_the_feet_stay),
        cmocka_unit_test(a_target_that_moves_a_millimetre_a_tick_makes_no_bone_pop),
        cmocka_unit_test(a_head_and_two_hands_give_a_standing_body),
        cmocka_unit_test(crossed_hands_do_not_turn_the_body_round),
        cmocka_unit_test(an_effector_takes_its_targets_rotation),
        cmocka_unit_test(weights_settle_a_conflict_and_a_share_goes_part_of_the_way),
        cmocka_unit_test(a_stiffer_bone_turns_less_and_one_at_1_not_at_all),
        cmocka_unit_test(a_held_target_causes_no_drift),
        cmocka_unit_test(a_fox_lowers_its_head_and_keeps_its_paws_down),
        cmocka_unit_test(a_chain_that_is_no_chain_gets_an_error_or_a_finite_pose),
        cmocka_unit_test(odd_bones_and_far_targets_give_a_finite_pose),
        cmocka_unit_test(one_call_gives_a_humanoid_its_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
