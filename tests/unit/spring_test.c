#include "server/runtime/rig_load.h"
#include "server/solvers/oscillator.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

static const char *const bones[] = {"b0", "b1", "b2", "b3", "b4"};

/* Four links of 0.25 along X, with the spring "s". */
static test_room open_tail(double rate, const char *settings) {
    test_room t = test_room_open(rate);
    sinew_transform locals[] = {test_link(0, 0), test_link(0.25F, 0), test_link(0.25F, 0), test_link(0.25F, 0),
                                test_link(0.25F, 0)};
    test_add_chain(&t, "a", locals, 5);
    test_call(&t, "solver.add", "{'actor':'a','solver':'s','type':'spring',%s}", settings);
    return t;
}

/* The share of a 1 m step that is covered after 0.1, 0.2 and 0.5 s. */
static void check_step_response(double rate, int ticks_before, const char *settings, const double expected[3]) {
    const double seconds[] = {0.1, 0.1, 0.3};
    test_room t = open_tail(rate, settings);
    test_step(&t, ticks_before);
    test_call(&t, "actor.set", "{'actor':'a','position':[0,0,1]}");
    for (int i = 0; i < 3; i++) {
        test_step(&t, (int)lround(seconds[i] * rate));
        CHECK_NEAR(test_position(&t, "a", "b1").at[2], expected[i], 1e-4);
        CHECK_NEAR(test_solver_error(&t, "a", "s"), fabs(1 - expected[i]), 1e-4);
    }
    test_room_close(&t);
}

TEST(a_translated_bone_follows_the_known_curves) {
    for (int ticks_before = 0; ticks_before < 2; ticks_before++) {
        check_step_response(60, ticks_before, "'root':'b1','mode':'translate','integrator':'euler'",
                            (double[]){0.3676, 0.9319, 1.1341});
        for (int rate = 30; rate <= 240; rate *= 2)
            check_step_response(rate, ticks_before, "'root':'b1','mode':'translate'",
                                (double[]){0.3101, 0.8686, 1.1766});
    }
}

TEST(the_closed_form_agrees_with_tiny_steps_at_any_damping) {
    const double cases[][2] = {{80, 6},   {100, 20}, {100, 20.000001}, {100, 19.999999},
                               {10, 300}, {0, 5},    {50, 0},          {0, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sinew_oscillator whole = sinew_oscillator_exact(cases[i][0], cases[i][1], 0.1);
        double position[3] = {1};
        double velocity[3] = {2};
        sinew_oscillator_step(&whole, (double[3]){0}, position, velocity);
        double x = 1;
        double v = 2;
        for (int step = 0; step < 100000; step++) {
            v -= (cases[i][0] * x + cases[i][1] * v) * 1e-6;
            x += v * 1e-6;
        }
        CHECK_NEAR(position[0], x, 1e-4);
        CHECK_NEAR(velocity[0], v, 1e-3);
    }
}

TEST(exact_settles_at_any_stiffness_and_a_chain_keeps_its_lengths) {
    for (int round = 0; round < 2 * 30; round++) {
        bool chain = round % 2;
        test_room t = open_tail(60, chain ? "'root':'b0','tip':'b4'" : "'root':'b4','mode':'translate'");
        test_call(&t, "solver.set", "{'actor':'a','solver':'s','stiffness':%g}", pow(10, 1 + (round >> 1)));
        test_step(&t, 1);
        test_call(&t, "actor.set", "{'actor':'a','position':[0.3,0,1]}");
        for (int tick = 0; tick < 600; tick++) {
            test_step(&t, 1);
            CHECK_NEAR(test_distance(test_position(&t, "a", "b4"), (test_point){{1.3, 0, 1}}), 0, 2);
            for (int i = 0; chain && i < 4; i++)
                CHECK_NEAR(test_distance(test_position(&t, "a", bones[i]), test_position(&t, "a", bones[i + 1])), 0.25,
                           1e-5);
        }
        CHECK(test_distance(test_position(&t, "a", "b4"), (test_point){{1.3, 0, 1}}) < 1e-4, "round %d still swings",
              round);
        assert_int_equal(t.room->resets, 0);
        test_room_close(&t);
    }
}

/* Where a tick is near a half or a whole swing, a correction can fall in step with the swing and feed it. */
TEST(a_chain_comes_to_rest_whatever_share_of_a_swing_a_tick_is) {
    for (uint64_t round = 1; round <= 60; round++) {
        uint64_t seed = round;
        double rate = round % 2 ? 60 : 30;
        double frequency = rate * test_random(&seed, 0.05, 7);
        double damping = test_random(&seed, 1, 4);
        test_room t = test_room_open(rate);
        test_add_model(&t, "a", SINEW_BUILTIN_MANNEQUIN);
        test_call(&t, "solver.add",
                  "{'actor':'a','solver':'s','type':'spring','root':'tail1','tip':'tail6','stiffness':%g,'damping':%g}",
                  frequency * frequency, damping);
        test_step(&t, 1);
        test_call(&t, "actor.set", "{'actor':'a','position':[%g,0,0.3]}", test_random(&seed, -0.5, 0.5));
        test_step(&t, (int)(rate * 150 / damping));
        CHECK(strcmp(test_solver_status(&t, "a", "s"), "settled") == 0, "stiffness %g, damping %g at %g Hz: %g m off",
              frequency * frequency, damping, rate, test_solver_error(&t, "a", "s"));
        test_room_close(&t);
    }
}

TEST(a_chain_trails_behind_a_move_and_then_settles) {
    test_room t = open_tail(60, "'root':'b0','tip':'b4'");
    test_call(&t, "actor.set", "{'actor':'a','velocity':[0,0,1]}");
    test_step(&t, 180);
    for (int i = 0; i < 4; i++)
        assert_true(test_position(&t, "a", bones[i + 1]).at[2] < test_position(&t, "a", bones[i]).at[2] - 0.001);
    assert_string_equal(test_solver_status(&t, "a", "s"), "moving");
    test_call(&t, "actor.set", "{'actor':'a','velocity':[0,0,0]}");
    test_step(&t, 300);
    assert_string_equal(test_solver_status(&t, "a", "s"), "settled");
    CHECK_NEAR(test_distance(test_position(&t, "a", "b4"), (test_point){{1, 0, 3}}), 0, 1e-4);
    test_room_close(&t);
}

TEST(a_lone_bone_swings_with_or_without_a_child) {
    for (int bone = 3; bone <= 4; bone++) {
        test_room t =
            open_tail(60, bone == 3 ? "'root':'b3','offset':[0,-0.25,0]" : "'root':'b4','offset':[0,-0.25,0]");
        test_step(&t, 60);
        sinew_transform local = test_local(&t, "a", bones[bone]);
        CHECK_NEAR(2 * atan2f(local.rotation[2], local.rotation[3]), -M_PI / 4, 1e-5);
        test_room_close(&t);
    }
}

TEST(a_teleport_adds_no_swing_and_keeps_the_swing_that_there_was) {
    const char *settings[] = {"'root':'b0','tip':'b4'", "'root':'b4','mode':'translate'"};
    for (int round = 0; round < 4; round++) {
        test_room rooms[2];
        for (int i = 0; i < 2; i++) {
            rooms[i] = open_tail(60, settings[round % 2]);
            test_call(&rooms[i], "actor.set", "{'actor':'a','position':[0,0,%g]}", round < 2 ? 0 : 0.2);
            test_step(&rooms[i], 5);
        }
        test_call(&rooms[1], "actor.set",
                  "{'actor':'a','position':[100,0,0],'rotation':[1,2,3,4],'scale':2,'teleport':true}");
        for (int tick = 0; tick < 30; tick++) {
            test_point tips[2];
            for (int i = 0; i < 2; i++) {
                test_step(&rooms[i], 1);
                tips[i] = test_position(&rooms[i], "a", "b4");
                sinew_placement_point_in(&test_actor(&rooms[i], "a")->shown, tips[i].at, tips[i].at);
            }
            CHECK_NEAR(test_distance(tips[0], tips[1]), 0, 1e-5);
        }
        test_room_close(&rooms[0]);
        test_room_close(&rooms[1]);
    }
}

TEST(tuning_a_spring_keeps_its_motion) {
    test_room t = open_tail(60, "'root':'b1','mode':'translate'");
    test_call(&t, "actor.set", "{'actor':'a','position':[0,0,1]}");
    test_step(&t, 6);
    test_call(&t, "solver.set", "{'actor':'a','solver':'s','stiffness':80}");
    test_step(&t, 6);
    CHECK_NEAR(test_position(&t, "a", "b1").at[2], 0.8686, 1e-4);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_translated_bone_follows_the_known_curves),
        cmocka_unit_test(the_closed_form_agrees_with_tiny_steps_at_any_damping),
        cmocka_unit_test(exact_settles_at_any_stiffness_and_a_chain_keeps_its_lengths),
        cmocka_unit_test(a_chain_comes_to_rest_whatever_share_of_a_swing_a_tick_is),
        cmocka_unit_test(a_chain_trails_behind_a_move_and_then_settles),
        cmocka_unit_test(a_lone_bone_swings_with_or_without_a_child),
        cmocka_unit_test(a_teleport_adds_no_swing_and_keeps_the_swing_that_there_was),
        cmocka_unit_test(tuning_a_spring_keeps_its_motion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
