/* Who may drive an arm, and what halts it. The cell checks every tick's limits. */
#include "tests/unit/support/cell.h"
#include "tests/unit/support/check.h"

static const test_point far = {{0.1, 0.3, 0.45}};

static void start_moving(test_cell *c) {
    test_cell_drive(c, far, 150);
    assert_true(test_cell_is_moving(c));
}

static sinew_error refuse_target(test_cell *c) {
    return test_refuse(&c->t, "target.set", test_json("{'target':'hand','position':[0.3,0.3,0]}"));
}

static sinew_error refuse_move(test_cell *c, const char *joint) {
    return test_refuse(&c->t, "joint.move", test_json("{'actor':'r','joints':{'%s':0.01}}", joint));
}

TEST(others_are_told_who_holds_the_arm_and_its_gripper_until_the_timeout) {
    test_cell c;
    test_cell_open_arm(&c, "");
    c.t.caller = 7;
    test_set_target(&c.t, "hand", far);
    c.t.caller = 2;
    test_cell_step(&c, 249);
    const sinew_error refusals[] = {
        refuse_target(&c),
        refuse_move(&c, "elbow"),
        refuse_move(&c, "gripper"),
        test_refuse(&c.t, "target.clutch", test_json("{'target':'hand','position':[0,0,0]}")),
        test_refuse(&c.t, "joint.set", test_json("{'actor':'r','joints':{}}")),
        test_refuse(&c.t, "actor.set", test_json("{'actor':'r','position':[1,0,0]}")),
        test_refuse(&c.t, "solver.remove", test_json("{'actor':'r','solver':'arm'}")),
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        assert_int_equal(refusals[i].code, SINEW_ERROR_CLAIMED);
        CHECK_CONTAINS(refusals[i].message, "client 7");
    }
    test_cell_step(&c, 1);
    test_set_target(&c.t, "hand", far);
    test_room_close(&c.t);
}

TEST(silence_for_the_timeout_brakes_it_to_exact_rest_and_an_update_resumes) {
    test_cell c;
    test_cell_open_arm(&c, ",'timeout':0.1");
    assert_string_equal(test_cell_condition(&c), "halted idle");
    test_set_target(&c.t, "hand", far);
    test_cell_step(&c, 100);
    assert_int_not_equal(c.arms[0].status, SINEW_STATUS_HALTED);
    test_cell_step(&c, 1);
    assert_string_equal(test_cell_condition(&c), "halted timeout");
    test_cell_expect_rest(&c);
    assert_true(c.arms[0].error > 0.1);
    test_cell_drive(&c, far, 2000);
    assert_string_equal(test_cell_condition(&c), "tracking none");
    assert_true(c.arms[0].error < 1e-5);
    test_room_close(&c.t);
}

TEST(each_way_of_letting_go_brakes_it_at_once_and_says_why) {
    static const char *const ways[][3] = {
        {"client.leave", "{}", "halted operator_left"},
        {"target.release", "{'target':'hand'}", "halted released"},
        {"room.overloaded", "{}", "halted overloaded"},
        {"room.pause", "{}", "halted paused"},
        {"robot.stop", "{}", "halted stopped"},
        {"solver.set", "{'actor':'r','solver':'arm','weight':0}", "halted off"},
        {"solver.set", "{'actor':'r','solver':'arm','tip':'hand'}", "halted changed"},
    };
    for (size_t i = 0; i < 2 * sizeof ways / sizeof *ways; i++) {
        test_cell c;
        test_cell_open_arm(&c, "");
        if (i % 2 == 0) {
            start_moving(&c);
        } else {
            test_call(&c.t, "joint.move", "{'actor':'r','joints':{'shoulder_pan':3,'gripper':0.04}}");
            test_cell_step(&c, 200);
        }
        test_call(&c.t, ways[i / 2][0], "%s", ways[i / 2][1]);
        test_cell_expect_rest(&c);
        assert_string_equal(test_cell_condition(&c), ways[i / 2][2]);
        test_room_close(&c.t);
    }
}

TEST(after_an_overload_it_comes_to_rest_though_updates_go_on) {
    test_cell c;
    test_cell_open_arm(&c, "");
    start_moving(&c);
    test_call(&c.t, "room.overloaded", "{}");
    while (test_cell_is_moving(&c)) {
        test_cell_drive(&c, far, 1);
        assert_string_equal(test_cell_condition(&c), "halted overloaded");
    }
    test_cell_drive(&c, far, 2000);
    assert_true(c.arms[0].error < 1e-5);
    test_room_close(&c.t);
}

TEST(a_stop_latches_whoever_calls_it_and_a_reset_moves_nothing) {
    test_cell c;
    test_cell_open_arm(&c, "");
    test_call(&c.t, "target.tween", "{'target':'hand','to':[0.1,0.3,0.45],'duration':1,'loop':true,'yoyo':true}");
    test_cell_step(&c, 300);
    cJSON *saved = cJSON_Duplicate(test_call(&c.t, "room.save", "{}"), true);
    c.t.caller = 2;
    test_call(&c.t, "robot.stop", "{'actor':'r'}");
    test_cell_expect_rest(&c);
    CHECK_CONTAINS(refuse_target(&c).message, "robot.reset");
    assert_int_equal(refuse_move(&c, "gripper").code, SINEW_ERROR_BAD_STATE);
    test_call(&c.t, "robot.reset", "{}");
    test_cell_expect_rest(&c);
    assert_string_equal(test_cell_condition(&c), "halted idle");

    test_call(&c.t, "robot.stop", "{}");
    test_call_json(&c.t, "room.restore", saved);
    CHECK_CONTAINS(refuse_target(&c).message, "robot.reset");
    test_room_close(&c.t);
}

TEST(an_unattended_target_and_a_tween_are_reached_whoever_leaves) {
    static const char *const calls[][2] = {
        {"target.set", "{'target':'hand','position':[0.1,0.3,0.45],'unattended':true}"},
        {"target.tween", "{'target':'hand','to':[0.1,0.3,0.45],'duration':1}"},
    };
    for (int i = 0; i < 2; i++) {
        test_cell c;
        test_cell_open_arm(&c, "");
        test_call(&c.t, "target.claim", "{'target':'hand'}");
        test_call(&c.t, calls[i][0], "%s", calls[i][1]);
        test_call(&c.t, "target.release", "{'target':'hand'}");
        test_cell_leave(&c, 1, false);
        test_cell_step(&c, 2000);
        assert_true(test_distance(test_cell_tool(&c, 0), far) < 1e-5);
        test_room_close(&c.t);
    }
}

TEST(a_joint_move_is_held_until_it_arrives_and_stops_at_a_limit) {
    test_cell c;
    test_cell_open_arm(&c, ",'limits':{'elbow':{'upper':0.5}}");
    test_call(&c.t, "joint.move", "{'actor':'r','joints':{'shoulder_pan':3,'elbow':1}}");
    test_cell_step(&c, 800);
    assert_string_equal(test_cell_condition(&c), "limited joint_limit");
    c.t.caller = 2;
    assert_int_equal(refuse_target(&c).code, SINEW_ERROR_CLAIMED);
    test_cell_step(&c, 800);
    assert_string_equal(test_cell_condition(&c), "halted idle");
    CHECK_NEAR(c.commanded[test_cell_joint(&c, "shoulder_pan")], 3, 1e-12);
    CHECK_NEAR(c.commanded[test_cell_joint(&c, "elbow")], 0.5, 1e-12);

    test_call(&c.t, "joint.move", "{'actor':'r','joints':{'shoulder_pan':2}}");
    test_cell_leave(&c, 2, true);
    test_cell_step(&c, 1000);
    CHECK_NEAR(c.commanded[test_cell_joint(&c, "shoulder_pan")], 2, 1e-12);
    test_room_close(&c.t);
}

TEST(a_gripper_moves_while_the_arm_tracks_but_is_no_update_of_its_target) {
    test_cell c;
    test_cell_open_arm(&c, "");
    start_moving(&c);
    for (int i = 0; i < 10; i++) {
        test_call(&c.t, "joint.move", "{'actor':'r','joints':{'gripper':0.04}}");
        test_cell_step(&c, 100);
        assert_int_equal(c.arms[0].status == SINEW_STATUS_HALTED, i >= 2);
    }
    CHECK_NEAR(c.commanded[test_cell_joint(&c, "gripper_mimic")], 0.04, 1e-12);
    CHECK_CONTAINS(refuse_move(&c, "gripper_mimic").message, "\"gripper\"");
    test_room_close(&c.t);
}

TEST(a_robot_with_no_arm_has_one_holder_too) {
    test_cell c;
    test_cell_open(&c, "builtin:arm");
    test_call(&c.t, "joint.move", "{'actor':'r','joints':{'shoulder_pan':3}}");
    test_cell_step(&c, 500);
    assert_int_equal(c.state.reason, SINEW_REASON_JOINT_MOVE);
    c.t.caller = 2;
    CHECK_CONTAINS(refuse_move(&c, "elbow").message, "client 1");
    test_cell_leave(&c, 1, false);
    test_cell_expect_rest(&c);
    assert_int_equal(c.state.reason, SINEW_REASON_OPERATOR_LEFT);
    test_room_close(&c.t);
}

static void hold_hand(test_cell *c, const char *params, int ticks) {
    for (int tick = 0; tick < ticks; tick += 10) {
        test_call(&c->t, "target.clutch", "{'target':'hand',%s}", params);
        test_cell_step(c, 10);
    }
}

TEST(the_clutch_scales_and_turns_a_hands_motion_and_never_jumps) {
    test_cell c;
    test_cell_open_arm(&c, "");
    test_point start = test_cell_tool(&c, 0);
    hold_hand(&c, "'position':[5,5,5],'scale':0.5,'heading':1.5707963267948966", 100);
    assert_true(test_distance(test_cell_tool(&c, 0), start) < 1e-9);
    hold_hand(&c, "'position':[5.2,5.1,5],'scale':0.5,'heading':1.5707963267948966", 1000);
    test_point moved = test_add_scaled(start, (test_point){{0, 0.05, -0.1}}, 1);
    assert_true(test_distance(test_cell_tool(&c, 0), moved) < 1e-5);

    hold_hand(&c, "'engaged':false", 10);
    assert_string_equal(test_cell_condition(&c), "halted released");
    hold_hand(&c, "'position':[-3,0,0],'scale':0.5", 100);
    hold_hand(&c, "'position':[-2,0,0],'scale':2", 100);
    test_cell_step(&c, 300);
    hold_hand(&c, "'position':[7,0,0],'scale':2", 100);
    hold_hand(&c, "'position':[0,0,0],'rotation':[0,0,0,1],'up':'z'", 100);
    assert_true(test_distance(test_cell_tool(&c, 0), moved) < 1e-5);

    sinew_quat before = sinew_quat_of(c.arms[0].rotation);
    hold_hand(&c, "'position':[0,0.1,0.05],'rotation':[0,0,0.09983341664682815,0.9950041652780258],'up':'z'", 1000);
    assert_true(test_distance(test_cell_tool(&c, 0), test_add_scaled(moved, (test_point){{0, 0.05, -0.1}}, 1)) < 1e-5);
    sinew_vec turn = sinew_quat_offset(before, sinew_quat_of(c.arms[0].rotation));
    assert_true(sinew_vec_distance(turn, (sinew_vec){0, 0.2, 0}) < 1e-4);
    test_room_close(&c.t);
}

TEST(a_change_of_the_solver_revives_no_tween) {
    for (int stopped = 0; stopped < 2; stopped++) {
        test_cell c;
        test_cell_open_arm(&c, "");
        test_call(&c.t, "target.tween", "{'target':'hand','to':[0.3,0.3,0.2],'duration':%d}", stopped ? 9 : 1);
        test_cell_step(&c, 1200);
        if (stopped) {
            test_call(&c.t, "robot.stop", "{}");
            test_call(&c.t, "robot.reset", "{}");
        } else {
            test_call(&c.t, "joint.move", "{'actor':'r','joints':{'shoulder_pan':1}}");
        }
        test_cell_step(&c, 2000);
        double pan = c.commanded[0];
        test_call(&c.t, "solver.set", "{'actor':'r','solver':'arm','tool':{'position':[0,0,0.001]}}");
        test_cell_step(&c, 300);
        CHECK_NEAR(c.commanded[0], pan, 0);
        test_room_close(&c.t);
    }
}

TEST(a_motion_that_names_no_start_begins_at_the_tool) {
    for (int tweens = 0; tweens < 2; tweens++) {
        test_cell c;
        test_cell_open_arm(&c, "");
        test_call(&c.t, "joint.move", "{'actor':'r','joints':{'shoulder_pan':1.5}}");
        test_cell_step(&c, 2000);
        test_point tool = test_cell_tool(&c, 0);
        if (tweens)
            test_call(&c.t, "target.tween", "{'target':'hand','to':[%g,%g,%g],'duration':5}", tool.at[0],
                      tool.at[1] + 0.02, tool.at[2]);
        else
            test_call(&c.t, "target.set", "{'target':'hand','rotation':null}");
        test_cell_step(&c, 240);
        CHECK_NEAR(test_distance(test_cell_tool(&c, 0), tool), 0, 0.002);
        test_room_close(&c.t);
    }
}

TEST(a_target_cannot_ride_on_the_arm_that_follows_it) {
    test_cell c;
    test_cell_open_arm(&c, "");
    const char *ride = "'position':[0,0,0.01],'frame':{'actor':'r','bone':'tool'}";
    CHECK_CONTAINS(test_refuse(&c.t, "target.set", test_json("{'target':'hand',%s}", ride)).message, "chase");
    test_call(&c.t, "target.add", "{'target':'carrot',%s}", ride);
    CHECK_CONTAINS(test_refuse(&c.t, "solver.set", test_json("{'actor':'r','solver':'arm','target':'carrot'}")).message,
                   "chase");
    test_call(&c.t, "target.set", "{'target':'hand','frame':{'actor':'r','bone':'base'}}");
    test_room_close(&c.t);
}

TEST(a_longer_timeout_keeps_the_hold_so_that_leaving_still_brakes) {
    test_cell c;
    test_cell_open_arm(&c, "");
    test_set_target(&c.t, "hand", far);
    test_call(&c.t, "solver.set", "{'actor':'r','solver':'arm','timeout':5,'max_velocity':0.3}");
    test_cell_step(&c, 400);
    test_cell_leave(&c, 1, false);
    test_cell_step(&c, 1);
    assert_string_equal(test_cell_condition(&c), "halted operator_left");
    test_room_close(&c.t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(others_are_told_who_holds_the_arm_and_its_gripper_until_the_timeout),
        cmocka_unit_test(silence_for_the_timeout_brakes_it_to_exact_rest_and_an_update_resumes),
        cmocka_unit_test(each_way_of_letting_go_brakes_it_at_once_and_says_why),
        cmocka_unit_test(after_an_overload_it_comes_to_rest_though_updates_go_on),
        cmocka_unit_test(a_stop_latches_whoever_calls_it_and_a_reset_moves_nothing),
        cmocka_unit_test(an_unattended_target_and_a_tween_are_reached_whoever_leaves),
        cmocka_unit_test(a_joint_move_is_held_until_it_arrives_and_stops_at_a_limit),
        cmocka_unit_test(a_gripper_moves_while_the_arm_tracks_but_is_no_update_of_its_target),
        cmocka_unit_test(a_robot_with_no_arm_has_one_holder_too),
        cmocka_unit_test(the_clutch_scales_and_turns_a_hands_motion_and_never_jumps),
        cmocka_unit_test(a_change_of_the_solver_revives_no_tween),
        cmocka_unit_test(a_motion_that_names_no_start_begins_at_the_tool),
        cmocka_unit_test(a_target_cannot_ride_on_the_arm_that_follows_it),
        cmocka_unit_test(a_longer_timeout_keeps_the_hold_so_that_leaving_still_brakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
