/* The size and the accuracy of compact streams, by the reader in protocol/. */
#include <stdio.h>

#include "protocol/memory.h"
#include "server/anim/extent.h"
#include "server/anim/robot_model.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/random_rig.h"
#include "tests/unit/support/viewer.h"

static const double half_degree = 0.5 * M_PI / 180;

static void check_miss(test_miss miss, double distance, double angle, const char *what) {
    CHECK(miss.distance <= distance && miss.angle <= angle && miss.weight <= angle / 16,
          "%s: off by %g m, %g rad and a weight of %g", what, miss.distance, miss.angle, miss.weight);
}

static test_miss watch(test_viewer *viewer, test_room *t, int ticks) {
    test_miss miss = {0};
    for (int i = 0; i < ticks; i++) {
        test_viewer_step(viewer, t);
        CHECK(viewer->reader.header.tick == t->room->tick, "tick %d had no frame", i);
        test_viewer_measure(viewer, t, &miss);
    }
    return miss;
}

static test_miss watch_every_clip(test_viewer *viewer, test_room *t, int most_ticks) {
    const sinew_rig *rig = test_actor(t, "a")->pose.rig;
    test_miss worst = {0};
    for (int clip = 0; clip < rig->clip_count; clip++) {
        test_call(t, "actor.play", "{'actor':'a','clip':%d,'fade':0}", clip);
        test_miss miss = watch(viewer, t, (int)fminf(60 * rig->clips[clip].duration + 2, (float)most_ticks));
        worst = (test_miss){fmax(worst.distance, miss.distance), fmax(worst.angle, miss.angle),
                            fmax(worst.weight, miss.weight)};
    }
    return worst;
}

static void check_mannequin(const char *path, const char *walk, double most_bytes) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", path);
    test_call(&t, "actor.play", "{'actor':'a','clip':'%s'}", walk);
    test_viewer viewer = test_viewer_open(&t, "");
    check_miss(watch(&viewer, &t, 600), 0.001, half_degree, walk);
    double mean = (double)viewer.bytes / 600;
    test_miss miss = watch_every_clip(&viewer, &t, 10000);
    print_message("%.1f bytes a frame; all clips within %.2f mm and %.2f degrees\n", mean, 1e3 * miss.distance,
                  miss.angle * 180 / M_PI);
    CHECK(mean <= most_bytes, "a frame takes %g bytes", mean);
    check_miss(miss, 0.001, half_degree, "some clip");
    test_viewer_close(&viewer);
    test_room_close(&t);
}

TEST(a_walk_takes_128_bytes_and_every_clip_is_within_a_millimetre) {
    check_mannequin(test_corpus_path("characters/Mannequin.glb"), "Walk_Loop", 128);
}

/* Its walk also moves its fingers and its tail. */
TEST(the_built_in_mannequin_walks_in_200_bytes_and_is_as_exact) {
    check_mannequin("builtin:mannequin", "walk", 200);
}

TEST(models_of_any_kind_and_unit_keep_the_accuracy) {
    static const char *const files[] = {"characters/Fox.glb",
                                        "characters/Mannequin-cm.glb",
                                        "characters/Mannequin-quantized.glb",
                                        "characters/Godette.vrm",
                                        "characters/RobotExpressive.glb",
                                        "characters/AnimatedMorphCube.glb",
                                        "characters/InterpolationTest.gltf",
                                        "characters/cmu_12_01_walk.bvh"};
    for (size_t i = 0; i < SINEW_COUNT(files); i++) {
        const char *path = test_corpus_path(files[i]);
        test_room t = test_room_open(60);
        test_add_model(&t, "a", path);
        test_viewer viewer = test_viewer_open(&t, "");
        double units = sinew_rig_guess_units(test_actor(&t, "a")->pose.rig);
        test_call(&t, "actor.set", "{'actor':'a','scale':%.17g}", units);
        check_miss(watch(&viewer, &t, 2), 0.001, half_degree, files[i]);
        check_miss(watch_every_clip(&viewer, &t, 60), 0.001, half_degree, files[i]);
        print_message("%s: %zu bytes a frame\n", files[i], viewer.bytes / (size_t)viewer.frames);
        test_viewer_close(&viewer);
        test_room_close(&t);
    }
}

TEST(awkward_rigs_keep_the_accuracy_at_any_scale_and_place) {
    for (uint64_t round = 1; round <= 60; round++) {
        uint64_t seed = round;
        test_room t = test_room_open(60);
        sinew_rig_source source = test_random_rig(&seed, 1 + (int)round % 40);
        test_add_source(&t, "a", &source);
        sinew_rig_source_free(&source);
        test_viewer viewer = test_viewer_open(&t, "");
        test_place_randomly(&t, "a", &seed);
        test_call(&t, "actor.set", "{'actor':'a','position':[9e8,1,-3e7],'velocity':[3,0,1],'scale':%g}",
                  pow(10, test_random(&seed, -3, 0.5)));
        check_miss(watch_every_clip(&viewer, &t, 30), 0.001, half_degree, "a random rig");
        test_viewer_close(&viewer);
        test_room_close(&t);
    }
}

TEST(a_client_gets_the_accuracy_that_it_asks_for_and_pays_only_for_that) {
    static const double times[] = {0.02, 0.3, 4, 50};
    size_t last_bytes = SIZE_MAX;
    for (size_t i = 0; i < SINEW_COUNT(times); i++) {
        test_room t = test_room_open(60);
        test_add_model(&t, "a", "builtin:mannequin");
        test_call(&t, "actor.play", "{'actor':'a','clip':'run'}");
        char options[80];
        snprintf(options, sizeof options, ",'accuracy':%g,'angle_accuracy':%g", 0.001 * times[i], 0.01 * times[i]);
        test_viewer viewer = test_viewer_open(&t, options);
        test_miss miss = watch(&viewer, &t, 90);
        check_miss(miss, 0.001 * times[i], 0.01 * times[i], options);
        CHECK(miss.distance > 0.0001 * times[i], "%s is ten times as exact as it need be", options);
        CHECK(viewer.bytes < last_bytes, "%s takes %zu bytes", options, viewer.bytes);
        last_bytes = viewer.bytes;
        test_viewer_close(&viewer);
        test_room_close(&t);
    }
}

TEST(stretched_scaled_and_wild_poses_are_larger_and_not_wrong) {
    static const char *const holds[] = {
        "'bone':'spine','scale':[30,30,30]",           "'bone':'leftUpperArm','scale':[1,-50,0]",
        "'bone':'leftLowerArm','translation':[0,9,0]", "'bone':'hips','translation':[5000,0,1e9]",
        "'bone':'leftHand','translation':[80,0,0]",    "'bone':'hips','scale':[0,0,0]",
        "'bone':'neck','rotation':[0,1,0,0]",
    };
    test_room t = test_room_open(60);
    test_add_model(&t, "a", "builtin:mannequin");
    test_call(&t, "actor.play", "{'actor':'a','clip':'run'}");
    test_viewer viewer = test_viewer_open(&t, "");
    for (size_t i = 0; i < SINEW_COUNT(holds); i++) {
        check_miss(watch(&viewer, &t, 3), 0.001, half_degree, "before a hold");
        test_call(&t, "bone.set", "{'actor':'a',%s}", holds[i]);
        check_miss(watch(&viewer, &t, 70), 0.001, half_degree, holds[i]);
        test_call(&t, "bone.clear", "{'actor':'a'}");
    }
    for (int i = 0; i < 80; i++) {
        test_call(&t, "actor.set", "{'actor':'a','scale':%g,'rotation':[0,%g,0.1,1]}", pow(1.07, i), 0.01 * i);
        check_miss(watch(&viewer, &t, 1), 0.001, half_degree, "a growing actor");
    }
    test_viewer_close(&viewer);
    test_room_close(&t);
}

TEST(robots_morphs_and_solvers_are_carried) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", "builtin:mannequin");
    test_add_model(&t, "face", "builtin:face");
    test_add_model(&t, "arm", "builtin:arm");
    test_call(&t, "solver.add",
              "{'actor':'a','solver':'s','type':'two_bone','tip':'leftHand','target':'t','stretch':true}");
    const sinew_rig *face = test_actor(&t, "face")->pose.rig;
    const char *joint = test_actor(&t, "arm")->pose.rig->robot->joints[1].name;
    test_viewer viewer = test_viewer_open(&t, "");
    uint64_t seed = 1;
    for (int i = 0; i < 100; i++) {
        test_point goal = test_add_scaled((test_point){{0, 1, 0}}, test_random_direction(&seed), 0.03 * i);
        test_set_target(&t, "t", goal);
        test_call(&t, "morph.set", "{'actor':'face','morphs':{'%s':%g}}", face->morphs[i % face->morph_count].name,
                  test_random(&seed, 0, 1));
        test_call(&t, "joint.set", "{'actor':'arm','joints':{'%s':%g}}", joint, test_random(&seed, -1, 0));
        check_miss(watch(&viewer, &t, 1), 0.001, half_degree, "a tick");
        for (int axis = 0; axis < 3; axis++)
            CHECK_NEAR(viewer.reader.targets[0].position[axis], goal.at[axis], 0.0001);
    }
    test_viewer_close(&viewer);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_takes_128_bytes_and_every_clip_is_within_a_millimetre),
        cmocka_unit_test(the_built_in_mannequin_walks_in_200_bytes_and_is_as_exact),
        cmocka_unit_test(models_of_any_kind_and_unit_keep_the_accuracy),
        cmocka_unit_test(awkward_rigs_keep_the_accuracy_at_any_scale_and_place),
        cmocka_unit_test(a_client_gets_the_accuracy_that_it_asks_for_and_pays_only_for_that),
        cmocka_unit_test(stretched_scaled_and_wild_poses_are_larger_and_not_wrong),
        cmocka_unit_test(robots_morphs_and_solvers_are_carried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
