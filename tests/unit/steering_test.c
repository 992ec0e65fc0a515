/* How a steered actor moves over open ground. */
#include "protocol/memory.h"
#include "tests/unit/support/steering.h"

TEST(it_keeps_to_its_acceleration_and_turn_rate_and_goes_the_way_that_it_faces) {
    test_room t = test_walker_room(120);
    TEST_STEER(&t, "'acceleration':2,'braking':4,'turn_rate':3,'timeout':10}");
    uint64_t seed = 1;
    for (int wish = 0; wish < 30; wish++) {
        double angle = test_random(&seed, -M_PI, M_PI);
        double wanted = test_random(&seed, 0.2, 4);
        double speed = test_speed(&t);
        TEST_STEER(&t, "'velocity':[%.17g,7,%.17g]}", wanted * sin(angle), wanted * cos(angle));
        for (int tick = 0; tick < 5 * 120; tick++) {
            double heading = test_heading(&t);
            test_point from = test_place(&t);
            double now = test_speed(&t);
            test_point move = test_add_scaled(test_place(&t), from, -1);
            CHECK(now - speed < 2.001 / 120 && speed - now < 4.001 / 120, "from %g to %g m/s", speed, now);
            CHECK_NEAR(remainder(test_heading(&t) - heading, 2 * M_PI), 0, 3.001 / 120);
            CHECK_NEAR(remainder(atan2(move.at[0], move.at[2]) - test_heading(&t), 2 * M_PI), 0, 1e-6);
            speed = now;
        }
        CHECK_NEAR(speed, wanted, 1e-6);
        CHECK_NEAR(remainder(test_heading(&t) - angle, 2 * M_PI), 0, 1e-6);
    }
    CHECK_NEAR(test_place(&t).at[1], 0, 0);
    test_room_close(&t);
}

TEST(it_slows_for_a_sharp_turn) {
    test_room t = test_walker_room(60);
    TEST_STEER(&t, "'velocity':[0,0,1],'speed':4,'timeout':10}");
    test_run_for(&t, 2);
    CHECK_NEAR(test_speed(&t), 4, 1e-9);
    TEST_STEER(&t, "'velocity':[0,0,-4]}");
    double slowest = INFINITY;
    for (int tick = 0; tick < 60; tick++)
        slowest = fmin(slowest, test_speed(&t));
    CHECK(slowest < 1, "it turned about at %g m/s", slowest);
    test_room_close(&t);
}

TEST(a_velocity_lasts_until_its_calls_go_silent) {
    test_room t = test_walker_room(60);
    for (int call = 0; call < 8; call++) {
        TEST_STEER(&t, "'velocity':[0,0,2]}");
        test_run_for(&t, 0.5);
    }
    test_call(&t, "room.pause", "{}");
    test_run_for(&t, 5);
    test_call(&t, "room.resume", "{}");
    TEST_STEER(&t, "'velocity':[0,0,2]}");
    test_run_for(&t, 0.4);
    CHECK_NEAR(test_speed(&t), 2, 1e-9);
    test_run_for(&t, 0.4);
    CHECK_NEAR(test_speed(&t), 0, 0);
    assert_string_equal(test_steer_status(&t), "idle");
    test_room_close(&t);
}

TEST(it_stops_on_any_point_from_any_speed_without_orbiting_or_overshooting) {
    test_room t = test_walker_room(60);
    for (uint64_t trial = 1; trial <= 200; trial++) {
        uint64_t seed = trial;
        TEST_STEER(&t, "'velocity':[0,0,%g],'timeout':9,'turn_rate':%g}", test_random(&seed, -5, 5),
                   test_random(&seed, 1, 8));
        test_run_for(&t, test_random(&seed, 0, 3));
        test_point way = test_random_direction(&seed);
        way.at[1] = 0;
        test_point point = test_add_scaled(test_place(&t), test_unit(way), exp(test_random(&seed, -5, 2)));
        TEST_STEER(&t, "'to':[%.17g,3,%.17g],'speed':%g}", point.at[0], point.at[2], test_random(&seed, 1, 6));
        double turned = 0;
        for (int tick = 0; test_actor(&t, "a")->steering->state.order.active; tick++) {
            double heading = test_heading(&t);
            test_point left = test_add_scaled(point, test_place(&t), -1);
            test_step(&t, 1);
            turned += fabs(remainder(test_heading(&t) - heading, 2 * M_PI));
            bool faced = test_dot(test_unit(left), (test_point){{sin(heading), 0, cos(heading)}}) > 0.99;
            double beyond = test_dot(test_add_scaled(test_place(&t), point, -1), test_unit(left));
            CHECK(!faced || beyond < 1e-9, "trial %d: %g m too far", (int)trial, beyond);
            CHECK(tick < 20 * 60 && turned < 1.6 * M_PI, "trial %d: it has turned by %g", (int)trial, turned);
        }
        test_run_for(&t, 1);
        CHECK_NEAR(test_distance(test_place(&t), point), 0, 1e-9);
    }
    test_room_close(&t);
}

static test_point place_at_rate(double rate) {
    test_room t = test_walker_room(rate);
    test_call(&t, "room.set", "{'ground':{'type':'heightfield','size':60,'noise':{'amplitude':0.6},'cell':0.5}}");
    TEST_STEER(&t, "'velocity':[3,0,0],'timeout':2}");
    test_run_for(&t, 1);
    TEST_STEER(&t, "'velocity':[-1,0,2]}");
    test_run_for(&t, 3);
    TEST_STEER(&t, "'route':[[0,0,0],[4,0,0],[4,0,-9]],'speed':2}");
    test_run_for(&t, 7);
    test_point place = test_place(&t);
    test_room_close(&t);
    return place;
}

TEST(the_path_hardly_depends_on_the_tick_rate) {
    static const double rates[] = {1, 24, 50, 144, 1000};
    test_point usual = place_at_rate(60);
    for (size_t i = 0; i < SINEW_COUNT(rates); i++)
        CHECK_NEAR(test_distance(place_at_rate(rates[i]), usual), 0, 0.05);
}

TEST(a_route_is_walked_in_order_with_its_pauses_and_ends_on_its_last_point) {
    test_room t = test_walker_room(60);
    TEST_STEER(&t, "'route':[[0,0,3],{'to':[3,0,3],'pause':2},{'to':[3,0,-5],'speed':3}]}");
    double nearest = INFINITY;
    double fastest = 0;
    int paused = 0;
    for (int tick = 0; tick < 15 * 60; tick++) {
        double speed = test_speed(&t);
        test_point at = test_place(&t);
        nearest = fmin(nearest, test_distance(at, (test_point){{0, 0, 3}}));
        fastest = fmax(fastest, speed);
        paused += test_distance(at, (test_point){{3, 0, 3}}) < 1e-9;
        CHECK(paused > 0 || speed < 1.201, "it goes at %g m/s before its pause", speed);
    }
    CHECK_NEAR(nearest, 0, 0.3);
    CHECK_NEAR(fastest, 3, 1e-6);
    CHECK_NEAR(paused, 120, 2);
    CHECK_NEAR(test_distance(test_place(&t), (test_point){{3, 0, -5}}), 0, 1e-9);
    assert_string_equal(test_steer_status(&t), "idle");
    test_room_close(&t);
}

TEST(a_route_gives_way_to_an_order_and_resumes_at_its_own_speed) {
    test_room t = test_walker_room(60);
    TEST_STEER(&t, "'route':[[0,0,50],[50,0,0]],'loop':true,'speed':2,'resume':2}");
    test_run_for(&t, 1);
    TEST_STEER(&t, "'to':[-3,0,0],'speed':3}");
    while (strcmp(test_steer_status(&t), "to") == 0)
        test_step(&t, 1);
    test_run_for(&t, 1.9);
    CHECK_NEAR(test_distance(test_place(&t), (test_point){{-3, 0, 0}}), 0, 1e-9);
    test_run_for(&t, 3);
    CHECK_NEAR(test_speed(&t), 2, 1e-6);
    CHECK_NEAR(test_heading(&t), 0, 0.1);
    TEST_STEER(&t, "'route':null}");
    test_run_for(&t, 1);
    CHECK_NEAR(test_speed(&t), 0, 0);
    test_room_close(&t);
}

TEST(a_rig_of_one_bone_and_no_clips_moves) {
    test_room t = test_room_open(60);
    test_add_chain(&t, "a", &SINEW_TRANSFORM_IDENTITY, 1);
    TEST_STEER(&t, "'to':[2,0,0]}");
    test_run_for(&t, 4);
    CHECK_NEAR(test_distance(test_position(&t, "a", "b0"), (test_point){{2, 0, 0}}), 0, 1e-9);
    CHECK_NEAR(test_heading(&t), M_PI / 2, 0.1);
    test_room_close(&t);
}

TEST(the_ends_of_every_range_leave_a_state_that_can_be_restored) {
    static const char *const settings[] = {"acceleration", "braking",    "step_height",
                                           "radius",       "walk_speed", "run_speed"};
    test_room t = test_walker_room(30);
    test_call(&t, "room.set", "{'ground':[{'type':'plane','normal':[1,1,0]},{'type':'stairs'}]}");
    uint64_t seed = 5;
    for (int trial = 0; trial < 300; trial++) {
        double size[3];
        for (int i = 0; i < 3; i++)
            size[i] = pow(1000, floor(test_random(&seed, -1, 3)));
        test_call(&t, "actor.set", "{'actor':'a','scale':%g,'position':[0,0,0]}", size[0]);
        TEST_STEER(&t, "'%s':%g,'%s':[%g,0,-1]}", settings[trial % 6], size[1], trial % 5 ? "velocity" : "to", size[2]);
        test_step(&t, 3);
        test_point foot = test_position(&t, "a", "leftFoot");
        CHECK(isfinite(test_dot(foot, foot)), "trial %d", trial);
        test_call_json(&t, "room.restore", cJSON_Duplicate(test_call(&t, "room.save", "{}"), true));
    }
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_to_its_acceleration_and_turn_rate_and_goes_the_way_that_it_faces),
        cmocka_unit_test(it_slows_for_a_sharp_turn),
        cmocka_unit_test(a_velocity_lasts_until_its_calls_go_silent),
        cmocka_unit_test(it_stops_on_any_point_from_any_speed_without_orbiting_or_overshooting),
        cmocka_unit_test(the_path_hardly_depends_on_the_tick_rate),
        cmocka_unit_test(a_route_is_walked_in_order_with_its_pauses_and_ends_on_its_last_point),
        cmocka_unit_test(a_route_gives_way_to_an_order_and_resumes_at_its_own_speed),
        cmocka_unit_test(a_rig_of_one_bone_and_no_clips_moves),
        cmocka_unit_test(the_ends_of_every_range_leave_a_state_that_can_be_restored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
