#include "tests/unit/support/driven_arm.h"

#include "protocol/joint_frame.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/urdf.h"

#include <stdio.h>

test_trace test_trace_at(double position) {
    return (test_trace){{position, position, position}};
}

void test_trace_add(test_trace *trace, double position, const sinew_servo_limits *limits, double dt) {
    const double slack = 1 + 1e-6;
    const double *past = trace->past;
    double first[3] = {position - past[0], past[0] - past[1], past[1] - past[2]};
    double velocity = first[0] / dt;
    double acceleration = (first[0] - first[1]) / (dt * dt);
    double jerk = (first[0] - 2 * first[1] + first[2]) / (dt * dt * dt);
    CHECK(fabs(velocity) <= limits->velocity * slack, "velocity %.9g is over %g", velocity, limits->velocity);
    CHECK(fabs(acceleration) <= limits->acceleration * slack, "acceleration %.9g is over %g", acceleration,
          limits->acceleration);
    CHECK(fabs(jerk) <= limits->jerk * slack, "jerk %.9g is over %g", jerk, limits->jerk);
    CHECK(position >= fmin(limits->lower, past[0]) - 1e-12 && position <= fmax(limits->upper, past[0]) + 1e-12,
          "position %.17g is outside %.17g to %.17g", position, limits->lower, limits->upper);
    *trace = (test_trace){{position, past[0], past[1]}};
}

const char *const test_arm_names[TEST_ARM_COUNT] = {"builtin", "lift",  "ur5", "panda", "iiwa14",
                                                    "jaco2",   "so101", "pr2", "g1",    "go2"};

static const struct {
    const char *base, *tip;
    double bent[10];
} arms[TEST_ARM_COUNT] = {
    {"base", "tool", {0}},
    {"root", "hand", {0.3, 0, 0.1, 0.5}},
    {"base_link", "tool0", {0, -1.2, 1.5, -1.87, -1.57, 0}},
    {"panda_link0", "panda_hand_tcp", {0, -0.4, 0, -2.2, 0, 1.8, 0.785}},
    {"base_link", "tool0", {0, 0.5, 0, -1.4, 0, 1.1, 0}},
    {"j2s6s200_link_base", "j2s6s200_end_effector", {4.7, 2.9, 1.3, 4.2, 1.4, 0}},
    {"base_link", "gripper_frame_link", {0, -0.3, 0.5, 0.6, 0}},
    {"base_link", "r_gripper_tool_frame", {0.15, -0.4, 0.3, -0.8, -1.4, 0.5, -0.9, 0}},
    {"pelvis", "left_rubber_hand", {0, 0, 0, -0.2, 0.4, 0, 0.2, 0, 0, 0}},
    {"base", "FL_foot", {0, 0.8, -1.7}},
};

// clang-format off
static const char LIFT[] = TEST_ROBOT(
    TEST_LIMB("mast", "prismatic", "root", "<axis xyz='0 0 1'/>" TEST_LIMIT(0, 0.6))
    TEST_LIMB("turret", "continuous", "mast", "<origin xyz='0 0 0.2'/><axis xyz='0 0 1'/>" TEST_LIMIT(0, 0))
    TEST_LIMB("boom", "prismatic", "turret", "<origin xyz='0.2 0 0'/>" TEST_LIMIT(0, 0.3))
    TEST_LIMB("elbow", "revolute", "boom", "<origin xyz='0.1 0 0'/><axis xyz='0 1 0'/>" TEST_LIMIT(-1, 1))
    TEST_LIMB("wrist", "revolute", "elbow", "<origin xyz='0.2 0 0'/><axis xyz='0 1 0'/>" TEST_LIMIT(-2, 2)
              "<mimic joint='elbow' multiplier='-2'/>")
    TEST_LIMB("hand", "fixed", "wrist", "<origin xyz='0.1 0 0'/>"));
// clang-format on

static const sinew_rig *load(const char *name) {
    if (strcmp(name, "lift") == 0)
        return test_urdf(LIFT);
    char file[64];
    snprintf(file, sizeof file, "robots/%s.urdf", name);
    const char *path = strcmp(name, "builtin") == 0 ? SINEW_BUILTIN "arm" : test_corpus_path(file);
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(path, &(sinew_assets){0}, &err);
    CHECK(rig, "%s", err.message);
    return rig;
}

void test_driven_open(test_driven *d, const char *name, double rate) {
    int index = 0;
    while (strcmp(test_arm_names[index], name) != 0)
        index++;
    const sinew_rig *rig = load(name);
    *d = (test_driven){name, rig, .has_rotation = true, .dt = 1 / rate};
    d->chain = test_urdf_chain(rig, arms[index].base, arms[index].tip);
    assert_true(rig->robot->joint_count <= TEST_MAX_JOINTS);
    for (int i = 0; i < rig->robot->joint_count; i++) {
        d->limits[i] = sinew_servo_limits_of(rig->robot, i, 3, 10, 500);
        d->limits[i].velocity = fmin(d->limits[i].velocity, rig->robot->joints[i].velocity);
    }
    d->keep_out.base = SINEW_PLACEMENT_IDENTITY;
    d->arm = (sinew_arm){&d->chain, d->limits, .keep_out = &d->keep_out};
    test_driven_place(d, arms[index].bent);
}

void test_driven_close(test_driven *d) {
    sinew_rig_release(d->rig);
}

void test_driven_place(test_driven *d, const double *q) {
    for (int dof = 0; dof < d->chain.dof_count; dof++) {
        int joint = d->chain.dofs[dof].joint;
        d->servos[joint] = (sinew_servo){q[dof]};
        d->traces[joint] = test_trace_at(q[dof]);
    }
    d->tracker = (sinew_tracker){0};
    d->tip = sinew_robot_chain_pose(&d->chain, q);
    test_driven_observe(d);
}

void test_driven_observe(test_driven *d) {
    for (int i = 0; i < d->rig->robot->joint_count; i++)
        test_trace_add(&d->traces[i], d->servos[i].position, &d->limits[i], d->dt);
    for (int dof = 0; dof < d->chain.dof_count; dof++)
        d->q[dof] = d->servos[d->chain.dofs[dof].joint].position;
    sinew_rigid tip = sinew_robot_chain_pose(&d->chain, d->q);
    d->tip_speed = sinew_vec_distance(tip.position, d->tip.position) / d->dt;
    d->tip = tip;
}

void test_driven_track(test_driven *d, sinew_rigid target) {
    sinew_tracker_step(&d->tracker, &d->arm, d->servos, target, d->has_rotation, d->dt);
    test_driven_observe(d);
}

void test_driven_brake(test_driven *d) {
    for (int i = 0; i < d->rig->robot->joint_count; i++)
        sinew_servo_brake(&d->servos[i], d->dt);
    d->tracker = (sinew_tracker){0};
    test_driven_observe(d);
}

void test_driven_hold(test_driven *d, sinew_rigid target, double seconds) {
    for (long tick = 0; tick < lround(seconds / d->dt); tick++)
        test_driven_track(d, target);
}

bool test_driven_at_rest(const test_driven *d) {
    for (int i = 0; i < d->rig->robot->joint_count; i++) {
        const double *past = d->traces[i].past;
        if (past[0] != past[1] || past[1] != past[2] || !sinew_servo_at_rest(&d->servos[i]))
            return false;
    }
    return true;
}

double test_driven_miss(const test_driven *d, sinew_rigid target) {
    return sinew_vec_distance(d->tip.position, target.position);
}

double test_driven_turn_miss(const test_driven *d, sinew_rigid target) {
    return sinew_vec_length(sinew_quat_offset(d->tip.rotation, target.rotation));
}

void test_driven_random_joints(const test_driven *d, uint64_t *seed, double *q) {
    for (int dof = 0; dof < d->chain.dof_count; dof++) {
        const sinew_dof *range = &d->chain.dofs[dof];
        q[dof] = test_random(seed, fmax(range->lower, -2 * M_PI), fmin(range->upper, 2 * M_PI));
    }
}

const char *test_driven_status(const test_driven *d) {
    static char text[256];
    char why[200];
    sinew_arm_reason reason = sinew_tracker_reason(&d->tracker);
    sinew_arm_reason_describe(reason, d->rig, &d->chain, NULL, why, sizeof why);
    snprintf(text, sizeof text, "%s: %s", sinew_status_names[sinew_arm_status_of(reason)], why);
    return text;
}

sinew_rigid test_shifted(sinew_rigid pose, sinew_vec way, double by) {
    return (sinew_rigid){sinew_vec_step(pose.position, way, by), pose.rotation};
}

sinew_vec test_random_vec(uint64_t *seed, double size) {
    double parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = test_random(seed, -size, size);
    return sinew_vec_of(parts);
}

void test_driven_expect(const test_driven *d, const char *what, double value, double bound) {
    if (getenv("SINEW_FIGURES"))
        print_message("%s at %g Hz: %s %.3g (at most %g)\n", d->name, 1 / d->dt, what, value, bound);
    CHECK(value <= bound, "%s at %g Hz: %s is %g, over %g", d->name, 1 / d->dt, what, value, bound);
}
