/* Fades never pop. At 1,000 ticks a second honest motion is small in each tick, while a pop is as large as at any rate:
 * slerp's, as two poses pass half a circle apart, is up to 3 radians. */
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/layers.h"

/* The most ticks between two calls. */
static const int gaps[] = {1, 3, 16, 60, 300};

/* The most that the pose changes in one of these ticks. */
static double largest_step(test_room *t, int ticks) {
    double largest = 0;
    test_pose before = test_pose_of(t, "a");
    for (int tick = 0; tick < ticks; tick++) {
        test_step(t, 1);
        test_pose after = test_pose_of(t, "a");
        largest = fmax(largest, test_pose_gap(&before, &after));
        before = after;
    }
    return largest;
}

TEST(no_command_moves_the_pose_in_its_own_instant) {
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        test_room t = test_room_open(60);
        test_add_rover(&t, "a");
        for (int call = 0; call < 200; call++) {
            test_call(&t, "room.resume", "{}");
            test_step(&t, (int)test_random(&seed, 1, 2 + (double)round / 2));
            test_call(&t, "room.pause", "{}");
            test_play_at_random(&t, &seed, 0.01, true);
            double step = largest_step(&t, 1);
            CHECK(step < 1e-4, "seed %d: call %d moves the pose by %g", (int)round, call, step);
        }
        test_room_close(&t);
    }
}

TEST(a_fade_never_pops_however_often_it_is_interrupted) {
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        test_room t = test_room_open(1000);
        test_add_rover(&t, "a");
        while (t.room->tick < 2500) {
            test_play_at_random(&t, &seed, round % 2 ? 0.3 : 3, false);
            double step = largest_step(&t, (int)test_random(&seed, 1, 1 + gaps[round % 5]));
            CHECK(step < 0.1, "seed %d: a step of %g by tick %d", (int)round, step, (int)t.room->tick);
        }
        test_room_close(&t);
    }
}

TEST(nor_does_it_between_somersaults) {
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        test_room t = test_room_open(1000);
        test_add_rover(&t, "a");
        while (t.room->tick < 2500) {
            test_call(&t, "actor.play", "{'actor':'a','clip':'%s','loop':false,'fade':%g,'speed':%g}",
                      test_random(&seed, 0, 3) < 1 ? "spin" : "dash", test_random(&seed, 0.3, 1.3),
                      test_random(&seed, -1.5, 1.5));
            double step = largest_step(&t, (int)test_random(&seed, 1, 1 + gaps[round % 5]));
            CHECK(step < 0.15, "seed %d: a step of %g by tick %d", (int)round, step, (int)t.room->tick);
        }
        test_room_close(&t);
    }
}

static void check_fades_across_a_somersault(test_room *t, const char *still, const char *turning) {
    uint64_t seed = 1;
    for (int round = 0; round < 30; round++) {
        double fade = round % 2 ? 0.5 : 1;
        bool into = round % 3 == 0;
        double time = test_random(&seed, 0, 0.8);
        test_call(t, "actor.play", "{'actor':'a','clip':'%s','loop':false,'time':%g}", into ? still : turning, time);
        test_step(t, 1);
        test_call(t, "actor.play", "{'actor':'a','clip':'%s','loop':false,'fade':%g}", into ? turning : still, fade);
        double step = largest_step(t, (int)(500 * fade));
        if (round % 4 < 2)
            test_call(t, "actor.stop", "{'actor':'a','fade':1}");
        step = fmax(step, largest_step(t, 1000));
        CHECK(step < 0.1, "round %d: a step of %g", round, step);
    }
}

TEST(a_fade_keeps_to_one_way_round_a_turning_bone) {
    test_room t = test_room_open(1000);
    test_add_rover(&t, "a");
    check_fades_across_a_somersault(&t, "stand", "spin");
    test_room_close(&t);
}

TEST(so_does_a_fade_across_the_corpus_roll) {
    const char *path = test_corpus_path("characters/Mannequin.glb");
    test_room t = test_room_open(1000);
    test_add_model(&t, "a", path);
    check_fades_across_a_somersault(&t, "Idle_Loop", "Roll");
    test_room_close(&t);
}

TEST(a_bone_outside_every_mask_keeps_its_bits_through_fades) {
    test_room t = test_room_open(60);
    test_add_rover(&t, "a");
    test_call(&t, "actor.play", "{'actor':'a','clip':'arc','time':0.3,'speed':0}");
    test_step(&t, 1);
    sinew_transform root = test_local(&t, "a", "root");
    for (int i = 0; i < 40; i++) {
        test_call(&t, "actor.play", "{'actor':'a','layer':1,'clip':%d,'mask':'body','fade':0.4}", i % 5);
        test_step(&t, 5);
        CHECK_NEAR(test_transform_gap(test_local(&t, "a", "root"), root), 0, 0);
    }
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_command_moves_the_pose_in_its_own_instant),
        cmocka_unit_test(a_fade_never_pops_however_often_it_is_interrupted),
        cmocka_unit_test(nor_does_it_between_somersaults),
        cmocka_unit_test(a_fade_keeps_to_one_way_round_a_turning_bone),
        cmocka_unit_test(so_does_a_fade_across_the_corpus_roll),
        cmocka_unit_test(a_bone_outside_every_mask_keeps_its_bits_through_fades),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
