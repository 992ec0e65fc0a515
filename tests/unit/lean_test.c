#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/figure.h"

static test_room open_leaning(const char *model, const char *clip, double rate) {
    test_room t = test_figure_open(model, clip, rate);
    test_call(&t, "solver.add", "{'actor':'a','solver':'lean','type':'lean'}");
    return t;
}

static test_room open_mannequin(double rate) {
    return open_leaning(SINEW_BUILTIN_MANNEQUIN, NULL, rate);
}

/* The way that a bone's top has gone, in the actor's axes, at the length of its tilt in degrees. */
static sinew_vec tilt_of(const test_room *t, const char *bone) {
    sinew_quat to_model = sinew_quat_undo(sinew_quat_of(test_actor(t, "a")->shown.rotation));
    sinew_vec up = sinew_quat_rotate(to_model, test_rest_direction(t, "a", bone, SINEW_Y));
    return sinew_vec_scale(sinew_vec_unit((sinew_vec){up.x, 0, up.z}), test_angle(up, SINEW_Y) / TEST_DEGREE);
}

TEST(at_six_metres_a_second_the_chest_passes_7_6_degrees_and_settles_at_12) {
    static const double rates[] = {8, 24, 120, 1000};
    for (size_t i = 0; i < SINEW_COUNT(rates); i++) {
        test_room t = open_mannequin(rates[i]);
        test_both(&t, "actor.set", "'velocity':[0,0,6]");
        test_step(&t, (int)(rates[i] / 8));
        CHECK_NEAR(tilt_of(&t, "chest").z, 7.6, 0.03);
        test_step(&t, (int)(2 * rates[i]));
        CHECK_NEAR(tilt_of(&t, "hips").z, 4, 0.01);
        CHECK_NEAR(tilt_of(&t, "spine").z, 8, 0.01);
        CHECK_NEAR(tilt_of(&t, "chest").z, 12, 0.01);
        CHECK_NEAR(tilt_of(&t, "upperChest").z, 12, 0.01);
        test_both(&t, "actor.set", "'velocity':[0,0,0]");
        test_step(&t, (int)(rates[i] / 8));
        CHECK_NEAR(tilt_of(&t, "chest").z, 12 - 7.6, 0.03);
        test_room_close(&t);
    }
}

static void check_any_travel(const char *model) {
    for (uint64_t round = 1; round <= 12; round++) {
        uint64_t seed = round;
        test_room t = test_figure_open(model, NULL, 60);
        uint64_t same = seed;
        test_place_randomly(&t, "a", &seed);
        test_place_randomly(&t, "plain", &same);
        test_call(&t, "solver.add", "{'actor':'a','solver':'lean','type':'lean'}");
        const sinew_placement *place = &test_actor(&t, "a")->placement;
        sinew_vec own = sinew_vec_scale(sinew_vec_of(test_random_direction(&seed).at), 6);
        sinew_vec velocity = sinew_quat_rotate(sinew_quat_of(place->rotation), own);
        test_both(&t, "actor.set", "'velocity':[%g,%g,%g]", velocity.x, velocity.y, velocity.z);
        test_step(&t, 120);
        CHECK_NEAR(tilt_of(&t, "chest").x, 2 * own.x, 0.02);
        CHECK_NEAR(tilt_of(&t, "chest").z, 2 * own.z, 0.02);
        static const char *const feet[] = {"leftFoot", "leftToes", "rightFoot", "rightToes"};
        for (size_t i = 0; i < SINEW_COUNT(feet); i++)
            CHECK_NEAR(sinew_vec_distance(test_joint(&t, "a", feet[i]), test_joint(&t, "plain", feet[i])), 0,
                       2e-4 * place->scale);
        test_room_close(&t);
    }
}

TEST(it_leans_the_way_of_any_travel_and_the_feet_stay) {
    check_any_travel(SINEW_BUILTIN_MANNEQUIN);
}

TEST(so_it_does_with_other_axes_and_units) {
    check_any_travel("Mannequin.glb");
    check_any_travel("Mannequin-cm.glb");
}

TEST(it_leans_into_a_turn_either_way) {
    for (int side = -1; side <= 1; side += 2) {
        test_room t = open_mannequin(60);
        for (int tick = 1; tick <= 180; tick++) {
            double angle = tick / 60.0; /* 4 m/s on a radius of 4 m */
            test_put_both(&t, (sinew_vec){side * 4 * (1 - cos(angle)), 0, 4 * sin(angle)}, side * angle, false);
            test_step(&t, 1);
        }
        CHECK_NEAR(tilt_of(&t, "chest").x, side * 0.04 * 4 / TEST_DEGREE, 0.15);
        CHECK_NEAR(tilt_of(&t, "chest").z, 8, 0.15);
        test_room_close(&t);
    }
}

TEST(a_client_that_places_the_actor_every_few_ticks_gets_a_steady_lean) {
    for (int every = 2; every <= 12; every += 5) {
        test_room t = open_mannequin(60);
        for (int tick = 1; tick <= 180; tick++) {
            if (tick % every == 0)
                test_put_both(&t, (sinew_vec){0, 0, tick * 0.1}, 0, false);
            test_step(&t, 1);
            if (tick > 90)
                CHECK_NEAR(tilt_of(&t, "chest").z, 12, 0.05);
        }
        test_step(&t, 75);
        CHECK_NEAR(tilt_of(&t, "chest").z, 0, 0.05);
        test_room_close(&t);
    }
}

TEST(a_prop_leans_with_its_bearer_and_root_motion_counts) {
    test_room t = open_mannequin(60);
    test_call(&t, "actor.attach", "{'actor':'a','frame':{'actor':'plain','bone':'root'}}");
    test_call(&t, "actor.set", "{'actor':'plain','velocity':[0,0,-3]}");
    test_step(&t, 120);
    CHECK_NEAR(tilt_of(&t, "chest").z, -6, 0.02);
    test_room_close(&t);

    t = open_mannequin(60);
    test_both(&t, "actor.play", "'clip':'run_circle','root_motion':true");
    test_step(&t, 120);
    sinew_vec up = test_rest_direction(&t, "a", "chest", SINEW_Y);
    CHECK(test_angle(up, test_rest_direction(&t, "plain", "chest", SINEW_Y)) > 6 * TEST_DEGREE, "no lean");
    test_room_close(&t);
}

TEST(a_teleport_adds_no_lean_and_a_jump_of_position_little) {
    test_room t = open_mannequin(60);
    test_step(&t, 5);
    test_put_both(&t, (sinew_vec){500, 0, -30}, 2, true);
    test_step(&t, 1);
    CHECK_NEAR(test_twins_gap(&t), 0, 1e-6);
    test_put_both(&t, (sinew_vec){0}, 0, false);
    for (int tick = 0; tick < 30; tick++) {
        test_step(&t, 1);
        CHECK_NEAR(sinew_vec_length(tilt_of(&t, "chest")), 0, tick < 29 ? 3.5 : 0.1);
    }
    test_room_close(&t);
}

TEST(it_keeps_to_its_limit_holds_while_paused_and_survives_a_restore) {
    test_room t = open_mannequin(60);
    test_call(&t, "solver.set", "{'actor':'a','solver':'lean','max_angle':%.17g}", 10 * TEST_DEGREE);
    test_both(&t, "actor.set", "'velocity':[30,0,40]");
    test_step(&t, 5);
    test_check_restore(&t, 120);
    CHECK_NEAR(sinew_vec_length(tilt_of(&t, "chest")), 10, 0.01);
    assert_string_equal(test_solver_status(&t, "a", "lean"), "limited");
    test_call(&t, "room.pause", "{}");
    test_step(&t, 60);
    CHECK_NEAR(sinew_vec_length(tilt_of(&t, "chest")), 10, 0.01);
    test_room_close(&t);
}

TEST(a_rig_without_roles_needs_its_bones_named) {
    test_room t = test_room_open(60);
    test_add_chain(&t, "a", (sinew_transform[]){test_link(0, 0), test_link(0, 1), test_link(0, 0)}, 3);
    sinew_error err = test_refuse(&t, "solver.add", test_json("{'actor':'a','solver':'s','type':'lean'}"));
    CHECK_CONTAINS(err.message, "\"root\" is missing, and no bone has the role \"hips\"");
    err = test_refuse(&t, "solver.add", test_json("{'actor':'a','solver':'s','type':'lean','root':'b2','tip':'b0'}"));
    CHECK_CONTAINS(err.message, "must descend");
    test_call(&t, "solver.add", "{'actor':'a','solver':'s','type':'lean','root':'b0','tip':'b2'}");
    test_call(&t, "actor.set", "{'actor':'a','velocity':[6,0,0]}");
    test_step(&t, 120);
    CHECK_NEAR(tilt_of(&t, "b2").x, 12, 0.01);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_six_metres_a_second_the_chest_passes_7_6_degrees_and_settles_at_12),
        cmocka_unit_test(it_leans_the_way_of_any_travel_and_the_feet_stay),
        cmocka_unit_test(so_it_does_with_other_axes_and_units),
        cmocka_unit_test(it_leans_into_a_turn_either_way),
        cmocka_unit_test(a_client_that_places_the_actor_every_few_ticks_gets_a_steady_lean),
        cmocka_unit_test(a_prop_leans_with_its_bearer_and_root_motion_counts),
        cmocka_unit_test(a_teleport_adds_no_lean_and_a_jump_of_position_little),
        cmocka_unit_test(it_keeps_to_its_limit_holds_while_paused_and_survives_a_restore),
        cmocka_unit_test(a_rig_without_roles_needs_its_bones_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
