#include "server/kinematics/servo.h"

#include "server/formats/model.h"
#include "tests/unit/support/driven_arm.h"

static const double RATES[] = {1, 7, 60, 250, 1000};
static const sinew_servo_limits USUAL = {-2, 2, 3, 10, 500};

typedef struct rider {
    sinew_servo servo;
    sinew_servo_limits limits;
    test_trace trace;
    double dt;
} rider;

static rider rider_at(double position, sinew_servo_limits limits, double rate) {
    return (rider){{position}, limits, test_trace_at(position), 1 / rate};
}

static rider random_rider(uint64_t *seed) {
    sinew_servo_limits limits = {test_random(seed, -6, -0.01), test_random(seed, 0.01, 6)};
    limits.velocity = exp(test_random(seed, -1, 2));
    limits.acceleration = exp(test_random(seed, 0, 4));
    limits.jerk = exp(test_random(seed, 1, 9));
    return rider_at(0, limits, RATES[(int)test_random(seed, 0, 5)]);
}

static void step(rider *r, double goal, double velocity) {
    sinew_servos_step(&r->servo, &r->limits, &(sinew_servo_goal){0, goal, velocity}, 1, INFINITY, r->dt);
}

static void go(rider *r, double goal, double velocity) {
    step(r, goal, velocity);
    test_trace_add(&r->trace, r->servo.position, &r->limits, r->dt);
}

static void brake(rider *r) {
    sinew_servo_brake(&r->servo, r->dt);
    test_trace_add(&r->trace, r->servo.position, &r->limits, r->dt);
}

static void shake(rider *r, uint64_t *seed) {
    for (int leg = 0; leg < 8; leg++) {
        double goal = test_random(seed, -8, 8);
        double velocity = leg % 2 ? test_random(seed, -5, 5) : 0;
        bool brakes = test_random(seed, 0, 1) < 0.2;
        int ticks = 1 + (int)(exp(test_random(seed, -6, 0.5)) / r->dt);
        for (int tick = 0; tick < ticks; tick++) {
            if (brakes)
                brake(r);
            else
                go(r, goal + velocity * tick * r->dt, velocity);
        }
    }
}

/* The least time from rest to rest, in continuous time. */
static double least_time(double distance, const sinew_servo_limits *limits) {
    double low = 0;
    double high = limits->velocity;
    double rise = 0;
    for (int i = 0; i < 60; i++) {
        double peak = (low + high) / 2;
        double acceleration = fmin(limits->acceleration, sqrt(peak * limits->jerk));
        rise = peak / acceleration + acceleration / limits->jerk;
        *(peak * rise < distance ? &low : &high) = peak;
    }
    return rise + distance / high;
}

TEST(a_goal_is_met_exactly_in_the_least_time_with_no_overshoot) {
    for (uint64_t round = 1; round <= 400; round++) {
        uint64_t seed = round;
        rider r = random_rider(&seed);
        double goal = round % 3 ? r.limits.upper * exp(test_random(&seed, -12, 0)) : r.limits.upper;
        double allowed = least_time(goal, &r.limits) + 4 * r.dt;
        for (int tick = 0; tick * r.dt < allowed; tick++) {
            double before = r.servo.position;
            go(&r, goal, 0);
            CHECK(r.servo.position >= before && r.servo.position <= goal, "round %d: it hunts", (int)round);
        }
        CHECK(r.servo.position == goal && sinew_servo_at_rest(&r.servo), "round %d: %g off, at %g a second", (int)round,
              r.servo.position - goal, r.servo.velocity);
    }
}

TEST(no_limit_is_broken_and_a_goal_is_met_from_any_motion) {
    for (uint64_t round = 1; round <= 400; round++) {
        uint64_t seed = round;
        rider r = random_rider(&seed);
        shake(&r, &seed);
        double goal = test_random(&seed, r.limits.lower, r.limits.upper);
        for (int tick = 0; r.servo.position != goal || !sinew_servo_at_rest(&r.servo); tick++) {
            CHECK(tick * r.dt < 60, "round %d: it never settles", (int)round);
            go(&r, goal, 0);
        }
    }
}

TEST(a_stop_goes_as_it_was_foreseen) {
    for (uint64_t round = 1; round <= 1000; round++) {
        uint64_t seed = round;
        rider r = random_rider(&seed);
        shake(&r, &seed);
        double start = r.servo.position;
        sinew_braking plan = sinew_servo_braking(&r.servo, r.dt);
        double detour = 0;
        for (int tick = 1; tick <= (int)plan.ticks + 1; tick++) {
            brake(&r);
            double gone = r.servo.position - start;
            CHECK_NEAR(gone, sinew_braking_distance_at(&plan, tick), 1e-11);
            if (gone * plan.phases[0].jerk > 0 && fabs(gone) > fabs(detour))
                detour = gone;
        }
        CHECK(sinew_servo_at_rest(&r.servo), "round %d: it is not at rest", (int)round);
        CHECK_NEAR(sinew_braking_detour(&plan), detour, 1e-11);
    }
}

TEST(braking_from_full_speed_takes_the_least_time) {
    rider r = rider_at(-2, USUAL, 1000);
    for (int tick = 0; tick < 500; tick++)
        go(&r, 2, 0);
    CHECK_NEAR(r.servo.velocity, 3, 1e-9);
    int ticks = 0;
    for (; !sinew_servo_at_rest(&r.servo); ticks++)
        brake(&r);
    CHECK_NEAR(ticks * r.dt, 3.0 / 10 + 10.0 / 500, 0.0011);
}

TEST(a_moving_goal_is_caught_and_kept) {
    rider r = rider_at(0, USUAL, 1000);
    for (int tick = 1; tick <= 1000; tick++)
        go(&r, 0.2 + tick * r.dt, 1);
    CHECK_NEAR(r.servo.position, 1.2, 1e-9);
}

TEST(a_joint_outside_its_limits_holds_and_then_comes_back) {
    rider r = rider_at(2.5, USUAL, 1000);
    brake(&r);
    assert_true(r.servo.position == 2.5);
    for (int tick = 0; tick < 600; tick++)
        go(&r, 3, 0);
    assert_true(r.servo.position == 2 && sinew_servo_at_rest(&r.servo));
}

TEST(lowered_limits_are_met_at_once) {
    rider r = rider_at(-2, USUAL, 1000);
    for (int tick = 0; tick < 250; tick++)
        go(&r, 2, 0);
    r.limits.acceleration = 4;
    for (int tick = 0; tick < 13; tick++) {
        step(&r, 2, 0);
        test_trace_add(&r.trace, r.servo.position, &USUAL, r.dt);
    }
    for (int tick = 0; tick < 200; tick++)
        go(&r, 2, 0);
    CHECK_NEAR(r.servo.velocity, 3, 1e-9);
    r.limits.velocity = 1;
    for (int tick = 0; tick < 509; tick++)
        step(&r, 2, 0);
    CHECK_NEAR(r.servo.velocity, 1, 1e-9);
}

TEST(changing_limits_never_takes_a_joint_out_of_its_range) {
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        rider r = random_rider(&seed);
        sinew_servo_limits widest = r.limits;
        for (int leg = 0; leg < 12; leg++) {
            r.limits.velocity = widest.velocity * test_random(&seed, 0.1, 1);
            r.limits.acceleration = widest.acceleration * test_random(&seed, 0.05, 1);
            r.limits.jerk = widest.jerk * test_random(&seed, 0.02, 1);
            double goal = test_random(&seed, -20, 20);
            for (int tick = (int)(test_random(&seed, 0, 1.5) / r.dt); tick >= 0; tick--) {
                step(&r, goal, 0);
                test_trace_add(&r.trace, r.servo.position, &widest, r.dt);
            }
        }
    }
}

TEST(a_continuous_joint_goes_the_short_way) {
    rider r = rider_at(3, (sinew_servo_limits){-INFINITY, INFINITY, 3, 10, 500}, 60);
    for (int tick = 0; tick < 60; tick++)
        go(&r, -3, 0);
    CHECK_NEAR(r.servo.position, 2 * M_PI - 3, 1e-12);
    assert_true(sinew_servo_at_rest(&r.servo));
}

TEST(joints_go_in_a_straight_line_and_arrive_together) {
    for (uint64_t round = 1; round <= 100; round++) {
        uint64_t seed = round;
        double dt = 1 / RATES[round % 5];
        sinew_servo servos[4] = {0};
        test_trace traces[4] = {0};
        sinew_servo_limits limits[4];
        sinew_servo_goal goals[4];
        for (int i = 0; i < 4; i++) {
            limits[i] = (sinew_servo_limits){-2, 2, test_random(&seed, 0.5, 3), test_random(&seed, 2, 20),
                                             test_random(&seed, 50, 1000)};
            goals[i] = (sinew_servo_goal){i, test_random(&seed, -2, 2)};
        }
        for (int tick = 0; tick * dt < 8; tick++) {
            sinew_servos_step(servos, limits, goals, 4, INFINITY, dt);
            for (int i = 0; i < 4; i++) {
                test_trace_add(&traces[i], servos[i].position, &limits[i], dt);
                CHECK_NEAR(servos[i].position / goals[i].position, servos[0].position / goals[0].position, 1e-6);
            }
        }
        for (int i = 0; i < 4; i++)
            CHECK(servos[i].position == goals[i].position && sinew_servo_at_rest(&servos[i]), "round %d", (int)round);
    }
}

TEST(a_geared_mimic_keeps_the_limits_too) {
    static const char urdf[] =
        "<robot><link name='a'/><link name='b'/><link name='c'/>"
        "<joint name='j' type='revolute'><parent link='a'/><child link='b'/><limit lower='-1' upper='1'/></joint>"
        "<joint name='k' type='continuous'><parent link='b'/><child link='c'/><mimic joint='j' "
        "multiplier='-4'/></joint>"
        "</robot>";
    sinew_rig_source source;
    sinew_error err;
    CHECK(sinew_model_read_bytes(urdf, sizeof urdf - 1, &source, &err), "%s", err.message);
    rider r = rider_at(0, sinew_servo_limits_of(source.robot, 0, 3, 10, 500), 1000);
    sinew_rig_source_free(&source);
    test_trace mimic = test_trace_at(0);
    for (int tick = 0; tick < 2000; tick++) {
        go(&r, 1, 0);
        test_trace_add(&mimic, -4 * r.servo.position, &(sinew_servo_limits){-4, 4, 3, 10, 500}, r.dt);
    }
    assert_true(r.servo.position == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_goal_is_met_exactly_in_the_least_time_with_no_overshoot),
        cmocka_unit_test(no_limit_is_broken_and_a_goal_is_met_from_any_motion),
        cmocka_unit_test(a_stop_goes_as_it_was_foreseen),
        cmocka_unit_test(braking_from_full_speed_takes_the_least_time),
        cmocka_unit_test(a_moving_goal_is_caught_and_kept),
        cmocka_unit_test(a_joint_outside_its_limits_holds_and_then_comes_back),
        cmocka_unit_test(lowered_limits_are_met_at_once),
        cmocka_unit_test(changing_limits_never_takes_a_joint_out_of_its_range),
        cmocka_unit_test(a_continuous_joint_goes_the_short_way),
        cmocka_unit_test(joints_go_in_a_straight_line_and_arrive_together),
        cmocka_unit_test(a_geared_mimic_keeps_the_limits_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
