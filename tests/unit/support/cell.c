#include "tests/unit/support/cell.h"

#include <stdio.h>

#include "server/kinematics/robot.h"
#include "tests/unit/support/check.h"

static const double rate = 1000;
static const double slack = 1 + 1e-6;
static const uint64_t watcher = 99;

void test_cell_open(test_cell *c, const char *path) {
    *c = (test_cell){test_room_open(rate), .max_velocity = 3, .max_acceleration = 10, .max_jerk = 500};
    test_add_model(&c->t, "r", path);
    c->robot = test_actor(&c->t, "r")->pose.rig->robot;
    assert_true(c->robot->joint_count <= TEST_MAX_JOINTS);
    c->t.caller = watcher;
    test_call(&c->t, "stream.open", "{'space':'joint'}");
    c->t.caller = 1;
}

void test_cell_open_arm(test_cell *c, const char *settings) {
    test_cell_open(c, "builtin:arm");
    test_call(&c->t, "solver.add", "{'actor':'r','solver':'arm','type':'arm','tip':'tool','target':'hand'%s}",
              settings);
    test_cell_step(c, 1);
}

static void check_joint(const test_cell *c, int index) {
    const sinew_joint *joint = &c->robot->joints[index];
    double now = c->commanded[index];
    double before = c->past[0][index];
    double steps[] = {now - before, before - c->past[1][index], c->past[1][index] - c->past[2][index]};
    double velocity = steps[0] * rate;
    double acceleration = (steps[0] - steps[1]) * rate * rate;
    double jerk = (steps[0] - 2 * steps[1] + steps[2]) * rate * rate * rate;
    unsigned long long tick = c->t.room->tick;
    CHECK(fabs(velocity) <= fmin(c->max_velocity, joint->velocity) * slack, "tick %llu: %s moves at %.9g", tick,
          joint->name, velocity);
    CHECK(fabs(acceleration) <= c->max_acceleration * slack, "tick %llu: %s accelerates at %.9g", tick, joint->name,
          acceleration);
    CHECK(fabs(jerk) <= c->max_jerk * slack, "tick %llu: %s has a jerk of %.9g", tick, joint->name, jerk);
    CHECK(now >= fmin(joint->lower, before) - 1e-12 && now <= fmax(joint->upper, before) + 1e-12,
          "tick %llu: %s goes out to %.17g", tick, joint->name, now);
    CHECK_NEAR(c->velocity[index], velocity, 1e-9);
}

static void read_frame(test_cell *c, const sinew_buffer *bytes) {
    sinew_error err;
    sinew_joint_view view;
    const sinew_joint_header *frame = sinew_joint_frame_check(bytes->data, bytes->size, &err);
    CHECK(frame, "%s", err.message);
    if (!sinew_joint_frame_robot(frame, 0, &view))
        return;
    bool jumped = !c->has_past || view.robot->jumps != c->state.jumps;
    c->state = *view.robot;
    c->has_past = true;
    memcpy(c->arms, view.arms, (view.robot->arm_count < 2 ? view.robot->arm_count : 2) * sizeof *c->arms);
    for (int i = 0; i < c->robot->joint_count; i++) {
        /* A joint that was placed was at rest there a tick ago. */
        double placed = view.commanded[i] - view.velocity[i] / rate;
        bool anew = isnan(c->commanded[i]) || (jumped && fabs(placed - c->commanded[i]) > 1e-12) ||
                    (jumped && view.velocity[i] == 0);
        c->past[2][i] = anew ? placed : c->past[1][i];
        c->past[1][i] = anew ? placed : c->past[0][i];
        c->past[0][i] = anew ? placed : c->commanded[i];
        c->commanded[i] = view.commanded[i];
        c->velocity[i] = view.velocity[i];
        if (!isnan(c->commanded[i]))
            check_joint(c, i);
    }
}

void test_cell_step(test_cell *c, int ticks) {
    sinew_outbox *outbox = &c->t.room->outbox;
    for (int tick = 0; tick < ticks; tick++) {
        sinew_room_tick(c->t.room, true);
        for (size_t i = 0; i < outbox->count; i++) {
            if (outbox->posts[i].kind == SINEW_POST_FRAME)
                read_frame(c, &outbox->posts[i].blob->bytes);
        }
        sinew_outbox_clear(outbox);
    }
}

void test_cell_drive(test_cell *c, test_point position, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        if (tick % 10 == 0)
            test_set_target(&c->t, "hand", position);
        test_cell_step(c, 1);
    }
}

bool test_cell_is_moving(const test_cell *c) {
    bool moves = false;
    for (int i = 0; i < c->robot->joint_count; i++)
        moves |= fabs(c->velocity[i]) > 0;
    return moves;
}

void test_cell_expect_rest(test_cell *c) {
    double fastest = 0;
    for (int i = 0; i < c->robot->joint_count; i++)
        fastest = fmax(fastest, fabs(c->velocity[i]));
    /* It may first have to take back a full acceleration. */
    double seconds = fastest / c->max_acceleration + 3 * c->max_acceleration / c->max_jerk;
    test_cell_step(c, (int)(seconds * rate) + 3);
    for (int tick = 0; tick < 50; tick++) {
        CHECK(!test_cell_is_moving(c), "it still moves, as %s", test_cell_condition(c));
        test_cell_step(c, 1);
    }
}

int test_cell_joint(const test_cell *c, const char *name) {
    int joint = sinew_robot_find_joint(c->robot, name);
    CHECK(joint >= 0, "no joint is called %s", name);
    return joint;
}

test_point test_cell_tool(const test_cell *c, int arm) {
    const double *position = c->arms[arm].position;
    return (test_point){{position[0], position[1], position[2]}};
}

const char *test_cell_condition(const test_cell *c) {
    static char text[64];
    snprintf(text, sizeof text, "%s %s", sinew_status_name(c->arms[0].status), sinew_reason_name(c->arms[0].reason));
    return text;
}

void test_cell_leave(test_cell *c, uint64_t client, bool over_http) {
    uint64_t caller = c->t.caller;
    c->t.caller = client;
    test_call(&c->t, "client.leave", "{'fleeting':%s}", over_http ? "true" : "false");
    c->t.caller = caller;
}
