/* How a steered actor gets over, along and off the ground. */
#include <stdio.h>

#include "tests/unit/support/steering.h"

static test_room on_ground(const char *shapes) {
    test_room t = test_walker_room(60);
    test_call(&t, "room.set", "{'ground':[%s]}", shapes);
    TEST_STEER(&t, "'timeout':100}");
    return t;
}

static double height_over_ground(const test_room *t) {
    test_point at = test_place(t);
    sinew_ground_hit hit;
    CHECK(sinew_ground_trace(t->room->stage.scenery.terrain->ground, (double[]){at.at[0], 100, at.at[2]}, 200, &hit),
          "no ground");
    return at.at[1] - hit.point[1];
}

TEST(it_finds_the_ground_from_above_and_below_and_keeps_to_a_slope) {
    for (int side = -1; side <= 1; side += 2) {
        test_room t = on_ground("{'type':'plane','normal':[0,0.9397,-0.342]}");
        test_call(&t, "actor.set", "{'actor':'a','position':[0,%d,0]}", 4 * side);
        test_run_for(&t, 3);
        CHECK_NEAR(height_over_ground(&t), 0, 1e-9);
        TEST_STEER(&t, "'velocity':[0,0,%d]}", 3 * side);
        for (int tick = 0; tick < 180; tick++) {
            test_step(&t, 1);
            CHECK_NEAR(height_over_ground(&t), 0, tick < 150 ? 0.05 : 0.01);
        }
        CHECK_NEAR(test_speed(&t), 3, 1e-6);
        test_room_close(&t);
    }
}

TEST(it_rides_smoothly_up_and_down_stairs_at_a_walk_and_at_a_run) {
    for (int i = 0; i < 3; i++) {
        double speed = (double[]){1.2, 3.2, 5}[i];
        test_room t = on_ground("{'type':'plane'},{'type':'stairs','position':[0,0,4],'steps':10,'rise':0.18,'run':0."
                                "27,'landing':2,'descend':true}");
        TEST_STEER(&t, "'to':[0,0,15],'speed':%g}", speed);
        double top = 0;
        double last_rise = 0;
        for (int tick = 0; tick < 15 * 60; tick++) {
            double before = test_place(&t).at[1];
            test_step(&t, 1);
            double rise = test_place(&t).at[1] - before;
            CHECK(fabs(rise - last_rise) < 0.02, "at %g m/s, a jolt of %g m", speed, rise - last_rise);
            CHECK(fabs(height_over_ground(&t)) < 0.19, "at %g m/s, %g m off at z = %g", speed, height_over_ground(&t),
                  test_place(&t).at[2]);
            last_rise = rise;
            top = fmax(top, test_place(&t).at[1]);
        }
        CHECK_NEAR(top, 1.8, 0.01);
        CHECK_NEAR(test_distance(test_place(&t), (test_point){{0, 0, 15}}), 0, 1e-9);
        test_room_close(&t);
    }
}

/* Each is shut from z = 2 on. */
static const char *const barriers[] = {
    "{'type':'boxes','boxes':[{'center':[0,0,3],'size':[200,0.8,2]}]}",
    "{'type':'boxes','boxes':[{'center':[0,0,3],'size':[200,40,2]}]}",
    "{'type':'boxes','boxes':[{'center':[0,0,2.001],'size':[200,1,0.002]}]}",
    "{'type':'boxes','boxes':[{'center':[0,1.2,3],'size':[200,0.1,2]}]}",
    "{'type':'plane','point':[0,0,2],'normal':[0,1,-1.2]}",
    NULL,
};

static test_room before_barrier(const char *barrier) {
    char shapes[256];
    snprintf(shapes, sizeof shapes, "{'type':'plane'},%s", barrier);
    return on_ground(shapes);
}

TEST(it_slides_along_high_steps_walls_fences_beams_and_steep_slopes_and_faces_that_way) {
    for (const char *const *barrier = barriers; *barrier; barrier++) {
        test_room t = before_barrier(*barrier);
        TEST_STEER(&t, "'velocity':[2,0,3]}");
        test_run_for(&t, 10);
        CHECK(fabs(test_place(&t).at[2] - 1.8) < 0.1, "%s: it is at z = %g", *barrier, test_place(&t).at[2]);
        CHECK_NEAR(test_place(&t).at[1], 0, 1e-6);
        CHECK_NEAR(test_speed(&t), 2, 0.02);
        CHECK_NEAR(test_heading(&t), M_PI / 2, 0.02);
        test_room_close(&t);
    }
}

TEST(straight_at_one_it_stands_in_idle_gives_up_its_point_and_can_leave) {
    for (const char *const *barrier = barriers; *barrier; barrier++) {
        test_room t = before_barrier(*barrier);
        TEST_STEER(&t, "'to':[1,0,9],'speed':5}");
        test_run_for(&t, 4);
        assert_string_equal(test_steer_status(&t), "idle");
        CHECK(test_place(&t).at[2] < 1.9, "%s: it is at z = %g", *barrier, test_place(&t).at[2]);
        CHECK(test_actor(&t, "a")->steering->state.footing.blend == 0, "it walks on the spot");
        TEST_STEER(&t, "'to':[0,0,0]}");
        test_run_for(&t, 4);
        CHECK_NEAR(test_distance(test_place(&t), (test_point){0}), 0, 1e-9);
        test_room_close(&t);
    }
}

TEST(the_step_height_and_the_slope_can_be_raised) {
    test_room t = before_barrier(barriers[0]);
    TEST_STEER(&t, "'to':[0,0,3],'step_height':0.45}");
    test_run_for(&t, 5);
    CHECK_NEAR(test_place(&t).at[1], 0.4, 1e-9);
    test_room_close(&t);
    t = before_barrier(barriers[4]);
    TEST_STEER(&t, "'to':[0,0,4],'max_slope':1,'step_height':0.02}");
    test_run_for(&t, 6);
    CHECK_NEAR(test_place(&t).at[1], 2.4, 1e-6);
    test_room_close(&t);
}

TEST(it_never_leaves_a_walled_yard_however_it_is_steered) {
    test_room t = on_ground("{'type':'heightfield','size':20,'noise':{'amplitude':0.5}},{'type':'boxes','boxes':["
                            "{'center':[2,0,0],'size':[0.05,6,20]},{'center':[0,0,2],'size':[20,6,0.05]},"
                            "{'center':[-1,0,-1],'size':[20,6,0.05],'rotation':[0,0.38268,0,0.92388]}]}");
    uint64_t seed = 3;
    double travelled = 0;
    for (int wish = 0; wish < 100; wish++) {
        TEST_STEER(&t, "'velocity':[%g,0,%g]}", test_random(&seed, -6, 6), test_random(&seed, -6, 6));
        for (int tick = 0; tick < 90; tick++) {
            travelled += test_speed(&t) / 60;
            const double *at = test_actor(&t, "a")->placement.position;
            CHECK(at[0] < 1.9 && at[2] < 1.9 && at[0] + at[2] > -1.9, "wish %d: at %g, %g", wish, at[0], at[2]);
        }
    }
    CHECK(travelled > 100, "it went only %g m", travelled);
    test_room_close(&t);
}

TEST(it_passes_under_a_bridge_and_through_a_door) {
    test_room t = on_ground("{'type':'plane'},{'type':'boxes','boxes':[{'center':[0,2.1,2],'size':[4,0.2,1]},"
                            "{'center':[1.4,1,2],'size':[2,2,0.2]},{'center':[-1.4,1,2],'size':[2,2,0.2]}]}");
    test_call(&t, "actor.set", "{'actor':'a','position':[0.3,0,0]}");
    TEST_STEER(&t, "'to':[0.3,0,5]}");
    for (int tick = 0; tick < 8 * 60; tick++) {
        test_step(&t, 1);
        CHECK_NEAR(test_place(&t).at[1], 0, 0);
    }
    CHECK_NEAR(test_place(&t).at[2], 5, 1e-9);
    test_room_close(&t);
}

TEST(it_falls_off_a_ledge_and_keeps_its_height_over_nothing) {
    test_room t = on_ground(
        "{'type':'boxes','boxes':[{'center':[0,-0.5,0],'size':[2,1,2]},{'center':[0,-3.5,3],'size':[2,1,6]}]}");
    TEST_STEER(&t, "'velocity':[0,0,1.2]}");
    while (test_place(&t).at[2] < 1)
        test_step(&t, 1);
    CHECK_NEAR(test_place(&t).at[1], 0, 0.001);
    test_run_for(&t, 0.5);
    CHECK_NEAR(test_place(&t).at[1], -9.81 / 8, 0.1);
    for (int tick = 0; tick < 8 * 60; tick++) {
        test_step(&t, 1);
        CHECK(test_place(&t).at[1] >= -3, "it sank to %g", test_place(&t).at[1]);
    }
    CHECK(test_place(&t).at[2] > 10, "it stopped at the edge");
    CHECK_NEAR(test_place(&t).at[1], -3, 1e-9);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_ground_from_above_and_below_and_keeps_to_a_slope),
        cmocka_unit_test(it_rides_smoothly_up_and_down_stairs_at_a_walk_and_at_a_run),
        cmocka_unit_test(it_slides_along_high_steps_walls_fences_beams_and_steep_slopes_and_faces_that_way),
        cmocka_unit_test(straight_at_one_it_stands_in_idle_gives_up_its_point_and_can_leave),
        cmocka_unit_test(the_step_height_and_the_slope_can_be_raised),
        cmocka_unit_test(it_never_leaves_a_walled_yard_however_it_is_steered),
        cmocka_unit_test(it_passes_under_a_bridge_and_through_a_door),
        cmocka_unit_test(it_falls_off_a_ledge_and_keeps_its_height_over_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
