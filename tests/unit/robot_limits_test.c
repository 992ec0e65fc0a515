/* Whatever clients do to an arm, its streamed positions keep to the limits. SINEW_TICKS=1000000 is the full run. */
#include <stdio.h>

#include "protocol/memory.h"
#include "server/kinematics/robot.h"
#include "tests/unit/support/cell.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"

typedef struct trial {
    test_cell c;
    const char *base, *tip;
    uint64_t seed;
    unsigned statuses; /* a bit for each that was seen */
} trial;

static bool one_in(trial *t, int odds) {
    return test_random(&t->seed, 0, odds) < 1;
}

static double random_value(trial *t, const sinew_joint *joint) {
    return test_random(&t->seed, fmax(joint->lower, -4), fmin(joint->upper, 4));
}

/* Of the tip at random joints, in the robot's own axes. */
static sinew_rigid random_pose(trial *t) {
    double values[TEST_MAX_JOINTS];
    for (int i = 0; i < t->c.robot->joint_count; i++)
        values[i] = random_value(t, &t->c.robot->joints[i]);
    return sinew_robot_link_pose(t->c.robot, values, sinew_rig_find_bone(test_actor(&t->c.t, "r")->pose.rig, t->tip));
}

static void set_target(trial *t, sinew_rigid pose, bool turns) {
    cJSON *params = test_json("{'target':'hand','frame':{'actor':'r'}}");
    cJSON_AddItemToObject(params, "position", cJSON_CreateDoubleArray(&pose.position.x, 3));
    cJSON_AddItemToObject(params, "rotation",
                          turns ? cJSON_CreateDoubleArray(&pose.rotation.v.x, 4) : cJSON_CreateNull());
    test_call_json(&t->c.t, "target.set", params);
}

/* A target that glides or jumps, within reach or beyond, and is sent evenly, in bunches or hardly at all. */
static void chase(trial *t) {
    sinew_rigid from = random_pose(t);
    sinew_rigid to = random_pose(t);
    if (one_in(t, 4))
        to.position = sinew_vec_scale(to.position, pow(10, test_random(&t->seed, 0, 3)));
    bool glides = one_in(t, 2);
    bool turns = !one_in(t, 4);
    int gap = (int)pow(2, test_random(&t->seed, 0, 8.5));
    int ticks = (int)test_random(&t->seed, 20, 1200);
    for (int tick = 0; tick < ticks; tick++) {
        for (int bunch = tick == 0 || one_in(t, gap) ? 1 + 4 * one_in(t, 8) : 0; bunch > 0; bunch--) {
            double share = glides ? (double)(tick - bunch) / ticks : 1;
            set_target(t,
                       (sinew_rigid){sinew_vec_lerp(from.position, to.position, share),
                                     sinew_quat_slerp(from.rotation, to.rotation, share)},
                       turns);
        }
        test_cell_step(&t->c, 1);
        t->statuses |= 1U << t->c.arms[0].status;
    }
}

static void add_arm(trial *t) {
    test_call(&t->c.t, "solver.add", "{'actor':'r','solver':'arm','type':'arm','base':'%s','tip':'%s','target':'hand'}",
              t->base, t->tip);
}

static void move_joints(trial *t) {
    cJSON *params = test_json("{'actor':'r'}");
    cJSON *joints = cJSON_AddObjectToObject(params, "joints");
    for (int i = 0; i < t->c.robot->joint_count; i++) {
        if (t->c.robot->joints[i].leader < 0 && one_in(t, 2))
            cJSON_AddNumberToObject(joints, t->c.robot->joints[i].name, 1.2 * random_value(t, &t->c.robot->joints[i]));
    }
    test_call_json(&t->c.t, "joint.move", params);
}

static void disturb(trial *t) {
    /* A call, and what undoes it. */
    static const char *const calls[][4] = {
        {"room.pause", "{}", "room.resume", "{}"},
        {"robot.stop", "{}", "robot.reset", "{}"},
        {"client.leave", "{}", "room.overloaded", "{}"},
        {"actor.set", "{'actor':'r','position':[1,0,0]}", "actor.set",
         "{'actor':'r','position':[0,0,0],'teleport':true}"},
        {"solver.set", "{'actor':'r','solver':'arm','weight':0}", "solver.set",
         "{'actor':'r','solver':'arm','weight':1}"},
        {"solver.set", "{'actor':'r','solver':'arm','max_velocity':0.3,'max_acceleration':1,'max_jerk':10}",
         "solver.set", "{'actor':'r','solver':'arm','max_velocity':null,'max_acceleration':null,'max_jerk':null}"},
        {"solver.set", "{'actor':'r','solver':'arm','floor':0.1,'link_radius':0.02,'tool':{'position':[0,0,0.1]}}",
         "solver.set", "{'actor':'r','solver':'arm','floor':null,'link_radius':null,'tool':null}"},
    };
    size_t choice = (size_t)test_random(&t->seed, 0, (int)SINEW_COUNT(calls) + 2);
    int ticks = (int)test_random(&t->seed, 0, 200);
    if (choice < SINEW_COUNT(calls)) {
        test_call(&t->c.t, calls[choice][0], "%s", calls[choice][1]);
        if (strcmp(calls[choice][0], "solver.set") == 0)
            chase(t);
        test_cell_step(&t->c, ticks);
        test_call(&t->c.t, calls[choice][2], "%s", calls[choice][3]);
    } else if (choice == SINEW_COUNT(calls)) {
        test_call(&t->c.t, "solver.remove", "{'actor':'r','solver':'arm'}");
        test_cell_step(&t->c, ticks);
        add_arm(t);
    } else if (t->c.arms[0].status != SINEW_STATUS_HALTED) {
        move_joints(t);
        test_cell_step(&t->c, 3 * ticks);
    }
}

static void run(const char *path, const char *base, const char *tip) {
    trial t = {.base = base, .tip = tip, .seed = 1};
    const char *wanted = getenv("SINEW_TICKS");
    uint64_t ticks = wanted ? strtoull(wanted, NULL, 10) : 20000;
    test_cell_open(&t.c, path);
    add_arm(&t);
    test_cell_step(&t.c, 1);
    uint32_t jumps = t.c.state.jumps;
    while (t.c.t.room->tick < ticks) {
        chase(&t);
        if (one_in(&t, 2))
            disturb(&t);
    }
    assert_int_equal(t.c.state.jumps, jumps);
    assert_int_equal(t.c.t.room->resets, 0);
    unsigned expected = 1U << SINEW_STATUS_LIMITED | 1U << SINEW_STATUS_UNREACHABLE | 1U << SINEW_STATUS_HALTED;
    CHECK((t.statuses & expected) == expected, "%s saw only the statuses %x", path, t.statuses);
    test_room_close(&t.c.t);
}

TEST(the_built_in_arm_breaks_no_limit) {
    run("builtin:arm", "base", "tool");
}

TEST(no_robot_of_the_corpus_breaks_a_limit) {
    FILE *chains = fopen(test_corpus_path("robots/chains.tsv"), "r");
    assert_non_null(chains);
    char line[1024];
    int count = 0;
    while (fgets(line, sizeof line, chains)) {
        char file[64], base[64], tip[64], path[80];
        if (sscanf(line, "%63s %63s %63s", file, base, tip) != 3 || !strstr(file, ".urdf"))
            continue;
        snprintf(path, sizeof path, "robots/%s", file);
        run(test_corpus_path(path), base, tip);
        count++;
    }
    fclose(chains);
    assert_int_equal(count, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_built_in_arm_breaks_no_limit),
        cmocka_unit_test(no_robot_of_the_corpus_breaks_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
