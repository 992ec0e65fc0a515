/* Springs against colliders and the ground. Depths are measured by sampling, and not by the colliders' own queries. */
#include <stdio.h>

#include "protocol/memory.h"
#include "server/geometry/ground.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/rope.h"

#define XYZ(point) (point).at[0], (point).at[1], (point).at[2]

typedef struct capsule {
    test_point start, end;
    double radius;
} capsule;

static test_point between(test_point a, test_point b, double share) {
    return test_add_scaled(a, test_add_scaled(b, a, -1), share);
}

static double clearance_of(test_point point, const capsule *solid) {
    test_point axis = test_add_scaled(solid->end, solid->start, -1);
    double share = test_dot(test_add_scaled(point, solid->start, -1), axis) / fmax(test_dot(axis, axis), 1e-30);
    return test_distance(point, between(solid->start, solid->end, fmin(fmax(share, 0), 1))) - solid->radius;
}

static double link_clearance(test_point from, test_point to, const capsule *solid) {
    double least = INFINITY;
    for (int i = 0; i <= 50; i++)
        least = fmin(least, clearance_of(between(from, to, i / 50.0), solid));
    return least;
}

static double rope_clearance(const test_room *t, const capsule *solid) {
    double least = INFINITY;
    for (int link = 0; link < TEST_ROPE_LINKS; link++)
        least = fmin(least, link_clearance(test_rope_joint(t, link), test_rope_joint(t, link + 1), solid));
    return least;
}

static void check_rest(test_room *t, int round) {
    test_call(t, "actor.set", "{'actor':'a','velocity':[0,0,0]}");
    test_step(t, (int)(60 * t->room->rate));
    double stir = test_rope_stir(t, 60);
    CHECK(stir < 1e-5, "round %d still moves by %g", round, stir);
    assert_int_equal(t->room->resets, 0);
}

/* Along X in turn, so that a rope of which no joint is in one can always be clear of both. */
static capsule random_capsule(uint64_t *seed, double x, bool round) {
    capsule solid = {.radius = test_random(seed, 0.02, 0.12)};
    test_point center = {{x, test_random(seed, -0.4, -0.16), test_random(seed, -0.04, 0.04)}};
    test_point half = {{test_random(seed, -0.03, 0.03), test_random(seed, -0.02, 0.02), 0.4}};
    solid.start = test_add_scaled(center, half, round ? 0 : -1);
    solid.end = test_add_scaled(center, half, round ? 0 : 1);
    return solid;
}

static void set_room_capsules(test_room *t, const capsule solids[2]) {
    char texts[2][256];
    for (int i = 0; i < 2; i++)
        snprintf(texts[i], sizeof texts[i],
                 "{'type':'capsule','start':[%.9g,%.9g,%.9g],'end':[%.9g,%.9g,%.9g],'radius':%.9g}",
                 XYZ(solids[i].start), XYZ(solids[i].end), solids[i].radius);
    test_call(t, "room.set", "{'colliders':[%s,%s,{'type':'plane','point':[0,-0.6,0]}]}", texts[0], texts[1]);
}

TEST(a_falling_chain_never_cuts_a_collider_and_comes_to_rest_at_any_stiffness) {
    int resting_on = 0;
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        double radius = round % 3 ? 0.02 : 0;
        test_room t = test_rope_open(round % 2 ? 60 : 30, "'radius':%g,'stiffness':%g,'damping':%g", radius,
                                     pow(10, test_random(&seed, 0.7, 6)), test_random(&seed, 2, 8));
        capsule solids[] = {random_capsule(&seed, 0.2, round % 4 == 0), random_capsule(&seed, 0.55, round % 5 == 0)};
        set_room_capsules(&t, solids);
        test_step(&t, 1);
        test_call(&t, "solver.set", "{'actor':'a','solver':'s','gravity':9.81,'offset':[0,-0.4,0]}");
        for (int tick = 0; tick < 90; tick++) {
            test_step(&t, 1);
            double clearance = fmin(rope_clearance(&t, &solids[0]), rope_clearance(&t, &solids[1]));
            clearance = fmin(clearance, test_rope_joint(&t, TEST_ROPE_LINKS).at[1] + 0.6);
            CHECK(clearance > radius - 1e-4, "round %d, tick %d: %g deep", (int)round, tick, radius - clearance);
        }
        check_rest(&t, (int)round);
        assert_string_equal(test_solver_status(&t, "a", "s"), "settled");
        resting_on += fmin(rope_clearance(&t, &solids[0]), rope_clearance(&t, &solids[1])) < radius + 1e-3;
        test_room_close(&t);
    }
    CHECK(resting_on > 100, "only %d end on a collider", resting_on);
}

TEST(a_chain_rests_even_among_colliders_that_hold_its_root_and_fight_its_limit) {
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        test_room t = test_rope_open(60, "'gravity':9.81,'stiffness':%g,'max_angle':%g",
                                     pow(10, test_random(&seed, 0.7, 4)), test_random(&seed, 0, 2));
        capsule solids[2];
        for (int i = 0; i < 2; i++) {
            solids[i].start = test_add_scaled((test_point){{0.3, -0.2, 0}}, test_random_direction(&seed), 0.2);
            solids[i].end = test_add_scaled(solids[i].start, test_random_direction(&seed), test_random(&seed, 0, 0.5));
            solids[i].radius = test_random(&seed, 0.05, 0.35);
        }
        test_step(&t, 1);
        set_room_capsules(&t, solids);
        check_rest(&t, (int)round);
        test_room_close(&t);
    }
}

TEST(a_collider_that_appears_round_a_chain_does_not_shoot_it_out) {
    test_room t = test_rope_open(240, "'stiffness':0,'damping':0");
    test_step(&t, 1);
    test_call(&t, "room.set", "{'colliders':[{'type':'sphere','center':[0.9,-0.05,0],'radius':0.12}]}");
    assert_true(test_rope_stir(&t, 1) > 0.05);
    CHECK_NEAR(test_rope_stir(&t, 240), 0, 1e-4);
    test_room_close(&t);
}

/* The link that hangs past a thin bar at its own middle. */
static test_room open_hanging(double rate, const char *colliders) {
    test_room t = test_rope_open(rate, "'stiffness':0,'damping':1,'gravity':9.81,'colliders':[%s]", colliders);
    test_call(&t, "solver.set", "{'actor':'a','solver':'s','tip':'b2'}");
    return t;
}

TEST(a_link_does_not_pass_through_a_thin_bar_however_fast_it_swings) {
    for (int power = 2; power < 16; power++) {
        test_room t = test_rope_open(30, "'stiffness':%g,'damping':2", pow(2.5, power));
        test_call(&t, "room.set",
                  "{'colliders':[{'type':'capsule','start':[0.1,-0.07,-1],'end':[0.1,-0.07,1],'radius':0.005}]}");
        test_step(&t, 1);
        test_call(&t, "solver.set", "{'actor':'a','solver':'s','offset':[-0.25,-1,0]}");
        for (int tick = 0; tick < 60; tick++) {
            test_step(&t, 1);
            test_point end = test_rope_joint(&t, 1);
            CHECK(end.at[1] / end.at[0] > -0.7 && end.at[0] > 0, "stiffness %g: through at tick %d", pow(2.5, power),
                  tick);
        }
        test_room_close(&t);
    }
}

TEST(a_bar_on_a_fast_bone_sweeps_a_link_aside) {
    for (int speed = 1; speed <= 10; speed++) {
        test_room t =
            open_hanging(60, "{'type':'capsule','bone':'b0','start':[0,-0.15,-1],'end':[0,-0.15,1],'radius':0.01}");
        /* The bar's bone moves, and the link's is moved back by as much. */
        for (int tick = 0; tick * speed < 25; tick++) {
            double x = -0.3 + tick * speed / 60.0;
            test_call(&t, "bone.set", "{'actor':'a','bone':'b0','translation':[%g,0,0]}", x);
            test_call(&t, "bone.set", "{'actor':'a','bone':'b1','translation':[%g,0,0]}", -x);
            test_step(&t, 1);
            test_point end = test_rope_joint(&t, 1);
            CHECK(end.at[0] * 0.15 + end.at[1] * x > 0, "at %d m/s the bar is through at %g", speed, x);
        }
        test_room_close(&t);
    }
}

TEST(a_link_stays_in_front_of_a_collider_on_an_actor_that_dashes_off) {
    for (int rate = 30; rate <= 240; rate *= 2) {
        test_room t = open_hanging(
            rate, "{'type':'capsule','bone':'b0','start':[-0.05,-0.15,-1],'end':[-0.05,-0.15,1],'radius':0.03}");
        test_step(&t, 1);
        test_call(&t, "actor.set", "{'actor':'a','velocity':[10,0,0]}");
        for (int tick = 0; tick < rate; tick++) {
            test_step(&t, 1);
            double ahead = test_rope_joint(&t, 1).at[0] - test_rope_joint(&t, 0).at[0];
            CHECK(fabs(ahead + 0.0325) < 0.002, "%d Hz, tick %d: the link's end is %g ahead", rate, tick, ahead);
        }
        test_room_close(&t);
    }
}

TEST(a_fall_on_a_collider_looks_the_same_at_any_tick_rate) {
    test_room rooms[2];
    for (int i = 0; i < 2; i++) {
        rooms[i] = test_rope_open(i ? 600 : 60, "'stiffness':10,'radius':0.02");
        test_call(&rooms[i], "room.set",
                  "{'colliders':[{'type':'sphere','center':[0.4,-0.4,0.03],'radius':0.2},"
                  "{'type':'plane','point':[0,-0.6,0]}]}");
        test_step(&rooms[i], 1);
        test_call(&rooms[i], "solver.set", "{'actor':'a','solver':'s','gravity':9.81}");
    }
    double apart = 0;
    for (int tick = 0; tick < 300; tick++) {
        test_step(&rooms[0], 1);
        test_step(&rooms[1], 10);
        apart = fmax(apart, test_distance(test_rope_joint(&rooms[0], 4), test_rope_joint(&rooms[1], 4)));
    }
    CHECK_NEAR(apart, 0, 0.05);
    test_room_close(&rooms[0]);
    test_room_close(&rooms[1]);
}

static bool is_buried(const test_room *t, const sinew_ground *ground, double by) {
    for (int link = 0; link < TEST_ROPE_LINKS; link++) {
        for (int i = 1; i <= 10; i++) {
            test_point point = between(test_rope_joint(t, link), test_rope_joint(t, link + 1), i / 10.0);
            bool deep = true;
            for (int way = 0; way < 6; way++) {
                test_point near = point;
                near.at[way / 2] += way % 2 ? by : -by;
                deep = deep && sinew_ground_contains(ground, near.at);
            }
            if (deep)
                return true;
        }
    }
    return false;
}

TEST(a_chain_that_is_dragged_over_the_ground_stays_on_it_and_comes_to_rest) {
    const char *const grounds[] = {
        "{'type':'plane','point':[0,-0.6,0],'normal':[0.1,1,0.1]}",
        "[{'type':'plane','point':[0,-0.7,0]},{'type':'boxes','boxes':[{'center':[0,-0.7,0],'size':[1,0.4,1]},"
        "{'center':[0,-0.7,0],'size':[0.4,0.8,0.4],'rotation':[0,0.3,0,1]}]}]",
        "{'type':'heightfield','center':[0,-0.6,0],'size':6,'noise':{'amplitude':0.5,'wavelength':1.5}}",
    };
    for (uint64_t round = 0; round < 90; round++) {
        uint64_t seed = round;
        test_room t = test_rope_open(60, "'gravity':9.81,'stiffness':%g,'radius':%g", test_random(&seed, 5, 20),
                                     round % 2 ? 0.02 : 0);
        test_call(&t, "room.set", "{'ground':%s}", grounds[round % 3]);
        cJSON *shapes = test_json("%s", grounds[round % 3]);
        sinew_error err;
        const sinew_ground *ground = sinew_ground_build(shapes, NULL, &err);
        cJSON_Delete(shapes);
        assert_non_null(ground);
        double angle = test_random(&seed, 0, 2 * M_PI);
        test_call(&t, "actor.set", "{'actor':'a','position':[%g,0,%g],'teleport':true,'velocity':[%g,0,%g]}",
                  -cos(angle), -sin(angle), cos(angle), sin(angle));
        for (int tick = (int)test_random(&seed, 40, 140); tick > 0; tick--) {
            test_step(&t, 1);
            /* A heightfield is tried at a link's middle and end, so a crest may lie between. */
            CHECK(!is_buried(&t, ground, round % 3 == 2 ? 0.01 : 0.001), "round %d is in the ground", (int)round);
        }
        check_rest(&t, (int)round);
        sinew_ground_free(ground);
        test_room_close(&t);
    }
}

TEST(a_chain_lies_its_radius_above_the_ground_unless_it_ignores_the_room) {
    test_room t = test_rope_open(60, "'gravity':9.81,'stiffness':1,'radius':0.02");
    test_call(&t, "room.set", "{'ground':{'type':'plane','point':[0,-0.6,0]}}");
    test_call(&t, "actor.set", "{'actor':'a','scale':2,'teleport':true}");
    test_step(&t, 300);
    CHECK_NEAR(test_rope_joint(&t, TEST_ROPE_LINKS).at[1], -0.56, 1e-5);
    test_call(&t, "solver.set", "{'actor':'a','solver':'s','room_colliders':false}");
    test_step(&t, 300);
    assert_true(test_rope_joint(&t, TEST_ROPE_LINKS).at[1] < -1.9);
    test_room_close(&t);
}

TEST(a_translated_bone_lands_on_a_collider_or_the_ground_at_any_stiffness) {
    const char *const rooms[] = {
        "'colliders':[{'type':'capsule','start':[0,-0.31,-1],'end':[0,-0.31,1],'radius':0.01}]",
        "'colliders':[{'type':'plane','point':[0,-0.3,0]}]",
        "'ground':{'type':'boxes','boxes':[{'center':[0,-0.305,0],'size':[1,0.01,1]}]}",
    };
    for (int round = 0; round < 3 * 8; round++) {
        test_room t = test_rope_open(30, "'radius':0.02,'stiffness':%g", pow(7, 1 + round % 8));
        test_call(&t, "room.set", "{%s}", rooms[round / 8]);
        test_call(&t, "solver.set", "{'actor':'a','solver':'s','mode':'translate','tip':null}");
        test_step(&t, 1);
        test_call(&t, "solver.set", "{'actor':'a','solver':'s','offset':[0,-1,0]}");
        check_rest(&t, round);
        CHECK_NEAR(test_rope_joint(&t, 0).at[1], -0.28, 1e-6);
        assert_string_equal(test_solver_status(&t, "a", "s"), "settled");
        test_room_close(&t);
    }
}

static test_room open_walker(void) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", SINEW_BUILTIN_MANNEQUIN);
    test_call(&t, "actor.play", "{'actor':'a','clip':'walk'}");
    test_call(&t, "solver.add",
              "{'actor':'a','solver':'s','type':'spring','root':'tail1','tip':'tail6','stiffness':5,'radius':0.02,"
              "'colliders':[{'type':'capsule','bone':'leftUpperLeg','end_bone':'leftLowerLeg','radius':0.09},"
              "{'type':'plane','bone':'hips','point':[0,0,0.05],'normal':[0,0,-1]}]}");
    return t;
}

TEST(a_tail_keeps_out_of_a_walking_leg_on_any_actor_and_through_a_teleport) {
    for (uint64_t round = 1; round <= 10; round++) {
        uint64_t seed = round;
        test_room t = open_walker();
        double scale = pow(10, test_random(&seed, -0.5, 0.5));
        test_call(&t, "solver.set", "{'actor':'a','solver':'s','gravity':%g,'wind':[%g,0,%g]}", 9.81 * scale,
                  0.3 * scale, 2 * scale);
        test_call(&t, "actor.set", "{'actor':'a','scale':%.17g,'teleport':true}", scale);
        double least = INFINITY;
        for (int tick = 0; tick < 240; tick++) {
            if (tick == 120)
                test_call(&t, "actor.set", "{'actor':'a','position':[1e5,0,0],'teleport':true}");
            test_step(&t, 1);
            capsule thigh = {test_position(&t, "a", "leftUpperLeg"), test_position(&t, "a", "leftLowerLeg"),
                             0.09 * scale};
            for (int link = '2'; link < '6'; link++) {
                test_point from = test_position(&t, "a", (char[]){'t', 'a', 'i', 'l', (char)link, 0});
                test_point to = test_position(&t, "a", (char[]){'t', 'a', 'i', 'l', (char)(link + 1), 0});
                least = fmin(least, link_clearance(from, to, &thigh) / scale);
            }
        }
        CHECK_NEAR(least, 0.02, 1e-3);
        test_room_close(&t);
    }
}

TEST(wild_sizes_and_jumps_leave_a_finite_pose) {
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        double sizes[7];
        for (size_t i = 0; i < SINEW_COUNT(sizes); i++)
            sizes[i] = pow(10, test_random(&seed, -6, 6));
        test_room t =
            test_rope_open(60,
                           "'stiffness':%g,'radius':%g,'tip_length':%g,'gravity':1000,'max_angle':%g,"
                           "'colliders':[{'type':'sphere','radius':%g,'bone':'b0'},{'type':'plane','bone':'b0'}]",
                           round % 4 ? sizes[0] * sizes[0] : 0, sizes[1], sizes[2], (double)(round % 3), sizes[3]);
        test_call(&t, "room.set",
                  "{'ground':{'type':'plane'},'colliders':[{'type':'capsule','end':[1,0,0],'radius':%g}]}", sizes[4]);
        test_step(&t, 2);
        test_call(&t, "bone.set", "{'actor':'a','bone':'b%d',%s}", (int)(round % 6),
                  round % 5 ? "'translation':[0,0,0]" : "'scale':[0,1,0]");
        test_call(&t, "actor.set", "{'actor':'a','position':[0,%g,0],'scale':%g}", -sizes[5], sizes[6]);
        test_step(&t, 10);
        CHECK(t.room->resets == 0 && isfinite(test_rope_joint(&t, TEST_ROPE_LINKS).at[0]), "round %d", (int)round);
        test_room_close(&t);
    }
}

TEST(a_teleport_takes_the_colliders_along_without_a_blow) {
    test_room rooms[] = {open_walker(), open_walker()};
    for (int i = 0; i < 2; i++) {
        test_call(&rooms[i], "solver.set", "{'actor':'a','solver':'s','gravity':9.81,'wind':[0,0,2],'gusts':0.5}");
        test_step(&rooms[i], 60);
    }
    test_call(&rooms[1], "actor.set", "{'actor':'a','position':[3,0,-2],'teleport':true}");
    for (int tick = 0; tick < 30; tick++) {
        test_step(&rooms[0], 1);
        test_step(&rooms[1], 1);
        test_point moved = test_add_scaled(test_position(&rooms[0], "a", "tail6"), (test_point){{3, 0, -2}}, 1);
        CHECK_NEAR(test_distance(moved, test_position(&rooms[1], "a", "tail6")), 0, 1e-4);
    }
    test_room_close(&rooms[0]);
    test_room_close(&rooms[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_falling_chain_never_cuts_a_collider_and_comes_to_rest_at_any_stiffness),
        cmocka_unit_test(a_chain_rests_even_among_colliders_that_hold_its_root_and_fight_its_limit),
        cmocka_unit_test(a_collider_that_appears_round_a_chain_does_not_shoot_it_out),
        cmocka_unit_test(a_link_does_not_pass_through_a_thin_bar_however_fast_it_swings),
        cmocka_unit_test(a_bar_on_a_fast_bone_sweeps_a_link_aside),
        cmocka_unit_test(a_link_stays_in_front_of_a_collider_on_an_actor_that_dashes_off),
        cmocka_unit_test(a_fall_on_a_collider_looks_the_same_at_any_tick_rate),
        cmocka_unit_test(a_chain_that_is_dragged_over_the_ground_stays_on_it_and_comes_to_rest),
        cmocka_unit_test(a_chain_lies_its_radius_above_the_ground_unless_it_ignores_the_room),
        cmocka_unit_test(a_translated_bone_lands_on_a_collider_or_the_ground_at_any_stiffness),
        cmocka_unit_test(a_tail_keeps_out_of_a_walking_leg_on_any_actor_and_through_a_teleport),
        cmocka_unit_test(wild_sizes_and_jumps_leave_a_finite_pose),
        cmocka_unit_test(a_teleport_takes_the_colliders_along_without_a_blow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
