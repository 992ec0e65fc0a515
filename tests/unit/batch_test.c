/* The solvers' kernels against their plain versions, and what a batch may and may not change. */
#include "server/runtime/rig_load.h"
#include "server/runtime/workers.h"
#include "server/world/solver.h"
#include "server/world/stream.h"
#include "tests/unit/support/crowd.h"
#include "tests/unit/support/figure.h"

enum {
    PAIRS = 11, /* a full batch, and a part of one */
    TICKS = 240,
};

static const sinew_solver_type *under_test;
static int offered;
static int taken;

static unsigned count_and_solve(const void *params, const sinew_batch *batch) {
    unsigned solved = under_test->solve_many(params, batch);
    offered += batch->count;
    taken += __builtin_popcount(solved);
    return solved;
}

typedef struct name {
    char text[16];
} name;

static name name_of(const char *kind, int index) {
    name made;
    snprintf(made.text, sizeof made.text, "%s%d", kind, index);
    return made;
}

static sinew_solver *solver_of(const test_room *t, const char *kind, int index) {
    return test_actor(t, name_of(kind, index).text)->solvers.items[0];
}

static bool is_spring(const char *settings) {
    return strstr(settings, "'spring'") != NULL;
}

/* Each "fast" actor has a "plain" twin, in the same place and with the same targets. */
static void add_pair(test_room *t, int index, const char *clip, const char *settings, bool has_pole) {
    static const char *const kinds[] = {"fast", "plain"};
    for (size_t kind = 0; kind < SINEW_COUNT(kinds); kind++) {
        name actor = name_of(kinds[kind], index);
        uint64_t seed = (uint64_t)index + 1;
        test_call(t, "actor.add", "{'actor':'%s','rig':'a'}", actor.text);
        test_place_randomly(t, actor.text, &seed);
        if (clip)
            test_call(t, "actor.play", "{'actor':'%s','clip':'%s','time':%g}", actor.text, clip, 0.137 * index);
        cJSON *params = test_json("{'actor':'%s','solver':'s','target':'t%d',%s}", actor.text, index, settings);
        if (has_pole)
            cJSON_AddStringToObject(params, "pole", name_of("p", index).text);
        if (is_spring(settings))
            cJSON_DeleteItemFromObject(params, "target");
        test_call_json(t, "solver.add", params);
    }
}

/* It wanders about the body, in and out of reach, and now and then it jumps. */
static void move_target(test_room *t, const char *kind, int index, int tick, bool turns) {
    double phase = 1.7 * index + 0.021 * tick + 2.4 * floor(tick / 90.0) + (kind[0] == 'p' ? 40 : 0);
    const double own[3] = {0.2 + 0.7 * sin(1.3 * phase), 1 + 0.7 * sin(0.7 * phase), 0.1 + 0.7 * cos(phase)};
    double at[3];
    sinew_placement_point_out(&test_actor(t, name_of("fast", index).text)->placement, own, at);
    cJSON *params = test_json("{'target':'%s%d','position':[%.17g,%.17g,%.17g]}", kind, index, at[0], at[1], at[2]);
    if (turns)
        cJSON_AddItemToObject(params, "rotation", test_json("[%g,0.5,%g,0.3]", sin(phase), cos(2 * phase)));
    test_call_json(t, "target.set", params);
}

static double widest_turn_between(const sinew_pose *a, const sinew_pose *b) {
    double widest = 0;
    for (int bone = 0; bone < a->rig->bone_count; bone++) {
        sinew_transform ours = sinew_pose_get(a, bone);
        sinew_transform theirs = sinew_pose_get(b, bone);
        CHECK_NEAR(glm_quat_norm(ours.rotation), 1, 1e-5);
        CHECK_NEAR(glm_vec3_distance(ours.translation, theirs.translation), 0, 1e-4 * glm_vec3_norm(ours.translation));
        sinew_vec turn = sinew_quat_offset(sinew_quat_of_floats(ours.rotation), sinew_quat_of_floats(theirs.rotation));
        widest = fmax(widest, sinew_vec_length(turn));
    }
    return widest;
}

/* A straight limb's bend is the root of a rounding error, so the worst turn is far above the mean. */
static void compare_with(const sinew_kernels *kernels, const char *model, const char *clip, const char *settings,
                         bool has_pole) {
    test_room t = test_figure_open(model, NULL, 60);
    ((sinew_rig *)test_actor(&t, "a")->pose.rig)->kernels = kernels;
    for (int i = 0; i < PAIRS; i++)
        add_pair(&t, i, clip, settings, has_pole);
    under_test = solver_of(&t, "fast", 0)->type;
    sinew_solver_type counted = *under_test;
    sinew_solver_type plain = *under_test;
    counted.solve_many = count_and_solve;
    plain.solve_many = NULL;
    for (int i = 0; i < PAIRS; i++) {
        solver_of(&t, "fast", i)->type = &counted;
        solver_of(&t, "plain", i)->type = &plain;
    }

    offered = taken = 0;
    double sum = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        for (int i = 0; i < PAIRS && !is_spring(settings); i++) {
            move_target(&t, "t", i, tick, i % 2 == 1);
            if (has_pole)
                move_target(&t, "p", i, tick, false);
        }
        /* A chain that strikes its limit multiplies any rounding, so twins start anew from one state now and then. */
        for (int i = 0; i < PAIRS && is_spring(settings) && tick % 4 == 0; i++) {
            const sinew_solver *fast = solver_of(&t, "fast", i);
            memcpy(solver_of(&t, "plain", i)->state, fast->state, (size_t)fast->plan->state_size * sizeof *fast->state);
        }
        test_step(&t, 1);
        for (int i = 0; i < PAIRS; i++) {
            double turn = widest_turn_between(&test_actor(&t, name_of("fast", i).text)->pose,
                                              &test_actor(&t, name_of("plain", i).text)->pose);
            CHECK(turn < 3e-3, "%s on %s, actor %d, tick %d: %g rad apart", settings, kernels->name, i, tick, turn);
            sum += turn;
        }
    }
    CHECK(sum / (PAIRS * TICKS) < 5e-5, "%s: %g rad apart on average", settings, sum / (PAIRS * TICKS));
    assert_int_equal(offered, PAIRS * TICKS);
    /* Most of these targets are out of reach, and a stretch is left to the plain solver. */
    CHECK(taken > (strstr(settings, "stretch") ? 0 : 0.8 * offered), "%s: the kernel took %d", settings, taken);
    test_room_close(&t);
}

static void compare(const char *model, const char *clip, const char *settings, bool has_pole) {
    compare_with(&sinew_kernels_baseline, model, clip, settings, has_pole);
    compare_with(sinew_kernels_best(), model, clip, settings, has_pole);
}

TEST(the_limbs_kernel_gives_the_plain_solvers_pose) {
    static const char *const limbs[] = {
        "'type':'two_bone','tip':'leftHand'",
        "'type':'two_bone','tip':'rightFoot','soften':0.2",
        "'type':'two_bone','tip':'leftHand','stretch':true",
        "'type':'two_bone','tip':'leftHand','mid':'leftUpperArm','root':'spine'",
    };
    for (size_t i = 0; i < SINEW_COUNT(limbs); i++) {
        compare(SINEW_BUILTIN_MANNEQUIN, "run", limbs[i], true);
        compare(SINEW_BUILTIN_MANNEQUIN, i % 2 ? "walk" : NULL, limbs[i], false);
    }
}

TEST(the_gazes_kernel_gives_the_plain_solvers_pose) {
    static const char *const gazes[] = {
        "'type':'look_at'",
        "'type':'look_at','max_angle':3,'speed':20",
        "'type':'look_at','max_angle':0.4,'max_pitch':0.3,'limits':false",
        "'type':'look_at','root':'head','speed':1e6",
    };
    for (size_t i = 0; i < SINEW_COUNT(gazes); i++)
        compare(SINEW_BUILTIN_MANNEQUIN, "run", gazes[i], false);
}

TEST(the_springs_kernel_gives_the_plain_solvers_pose) {
    static const char *const springs[] = {
        "'type':'spring','root':'tail1','tip':'tail6','stiffness':130,'damping':8,'gravity':2,'falloff':0.3",
        "'type':'spring','root':'tail1','tip':'tail3','damping':12,'max_angle':0.25,'tip_length':0.1",
        "'type':'spring','root':'head','tip_length':0.2,'damping':40,'wind':[0.2,0,0],'offset':[0,0,0.05]",
    };
    for (size_t i = 0; i < SINEW_COUNT(springs); i++)
        compare(SINEW_BUILTIN_MANNEQUIN, "run", springs[i], false);
}

TEST(so_they_do_with_other_axes_and_units) {
    compare("Mannequin-cm.glb", "Jog_Fwd_Loop", "'type':'two_bone','tip':'leftFoot'", true);
    compare("Mannequin-cm.glb", "Walk_Loop", "'type':'look_at'", false);
}

static bool same_bits(const sinew_pose *a, const sinew_pose *b) {
    return memcmp((const char *)a->groups, (const char *)b->groups, (size_t)a->rig->group_count * sizeof *a->groups) ==
           0;
}

TEST(an_actor_has_the_same_bits_alone_as_beside_others_whose_cases_are_awkward) {
    test_room rooms[] = {test_figure_open(SINEW_BUILTIN_MANNEQUIN, NULL, 60),
                         test_figure_open(SINEW_BUILTIN_MANNEQUIN, NULL, 60)};
    for (int i = 0; i < PAIRS; i++) {
        for (int room = 0; room < (i == 5 ? 2 : 1); room++) {
            add_pair(&rooms[room], i, "run", "'type':'two_bone','tip':'leftHand'", false);
            test_call(&rooms[room], "solver.add", "{'actor':'fast%d','solver':'l','type':'look_at','target':'t%d'}", i,
                      i);
        }
    }
    test_call(&rooms[0], "bone.set", "{'actor':'fast4','bone':'spine','scale':[1,2,-1]}");
    test_call(&rooms[0], "bone.set", "{'actor':'fast6','bone':'hips','scale':[0,0,0]}");
    test_call(&rooms[0], "solver.set", "{'actor':'fast2','solver':'s','weight':0.5}");
    for (int tick = 0; tick < TICKS; tick++) {
        for (int i = 0; i < PAIRS; i++)
            move_target(&rooms[0], "t", i, tick, false);
        move_target(&rooms[1], "t", 5, tick, false);
        test_step(&rooms[0], 1);
        test_step(&rooms[1], 1);
        CHECK(same_bits(&test_actor(&rooms[0], "fast5")->pose, &test_actor(&rooms[1], "fast5")->pose), "tick %d", tick);
    }
    test_room_close(&rooms[0]);
    test_room_close(&rooms[1]);
}

/* Backwards, and in ranges that fill no batch, as no real crew would. */
static void share_oddly(sinew_crew *crew, size_t count, sinew_job *job, void *context, sinew_scratch *scratch) {
    (void)crew;
    for (size_t end = count; end > 0; end -= end < 3 ? end : 3)
        job(context, end < 3 ? 0 : end - 3, end, scratch);
}

/* Of every frame of several streams, and then of the room. */
static sinew_digest run_crowd(sinew_crew *crew) {
    test_room t = test_crowd_room();
    t.room->crew = crew;
    test_call(&t, "actor.spawn", "{'group':'c','count':150," TEST_CROWD "}");
    test_call(&t, "actor.add", "{'actor':'prop','rig':'figure'}");
    test_call(&t, "actor.attach", "{'actor':'prop','frame':{'actor':'c.7','bone':'leftHand'}}");
    test_call(&t, "stream.open", "{'space':'skin'}");
    test_call(&t, "stream.open", "{'format':'trs','bones':['head']}");
    test_call(&t, "stream.open", "{'format':'compact'}");

    sinew_buffer digests = {0};
    for (int tick = 0; tick < 40; tick++) {
        sinew_room_tick(t.room, true);
        assert_true(t.room->outbox.count >= 3);
        for (size_t i = 0; i < t.room->outbox.count; i++) {
            const sinew_buffer *bytes = &t.room->outbox.posts[i].blob->bytes;
            sinew_buffer_add_text(&digests, sinew_digest_of(bytes->data, bytes->size).text);
        }
        sinew_outbox_clear(&t.room->outbox);
    }
    sinew_buffer_add_text(&digests, sinew_json_get(test_call(&t, "room.hash", "{}"), "hash")->valuestring);
    sinew_digest all = sinew_digest_of(digests.data, digests.size);
    sinew_buffer_free(&digests);
    test_room_close(&t);
    return all;
}

TEST(frames_and_state_have_the_same_bits_however_a_tick_is_shared_out) {
    sinew_digest alone = run_crowd(NULL);
    assert_string_equal(run_crowd(&(sinew_crew){share_oddly}).text, alone.text);
    for (int threads = 1; threads <= 5; threads += 2) {
        sinew_error err;
        sinew_crew *crew = sinew_workers_start(threads, &err);
        assert_string_equal(run_crowd(crew).text, alone.text);
        sinew_workers_stop(crew);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_limbs_kernel_gives_the_plain_solvers_pose),
        cmocka_unit_test(the_gazes_kernel_gives_the_plain_solvers_pose),
        cmocka_unit_test(the_springs_kernel_gives_the_plain_solvers_pose),
        cmocka_unit_test(so_they_do_with_other_axes_and_units),
        cmocka_unit_test(an_actor_has_the_same_bits_alone_as_beside_others_whose_cases_are_awkward),
        cmocka_unit_test(frames_and_state_have_the_same_bits_however_a_tick_is_shared_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
