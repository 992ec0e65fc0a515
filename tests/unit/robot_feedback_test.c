/* An arm that requires feedback, against a simulated robot that lags. */
#include "tests/unit/support/cell.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"

static const test_point far = {{0.1, 0.3, 0.45}};
static const uint64_t controller = 5;

typedef struct plant {
    test_cell c;
    double measured[TEST_MAX_JOINTS];
    bool stuck[TEST_MAX_JOINTS];
} plant;

static void report(plant *p) {
    cJSON *params = test_json("{'actor':'r'}");
    cJSON *joints = cJSON_AddObjectToObject(params, "joints");
    for (int i = 0; i < p->c.robot->joint_count; i++)
        cJSON_AddNumberToObject(joints, p->c.robot->joints[i].name, p->measured[i]);
    p->c.t.caller = controller;
    test_call_json(&p->c.t, "joint.report", params);
    p->c.t.caller = 1;
}

/* `goal` may be NULL, for an operator who is silent. */
static void run(plant *p, const test_point *goal, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        if (tick % 4 == 0)
            report(p);
        if (goal && tick % 10 == 0)
            test_set_target(&p->c.t, "hand", *goal);
        test_cell_step(&p->c, 1);
        for (int i = 0; i < p->c.robot->joint_count; i++)
            p->measured[i] += p->stuck[i] ? 0 : (p->c.commanded[i] - p->measured[i]) / 30;
    }
}

static void open_plant(plant *p) {
    *p = (plant){.measured = {0.3, 0.2, -0.2, 0.1, -0.3, 0.4, 0.03, 0.03}};
    test_cell_open_arm(&p->c, ",'feedback':true");
}

TEST(nothing_is_commanded_before_the_first_report_and_then_what_was_measured) {
    plant p;
    open_plant(&p);
    test_cell_drive(&p.c, far, 100);
    assert_string_equal(test_cell_condition(&p.c), "halted no_report");
    for (int i = 0; i < p.c.robot->joint_count; i++)
        assert_true(isnan(p.c.commanded[i]) && isnan(p.c.velocity[i]));
    CHECK_CONTAINS(test_refuse(&p.c.t, "joint.move", test_json("{'actor':'r','joints':{'elbow':0}}")).message,
                   "joint.report");

    report(&p);
    test_cell_step(&p.c, 100);
    assert_string_equal(test_cell_condition(&p.c), "halted idle");
    assert_memory_equal(p.c.commanded, p.measured, 8 * sizeof(double));
    CHECK_CONTAINS(test_refuse(&p.c.t, "joint.set", test_json("{'actor':'r','joints':{}}")).message, "joint.move");
    CHECK_CONTAINS(test_refuse(&p.c.t, "joint.report", test_json("{'actor':'r','joints':{'elbow':0}}")).message,
                   "client 5");

    uint32_t jumps = p.c.state.jumps;
    run(&p, &far, 2000);
    assert_true(p.c.arms[0].error < 1e-5);
    assert_int_equal(p.c.state.jumps, jumps);
    test_room_close(&p.c.t);
}

TEST(it_starts_from_outside_its_limits_and_comes_back) {
    plant p;
    open_plant(&p);
    int elbow = test_cell_joint(&p.c, "elbow");
    p.measured[elbow] = 1.4;
    run(&p, NULL, 10);
    CHECK_NEAR(p.c.commanded[elbow], 1.4, 0);
    run(&p, &far, 2500);
    assert_true(p.c.commanded[elbow] <= 1.2 && p.c.arms[0].error < 1e-5);
    test_room_close(&p.c.t);
}

TEST(a_robot_that_is_moved_by_hand_during_a_halt_resumes_with_no_jump) {
    const double pushes[] = {0.5, 0.1};
    for (int i = 0; i < 2; i++) {
        plant p;
        open_plant(&p);
        int lift = test_cell_joint(&p.c, "shoulder_lift");
        run(&p, &far, 200);
        run(&p, NULL, 1000);
        assert_string_equal(test_cell_condition(&p.c), "halted timeout");
        p.stuck[lift] = true;
        for (int tick = 0; tick < 500; tick++) {
            p.measured[lift] -= pushes[i] / 500;
            run(&p, NULL, 1);
            assert_true(fabs(p.c.commanded[lift] - p.measured[lift]) <= 0.3);
        }
        run(&p, &far, 1);
        CHECK_NEAR(p.c.commanded[lift], p.measured[lift], 1e-6);
        p.stuck[lift] = false;
        run(&p, &far, 2000);
        assert_string_equal(test_cell_condition(&p.c), "tracking none");
        test_room_close(&p.c.t);
    }
}

TEST(it_halts_when_reports_stop_though_its_operator_goes_on) {
    plant p;
    open_plant(&p);
    run(&p, NULL, 1);
    test_call(&p.c.t, "solver.set", "{'actor':'r','solver':'arm','report_timeout':0.05}");
    run(&p, &far, 100);
    test_cell_drive(&p.c, far, 50);
    assert_string_equal(test_cell_condition(&p.c), "halted reports_stopped");
    test_cell_drive(&p.c, far, 400);
    test_cell_expect_rest(&p.c);
    run(&p, &far, 2000);
    assert_true(p.c.arms[0].error < 1e-5);
    test_room_close(&p.c.t);
}

TEST(it_brakes_when_its_controller_leaves_and_has_no_command_for_the_next) {
    plant p;
    open_plant(&p);
    run(&p, &far, 150);
    test_cell_leave(&p.c, controller, false);
    test_cell_step(&p.c, 1);
    assert_string_equal(test_cell_condition(&p.c), "halted controller_left");
    assert_true(test_cell_is_moving(&p.c));
    test_cell_expect_rest(&p.c);
    assert_true(isnan(p.c.commanded[0]));
    p.measured[0] += 0.2;
    run(&p, NULL, 1);
    CHECK_NEAR(p.c.commanded[0], p.measured[0], 0);
    test_room_close(&p.c.t);
}

TEST(lag_stops_it_until_a_reset) {
    plant p;
    open_plant(&p);
    p.stuck[0] = true;
    run(&p, NULL, 1);
    test_call(&p.c.t, "joint.move", "{'actor':'r','joints':{'shoulder_pan':3}}");
    while (p.c.arms[0].reason != SINEW_REASON_LAG) {
        assert_true(p.c.commanded[0] - p.measured[0] < 0.31);
        run(&p, NULL, 1);
    }
    run(&p, NULL, 500);
    CHECK_NEAR(p.c.commanded[0], p.measured[0], 0); /* it pushes no longer */
    CHECK_CONTAINS(test_refuse(&p.c.t, "target.set", test_json("{'target':'hand'}")).message, "lagging");
    test_call(&p.c.t, "robot.reset", "{}");
    p.stuck[0] = false;
    run(&p, &far, 2000);
    assert_true(p.c.arms[0].error < 1e-5);
    test_room_close(&p.c.t);
}

TEST(a_gripper_may_stall_and_keeps_its_grip_through_a_halt) {
    plant p;
    open_plant(&p);
    int gripper = test_cell_joint(&p.c, "gripper");
    p.measured[gripper] = 0.04;
    p.stuck[gripper] = true;
    run(&p, NULL, 1);
    for (int round = 0; round < 3; round++) {
        test_call(&p.c.t, "joint.move", "{'actor':'r','joints':{'gripper':0}}");
        run(&p, &far, round == 0 ? 600 : 1);
        CHECK_NEAR(p.c.commanded[gripper], 0, 1e-12);
        assert_int_not_equal(p.c.arms[0].status, SINEW_STATUS_HALTED);
        test_call(&p.c.t, "target.release", "{'target':'hand'}");
        run(&p, NULL, 500);
    }
    test_room_close(&p.c.t);
}

TEST(a_restore_cannot_move_a_robot_that_has_a_controller) {
    plant p;
    open_plant(&p);
    cJSON *saved = cJSON_Duplicate(test_call(&p.c.t, "room.save", "{}"), true);
    run(&p, &far, 150);
    uint32_t jumps = p.c.state.jumps;
    test_call_json(&p.c.t, "room.restore", saved);
    run(&p, NULL, 400);
    test_cell_step(&p.c, 1);
    assert_int_equal(p.c.state.jumps, jumps);
    assert_false(test_cell_is_moving(&p.c));
    test_room_close(&p.c.t);
}

TEST(a_controller_that_falls_silent_leaves_no_command_for_the_next) {
    plant p;
    open_plant(&p);
    run(&p, &far, 1500);
    test_cell_step(&p.c, 1000);
    assert_string_equal(test_cell_condition(&p.c), "halted reports_stopped");
    int gripper = test_cell_joint(&p.c, "gripper");
    assert_true(isnan(p.c.commanded[0]) && isnan(p.c.commanded[gripper]));
    p.measured[gripper] = 0.01;
    run(&p, NULL, 1);
    CHECK_NEAR(p.c.commanded[gripper], 0.01, 0);
    test_room_close(&p.c.t);
}

TEST(an_arm_that_sags_does_not_sink_with_each_start) {
    plant p;
    open_plant(&p);
    run(&p, NULL, 1);
    int lift = test_cell_joint(&p.c, "shoulder_lift");
    double held = p.c.commanded[lift];
    p.stuck[lift] = true;
    for (int round = 0; round < 10; round++) {
        p.measured[lift] = p.c.commanded[lift] + 0.02;
        run(&p, NULL, 5);
        test_call(&p.c.t, "target.clutch", "{'target':'hand','position':[0,0,0]}");
        run(&p, NULL, 50);
        test_call(&p.c.t, "target.clutch", "{'target':'hand','engaged':false}");
    }
    CHECK_NEAR(p.c.commanded[lift], held, 1e-9);
    test_room_close(&p.c.t);
}

TEST(joints_of_no_arm_start_from_their_reports_and_may_not_lag) {
    plant p = {0};
    test_cell_open(&p.c, test_corpus_path("robots/g1.urdf"));
    test_call(&p.c.t, "solver.add",
              "{'actor':'r','solver':'arm','type':'arm','tip':'left_rubber_hand','target':'hand','feedback':true}");
    int elbow = test_cell_joint(&p.c, "right_elbow_joint");
    run(&p, NULL, 1);
    test_call(&p.c.t, "joint.move", "{'actor':'r','joints':{'right_elbow_joint':0.2}}");
    run(&p, NULL, 600);
    p.stuck[elbow] = true;
    p.measured[elbow] = 0.4;
    run(&p, NULL, 5);
    test_call(&p.c.t, "joint.move", "{'actor':'r','joints':{'right_elbow_joint':-0.9}}");
    run(&p, NULL, 1);
    CHECK_NEAR(p.c.commanded[elbow], 0.4, 1e-5);
    run(&p, NULL, 1000);
    assert_string_equal(test_cell_condition(&p.c), "halted lag");
    CHECK_NEAR(p.c.commanded[elbow], 0.4, 0.3);
    test_room_close(&p.c.t);
}

TEST(an_endless_joint_that_is_reported_within_one_turn_keeps_its_count) {
    plant p = {0};
    test_cell_open(&p.c, test_corpus_path("robots/jaco2.urdf"));
    test_call(
        &p.c.t, "solver.add",
        "{'actor':'r','solver':'arm','type':'arm','tip':'j2s6s200_end_effector','target':'hand','feedback':true}");
    p.measured[0] = 3.1;
    p.stuck[0] = true;
    run(&p, NULL, 1);
    p.measured[0] = 3.2 - 2 * M_PI;
    run(&p, NULL, 5);
    test_call(&p.c.t, "joint.move", "{'actor':'r','joints':{'j2s6s200_joint_6':0.01}}");
    run(&p, NULL, 1);
    CHECK_NEAR(p.c.commanded[0], 3.2, 1e-9);
    test_room_close(&p.c.t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_commanded_before_the_first_report_and_then_what_was_measured),
        cmocka_unit_test(it_starts_from_outside_its_limits_and_comes_back),
        cmocka_unit_test(a_robot_that_is_moved_by_hand_during_a_halt_resumes_with_no_jump),
        cmocka_unit_test(it_halts_when_reports_stop_though_its_operator_goes_on),
        cmocka_unit_test(it_brakes_when_its_controller_leaves_and_has_no_command_for_the_next),
        cmocka_unit_test(lag_stops_it_until_a_reset),
        cmocka_unit_test(a_gripper_may_stall_and_keeps_its_grip_through_a_halt),
        cmocka_unit_test(a_restore_cannot_move_a_robot_that_has_a_controller),
        cmocka_unit_test(a_controller_that_falls_silent_leaves_no_command_for_the_next),
        cmocka_unit_test(an_arm_that_sags_does_not_sink_with_each_start),
        cmocka_unit_test(joints_of_no_arm_start_from_their_reports_and_may_not_lag),
        cmocka_unit_test(an_endless_joint_that_is_reported_within_one_turn_keeps_its_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
