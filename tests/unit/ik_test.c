#include "server/kinematics/ik.h"

#include "protocol/memory.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/urdf.h"

#define ABOUT_Z(x) "<origin xyz='" #x " 0 0'/><axis xyz='0 0 1'/>"

/* The leader of "copy" is on a side branch, "echo" mimics a joint of the chain, and "stand" is a base to one side. */
static const char tangle[] = TEST_ROBOT(
    TEST_LIMB("stand", "fixed", "root", "<origin xyz='0.1 0.2 0.3' rpy='1 2 3'/>")
        TEST_LIMB("motor", "revolute", "root", TEST_LIMIT(-2, 2)) TEST_LIMB("lift", "prismatic", "root",
                                                                            "<axis xyz='0 1 2'/>" TEST_LIMIT(-0.2, 0.4))
            TEST_LIMB("pan", "continuous", "lift", "<axis xyz='0 0 -1'/>") TEST_LIMB(
                "copy", "revolute", "pan",
                "<origin xyz='0.3 0 0' rpy='0.2 0 1'/><mimic joint='motor' multiplier='-0.5' offset='0.3'/>" TEST_LIMIT(
                    -3, 3)) TEST_LIMB("elbow", "revolute", "copy", ABOUT_Z(0.3) TEST_LIMIT(-2, 1))
                TEST_LIMB("echo", "prismatic", "elbow",
                          "<mimic joint='elbow' multiplier='0.1' offset='0.3'/>" TEST_LIMIT(0, 1))
                    TEST_LIMB("tip", "fixed", "echo", "<origin xyz='0.1 0.1 0' rpy='0 1 0'/>"));

static sinew_ik ik_of(const sinew_rig *rig, const char *base, const char *tip) {
    sinew_robot_chain chain = test_urdf_chain(rig, base, tip);
    sinew_ik ik;
    sinew_ik_init(&ik, &chain);
    return ik;
}

static const sinew_rig *load(const char *path) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(path, NULL, &err);
    CHECK(rig, "%s", err.message);
    return rig;
}

/* Each is on a limit with the chance `on_limit`. */
static void draw_joints(const sinew_robot_chain *chain, uint64_t *seed, double on_limit, double *q) {
    for (int i = 0; i < chain->dof_count; i++) {
        double lower = fmax(chain->dofs[i].lower, -7);
        double upper = fmin(chain->dofs[i].upper, 7);
        double beyond = (upper - lower) * on_limit / 2 / (1 - on_limit);
        q[i] = sinew_clamp(test_random(seed, lower - beyond, upper + beyond), lower, upper);
    }
}

/* By the whole robot's kinematics, and not the chain's. */
static sinew_rigid tip_of(const sinew_rig *rig, const sinew_robot_chain *chain, const double *q) {
    double values[100] = {0};
    sinew_robot_chain_scatter(chain, q, values);
    return sinew_rigid_mul(sinew_rigid_undo(sinew_robot_link_pose(rig->robot, values, chain->base)),
                           sinew_robot_link_pose(rig->robot, values, chain->tip));
}

/* Checks what must hold of any answer. */
static sinew_ik_answer solve(const sinew_rig *rig, const sinew_ik *ik, sinew_ik_goal goal, const double *seed) {
    sinew_ik_answer answer;
    sinew_ik_solve(ik, &goal, seed, &answer);
    for (int i = 0; i < ik->chain.dof_count; i++)
        CHECK(answer.q[i] >= ik->chain.dofs[i].lower && answer.q[i] <= ik->chain.dofs[i].upper, "joint %d is outside",
              i);
    sinew_rigid tip = tip_of(rig, &ik->chain, answer.q);
    double distance = sinew_vec_distance(tip.position, goal.pose.position);
    double angle = goal.position_only ? 0 : sinew_vec_length(sinew_quat_offset(tip.rotation, goal.pose.rotation));
    CHECK_NEAR(answer.position_error, distance, 1e-12 * (1 + distance));
    CHECK_NEAR(answer.rotation_error, angle, 1e-12);
    CHECK(answer.solved == (distance <= 1e-5 && angle <= 1e-5), "`solved` is untrue");
    return answer;
}

static double largest_gap(const sinew_ik *ik, const double *a, const double *b) {
    double gap = 0;
    for (int i = 0; i < ik->chain.dof_count; i++)
        gap = fmax(gap, fabs(a[i] - b[i]));
    return gap;
}

static void check_chain(const sinew_rig *rig, const char *base, const char *tip) {
    enum {
        POSES = 1000
    };
    sinew_ik ik = ik_of(rig, base, tip);
    const sinew_ik_kernels *sets[] = {ik.kernels, &sinew_ik_kernels_baseline};
    uint64_t random = 1;
    int strays = 0;
    for (int pose = 0; pose < POSES; pose++) {
        double q[SINEW_MAX_DOF];
        double seed[SINEW_MAX_DOF];
        ik.kernels = sets[pose % 2];
        draw_joints(&ik.chain, &random, pose % 5 == 0 ? 0.3 : 0, q);
        sinew_ik_goal goal = {tip_of(rig, &ik.chain, q), .position_only = pose % 3 == 0};
        sinew_ik_answer answer = solve(rig, &ik, goal, NULL);
        CHECK(answer.solved, "%s: pose %d is not solved", tip, pose);
        CHECK(largest_gap(&ik, solve(rig, &ik, goal, NULL).q, answer.q) == 0, "%s: pose %d is not repeated", tip, pose);
        CHECK(largest_gap(&ik, solve(rig, &ik, goal, q).q, q) < 1e-15, "%s: pose %d left a seed that solves it", tip,
              pose);
        for (int i = 0; i < ik.chain.dof_count; i++)
            seed[i] = q[i] + test_random(&random, -0.1, 0.1);
        strays += largest_gap(&ik, solve(rig, &ik, goal, seed).q, seed) > 0.5;
    }
    CHECK(strays <= POSES / 200, "%s: %d answers are far from a seed that was near one", tip, strays);
    sinew_rig_release(rig);
}

TEST(reachable_poses_are_solved_repeatably_and_near_the_seed) {
    check_chain(load("builtin:arm"), "base", "tool");
}

TEST(so_are_those_of_real_robots) {
    static const char *const chains[][3] = {
        {"robots/ur5.urdf", "base", "tool0"},
        {"robots/panda.urdf", "panda_link0", "panda_rightfinger"},
        {"robots/iiwa14.urdf", "base_link", "tool0"},
        {"robots/jaco2.urdf", "j2s6s200_link_base", "j2s6s200_end_effector"},
        {"robots/so101.urdf", "base_link", "gripper_frame_link"},
        {"robots/pr2.urdf", "base_link", "r_gripper_r_finger_tip_link"},
        {"robots/g1.urdf", "pelvis", "left_rubber_hand"},
        {"robots/go2.urdf", "base", "FL_foot"},
    };
    for (size_t i = 0; i < SINEW_COUNT(chains); i++)
        check_chain(load(test_corpus_path(chains[i][0])), chains[i][1], chains[i][2]);
}

TEST(so_are_those_with_mimics_and_a_base_to_one_side) {
    check_chain(test_urdf(tangle), "stand", "tip");
}

TEST(the_jacobian_is_the_slope_of_the_pose) {
    const sinew_rig *rig = test_urdf(tangle);
    sinew_robot_chain chain = test_urdf_chain(rig, "stand", "tip");
    assert_int_equal(chain.dof_count, 4);
    double q[SINEW_MAX_DOF] = {0.1, -2, 0.7, 0.4};
    sinew_jacobian_column columns[SINEW_MAX_DOF];
    sinew_rigid before = sinew_robot_chain_jacobian(&chain, q, columns);
    for (int i = 0; i < chain.dof_count; i++) {
        q[i] += 1e-7;
        sinew_rigid after = tip_of(rig, &chain, q);
        q[i] -= 1e-7;
        sinew_vec moved = sinew_vec_scale(sinew_vec_sub(after.position, before.position), 1e7);
        sinew_vec turned = sinew_vec_scale(sinew_quat_offset(before.rotation, after.rotation), 1e7);
        CHECK_NEAR(sinew_vec_distance(columns[i].linear, moved), 0, 1e-6);
        CHECK_NEAR(sinew_vec_distance(columns[i].angular, turned), 0, 1e-6);
    }
    sinew_rig_release(rig);
}

TEST(a_base_that_a_joint_moves_is_refused) {
    const sinew_rig *rig = test_urdf(tangle);
    sinew_robot_chain chain;
    sinew_error err;
    assert_false(
        sinew_robot_chain_init(&chain, rig, sinew_rig_find_bone(rig, "motor"), sinew_rig_find_bone(rig, "tip"), &err));
    CHECK_CONTAINS(err.message, "joint \"motor\" moves it");
    assert_false(sinew_robot_chain_init(&chain, rig, 0, sinew_rig_find_bone(rig, "stand"), &err));
    CHECK_CONTAINS(err.message, "no joint moves");
    sinew_rig_release(rig);
}

TEST(a_turn_is_taken_the_short_way_that_the_limits_allow) {
    const sinew_rig *rig = test_urdf(TEST_ROBOT(TEST_LIMB("endless", "continuous", "root", ABOUT_Z(0)) TEST_LIMB(
        "wide", "revolute", "root", ABOUT_Z(0) TEST_LIMIT(-7, 7))));
    static const struct {
        const char *tip;
        double seed, angle, expected;
    } cases[] = {
        {"endless", 3, -3, 2 * M_PI - 3},  {"endless", 1000, 0, 318 * M_PI},
        {"wide", -6, 0.5, 0.5 - 2 * M_PI}, {"wide", 6.9, 1, 1},
        {"wide", 50, 0.5, 0.5 + 2 * M_PI},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_ik ik = ik_of(rig, "root", cases[i].tip);
        sinew_ik_goal goal = {{.rotation = sinew_quat_about(SINEW_Z, cases[i].angle)}};
        CHECK_NEAR(solve(rig, &ik, goal, &cases[i].seed).q[0], cases[i].expected, 1e-5);
    }
    sinew_rig_release(rig);
}

TEST(a_pose_out_of_reach_gets_the_nearest) {
    const sinew_rig *rig = load("builtin:arm");
    sinew_ik ik = ik_of(rig, "base", "tool");
    const sinew_vec shoulder = {0, 0, 0.2};
    const double reach = 0.38 + 0.36 + 0.185;
    static const double gaps[] = {1e-4, 0.01, 0.3, 5, 1e6};
    uint64_t random = 1;
    for (int round = 0; round < 20; round++) {
        double gap = gaps[round % SINEW_COUNT(gaps)];
        sinew_vec way = {test_random(&random, -1, 1), test_random(&random, -1, 1), test_random(&random, 0, 1)};
        sinew_ik_goal goal = {{sinew_vec_step(shoulder, sinew_vec_unit(way), reach + gap), SINEW_NO_TURN}, true};
        CHECK_NEAR(solve(rig, &ik, goal, NULL).position_error, gap, 2e-5);
        /* With a rotation too, the position gives way only a little. */
        goal.position_only = false;
        CHECK_NEAR(solve(rig, &ik, goal, NULL).position_error, gap, 0.1);
    }
    sinew_rig_release(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reachable_poses_are_solved_repeatably_and_near_the_seed),
        cmocka_unit_test(so_are_those_of_real_robots),
        cmocka_unit_test(so_are_those_with_mimics_and_a_base_to_one_side),
        cmocka_unit_test(the_jacobian_is_the_slope_of_the_pose),
        cmocka_unit_test(a_base_that_a_joint_moves_is_refused),
        cmocka_unit_test(a_turn_is_taken_the_short_way_that_the_limits_allow),
        cmocka_unit_test(a_pose_out_of_reach_gets_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
