/* All the solvers of a body together, on an actor that is steered over rough ground. */
#include "server/world/solver.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/figure.h"
#include "tests/unit/support/motion.h"

static const char *const solvers[] = {
    "'type':'lean'",
    "'type':'foot_placement'",
    "'type':'look_at','target':'bird'",
    "'type':'full_body','effectors':[{'bone':'leftHand','target':'rail'}]",
    "'type':'fabrik','root':'rightUpperArm','tip':'rightHand','target':'bird'",
    "'type':'ccd','root':'tail1','tip':'tail4','target':'rail','warm_start':true",
    "'type':'spring','root':'tail1','tip':'tail6','gravity':9.8,'max_angle':1,'radius':0.02",
    "'type':'twist','source':'leftHand','bones':[{'bone':'leftLowerArmTwist'}]",
};
enum {
    SOLVERS = SINEW_COUNT(solvers)
};

/* Each solver is named by its index, and goes before one that is there already, or last. */
static test_room open_stack(uint64_t *seed) {
    test_room t = test_figure_open("builtin:mannequin", NULL, 60);
    test_call(&t, "room.set",
              "{'ground':[{'type':'heightfield','size':30,'noise':{}},{'type':'stairs','descend':true}]}");
    test_both(&t, "actor.set", "'position':[0,0,-1],'scale':%g", test_random(seed, 1, 2));
    test_both(&t, "actor.steer", "'loop':true,'speed':2,'route':[[0,0,5],[4,0,0],[0,0,-1]]");
    for (int i = 0; i < SOLVERS; i++) {
        int before = (int)test_random(seed, 0, i + 1);
        test_call(&t, "solver.add", "{'actor':'a','solver':'%d',%s}", i, solvers[i]);
        test_call(&t, "solver.set", "{'actor':'a','solver':'%d','before':'%d'}", i, before);
        const sinew_actor *actor = test_actor(&t, "a");
        int place = sinew_solver_index(actor, (char[]){(char)('0' + i), 0});
        assert_int_equal(place + (before != i), sinew_solver_index(actor, (char[]){(char)('0' + before), 0}));
    }
    test_call(&t, "target.set", "{'target':'rail','frame':{'actor':'a'},'position':[0.4,1.1,0.5]}");
    test_call(&t, "target.set", "{'target':'bird','frame':{'actor':'a'},'position':[-0.5,1.8,2]}");
    return t;
}

TEST(solvers_stack_in_any_order_and_at_any_weight) {
    uint64_t seed = 1;
    for (int round = 0; round < 12; round++) {
        test_room t = open_stack(&seed);
        for (int i = 0; i < SOLVERS && round % 2; i++)
            test_call(&t, "solver.set", "{'actor':'a','solver':'%d','weight':%g,'fade':2}", i,
                      test_random(&seed, 0, 1));
        test_step(&t, 10);
        double move = test_largest_change(&t, "a", 200).move;
        CHECK(move < 0.4, "a bone jumps by %g in round %d", move, round);
        assert_int_equal(t.room->resets, 0);
        test_check_restore(&t, 20);

        for (int i = 0; i < SOLVERS; i++)
            test_call(&t, "solver.set", "{'actor':'a','solver':'%d','weight':0,'fade':0.1}", i);
        test_step(&t, 7);
        CHECK_NEAR(test_twins_gap(&t), 0, 0);
        test_room_close(&t);
    }
}

TEST(a_solver_that_diverges_is_restarted_and_counted) {
    for (int i = 0; i < SOLVERS; i++) {
        test_room t = open_stack(&(uint64_t){2});
        test_step(&t, 30);
        sinew_solver *solver = test_actor(&t, "a")->solvers.items[i];
        for (int k = 0; k < solver->plan->state_size; k++)
            solver->state[k] = NAN;
        test_largest_change(&t, "a", 5);
        for (int k = 0; k < solver->plan->state_size; k++)
            CHECK(isfinite(solver->state[k]), "%s keeps a NaN", solver->type->name);
        CHECK(t.room->resets <= 1, "%s took others with it", solver->type->name);
        if (strcmp(solver->type->name, "spring") == 0)
            assert_int_equal(t.room->resets, 1);
        test_room_close(&t);
    }
}

TEST(a_solver_cannot_go_before_one_that_is_not_there) {
    test_room t = open_stack(&(uint64_t){3});
    CHECK_CONTAINS(test_refuse(&t, "solver.set", test_json("{'actor':'a','solver':'1','before':'x'}")).message,
                   "\"x\"");
    const char *add = "'actor':'a','solver':'new','type':'look_at','target':'cloud'";
    CHECK_CONTAINS(test_refuse(&t, "solver.add", test_json("{%s,'before':'x'}", add)).message, "\"x\"");
    test_call(&t, "solver.add", "{%s,'before':'1'}", add);
    assert_int_equal(sinew_solver_index(test_actor(&t, "a"), "new") + 1, sinew_solver_index(test_actor(&t, "a"), "1"));
    test_room_close(&t);
}

TEST(a_runner_slows_for_stairs_and_keeps_its_knees_off_them) {
    for (int down = 0; down < 2; down++) {
        test_room t = test_figure_open("builtin:mannequin", NULL, 60);
        test_call(&t, "room.set", "{'ground':[{'type':'plane'},{'type':'stairs','steps':10,'landing':20}]}");
        test_call(&t, "actor.set", "{'actor':'a','position':[0,%g,%d]}", 1.5 * down, down ? 9 : -6);
        test_call(&t, "solver.add", "{'actor':'a','solver':'feet','type':'foot_placement'}");
        test_call(&t, "actor.steer", "{'actor':'a','velocity':[0,0,%d],'timeout':60}", down ? -4 : 4);
        const double *at = test_actor(&t, "a")->shown.position;
        double speed = 0;
        for (int tick = 0; tick < 420; tick++) {
            double before = at[2];
            test_step(&t, 1);
            speed = fabs(at[2] - before) * 60;
            CHECK(speed < 1.35 || at[2] < 0 || at[2] > 2.7, "it takes the stairs at %g m/s, at %g", speed, at[2]);
            for (int side = 0; side < 2; side++) {
                sinew_vec knee = test_joint(&t, "a", side ? "rightLowerLeg" : "leftLowerLeg");
                CHECK(knee.y - test_ground_under(&t, knee) > 0.1, "a knee is on the stairs in tick %d", tick);
            }
        }
        CHECK_NEAR(speed, 4, 1e-6);
        test_room_close(&t);
    }
}

TEST(but_not_for_a_slope_or_hills_or_one_kerb) {
    static const char *const grounds[] = {
        "{'type':'plane','normal':[0,1,-0.5]}",
        "{'type':'heightfield','size':60,'noise':{}}",
        "[{'type':'plane'},{'type':'boxes','boxes':[{'center':[0,0,30],'size':[9,0.3,40]}]}]",
    };
    for (size_t i = 0; i < SINEW_COUNT(grounds); i++) {
        test_room t = test_figure_open("builtin:mannequin", NULL, 60);
        test_call(&t, "room.set", "{'ground':%s}", grounds[i]);
        test_call(&t, "actor.steer", "{'actor':'a','velocity':[0,0,4],'timeout':60}");
        test_step(&t, 60);
        double start = test_actor(&t, "a")->shown.position[2];
        test_step(&t, 300);
        CHECK_NEAR(test_actor(&t, "a")->shown.position[2] - start, 20, 1e-6);
        test_room_close(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solvers_stack_in_any_order_and_at_any_weight),
        cmocka_unit_test(a_solver_that_diverges_is_restarted_and_counted),
        cmocka_unit_test(a_solver_cannot_go_before_one_that_is_not_there),
        cmocka_unit_test(a_runner_slows_for_stairs_and_keeps_its_knees_off_them),
        cmocka_unit_test(but_not_for_a_slope_or_hills_or_one_kerb),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
