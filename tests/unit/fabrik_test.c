#include "tests/unit/support/check.h"
#include "tests/unit/support/motion.h"

static test_room open_rope(const sinew_transform *locals, int count, const char *more) {
    test_room t = test_room_open(60);
    test_add_chain(&t, "a", locals, count);
    test_call(&t, "solver.add", "{'actor':'a','solver':'ik','type':'fabrik','root':0,'tip':%d,'target':'goal'%s}",
              count - 1, more);
    return t;
}

/* The middle joint is dragged to 1 from the goal, on the line to where it was. The bones then point at the joints. */
TEST(one_pass_drags_the_joints_after_the_tip) {
    sinew_transform locals[] = {test_link(0, 0), test_link(1, 0), test_link(1, 0)};
    test_room t = open_rope(locals, 3, ",'iterations':1");
    test_set_target(&t, "goal", (test_point){{0, 1, 0}});
    test_step(&t, 1);
    test_point middle = test_unit((test_point){{M_SQRT1_2, 1 - M_SQRT1_2, 0}});
    test_point tip = test_add_scaled(middle, test_unit(test_add_scaled((test_point){{0, 1, 0}}, middle, -1)), 1);
    CHECK_NEAR(test_distance(test_position(&t, "a", "b1"), middle), 0, 1e-6);
    CHECK_NEAR(test_distance(test_position(&t, "a", "b2"), tip), 0, 1e-6);
    test_room_close(&t);
}

TEST(reaches_random_targets_at_any_scale_and_only_turns_bones) {
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        sinew_transform locals[7];
        for (int i = 0; i < 7; i++)
            locals[i] = test_link((float)test_random(&seed, 0.8, 1.2), (float)test_random(&seed, -0.8, 0.8));
        glm_vec3_copy((vec3){1.2F, -0.9F, 1}, locals[round % 7].scale);
        test_room t = open_rope(locals, 7, ",'iterations':40");
        test_place_randomly(&t, "a", &seed);
        test_step(&t, 1);
        double scale = test_actor(&t, "a")->shown.scale;
        test_point goal = test_add_scaled(test_position(&t, "a", "b0"), test_random_direction(&seed), 3 * scale);
        test_set_target(&t, "goal", goal);
        test_step(&t, 1);

        CHECK_NEAR(test_distance(test_position(&t, "a", "b6"), goal), 0, 1.1e-4);
        test_snapshot solved = test_snap(&t, "a");
        for (int i = 0; i < 7; i++) {
            assert_memory_equal(solved.locals[i].translation, locals[i].translation, sizeof(vec3));
            assert_memory_equal(solved.locals[i].scale, locals[i].scale, sizeof(vec3));
        }
        test_room_close(&t);
    }
}

TEST(a_straight_chain_reaches_along_its_own_line) {
    sinew_transform locals[] = {test_link(0, 0), test_link(1, 0), test_link(1, 0), test_link(1, 0)};
    test_room t = open_rope(locals, 4, ",'iterations':50");
    static const double places[][2] = {{2.5, 0}, {1.5, 0}, {0, 0}, {-1.2, 0}, {5, 2}, {-5, 2}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        test_point goal = {{places[i][0], 0, 0}};
        test_set_target(&t, "goal", goal);
        test_step(&t, 1);
        CHECK_NEAR(test_distance(test_position(&t, "a", "b3"), goal), places[i][1], 1e-3);
    }
    test_call(&t, "solver.set", "{'actor':'a','solver':'ik','root':'b1'}");
    test_set_target(&t, "goal", (test_point){{2.5, 0, 0}});
    test_step(&t, 1);
    CHECK_NEAR(test_solver_error(&t, "a", "ik"), 0, 1e-3);
    test_room_close(&t);
}

TEST(links_of_no_length_give_a_finite_pose) {
    for (int empty = 1; empty < 8; empty++) {
        sinew_transform locals[4] = {test_link(0, 0.3F)};
        for (int i = 1; i < 4; i++)
            locals[i] = test_link(empty & 1 << (i - 1) ? 0 : 1, 0.3F);
        test_room t = open_rope(locals, 4, "");
        for (int x = 0; x < 3; x++) {
            test_set_target(&t, "goal", (test_point){{x, 0, 0}});
            test_largest_change(&t, "a", 2);
        }
        assert_int_equal(t.room->resets, 0);
        test_room_close(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_pass_drags_the_joints_after_the_tip),
        cmocka_unit_test(reaches_random_targets_at_any_scale_and_only_turns_bones),
        cmocka_unit_test(a_straight_chain_reaches_along_its_own_line),
        cmocka_unit_test(links_of_no_length_give_a_finite_pose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
