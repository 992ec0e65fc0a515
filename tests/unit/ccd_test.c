#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

/* Three links of 240 along X, each turned by `angle` about Z. */
static test_room open_arm(float angle, const char *more) {
    test_room t = test_room_open(60);
    sinew_transform locals[] = {test_link(0, angle), test_link(240, angle), test_link(240, angle), test_link(240, 0)};
    test_add_chain(&t, "a", locals, 4);
    test_call(&t, "solver.add", "{'actor':'a','solver':'ik','type':'ccd','root':'b0','tip':'b3','target':'goal'%s}",
              more);
    return t;
}

static double solve_for(test_room *t, test_point goal) {
    test_set_target(t, "goal", goal);
    test_step(t, 1);
    return test_distance(test_position(t, "a", "b3"), goal);
}

static void check_angles(const test_room *t, const double expected[3]) {
    const char *bones[] = {"b0", "b1", "b2"};
    for (int i = 0; i < 3; i++) {
        sinew_transform local = test_local(t, "a", bones[i]);
        CHECK_NEAR(remainder(2 * atan2f(local.rotation[2], local.rotation[3]), 2 * M_PI), expected[i], 1e-4);
    }
}

TEST(gives_the_known_angles_after_eight_passes) {
    test_room t = open_arm(0.4F, ",'tolerance':0");
    solve_for(&t, (test_point){{396, 120, 0}});
    check_angles(&t, (double[]){0.4056, 0.9301, -2.3850});
    CHECK_NEAR(solve_for(&t, (test_point){{648, 120, 0}}), 3.398, 1e-3);
    check_angles(&t, (double[]){0.3755, 0.1932, -0.9886});
    CHECK_NEAR(test_solver_error(&t, "a", "ik"), 3.398, 1e-3);
    test_room_close(&t);
}

TEST(stops_at_its_iterations_or_within_its_tolerance) {
    test_point goal = {{648, 120, 0}};
    test_room t = open_arm(0.4F, ",'iterations':4");
    CHECK_NEAR(solve_for(&t, goal), 13.28, 0.01);
    test_call(&t, "solver.set", "{'actor':'a','solver':'ik','iterations':16}");
    CHECK_NEAR(solve_for(&t, goal), 0.28, 0.01);

    /* The tolerance is in the room's metres: at half the size, 7 is first met by the fourth pass. */
    test_call(&t, "solver.set", "{'actor':'a','solver':'ik','tolerance':7}");
    test_call(&t, "actor.set", "{'actor':'a','scale':0.5}");
    CHECK_NEAR(solve_for(&t, (test_point){{324, 60, 0}}), 13.28 / 2, 0.01);
    assert_string_equal(test_solver_status(&t, "a", "ik"), "reached");
    test_room_close(&t);
}

TEST(a_warm_start_goes_on_from_the_last_tick) {
    test_point goal = {{648, 120, 0}};
    test_room t = open_arm(0.4F, ",'iterations':4,'warm_start':true");
    CHECK_NEAR(solve_for(&t, goal), 13.28, 0.01);
    CHECK_NEAR(solve_for(&t, goal), 3.398, 0.01);
    test_room_close(&t);
}

TEST(a_straight_chain_reaches_a_target_on_its_own_line) {
    test_room t = open_arm(0, ",'iterations':50");
    CHECK_NEAR(solve_for(&t, (test_point){{600, 0, 0}}), 0, 0.1);
    CHECK_NEAR(solve_for(&t, (test_point){{1000, 0, 0}}), 280, 1e-3);
    test_room_close(&t);
}

TEST(reaches_random_targets_and_only_turns_bones) {
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        test_room t = test_room_open(60);
        sinew_transform locals[7];
        for (int i = 0; i < 7; i++)
            locals[i] = test_link((float)test_random(&seed, 0.8, 1.2), (float)test_random(&seed, 0.2, 0.8));
        glm_vec3_copy((vec3){1.2F, -0.9F, 1}, locals[round % 7].scale);
        test_add_chain(&t, "a", locals, 7);
        test_place_randomly(&t, "a", &seed);
        test_step(&t, 1);
        test_call(&t, "solver.add",
                  "{'actor':'a','solver':'ik','type':'ccd','root':1,'tip':6,'target':'goal','iterations':100}");
        double scale = test_actor(&t, "a")->shown.scale;
        test_point goal = test_add_scaled(test_position(&t, "a", "b1"), test_random_direction(&seed), 2 * scale);
        test_set_target(&t, "goal", goal);
        test_step(&t, 1);

        CHECK_NEAR(test_distance(test_position(&t, "a", "b6"), goal), 0, 1.1e-4);
        for (int i = 0; i < 7; i++) {
            sinew_transform local = sinew_pose_get(&test_actor(&t, "a")->pose, i);
            assert_memory_equal(local.translation, locals[i].translation, sizeof local.translation);
            assert_memory_equal(local.scale, locals[i].scale, sizeof local.scale);
        }
        test_room_close(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_known_angles_after_eight_passes),
        cmocka_unit_test(stops_at_its_iterations_or_within_its_tolerance),
        cmocka_unit_test(a_warm_start_goes_on_from_the_last_tick),
        cmocka_unit_test(a_straight_chain_reaches_a_target_on_its_own_line),
        cmocka_unit_test(reaches_random_targets_and_only_turns_bones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
