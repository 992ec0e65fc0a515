/* How closely and how calmly the tip follows. */
#include "tests/unit/support/driven_arm.h"

static const char *const BIG_ARMS[] = {"ur5", "panda"};
static const double RATES[] = {1000, 60};
static const sinew_vec WAYS[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};

/* A circle of 0.1 m radius at 0.25 m/s that starts at `start`, in one of the three planes. */
static sinew_rigid on_circle(sinew_rigid start, int plane, double time) {
    double angle = 2.5 * time;
    sinew_rigid across = test_shifted(start, WAYS[2 * plane], 0.1 * (cos(angle) - 1));
    return test_shifted(across, WAYS[(2 * plane + 2) % 6], 0.1 * sin(angle));
}

/* The pose is sampled every `every` ticks. Each sample arrives up to `jitter` ticks late, in order. */
static void follow_circle(const char *name, double rate, int every, int jitter, double bound) {
    test_driven d;
    double worst = 0;
    double roughest = 0;
    for (int plane = 0; plane < 3; plane++) {
        test_driven_open(&d, name, rate);
        uint64_t seed = 1;
        sinew_rigid start = d.tip;
        sinew_rigid target = start;
        int sampled = 0;
        int due = 0;
        for (int tick = 0; tick < 4 * rate; tick++) {
            for (; due <= tick; due = sampled + (int)test_random(&seed, 0, jitter + 1)) {
                target = on_circle(start, plane, sampled * d.dt);
                sampled += every;
            }
            test_driven_track(&d, target);
            if (tick < rate)
                continue;
            worst = fmax(worst, test_driven_miss(&d, on_circle(start, plane, tick * d.dt)));
            for (int dof = 0; dof < d.chain.dof_count; dof++)
                roughest = fmax(roughest, fabs(d.servos[d.chain.dofs[dof].joint].acceleration));
            if (jitter == 0)
                assert_string_equal(test_driven_status(&d), "tracking: ");
        }
        test_driven_close(&d);
    }
    test_driven_expect(&d, "error on the circle", worst, bound);
    if (jitter == 0)
        test_driven_expect(&d, "acceleration on the circle", roughest, 6);
}

TEST(a_circle_that_is_set_every_tick_is_followed_within_1_mm) {
    for (int i = 0; i < 2; i++)
        follow_circle(BIG_ARMS[i], 1000, 1, 0, 0.001);
}

TEST(a_circle_that_is_set_every_16th_tick_is_followed_within_5_mm) {
    for (int i = 0; i < 2; i++)
        follow_circle(BIG_ARMS[i], 1000, 16, 0, 0.005);
}

TEST(a_circle_is_followed_at_60_hz) {
    for (int i = 0; i < 2; i++)
        follow_circle(BIG_ARMS[i], 60, 1, 0, 0.003);
}

TEST(a_circle_that_comes_late_and_in_bunches_is_followed) {
    for (int i = 0; i < 2; i++)
        follow_circle(BIG_ARMS[i], 1000, 10, 40, 0.015);
}

TEST(a_step_is_met_in_a_second_with_no_overshoot_or_hunting) {
    for (int i = 0; i < 4; i++) {
        test_driven d;
        double slowest = 0;
        double beyond = 0;
        double backward = 0;
        for (int way = 0; way < 12; way++) {
            test_driven_open(&d, BIG_ARMS[i % 2], RATES[i / 2]);
            sinew_rigid target = test_shifted(d.tip, WAYS[way % 6], 0.1);
            /* Soon after the last pose, so that the jump could be taken for a movement. */
            test_driven_hold(&d, d.tip, way < 6 ? 0 : 0.1);
            for (int tick = 1; tick * d.dt <= 1; tick++) {
                double before = test_driven_miss(&d, target);
                test_driven_track(&d, target);
                beyond = fmax(beyond, sinew_vec_dot(sinew_vec_sub(d.tip.position, target.position), WAYS[way % 6]));
                backward = fmax(backward, test_driven_miss(&d, target) - before);
                if (test_driven_miss(&d, target) > 1e-4)
                    slowest = fmax(slowest, tick * d.dt);
            }
            CHECK(test_driven_at_rest(&d), "%s still moves", d.name);
            CHECK(test_driven_miss(&d, target) < 1e-5 && test_driven_turn_miss(&d, target) < 1e-5, "%s misses", d.name);
            assert_string_equal(test_driven_status(&d), "tracking: ");
            test_driven_close(&d);
        }
        test_driven_expect(&d, "time to 0.1 mm", slowest, 0.7);
        test_driven_expect(&d, "overshoot", beyond, 1e-5);
        test_driven_expect(&d, "step backward", backward, 1e-5);
    }
}

TEST(a_step_is_not_overshot_at_other_rates_and_limits) {
    const double cases[][3] = {{1, 10, 500},  {10, 10, 500},    {250, 1, 5},
                               {250, 10, 10}, {1000, 200, 1e5}, {60, 0.5, 500}};
    for (int i = 0; i < 12; i++) {
        test_driven d;
        test_driven_open(&d, BIG_ARMS[i % 2], cases[i / 2][0]);
        for (int joint = 0; joint < TEST_MAX_JOINTS; joint++) {
            d.limits[joint].acceleration = cases[i / 2][1];
            d.limits[joint].jerk = cases[i / 2][2];
        }
        double beyond = 0;
        for (int way = 0; way < 6; way++) {
            sinew_rigid target = test_shifted(d.tip, WAYS[way], 0.1);
            for (int tick = 0; tick * d.dt < 5; tick++) {
                test_driven_track(&d, target);
                beyond = fmax(beyond, sinew_vec_dot(sinew_vec_sub(d.tip.position, target.position), WAYS[way]));
            }
            CHECK(test_driven_at_rest(&d) && test_driven_miss(&d, target) < 1e-5, "case %d does not settle", i);
        }
        test_driven_expect(&d, "overshoot", beyond, 5e-4);
        test_driven_close(&d);
    }
}

TEST(a_target_that_stops_dead_is_overshot_little) {
    const int periods[] = {1, 16, 100};
    for (int i = 0; i < 3; i++) {
        test_driven d;
        test_driven_open(&d, "ur5", 1000);
        sinew_rigid start = d.tip;
        double beyond = 0;
        for (int tick = 0; tick < 2000; tick++) {
            int sent = tick - tick % periods[i];
            test_driven_track(&d, test_shifted(start, SINEW_Y, fmin(0.25 * sent * d.dt, 0.2)));
            beyond = fmax(beyond, d.tip.position.y - start.position.y - 0.2);
        }
        test_driven_expect(&d, "overshoot from 0.25 m/s", beyond, i == 0 ? 0.012 : 0.035);
        assert_true(test_driven_at_rest(&d));
        test_driven_close(&d);
    }
}

TEST(a_shaky_hand_is_not_amplified) {
    for (int i = 0; i < 4; i++) {
        test_driven d;
        test_driven_open(&d, BIG_ARMS[i % 2], RATES[i / 2]);
        uint64_t seed = 1;
        sinew_rigid start = d.tip;
        sinew_rigid target = start;
        double furthest = 0;
        for (int tick = 0; tick * d.dt < 5; tick++) {
            if (tick % (int)ceil(0.011 / d.dt) == 0)
                target = test_shifted(start, test_random_vec(&seed, 0.001), 1);
            test_driven_track(&d, target);
            furthest = fmax(furthest, test_driven_miss(&d, start));
        }
        test_driven_expect(&d, "distance from the middle of the noise", furthest, 0.001 * sqrt(3));
        test_driven_close(&d);
    }
}

TEST(the_tip_goes_nearly_straight_to_a_far_target) {
    for (int i = 0; i < 4; i++) {
        test_driven d;
        test_driven_open(&d, BIG_ARMS[i % 2], RATES[i / 2]);
        test_driven_hold(&d, test_shifted(d.tip, SINEW_Y, -0.3), 2);
        sinew_rigid target = test_shifted(d.tip, SINEW_Y, 0.6);
        double aside = 0;
        for (int tick = 0; tick * d.dt < 2; tick++) {
            test_driven_track(&d, target);
            sinew_vec off = sinew_vec_across(sinew_vec_sub(d.tip.position, target.position), SINEW_Y);
            aside = fmax(aside, sinew_vec_length(off));
        }
        test_driven_expect(&d, "distance from a 0.6 m line", aside, 0.02);
        CHECK_NEAR(test_driven_miss(&d, target), 0, 1e-5);
        test_driven_close(&d);
    }
}

TEST(the_tip_keeps_under_its_cap) {
    for (int i = 0; i < 8; i++) {
        test_driven d;
        test_driven_open(&d, BIG_ARMS[i % 2], RATES[i / 2 % 2]);
        d.arm.max_tip_speed = i < 4 ? 0.1 : 0.4;
        uint64_t seed = 1;
        sinew_rigid start = d.tip;
        sinew_rigid target = test_shifted(start, SINEW_Y, 0.3);
        test_driven_hold(&d, target, 0.4);
        assert_string_equal(test_driven_status(&d), "limited: the tip is at its speed limit");
        CHECK_NEAR(d.tip_speed / d.arm.max_tip_speed, 0.95, 0.05);
        double fastest = 0;
        for (int tick = 0; tick * d.dt < 20; tick++) {
            if (test_random(&seed, 0, 0.4) < d.dt) {
                target = test_shifted(start, test_random_vec(&seed, 0.4), 1);
                target.rotation = sinew_quat_mul(sinew_quat_exp(test_random_vec(&seed, 1)), start.rotation);
            }
            test_driven_track(&d, tick * d.dt < 16 ? target : on_circle(start, 0, 3 * tick * d.dt));
            fastest = fmax(fastest, d.tip_speed);
        }
        test_driven_expect(&d, "tip speed over its cap", fastest / d.arm.max_tip_speed, 1);
        test_driven_close(&d);
    }
}

TEST(a_slow_arm_goes_as_fast_as_it_may) {
    for (int i = 0; i < 4; i++) {
        test_driven d;
        test_driven_open(&d, BIG_ARMS[i % 2], 60);
        bool is_capped = i < 2;
        d.arm.max_tip_speed = is_capped ? 0.005 : 0;
        for (int joint = 0; joint < TEST_MAX_JOINTS && !is_capped; joint++)
            d.limits[joint].velocity = 0.01;
        test_driven_hold(&d, test_shifted(d.tip, SINEW_Y, 0.2), 2);
        double fastest = 0;
        for (int joint = 0; joint < TEST_MAX_JOINTS; joint++)
            fastest = fmax(fastest, fabs(d.servos[joint].velocity));
        CHECK_NEAR(is_capped ? d.tip_speed / 0.005 : fastest / 0.01, 0.98, 0.03);
        test_driven_close(&d);
    }
}

static double furthest_joint(const test_driven *d, const double *from) {
    double furthest = 0;
    for (int dof = 0; dof < d->chain.dof_count; dof++)
        furthest = fmax(furthest, fabs(d->q[dof] - from[dof]));
    return furthest;
}

static sinew_quat in_six_digits(sinew_quat rotation) {
    double parts[4];
    sinew_quat_store(rotation, parts);
    for (int i = 0; i < 4; i++)
        parts[i] = round(parts[i] * 1e6) / 1e6;
    return sinew_quat_unit(sinew_quat_of(parts));
}

TEST(a_target_at_the_present_pose_causes_no_motion) {
    for (int i = 0; i < TEST_ARM_COUNT; i++) {
        test_driven d;
        test_driven_open(&d, test_arm_names[i], 1000);
        const double rest[SINEW_MAX_DOF] = {1, 1, 1, -1};
        d.arm.rest = rest;
        uint64_t seed = 1;
        for (int round = 0; round < 20; round++) {
            double q[SINEW_MAX_DOF];
            test_driven_random_joints(&d, &seed, q);
            for (int dof = 0; dof < d.chain.dof_count && round == 0; dof++)
                q[dof] = sinew_clamp(0, d.chain.dofs[dof].lower, d.chain.dofs[dof].upper);
            test_driven_place(&d, q);
            sinew_rigid here = d.tip;
            test_driven_hold(&d, here, 0.05);
            test_driven_hold(&d, test_shifted(here, SINEW_X, 1e-15), 0.05);
            test_driven_hold(&d, (sinew_rigid){here.position, in_six_digits(here.rotation)}, 0.3);
            CHECK(furthest_joint(&d, q) == 0, "%s moved by %g", d.name, furthest_joint(&d, q));
        }
        test_driven_close(&d);
    }
}

TEST(singular_arms_follow_a_target_inward) {
    for (int i = 0; i < 4; i++) {
        test_driven d;
        test_driven_open(&d, i % 2 ? "iiwa14" : "ur5", RATES[i / 2]);
        const double zeros[SINEW_MAX_DOF] = {0};
        test_driven_place(&d, zeros);
        sinew_rigid target = test_shifted(d.tip, i % 2 ? SINEW_Z : SINEW_X, -0.05);
        test_driven_hold(&d, target, 1.5);
        test_driven_expect(&d, "miss", test_driven_miss(&d, target), 1e-4);
        test_driven_expect(&d, "turn miss", test_driven_turn_miss(&d, target), 1e-3);
        test_driven_expect(&d, "furthest joint", furthest_joint(&d, zeros), 1);
        test_driven_close(&d);
    }
}

TEST(a_wrist_passes_through_its_singularity) {
    for (int i = 0; i < 2; i++) {
        test_driven d;
        test_driven_open(&d, "ur5", RATES[i]);
        double q[] = {0, -1.2, 1.5, -1, -0.5, 0};
        test_driven_place(&d, q);
        double worst = 0;
        for (int tick = 0; tick * d.dt < 3; tick++) {
            q[4] = fmin(-0.5 + 0.5 * tick * d.dt, 0.5);
            sinew_rigid target = sinew_robot_chain_pose(&d.chain, q);
            test_driven_track(&d, target);
            worst = fmax(worst, test_driven_miss(&d, target));
        }
        test_driven_expect(&d, "error through the singularity", worst, 0.005);
        test_driven_expect(&d, "joints off their branch", furthest_joint(&d, q), 1e-3);
        test_driven_close(&d);
    }
}

TEST(so101_follows_small_moves_with_its_position_first) {
    for (int i = 0; i < 2; i++) {
        test_driven d;
        test_driven_open(&d, "so101", RATES[i]);
        sinew_rigid start = d.tip;
        double worst = 0;
        for (int move = 0; move < 18; move++) {
            sinew_rigid target = test_shifted(start, WAYS[move % 6], move < 6 ? 0.001 : move < 12 ? 0.01 : 0.04);
            test_driven_hold(&d, target, 1);
            worst = fmax(worst, test_driven_miss(&d, target));
            CHECK(test_driven_at_rest(&d), "move %d: it still moves", move);
            assert_string_equal(test_driven_status(&d), "tracking: ");
        }
        test_driven_expect(&d, "miss", worst, 1e-5);
        sinew_rigid possible = sinew_robot_chain_pose(&d.chain, (double[]){0.3, -0.1, 0.3, 1, 0.8});
        test_driven_hold(&d, possible, 1.5);
        test_driven_expect(&d, "turn miss", test_driven_turn_miss(&d, possible), 1e-4);
        test_driven_close(&d);
    }
}

TEST(panda_comes_back_from_zeros) {
    for (int i = 0; i < 4; i++) {
        test_driven d;
        test_driven_open(&d, "panda", RATES[i / 2]);
        sinew_rigid bent = d.tip;
        test_driven_place(&d, (double[SINEW_MAX_DOF]){0});
        sinew_rigid target = i % 2 ? bent : d.tip;
        test_driven_hold(&d, target, 4);
        CHECK(d.q[3] <= d.chain.dofs[3].upper, "joint 4 is at %g", d.q[3]);
        test_driven_expect(&d, "miss", test_driven_miss(&d, target), i % 2 ? 1e-4 : 0.01);
        CHECK(test_driven_at_rest(&d), "it still moves");
        test_driven_close(&d);
    }
}

TEST(a_target_pushed_out_of_reach_and_back_causes_no_lurch) {
    for (int i = 0; i < 2 * TEST_ARM_COUNT; i++) {
        test_driven d;
        test_driven_open(&d, test_arm_names[i / 2], RATES[i % 2]);
        sinew_rigid start = d.tip;
        sinew_vec outward = sinew_vec_unit(sinew_vec_sub(start.position, d.chain.steps[0].origin.position));
        double q[SINEW_MAX_DOF];
        memcpy(q, d.q, sizeof q);
        double fastest = 0;
        double aside = 0;
        bool is_big = strcmp(d.name, BIG_ARMS[0]) == 0 || strcmp(d.name, BIG_ARMS[1]) == 0;
        for (int tick = 0; tick * d.dt < 12; tick++) {
            double time = tick * d.dt;
            test_driven_track(&d, test_shifted(start, outward, sinew_clamp(0.25 * fmin(time, 10 - time), 0, 1)));
            if (time > 1)
                fastest = fmax(fastest, d.tip_speed);
            /* Further out, the nearest point in reach is not on the line. */
            if (is_big && fabs(time - 5) > 3.8)
                aside = fmax(
                    aside, sinew_vec_length(sinew_vec_across(sinew_vec_sub(d.tip.position, start.position), outward)));
            if (tick == lround(5.9 / d.dt))
                CHECK_CONTAINS(test_driven_status(&d), "unreachable");
        }
        if (is_big)
            test_driven_expect(&d, "distance from the line", aside, 0.015);
        test_driven_expect(&d, "tip speed", fastest, 0.45);
        test_driven_expect(&d, "miss", test_driven_miss(&d, start), 1e-5);
        test_driven_expect(&d, "change of posture", furthest_joint(&d, q), d.chain.dof_count > 6 ? 0.5 : 1e-3);
        test_driven_close(&d);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_circle_that_is_set_every_tick_is_followed_within_1_mm),
        cmocka_unit_test(a_circle_that_is_set_every_16th_tick_is_followed_within_5_mm),
        cmocka_unit_test(a_circle_is_followed_at_60_hz),
        cmocka_unit_test(a_circle_that_comes_late_and_in_bunches_is_followed),
        cmocka_unit_test(a_step_is_met_in_a_second_with_no_overshoot_or_hunting),
        cmocka_unit_test(a_step_is_not_overshot_at_other_rates_and_limits),
        cmocka_unit_test(a_target_that_stops_dead_is_overshot_little),
        cmocka_unit_test(a_shaky_hand_is_not_amplified),
        cmocka_unit_test(the_tip_goes_nearly_straight_to_a_far_target),
        cmocka_unit_test(the_tip_keeps_under_its_cap),
        cmocka_unit_test(a_slow_arm_goes_as_fast_as_it_may),
        cmocka_unit_test(a_target_at_the_present_pose_causes_no_motion),
        cmocka_unit_test(singular_arms_follow_a_target_inward),
        cmocka_unit_test(a_wrist_passes_through_its_singularity),
        cmocka_unit_test(so101_follows_small_moves_with_its_position_first),
        cmocka_unit_test(panda_comes_back_from_zeros),
        cmocka_unit_test(a_target_pushed_out_of_reach_and_back_causes_no_lurch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
