#include "server/kinematics/lookout.h"

#include "tests/unit/support/driven_arm.h"

static const double RATES[] = {1000, 60};

static void keep_least(void *least, const sinew_clearance *clearance) {
    *(double *)least = fmin(*(double *)least, clearance->gap);
}

static double least_gap(const sinew_keep_out *keep_out, const sinew_robot_chain *chain, const double *q) {
    sinew_arm_shape shape;
    sinew_arm_shape_at(chain, q, &shape);
    double least = INFINITY;
    sinew_keep_out_visit(keep_out, chain, &shape, INFINITY, keep_least, &least);
    return least;
}

static sinew_collider plane_at(double height) {
    return (sinew_collider){SINEW_PLANE, {0, 0, height}, {0, 0, height}, {0, 0, 1}};
}

static sinew_collider capsule(sinew_vec start, sinew_vec end, double radius) {
    sinew_collider made = {SINEW_CAPSULE, .radius = radius};
    sinew_vec_store(start, made.start);
    sinew_vec_store(end, made.end);
    return made;
}

static void set_floor(test_driven *d, double height) {
    d->keep_out.has_floor = true;
    d->keep_out.floor = plane_at(height);
}

/* The least gap of the tip, and of points along the links if they have a radius, without the code under test. */
static double measured_gap(const test_driven *d) {
    const sinew_keep_out *keep_out = &d->keep_out;
    sinew_rigid frames[SINEW_MAX_DOF + 1];
    int tip = d->chain.step_count;
    frames[tip] = sinew_robot_chain_frames(&d->chain, d->q, frames);
    double least = INFINITY;
    for (int i = keep_out->link_radius > 0 ? 0 : 8 * tip; i <= 8 * tip; i++) {
        double point[3];
        sinew_vec_store(sinew_vec_lerp(frames[i / 8].position, frames[(i + 7) / 8].position, i % 8 / 8.0), point);
        if (keep_out->has_floor)
            least = fmin(least, sinew_collider_gap(&keep_out->floor, point).distance);
        for (int k = 0; k < keep_out->collider_count; k++)
            least = fmin(least, sinew_collider_gap(&keep_out->colliders[k], point).distance);
    }
    least -= keep_out->link_radius;
    if (keep_out->has_workspace) {
        sinew_vec above = sinew_vec_sub(d->tip.position, keep_out->workspace_min);
        sinew_vec below = sinew_vec_sub(keep_out->workspace_max, d->tip.position);
        least = fmin(least, fmin(fmin(above.x, above.y), above.z));
        least = fmin(least, fmin(fmin(below.x, below.y), below.z));
    }
    return least;
}

static void check_clear(const test_driven *d) {
    CHECK(measured_gap(d) >= 0, "%s at %g Hz is %g m inside", d->name, 1 / d->dt, -measured_gap(d));
}

static void hold_clear(test_driven *d, sinew_rigid target, double seconds) {
    for (int tick = 0; tick * d->dt < seconds; tick++) {
        test_driven_track(d, target);
        check_clear(d);
    }
}

static void move_joints(test_driven *d, const double *q) {
    sinew_servo before[TEST_MAX_JOINTS];
    memcpy(before, d->servos, sizeof before);
    sinew_servo_goal goals[SINEW_MAX_DOF];
    for (int dof = 0; dof < d->chain.dof_count; dof++)
        goals[dof] = (sinew_servo_goal){d->chain.dofs[dof].joint, q[dof]};
    sinew_servos_step(d->servos, d->limits, goals, d->chain.dof_count, INFINITY, d->dt);
    sinew_pairing cause;
    sinew_lookout_admit(&d->keep_out, &d->chain, before, d->servos, d->dt, &cause);
    d->tracker = (sinew_tracker){0};
    test_driven_observe(d);
}

TEST(the_tip_stops_at_the_floor_and_slides_along_it) {
    for (int i = 0; i < 4; i++) {
        test_driven d;
        test_driven_open(&d, i % 2 ? "panda" : "ur5", RATES[i / 2]);
        set_floor(&d, d.tip.position.z - 0.2);
        sinew_rigid under = test_shifted(d.tip, SINEW_Z, -0.25);
        hold_clear(&d, under, 1.5);
        assert_string_equal(test_driven_status(&d), "blocked: the tip is at the floor");
        test_driven_expect(&d, "gap at rest", measured_gap(&d), 0.003);
        assert_true(test_driven_at_rest(&d));

        double behind = 0;
        for (int tick = 0; tick * d.dt < 2; tick++) {
            sinew_rigid target = test_shifted(under, SINEW_Y, 0.2 * tick * d.dt);
            hold_clear(&d, target, d.dt);
            if (tick * d.dt > 0.5)
                behind = fmax(behind, fabs(target.position.y - d.tip.position.y));
        }
        test_driven_expect(&d, "lag while sliding at 0.2 m/s", behind, 0.03);
        int ticks = 0;
        for (; fabs(under.position.y - d.tip.position.y) > 1e-3 && ticks * d.dt < 10; ticks++)
            hold_clear(&d, under, d.dt);
        test_driven_expect(&d, "time to slide 0.4 m", ticks * d.dt, 2.5);
        test_driven_close(&d);
    }
}

TEST(the_tip_slides_round_a_ball) {
    for (int i = 0; i < 4; i++) {
        test_driven d;
        test_driven_open(&d, i % 2 ? "panda" : "ur5", RATES[i / 2]);
        sinew_vec centre = sinew_vec_add(d.tip.position, (sinew_vec){0.01, 0.2, -0.02});
        sinew_collider ball = capsule(centre, centre, 0.08);
        d.keep_out.colliders = &ball;
        d.keep_out.collider_count = 1;
        sinew_rigid target = test_shifted(d.tip, SINEW_Y, 0.4);
        int ticks = 0;
        for (; test_driven_miss(&d, target) > 1e-4 && ticks * d.dt < 10; ticks++)
            hold_clear(&d, target, d.dt);
        test_driven_expect(&d, "time round the ball", ticks * d.dt, 3);
        test_driven_close(&d);
    }
}

TEST(the_tip_goes_to_the_nearest_corner_of_its_workspace) {
    test_driven d;
    test_driven_open(&d, "panda", 1000);
    d.keep_out.has_workspace = true;
    d.keep_out.workspace_min = sinew_vec_sub(d.tip.position, (sinew_vec){0.1, 0.1, 0.1});
    d.keep_out.workspace_max = sinew_vec_add(d.tip.position, (sinew_vec){0.05, 0.2, 0.1});
    sinew_rigid target = test_shifted(d.tip, (sinew_vec){1, 1, 1}, 0.3);
    hold_clear(&d, target, 3);
    test_driven_expect(&d, "distance from the corner", sinew_vec_distance(d.tip.position, d.keep_out.workspace_max),
                       0.005);
    test_driven_expect(&d, "turn miss", test_driven_turn_miss(&d, target), 0.01);
    CHECK_CONTAINS(test_driven_status(&d), "blocked: the tip is at the workspace's max");
    test_driven_close(&d);
}

TEST(an_arm_leaves_what_it_starts_in_and_goes_no_deeper) {
    for (int i = 0; i < 4; i++) {
        test_driven d;
        test_driven_open(&d, "ur5", RATES[i / 2]);
        set_floor(&d, d.tip.position.z + 0.05);
        sinew_rigid start = d.tip;
        double q[SINEW_MAX_DOF];
        memcpy(q, d.q, sizeof q);
        for (int tick = 0; tick * d.dt < 2; tick++) {
            q[1] = tick * d.dt < 1 ? -0.8 : -1.6;
            if (i % 2)
                move_joints(&d, q);
            else
                test_driven_track(&d, test_shifted(start, SINEW_Z, tick * d.dt < 1 ? -0.1 : 0.1));
            CHECK(measured_gap(&d) > -0.05 - 1e-9, "it went deeper, to %g", measured_gap(&d));
        }
        CHECK(measured_gap(&d) > 0.04, "it is still at %g", measured_gap(&d));
        test_driven_close(&d);
    }
}

TEST(a_tip_that_slides_to_and_fro_never_sticks) {
    for (int i = 0; i < 2 * TEST_ARM_COUNT; i++) {
        test_driven d;
        test_driven_open(&d, test_arm_names[i / 2], RATES[i % 2]);
        sinew_rigid start = d.tip;
        double size = sinew_vec_distance(start.position, d.chain.steps[0].origin.position) / 5;
        set_floor(&d, start.position.z - size / 4);
        uint64_t seed = 1;
        double worst = 0;
        for (int leg = 0; leg < 30; leg++) {
            sinew_rigid target = test_shifted(start, test_random_vec(&seed, size), 1);
            hold_clear(&d, target, leg % 3 < 2 ? test_random(&seed, 0, 0.3) : 1.5);
            target.position.z = fmax(target.position.z, d.keep_out.floor.start[2] + 0.002);
            if (leg % 3 == 2)
                worst = fmax(worst, test_driven_miss(&d, target));
        }
        test_driven_expect(&d, "distance from the nearest free point", worst, 0.001);
        test_driven_close(&d);
    }
}

TEST(links_keep_the_arm_off_itself) {
    test_driven d;
    test_driven_open(&d, "ur5", 250);
    d.keep_out.link_radius = 0.05;
    const double folded[] = {0, -1.2, 3.1, -1.87, -1.57, 0};
    for (int tick = 0; tick < 500; tick++)
        move_joints(&d, folded);
    CHECK(d.q[2] > 2.2 && d.q[2] < 3, "the elbow is at %g", d.q[2]);
    CHECK_NEAR(least_gap(&d.keep_out, &d.chain, d.q), 0.001, 0.001);
    test_driven_hold(&d, sinew_robot_chain_pose(&d.chain, folded), 2);
    CHECK_CONTAINS(test_driven_status(&d), "\" is at link \"");
    test_driven_close(&d);
}

TEST(a_link_that_stands_in_the_floor_hinders_nothing) {
    test_driven d;
    test_driven_open(&d, "so101", 60);
    d.keep_out.link_radius = 0.01;
    set_floor(&d, d.chain.steps[0].origin.position.z - 0.005);
    sinew_rigid target = test_shifted(d.tip, (sinew_vec){0, 1, 1}, 0.05);
    test_driven_hold(&d, target, 1);
    CHECK_NEAR(test_driven_miss(&d, target), 0, 1e-5);
    test_driven_close(&d);
}

TEST(colliders_are_in_the_room) {
    test_driven d;
    test_driven_open(&d, "ur5", 60);
    /* Upright, twice the size, and 1 m up. */
    d.keep_out.base = (sinew_placement){{5, 1, 0}, {-M_SQRT1_2, 0, 0, M_SQRT1_2}, 2};
    d.keep_out.has_floor = true;
    d.keep_out.floor = (sinew_collider){SINEW_PLANE, {0, 1.2, 0}, {0, 1.2, 0}, {0, 1, 0}};
    d.keep_out.tip_radius = 0.03;
    test_driven_hold(&d, test_shifted(d.tip, SINEW_Z, -0.4), 2);
    CHECK_NEAR(d.tip.position.z, 0.1 + 0.03 + 0.002, 1e-4);
    test_driven_close(&d);
}

static void furnish(test_driven *d, sinew_collider colliders[4], bool links, uint64_t *seed) {
    double size = sinew_vec_distance(d->tip.position, d->chain.steps[0].origin.position);
    d->keep_out.link_radius = links ? size / 20 : 0;
    d->keep_out.has_workspace = true;
    d->keep_out.workspace_min = sinew_vec_step(d->tip.position, (sinew_vec){1, 1, 1}, -size);
    d->keep_out.workspace_max = sinew_vec_step(d->tip.position, (sinew_vec){1, 1, 1}, size / 2);
    set_floor(d, fmin(d->tip.position.z, d->chain.steps[0].origin.position.z) - size / 4);
    d->keep_out.colliders = colliders;
    for (int i = 0; i < 4; i++) {
        d->keep_out.collider_count = i + 1;
        do {
            sinew_vec start = sinew_vec_add(d->tip.position, test_random_vec(seed, size / 2));
            colliders[i] =
                capsule(start, sinew_vec_add(start, test_random_vec(seed, i % 2 * size)), size / (5 + 20 * i));
        } while (measured_gap(d) < size / 20);
    }
}

TEST(nothing_is_entered_by_any_targets_joint_moves_or_halts) {
    for (int i = 0; i < 4 * TEST_ARM_COUNT; i++) {
        test_driven d;
        test_driven_open(&d, test_arm_names[i / 4], RATES[i % 2]);
        uint64_t seed = (uint64_t)i;
        sinew_collider colliders[4];
        furnish(&d, colliders, i / 2 % 2, &seed);
        double nearest = INFINITY;
        double travelled = 0;
        for (int leg = 0; leg < 40; leg++) {
            double q[SINEW_MAX_DOF];
            test_driven_random_joints(&d, &seed, q);
            sinew_rigid target = sinew_robot_chain_pose(&d.chain, q);
            double kind = test_random(&seed, 0, 1);
            for (int tick = (int)(test_random(&seed, 0, 1) / d.dt); tick >= 0; tick--) {
                if (kind < 0.6)
                    test_driven_track(&d, target);
                else if (kind < 0.8)
                    move_joints(&d, q);
                else
                    test_driven_brake(&d);
                check_clear(&d);
                nearest = fmin(nearest, least_gap(&d.keep_out, &d.chain, d.q));
                travelled += d.tip_speed * d.dt;
            }
        }
        CHECK(nearest >= 0 && nearest < 0.01, "%s came within %g m", d.name, nearest);
        CHECK(travelled > 1, "%s went only %g m", d.name, travelled);
        test_driven_close(&d);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tip_stops_at_the_floor_and_slides_along_it),
        cmocka_unit_test(the_tip_slides_round_a_ball),
        cmocka_unit_test(the_tip_goes_to_the_nearest_corner_of_its_workspace),
        cmocka_unit_test(an_arm_leaves_what_it_starts_in_and_goes_no_deeper),
        cmocka_unit_test(a_tip_that_slides_to_and_fro_never_sticks),
        cmocka_unit_test(links_keep_the_arm_off_itself),
        cmocka_unit_test(a_link_that_stands_in_the_floor_hinders_nothing),
        cmocka_unit_test(colliders_are_in_the_room),
        cmocka_unit_test(nothing_is_entered_by_any_targets_joint_moves_or_halts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
