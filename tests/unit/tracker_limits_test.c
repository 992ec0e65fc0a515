/* What an arm does whatever it is asked, and what it says. */
#include "tests/unit/support/driven_arm.h"

#include <float.h>

/* A target that jumps, drifts, leaves reach, shakes and comes in bunches. */
typedef struct storm {
    uint64_t seed;
    sinew_rigid pose, sent;
    sinew_vec velocity, spin;
    double noise, silence;
} storm;

static void change_weather(storm *s, test_driven *d) {
    double q[SINEW_MAX_DOF];
    test_driven_random_joints(d, &s->seed, q);
    double kind = test_random(&s->seed, 0, 1);
    if (kind < 0.4)
        s->pose = sinew_robot_chain_pose(&d->chain, q);
    else if (kind < 0.6)
        s->pose.position = test_random_vec(&s->seed, kind < 0.43 ? 1e9 : 2);
    else
        s->pose = d->tip;
    s->velocity = test_random_vec(&s->seed, exp(test_random(&s->seed, -4, 1)));
    s->spin = test_random_vec(&s->seed, exp(test_random(&s->seed, -4, 2)));
    s->noise = test_random(&s->seed, 0, 1) < 0.2 ? 0.02 : 0;
    s->silence = test_random(&s->seed, 0, 1) < 0.5 ? 0.05 : 0;
    d->has_rotation = test_random(&s->seed, 0, 1) < 0.8;
    d->arm.max_tip_speed = test_random(&s->seed, 0, 1) < 0.2 ? 0.3 : 0;
}

/* A saved room takes no number that a float could not hold. */
static void check_can_be_saved(const test_driven *d, const char *what, const void *state, size_t size) {
    const double *numbers = state;
    for (size_t i = 0; i < size / sizeof *numbers; i++)
        CHECK(fabs(numbers[i]) <= FLT_MAX, "%s: number %zu of its %s is %g", d->name, i, what, numbers[i]);
}

static void weather(test_driven *d, long ticks) {
    storm s = {1, d->tip, d->tip};
    for (long tick = 0; tick < ticks; tick++) {
        if (test_random(&s.seed, 0, 0.7) < d->dt)
            change_weather(&s, d);
        s.pose = test_shifted(s.pose, s.velocity, d->dt);
        s.pose.rotation =
            sinew_quat_unit(sinew_quat_mul(sinew_quat_exp(sinew_vec_scale(s.spin, d->dt)), s.pose.rotation));
        if (test_random(&s.seed, 0, s.silence) < d->dt)
            s.sent = test_shifted(s.pose, test_random_vec(&s.seed, s.noise), 1);
        if (fmod((double)tick * d->dt, 5) > 4.8)
            test_driven_brake(d);
        else
            test_driven_track(d, s.sent);
        check_can_be_saved(d, "servos", d->servos, (size_t)d->rig->robot->joint_count * sizeof *d->servos);
        check_can_be_saved(d, "tracker", &d->tracker, sizeof d->tracker);
    }
}

TEST(no_limit_is_broken_by_any_targets) {
    const char *wanted = getenv("SINEW_ARM_TICKS");
    long ticks = wanted ? strtol(wanted, NULL, 10) : 20000;
    const double rates[] = {1000, 60, 1};
    for (int i = 0; i < 3 * TEST_ARM_COUNT; i++) {
        test_driven d;
        test_driven_open(&d, test_arm_names[i / 3], rates[i % 3]);
        weather(&d, i % 3 ? ticks / 20 : ticks);
        test_driven_close(&d);
    }
}

TEST(an_arm_comes_to_rest_at_any_target_that_stands) {
    for (int i = 0; i < TEST_ARM_COUNT; i++) {
        test_driven d;
        test_driven_open(&d, test_arm_names[i], 250);
        uint64_t seed = 1;
        double fastest = 0;
        int met = 0;
        for (int round = 0; round < 20; round++) {
            double q[SINEW_MAX_DOF];
            test_driven_random_joints(&d, &seed, q);
            sinew_rigid target =
                test_shifted(sinew_robot_chain_pose(&d.chain, q), test_random_vec(&seed, 1), round % 2);
            test_driven_hold(&d, target, 1);
            for (int second = 1; second < 60 && !test_driven_at_rest(&d); second++)
                test_driven_hold(&d, target, 1);
            double speed = 0;
            for (int dof = 0; dof < d.chain.dof_count; dof++)
                speed = fmax(speed, fabs(d.servos[d.chain.dofs[dof].joint].velocity));
            fastest = fmax(fastest, speed);
            bool is_met = test_driven_miss(&d, target) < 1e-3 &&
                          (d.chain.dof_count < 6 || test_driven_turn_miss(&d, target) < 1e-2);
            met += is_met;
            CHECK(is_met == (strcmp(test_driven_status(&d), "tracking: ") == 0), "%s, round %d: %g m off, and %s",
                  d.name, round, test_driven_miss(&d, target), test_driven_status(&d));
        }
        CHECK(met > 0, "%s met no target", d.name);
        test_driven_expect(&d, "joint speed after a minute", fastest, 0.005);
        test_driven_close(&d);
    }
}

/* Large turns have the joints go fast while the tip goes slowly, which is when a cap is hardest to keep. */
static double top_speed_in_wild_turns(test_driven *d, uint64_t seed) {
    sinew_rigid start = d->tip;
    double fastest = 0;
    for (int jump = 0; jump < 12; jump++) {
        sinew_rigid target = test_shifted(start, test_random_vec(&seed, 0.4), 1);
        target.rotation = sinew_quat_exp(test_random_vec(&seed, 3));
        for (int tick = 0; tick * d->dt < 0.8; tick++) {
            test_driven_track(d, target);
            fastest = fmax(fastest, d->tip_speed);
        }
    }
    return fastest;
}

TEST(the_tip_keeps_near_its_cap_in_wild_turns) {
    for (int i = 0; i < TEST_ARM_COUNT; i++) {
        test_driven d;
        test_driven_open(&d, test_arm_names[i], 250);
        d.arm.max_tip_speed = 0.25;
        double bent[SINEW_MAX_DOF];
        memcpy(bent, d.q, sizeof bent);
        double fastest = 0;
        for (uint64_t seed = 1; seed <= 6; seed++) {
            test_driven_place(&d, bent);
            fastest = fmax(fastest, top_speed_in_wild_turns(&d, seed));
        }
        test_driven_expect(&d, "tip speed over its cap", fastest / d.arm.max_tip_speed, 1.05);
        test_driven_close(&d);
    }
}

TEST(a_joint_at_its_limit_is_named) {
    test_driven d;
    test_driven_open(&d, "ur5", 1000);
    d.limits[d.chain.dofs[0].joint].upper = 0.2;
    d.limits[d.chain.dofs[0].joint].velocity = 0.2;
    d.q[0] = 0.6;
    sinew_rigid target = sinew_robot_chain_pose(&d.chain, d.q);
    test_driven_hold(&d, target, 0.2);
    assert_string_equal(test_driven_status(&d), "limited: joint \"shoulder_pan_joint\" is at its velocity limit");
    test_driven_hold(&d, target, 3);
    assert_string_equal(test_driven_status(&d), "limited: joint \"shoulder_pan_joint\" is at its upper limit");
    CHECK_NEAR(d.q[0], 0.2, 1e-9);
    test_driven_close(&d);
}

TEST(a_tool_is_brought_to_a_position_alone) {
    test_driven d;
    test_driven_open(&d, "ur5", 60);
    d.chain.end = sinew_rigid_mul(d.chain.end, (sinew_rigid){{0.05, 0, 0.2}, SINEW_NO_TURN});
    d.has_rotation = false;
    sinew_rigid target = {{0.3, 0.4, 0.3}};
    test_driven_hold(&d, target, 2);
    CHECK_NEAR(test_driven_miss(&d, target), 0, 1e-5);
    assert_true(test_driven_at_rest(&d));
    test_driven_close(&d);
}

TEST(a_continuous_wrist_turns_on_and_on) {
    test_driven d;
    test_driven_open(&d, "jaco2", 250);
    double q[SINEW_MAX_DOF];
    memcpy(q, d.q, sizeof q);
    for (int tick = 0; tick * d.dt < 30; tick++) {
        q[5] = 0.5 * tick * d.dt;
        test_driven_track(&d, sinew_robot_chain_pose(&d.chain, q));
    }
    CHECK_NEAR(d.q[5], 15, 0.01);
    test_driven_close(&d);
}

TEST(spare_joints_tend_to_the_rest_posture_as_the_tip_moves) {
    test_driven d;
    test_driven_open(&d, "iiwa14", 250);
    sinew_rigid start = d.tip;
    double bent[SINEW_MAX_DOF];
    memcpy(bent, d.q, sizeof bent);
    const double elbow_out[SINEW_MAX_DOF] = {-0.8, 0.7, 1.1, -1.4, -0.6, 1.2, 0};
    for (int leg = 0; leg < 2; leg++) {
        d.arm.rest = leg == 0 ? elbow_out : NULL;
        for (int move = 1; move <= 12; move++)
            test_driven_hold(&d, test_shifted(start, SINEW_Y, 0.2 * (move % 2)), 1);
        CHECK_NEAR(test_driven_miss(&d, start), 0, 1e-5);
        CHECK_NEAR(d.q[2], leg == 0 ? elbow_out[2] : bent[2], 0.2);
    }
    test_driven_close(&d);
}

TEST(two_arms_share_a_waist) {
    test_driven d;
    test_driven_open(&d, "g1", 1000);
    sinew_robot_chain chain;
    sinew_error err;
    assert_true(
        sinew_robot_chain_init(&chain, d.rig, d.chain.base, sinew_rig_find_bone(d.rig, "right_rubber_hand"), &err));
    sinew_arm right = {&chain, d.limits};
    sinew_tracker tracker = {0};
    double q[SINEW_MAX_DOF] = {0};
    sinew_rigid waving = sinew_robot_chain_pose(&chain, q);
    sinew_rigid still = d.tip;
    d.arm.foreign = 7;
    double worst = 0;
    double turned = 0;
    for (int tick = 0; tick < 3000; tick++) {
        sinew_rigid target = test_shifted(waving, SINEW_X, 0.06 * (1 - cos(2 * tick * d.dt)));
        sinew_tracker_step(&tracker, &right, d.servos, target, true, d.dt);
        double waist = d.servos[chain.dofs[0].joint].position;
        test_driven_track(&d, still);
        assert_true(d.q[0] == waist);
        turned = fmax(turned, fabs(waist));
        worst = fmax(worst, test_driven_miss(&d, still));
    }
    CHECK(turned > 0.03, "the waist turned only by %g", turned);
    test_driven_expect(&d, "error of the hand that holds still", worst, 0.002);
    test_driven_close(&d);
}

TEST(a_paused_tick_changes_nothing) {
    test_driven d;
    test_driven_open(&d, "panda", 60);
    sinew_rigid target = test_shifted(d.tip, SINEW_Y, 0.3);
    test_driven_hold(&d, target, 0.1);
    sinew_tracker tracker = d.tracker;
    sinew_servo servo = d.servos[0];
    sinew_tracker_step(&d.tracker, &d.arm, d.servos, d.tip, true, 0);
    sinew_servo_brake(&d.servos[0], 0);
    assert_memory_equal(&tracker, &d.tracker, sizeof tracker);
    assert_memory_equal(&servo, &d.servos[0], sizeof servo);
    test_driven_close(&d);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_limit_is_broken_by_any_targets),
        cmocka_unit_test(an_arm_comes_to_rest_at_any_target_that_stands),
        cmocka_unit_test(the_tip_keeps_near_its_cap_in_wild_turns),
        cmocka_unit_test(a_joint_at_its_limit_is_named),
        cmocka_unit_test(a_tool_is_brought_to_a_position_alone),
        cmocka_unit_test(a_continuous_wrist_turns_on_and_on),
        cmocka_unit_test(spare_joints_tend_to_the_rest_posture_as_the_tip_moves),
        cmocka_unit_test(two_arms_share_a_waist),
        cmocka_unit_test(a_paused_tick_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
