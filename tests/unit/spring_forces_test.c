/* Gravity, wind, falloff, the last bone's length and the limit on angles. */
#include "protocol/memory.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/rope.h"

static test_point link_direction(const test_room *t, int link) {
    return test_unit(test_add_scaled(test_rope_joint(t, link + 1), test_rope_joint(t, link), -1));
}

TEST(a_link_droops_to_where_gravity_and_its_spring_balance_and_starts_there) {
    for (int rate = 30; rate <= 1000; rate *= 3) {
        test_room t = test_rope_open(rate, "'gravity':10");
        test_step(&t, 1);
        CHECK_NEAR(link_direction(&t, 0).at[1], -sin(atan2(10, 80 * 0.25)), 1e-6);
        CHECK_NEAR(test_rope_stir(&t, 10000), 0, 1e-6);
        assert_string_equal(test_solver_status(&t, "a", "s"), "settled");
        test_room_close(&t);
    }
}

TEST(with_no_stiffness_a_chain_hangs_straight_down_however_its_actor_stands) {
    for (uint64_t round = 1; round <= 20; round++) {
        uint64_t seed = round;
        test_room t = test_rope_open(60, "'stiffness':0,'gravity':9.81");
        test_step(&t, 1);
        test_place_randomly(&t, "a", &seed);
        test_step(&t, 3600);
        for (int link = 0; link < TEST_ROPE_LINKS; link++)
            CHECK_NEAR(link_direction(&t, link).at[1], -1, 1e-6);
        test_room_close(&t);
    }
}

TEST(a_free_link_swings_with_a_pendulums_period) {
    test_room t = test_rope_open(240, "'stiffness':0,'damping':0,'gravity':9.81");
    test_step(&t, 1);
    test_call(&t, "actor.set", "{'actor':'a','position':[0,0,0.01]}");
    int crossings = 0;
    int ticks = 0;
    for (double side = -1; crossings < 11; ticks++) {
        test_step(&t, 1);
        if (link_direction(&t, 0).at[2] * side < 0) {
            side = -side;
            ticks = crossings++ == 0 ? -1 : ticks;
        }
    }
    CHECK_NEAR(ticks / 240.0 / 5, 2 * M_PI * sqrt(0.25 / 9.81), 0.003);
    test_room_close(&t);
}

TEST(a_translated_bone_is_shifted_by_the_force_over_the_stiffness) {
    test_room t = test_rope_open(60, "'gravity':8,'wind':[0,0,2]");
    test_call(&t, "solver.set", "{'actor':'a','solver':'s','mode':'translate','tip':null}");
    test_step(&t, 1);
    CHECK_NEAR(test_distance(test_rope_joint(&t, 0), (test_point){{0, -8 / 80.0, 2 * 6 / 80.0}}), 0, 1e-6);
    CHECK_NEAR(test_rope_stir(&t, 100), 0, 1e-6);
    test_room_close(&t);
}

TEST(a_wind_bends_a_chain_as_travel_against_it_does) {
    test_room blown = test_rope_open(1000, "'wind':[0,0,-2]");
    test_room moved = test_rope_open(1000, "'wind':[0,0,0]");
    test_call(&moved, "actor.set", "{'actor':'a','velocity':[0,0,2]}");
    test_step(&blown, 5000);
    test_step(&moved, 5000);
    assert_true(link_direction(&blown, 0).at[2] < -0.4);
    for (int link = 0; link < TEST_ROPE_LINKS; link++)
        CHECK_NEAR(test_distance(link_direction(&blown, link), link_direction(&moved, link)), 0, 0.01);
    test_room_close(&blown);
    test_room_close(&moved);
}

TEST(gusts_keep_a_chain_moving_the_same_at_any_tick_rate) {
    test_room slow = test_rope_open(30, "'gravity':9.81,'wind':[0,0,2],'gusts':0.8");
    test_room fast = test_rope_open(600, "'gravity':9.81,'wind':[0,0,2],'gusts':0.8");
    double low = INFINITY;
    double high = -INFINITY;
    double apart = 0;
    for (int tick = 0; tick < 300; tick++) {
        test_step(&slow, 1);
        test_step(&fast, 20);
        test_point tip = test_rope_joint(&fast, TEST_ROPE_LINKS);
        low = fmin(low, tip.at[2]);
        high = fmax(high, tip.at[2]);
        apart = fmax(apart, test_distance(test_rope_joint(&slow, TEST_ROPE_LINKS), tip));
    }
    assert_true(high - low > 0.3);
    CHECK_NEAR(apart, 0, 0.1);
    test_room_close(&slow);
    test_room_close(&fast);
}

TEST(falloff_softens_the_tip_and_leaves_the_root) {
    test_room firm = test_rope_open(60, "'gravity':3");
    test_room soft = test_rope_open(60, "'gravity':3,'falloff':1");
    test_step(&firm, 1);
    test_step(&soft, 1);
    CHECK_NEAR(link_direction(&soft, 0).at[1], link_direction(&firm, 0).at[1], 1e-6);
    for (int link = 1; link < TEST_ROPE_LINKS; link++)
        assert_true(link_direction(&soft, link).at[1] < link_direction(&firm, link).at[1] - 0.02);
    CHECK_NEAR(link_direction(&soft, TEST_ROPE_LINKS - 1).at[1], -1, 1e-6);
    test_room_close(&firm);
    test_room_close(&soft);
}

TEST(a_last_bone_with_a_length_swings_as_a_link_of_that_length_would) {
    const double lengths[] = {0.25, 0.1};
    test_room whole = test_rope_open(60, "'gravity':5");
    test_room cut = test_rope_open(60, "'gravity':5");
    test_call(&cut, "solver.set", "{'actor':'a','solver':'s','tip':'b4','tip_length':0.25}");
    test_call(&whole, "actor.set", "{'actor':'a','position':[0,0,0.3],'scale':2}");
    test_call(&cut, "actor.set", "{'actor':'a','position':[0,0,0.3],'scale':2}");
    for (int tick = 0; tick < 60; tick++) {
        test_step(&whole, 1);
        test_step(&cut, 1);
        CHECK_NEAR(test_distance(test_rope_joint(&whole, 4), test_rope_joint(&cut, 4)), 0, 1e-5);
    }
    test_room_close(&whole);
    test_room_close(&cut);

    for (size_t i = 0; i < SINEW_COUNT(lengths); i++) {
        test_room t = test_rope_open(60, "'gravity':5");
        test_call(&t, "solver.set", "{'actor':'a','solver':'s','root':'b5','tip_length':%g}", lengths[i]);
        test_step(&t, 1);
        sinew_transform leaf = test_local(&t, "a", "b5");
        CHECK_NEAR(2 * atan2f(leaf.rotation[2], leaf.rotation[3]), -atan2(5, 80 * lengths[i]), 1e-5);
        test_room_close(&t);
    }
}

static double largest_turn(const test_room *t) {
    double largest = 0;
    for (int link = 0; link < TEST_ROPE_LINKS; link++) {
        sinew_transform local = test_local(t, "a", (char[]){'b', (char)('1' + link), 0});
        largest = fmax(largest, 2 * atan2f(glm_vec3_norm(local.rotation), fabsf(local.rotation[3])));
    }
    return largest;
}

TEST(no_bone_passes_its_angle_and_a_chain_comes_to_rest_against_it) {
    for (uint64_t round = 1; round <= 100; round++) {
        uint64_t seed = round;
        double rate = round % 2 ? 60 : 30;
        double angle = test_random(&seed, 0, 0.6);
        test_room t =
            test_rope_open(rate, "'max_angle':%.17g,'offset':[0,-0.3,0],'gravity':9.81,'stiffness':%g,'damping':%g",
                           angle, pow(10, test_random(&seed, 0, 6)), test_random(&seed, 2, 8));
        for (int tick = 0; tick < 60; tick++) {
            test_point way = test_random_direction(&seed);
            if (tick % 10 == 0)
                test_call(&t, "actor.set", "{'actor':'a','velocity':[%g,%g,%g]}", 5 * way.at[0], 5 * way.at[1],
                          5 * way.at[2]);
            test_step(&t, 1);
            CHECK(largest_turn(&t) < angle + 1e-4, "round %d: %g is past %g", (int)round, largest_turn(&t), angle);
        }
        test_call(&t, "actor.set", "{'actor':'a','velocity':[0,0,0]}");
        test_step(&t, (int)(60 * rate));
        double stir = test_rope_stir(&t, 100);
        CHECK(stir < 1e-6, "round %d still moves by %g", (int)round, stir);
        CHECK_NEAR(largest_turn(&t), angle, 1e-4);
        assert_string_equal(test_solver_status(&t, "a", "s"), "settled");
        test_room_close(&t);
    }
}

TEST(what_makes_no_sense_is_refused) {
    const char *const cases[][2] = {
        {"'falloff':1.5", "from 0 to 1"},
        {"'mode':'translate','tip':null,'max_angle':1", "turns no bone"},
        {"'mode':'translate','tip':null,'stiffness':0,'gravity':1", "cannot hold"},
        {"'root':'b0','colliders':[{'type':'sphere','radius':1,'bone':'b0'}]", "moves with the spring"},
        {"'colliders':[{'type':'sphere','radius':1,'bone':'b3'}]", "item 0: bone \"b3\" moves with the spring"},
        {"'colliders':[{'type':'sphere'}]", "a sphere needs a \"radius\""},
        {"'colliders':[{'type':'sphere','radius':1,'bone':'nose'}]", "no bone is called \"nose\""},
        {"'colliders':[{'type':'sphere','radius':1,'start':[1,0,0]}]", "a sphere takes no \"start\""},
        {"'colliders':[{'type':'plane','normal':[0,0,0]}]", "no direction"},
        {"'colliders':[{'type':'plane','bone':'b0','end_bone':'b0'}]", "only a capsule"},
    };
    test_room t = test_rope_open(60, "'gravity':1");
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_error err = test_refuse(&t, "solver.set", test_json("{'actor':'a','solver':'s',%s}", cases[i][0]));
        CHECK_CONTAINS(err.message, cases[i][1]);
    }
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_droops_to_where_gravity_and_its_spring_balance_and_starts_there),
        cmocka_unit_test(with_no_stiffness_a_chain_hangs_straight_down_however_its_actor_stands),
        cmocka_unit_test(a_free_link_swings_with_a_pendulums_period),
        cmocka_unit_test(a_translated_bone_is_shifted_by_the_force_over_the_stiffness),
        cmocka_unit_test(a_wind_bends_a_chain_as_travel_against_it_does),
        cmocka_unit_test(gusts_keep_a_chain_moving_the_same_at_any_tick_rate),
        cmocka_unit_test(falloff_softens_the_tip_and_leaves_the_root),
        cmocka_unit_test(a_last_bone_with_a_length_swings_as_a_link_of_that_length_would),
        cmocka_unit_test(no_bone_passes_its_angle_and_a_chain_comes_to_rest_against_it),
        cmocka_unit_test(what_makes_no_sense_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
