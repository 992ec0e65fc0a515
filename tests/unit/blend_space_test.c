#include "server/anim/blend_space.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/layers.h"

/* Scattered, on a grid, or on a circle round a centre. The last two have ties for a triangulation to break. */
static sinew_blend_space random_space(uint64_t *seed, int kind) {
    sinew_blend_space space = {.dimensions = 2, .count = (int)test_random(seed, 4, SINEW_MAX_BLEND_POINTS + 1)};
    int columns = (int)test_random(seed, 2, fmin(space.count, 6));
    double unit = pow(10, test_random(seed, -2, 2));
    for (int i = 0; i < space.count; i++) {
        double angle = 2 * M_PI * i / (space.count - 1);
        double places[3][2] = {{i + test_random(seed, 0, 0.9), test_random(seed, -1, 1)},
                               {i % columns, floor((double)i / columns)},
                               {i > 0 ? cos(angle) : 0, i > 0 ? sin(angle) : 0}};
        space.points[i][0] = places[kind][0] * unit;
        space.points[i][1] = places[kind][1];
    }
    sinew_error err;
    CHECK(sinew_blend_space_build(&space, &err), "%s", err.message);
    return space;
}

/* Checks that the weights are a blend of at most three, and gives the place that they add up to. */
static void weigh(const sinew_blend_space *space, const double at[2], double *weights, double mean[2]) {
    sinew_blend_space_weigh(space, at, weights);
    double sum = 0;
    int used = 0;
    mean[0] = mean[1] = 0;
    for (int i = 0; i < space->count; i++) {
        CHECK(weights[i] >= 0, "a weight is %g", weights[i]);
        sum += weights[i];
        used += weights[i] > 0;
        mean[0] += weights[i] * space->points[i][0];
        mean[1] += weights[i] * space->points[i][1];
    }
    CHECK_NEAR(sum, 1, 1e-9);
    assert_true(used <= 3);
}

TEST(a_point_is_its_own_clip_and_a_place_among_them_is_their_mean) {
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        sinew_blend_space space = random_space(&seed, (int)(round % 3));
        double weights[SINEW_MAX_BLEND_POINTS];
        double mean[2];
        for (int i = 0; i < space.count; i++) {
            weigh(&space, space.points[i], weights, mean);
            CHECK_NEAR(weights[i], 1, 1e-9);

            const double *other = space.points[(int)test_random(&seed, 0, space.count)];
            double along = test_random(&seed, 0, 1);
            double at[2];
            for (int axis = 0; axis < 2; axis++)
                at[axis] = space.points[i][axis] + along * (other[axis] - space.points[i][axis]);
            weigh(&space, at, weights, mean);
            CHECK_NEAR(mean[0], at[0], 1e-6 * space.size[0]);
            CHECK_NEAR(mean[1], at[1], 1e-6 * space.size[1]);
        }
    }
}

static double weight_gap(const sinew_blend_space *space, const double a[2], const double b[2]) {
    double weights[2][SINEW_MAX_BLEND_POINTS];
    double mean[2];
    weigh(space, a, weights[0], mean);
    weigh(space, b, weights[1], mean);
    double gap = 0;
    for (int i = 0; i < space->count; i++)
        gap += fabs(weights[0][i] - weights[1][i]);
    return gap;
}

/* Halving a path toward its larger change closes in on any jump. */
TEST(weights_never_jump_inside_or_outside_the_points) {
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        sinew_blend_space space = random_space(&seed, (int)(round % 3));
        for (int path = 0; path < 10; path++) {
            double ends[2][2];
            for (int i = 0; i < 4; i++)
                ends[i / 2][i % 2] = space.low[i % 2] + space.size[i % 2] * test_random(&seed, -0.3, 1.3);
            for (int halving = 0; halving < 32; halving++) {
                double middle[2] = {(ends[0][0] + ends[1][0]) / 2, (ends[0][1] + ends[1][1]) / 2};
                bool first_half = weight_gap(&space, ends[0], middle) > weight_gap(&space, middle, ends[1]);
                memcpy(ends[first_half], middle, sizeof middle);
            }
            double gap = weight_gap(&space, ends[0], ends[1]);
            CHECK(gap < 1e-3, "seed %d: the weights jump by %g at (%g, %g)", (int)round, gap, ends[0][0], ends[0][1]);
        }
    }
}

static double arm_phase(const test_room *t) {
    return test_local(t, "a", "arm").translation[0];
}

TEST(a_cycle_lasts_the_weighted_mean_of_its_clips_which_share_one_phase) {
    static const struct {
        const char *params;
        double seconds;
    } cases[] = {
        {"'blend':[{'clip':'dash','at':3},{'clip':'line','at':1},{'clip':'stand','at':0}],'at':1.5", 0.875},
        {"'blend':[{'clip':'dash','at':3},{'clip':'line','at':1}],'at':9", 0.5},
        {"'blend':[{'clip':'dash','at':3},{'clip':'line','at':1}]", 1},
        {"'blend':[{'clip':'stand','at':[0,0]},{'clip':'line','at':[1,0]},{'clip':'dash','at':[0,9]}],'at':[0.5,2.25]",
         0.25 * 2 + 0.5 * 1 + 0.25 * 0.5},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_room t = test_room_open(60);
        test_add_rover(&t, "a");
        test_call(&t, "actor.play", "{'actor':'a','phase':0.005,%s}", cases[i].params);
        for (int tick = 1; tick <= 200; tick++) {
            test_step(&t, 1);
            CHECK_NEAR(arm_phase(&t), fmod(0.005 + tick / 60.0 / cases[i].seconds, 1), 1e-5);
        }
        test_room_close(&t);
    }
}

TEST(a_clip_out_of_phase_keeps_its_own_pace_and_does_not_slow_the_rest) {
    test_room t = test_room_open(60);
    test_add_rover(&t, "a");
    test_call(&t, "actor.play",
              "{'actor':'a','blend':[{'clip':'stand','at':0,'in_phase':false},{'clip':'dash','at':1}],'at':0.25}");
    test_step(&t, 36);
    CHECK_NEAR(arm_phase(&t), 0.75 * 0.3 + 0.25 * 0.2, 1e-5);
    test_room_close(&t);
}

TEST(the_phase_follows_the_pace_as_the_place_moves) {
    for (uint64_t round = 0; round < 20; round++) {
        uint64_t seed = round;
        test_room t = test_room_open(100);
        test_add_rover(&t, "a");
        test_call(&t, "actor.play", "{'actor':'a','blend':[{'clip':'line','at':0},{'clip':'dash','at':1}]}");
        sinew_ramp at = {0};
        double phase = 0;
        for (int tick = 0; tick < 400; tick++) {
            if (test_random(&seed, 0, 1) < 1.0 / (double)(1 + 3 * round)) {
                sinew_ramp_steer(&at, tick / 100.0, test_random(&seed, 0, 1), test_random(&seed, 0.05, 1));
                test_call(&t, "actor.play", "{'actor':'a','at':%.17g,'fade':%.17g}", at.to, at.duration);
            }
            test_step(&t, 1);
            for (int part = 0; part < 10; part++)
                phase += 0.001 / (1 - 0.5 * sinew_ramp_at(&at, tick / 100.0 + (part + 0.5) * 0.001));
            CHECK_NEAR(remainder(arm_phase(&t) - phase, 1), 0, 2e-3);
            /* The body's turn tells the place. */
            double turn = 2 * asinf(test_local(&t, "a", "body").rotation[0]);
            CHECK_NEAR((turn - 0.6) / 0.3, sinew_ramp_at(&at, (tick + 1) / 100.0), 1e-3);
        }
        test_room_close(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_is_its_own_clip_and_a_place_among_them_is_their_mean),
        cmocka_unit_test(weights_never_jump_inside_or_outside_the_points),
        cmocka_unit_test(a_cycle_lasts_the_weighted_mean_of_its_clips_which_share_one_phase),
        cmocka_unit_test(a_clip_out_of_phase_keeps_its_own_pace_and_does_not_slow_the_rest),
        cmocka_unit_test(the_phase_follows_the_pace_as_the_place_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
