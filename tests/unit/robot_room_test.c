/* A robot among the other things of a room. */
#include "server/world/state.h"
#include "tests/unit/support/cell.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"

static const test_point far = {{0.1, 0.3, 0.45}};

TEST(a_robot_stands_upright_and_its_target_starts_at_its_tool) {
    test_cell c;
    test_cell_open(&c, "builtin:arm");
    test_call(&c.t, "actor.set", "{'actor':'r','position':[1,2,3]}");
    test_call(&c.t, "joint.set", "{'actor':'r','joints':{'shoulder_pan':1.5707963267948966}}");
    test_call(&c.t, "solver.add",
              "{'actor':'r','solver':'arm','type':'arm','tip':'tool','target':'hand','tool':{'position':[0,0,0.1]}}");
    test_cell_step(&c, 1);
    assert_true(test_distance(test_cell_tool(&c, 0), (test_point){{1, 2.295, 2.64}}) < 1e-12);
    assert_true(c.arms[0].error < 1e-12);
    assert_true(test_distance(test_position(&c.t, "r", "tool"), (test_point){{1, 2.395, 2.64}}) < 1e-6);

    test_call(&c.t, "target.set",
              "{'target':'hand','position':[0.3,0.1,0.2],'frame':{'actor':'r','bone':'base'},'unattended':true}");
    test_cell_step(&c, 2000);
    assert_true(test_distance(test_cell_tool(&c, 0), (test_point){{1.3, 2.2, 2.9}}) < 1e-6);
    test_room_close(&c.t);
}

TEST(bad_settings_are_refused_by_name) {
    static const char *const cases[][2] = {
        {"'weight':0.5", "on or off"},
        {"'fade':1", "on or off"},
        {"'limits':{'knee':{}}", "knee"},
        {"'limits':{'elbow':{'lower':2}}", "above 2 and below 1.2"},
        {"'limits':{'elbow':{'speed':2}}", "speed"},
        {"'rest':{'gripper':0}", "not between"},
        {"'workspace':{'min':[0,1,0],'max':[1,1,1]}", "along y"},
        {"'tip':'base'", "base"},
    };
    test_cell c;
    test_cell_open_arm(&c, "");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CHECK_CONTAINS(
            test_refuse(&c.t, "solver.set", test_json("{'actor':'r','solver':'arm',%s}", cases[i][0])).message,
            cases[i][1]);
    static const char *const calls[][3] = {
        {"solver.add", "{'actor':'r','solver':'b','type':'arm','tip':'hand','target':'hand'}", "already drives"},
        {"solver.add", "{'actor':'r','solver':'b','type':'arm','tip':'hand','target':'t'}", "another arm's"},
        {"solver.add", "{'actor':'r','solver':'b','type':'two_bone','tip':'hand','target':'t'}", "is a robot"},
        {"solver.add", "{'actor':'m','solver':'b','type':'arm','tip':'head','target':'t'}", "robot"},
        {"bone.set", "{'actor':'r','bone':'hand','translation':[0,0,0]}", "is a robot"},
        {"joint.set", "{'actor':'r','joints':{'elbow':1,'knee':1}}", "knee"},
        {"joint.move", "{'actor':'m','joints':{}}", "no robot"},
        {"room.seek", "{'time':1}", "has an arm"},
    };
    test_add_model(&c.t, "m", "builtin:mannequin");
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        CHECK_CONTAINS(test_refuse(&c.t, calls[i][0], test_json("%s", calls[i][1])).message, calls[i][2]);
    test_room_close(&c.t);
}

TEST(the_tool_is_kept_out_whether_it_tracks_or_its_joints_are_moved) {
    static const char *const cases[][3] = {
        {",'floor':0.2", "{}", "blocked floor"},
        {"", "{'ground':{'type':'plane','point':[0,0.2,0]}}", "blocked floor"},
        {",'tool_radius':0.1", "{'colliders':[{'type':'plane','point':[0,0.1,0]}]}", "blocked collider"},
        {",'workspace':{'min':[-1,-1,0.2],'max':[1,1,1]}", "{}", "blocked workspace"},
    };
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        test_cell c;
        test_cell_open_arm(&c, cases[i / 2][0]);
        test_call(&c.t, "room.set", "%s", cases[i / 2][1]);
        if (i % 2 == 0)
            test_call(&c.t, "target.set", "{'target':'hand','position':[0.4,0,0],'unattended':true}");
        else
            test_call(&c.t, "joint.move", "{'actor':'r','joints':{'shoulder_lift':1.2}}");
        for (int tick = 0; tick < 1500; tick++) {
            test_cell_step(&c, 1);
            CHECK(c.arms[0].position[1] >= 0.2 - 1e-9, "case %zu: the tool is at %g", i, c.arms[0].position[1]);
        }
        assert_string_equal(test_cell_condition(&c), cases[i / 2][2]);
        assert_true(c.arms[0].position[1] < 0.22);
        test_room_close(&c.t);
    }
}

TEST(the_cap_on_the_tools_speed_holds_for_targets_and_for_joint_moves) {
    for (int i = 0; i < 2; i++) {
        test_cell c;
        test_cell_open_arm(&c, ",'max_tip_speed':0.25");
        if (i == 0)
            test_call(&c.t, "target.set", "{'target':'hand','position':[0.1,0.3,0.45],'unattended':true}");
        else
            test_call(&c.t, "joint.move", "{'actor':'r','joints':{'shoulder_pan':1,'shoulder_lift':0.8,'elbow':-1.5}}");
        double fastest = 0;
        for (int tick = 0; tick < 5000; tick++) {
            test_point before = test_cell_tool(&c, 0);
            test_cell_step(&c, 1);
            fastest = fmax(fastest, 1000 * test_distance(before, test_cell_tool(&c, 0)));
        }
        CHECK(fastest > 0.2 && fastest <= 0.25, "the tool's top speed is %g", fastest);
        assert_true(i == 0 ? c.arms[0].error < 1e-5 : c.commanded[0] == 1);
        test_room_close(&c.t);
    }
}

TEST(an_arm_whose_joints_have_all_gone_to_an_earlier_one_moves_nothing) {
    test_cell c;
    test_cell_open_arm(&c, ",'floor':0");
    test_call(&c.t, "solver.set", "{'actor':'r','solver':'arm','tip':'wrist'}");
    test_cell_drive(&c, far, 150);
    test_call(&c.t, "solver.add", "{'actor':'r','solver':'b','type':'arm','tip':'flange','target':'t','before':'arm'}");
    test_cell_expect_rest(&c);
    test_cell_drive(&c, far, 150);
    assert_false(test_cell_is_moving(&c));
    test_room_close(&c.t);
}

TEST(a_moving_arm_that_is_saved_and_restored_steps_as_one_that_only_stepped) {
    test_cell c;
    test_cell_open_arm(&c, ",'floor':0,'link_radius':0.03");
    test_call(&c.t, "joint.move", "{'actor':'r','joints':{'gripper':0.04}}");
    test_cell_drive(&c, far, 150);
    cJSON *saved = cJSON_Duplicate(test_call(&c.t, "room.save", "{}"), true);
    test_step(&c.t, 300);
    sinew_digest stepped = sinew_state_hash(c.t.room);
    test_call_json(&c.t, "room.restore", saved);
    sinew_digest restored = sinew_state_hash(c.t.room);
    assert_false(sinew_digest_equals(&stepped, &restored));
    test_step(&c.t, 300);
    assert_string_equal(sinew_state_hash(c.t.room).text, stepped.text);
    test_room_close(&c.t);
}

TEST(a_saved_state_with_any_number_spoilt_is_refused_or_harmless) {
    test_cell c;
    test_cell_open_arm(&c, ",'floor':0");
    test_cell_drive(&c, far, 150);
    cJSON *saved = cJSON_Duplicate(test_call(&c.t, "room.save", "{}"), true);
    cJSON *state = sinew_json_get(saved, "state");
    const cJSON *actor = cJSON_GetArrayItem(sinew_json_get(state, "actors"), 0);
    const cJSON *lists[] = {sinew_json_get(cJSON_GetArrayItem(sinew_json_get(actor, "solvers"), 0), "state"),
                            sinew_json_get(sinew_json_get(actor, "robot"), "servos"),
                            sinew_json_get(sinew_json_get(actor, "robot"), "memories")};
    sinew_command lender = {.caller = 1};
    sinew_rig_use rig = sinew_rig_use_retain(&test_actor(&c.t, "r")->source);
    sinew_list_add(&lender.rigs, &rig);
    int refused = 0;
    for (int i = 0; i < 6; i++) {
        CHECK(lists[i / 2], "the state lacks list %d", i / 2);
        for (cJSON *number = lists[i / 2]->child; number; number = number->next) {
            double was = number->valuedouble;
            sinew_error err;
            number->valuedouble = i % 2 == 0 ? -7.5 : 1e9;
            refused += !sinew_state_restore(c.t.room, state, &lender, true, c.t.room->rate, &err);
            test_solver_status(&c.t, "r", "arm");
            test_step(&c.t, 2);
            assert_true(isfinite(test_position(&c.t, "r", "tool").at[0]));
            number->valuedouble = was;
        }
    }
    assert_true(refused > 0);
    sinew_rig_use_release(&rig);
    sinew_list_free(&lender.rigs);
    cJSON_Delete(saved);
    test_room_close(&c.t);
}

TEST(a_robot_brakes_when_its_arm_is_removed_and_cannot_itself_be_removed_before) {
    test_cell c;
    test_cell_open_arm(&c, ",'max_acceleration':2,'max_jerk':20");
    c.max_acceleration = 2;
    c.max_jerk = 20;
    test_cell_drive(&c, far, 400);
    test_call(&c.t, "solver.remove", "{'actor':'r','solver':'arm'}");
    CHECK_CONTAINS(test_refuse(&c.t, "actor.remove", test_json("{'actor':'r'}")).message, "is moving");
    test_cell_expect_rest(&c);
    test_call(&c.t, "actor.remove", "{'actor':'r'}");
    test_room_close(&c.t);
}

TEST(an_owned_robot_comes_to_rest_before_it_leaves_with_its_owner) {
    test_cell c;
    test_cell_open(&c, "builtin:arm");
    test_call(&c.t, "actor.remove", "{'actor':'r'}");
    test_call(&c.t, "actor.add", "{'actor':'r','rig':'r','owned':true}");
    test_call(&c.t, "joint.move", "{'actor':'r','joints':{'shoulder_pan':3}}");
    test_cell_step(&c, 300);
    test_cell_leave(&c, 1, false);
    test_cell_expect_rest(&c);
    assert_int_equal(c.t.room->stage.actors.count, 0);
    test_room_close(&c.t);
}

TEST(a_tween_is_followed_through_a_loop_and_a_pause) {
    test_cell c;
    test_cell_open_arm(&c, "");
    test_call(&c.t, "room.set", "{'loop':1}");
    test_call(&c.t, "target.tween", "{'target':'hand','to':[0.3,0.3,0.2],'duration':1,'start':0}");
    test_call(&c.t, "room.schedule",
              "{'time':0.5,'method':'solver.set','params':{'actor':'r','solver':'arm','max_velocity':0.1}}");
    test_call(&c.t, "room.schedule",
              "{'time':0.2,'method':'joint.move','params':{'actor':'r','joints':{'gripper':0.04}}}");
    test_cell_step(&c, 2200);
    test_call(&c.t, "room.pause", "{}");
    test_cell_expect_rest(&c);
    test_call(&c.t, "room.resume", "{}");
    test_cell_step(&c, 100);
    assert_true(test_cell_is_moving(&c));
    assert_int_not_equal(c.arms[0].status, SINEW_STATUS_HALTED);
    CHECK_NEAR(c.commanded[test_cell_joint(&c, "gripper")], 0.04, 1e-12);
    test_room_close(&c.t);
}

TEST(two_operators_drive_two_arms_that_share_a_torso) {
    test_cell c;
    test_cell_open(&c, test_corpus_path("robots/pr2.urdf"));
    test_call(&c.t, "joint.set",
              "{'actor':'r','joints':{'torso_lift_joint':0.1,'r_elbow_flex_joint':-1,'l_elbow_flex_joint':-1,"
              "'r_wrist_flex_joint':-1,'l_wrist_flex_joint':-1}}");
    test_call(&c.t, "solver.add",
              "{'actor':'r','solver':'a','type':'arm','tip':'r_gripper_tool_frame','target':'right','floor':0}");
    test_call(&c.t, "solver.add",
              "{'actor':'r','solver':'b','type':'arm','tip':'l_gripper_tool_frame','target':'left','floor':0}");
    test_cell_step(&c, 1);
    test_point right = test_add_scaled(test_cell_tool(&c, 0), (test_point){{-0.05, 0.1, 0.1}}, 1);
    test_point left = test_add_scaled(test_cell_tool(&c, 1), (test_point){{-0.05, -0.1, -0.1}}, 1);
    for (int round = 0; round < 200; round++) {
        c.t.caller = 1;
        test_set_target(&c.t, "right", right);
        c.t.caller = 2;
        test_set_target(&c.t, "left", left);
        test_call(&c.t, "joint.move", "{'actor':'r','joints':{'l_gripper_l_finger_joint':0.3}}");
        test_cell_step(&c, 20);
    }
    assert_true(c.arms[0].error < 1e-4 && c.arms[1].error < 1e-4);
    CHECK_CONTAINS(test_refuse(&c.t, "joint.move", test_json("{'actor':'r','joints':{'torso_lift_joint':0}}")).message,
                   "client 1");
    test_call(&c.t, "joint.move", "{'actor':'r','joints':{'head_pan_joint':0.3}}");
    test_room_close(&c.t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_robot_stands_upright_and_its_target_starts_at_its_tool),
        cmocka_unit_test(bad_settings_are_refused_by_name),
        cmocka_unit_test(the_tool_is_kept_out_whether_it_tracks_or_its_joints_are_moved),
        cmocka_unit_test(the_cap_on_the_tools_speed_holds_for_targets_and_for_joint_moves),
        cmocka_unit_test(an_arm_whose_joints_have_all_gone_to_an_earlier_one_moves_nothing),
        cmocka_unit_test(a_moving_arm_that_is_saved_and_restored_steps_as_one_that_only_stepped),
        cmocka_unit_test(a_saved_state_with_any_number_spoilt_is_refused_or_harmless),
        cmocka_unit_test(a_robot_brakes_when_its_arm_is_removed_and_cannot_itself_be_removed_before),
        cmocka_unit_test(an_owned_robot_comes_to_rest_before_it_leaves_with_its_owner),
        cmocka_unit_test(a_tween_is_followed_through_a_loop_and_a_pause),
        cmocka_unit_test(two_operators_drive_two_arms_that_share_a_torso),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
