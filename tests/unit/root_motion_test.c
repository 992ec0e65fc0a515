#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/layers.h"

static test_room open_rover(void) {
    test_room t = test_room_open(60);
    test_add_rover(&t, "a");
    return t;
}

static test_point place_of(const test_room *t, const char *actor) {
    const double *position = test_actor(t, actor)->shown.position;
    return (test_point){{position[0], position[1], position[2]}};
}

static void check_place(const test_room *t, double x, double z) {
    test_point place = place_of(t, "a");
    CHECK(test_distance(place, (test_point){{x, 0, z}}) < 1e-4, "it is at (%g, %g, %g), not (%g, 0, %g)", place.at[0],
          place.at[1], place.at[2], x, z);
}

/* Plays the clip once on two actors that stand in one random place, only one of which it moves. */
static void check_same_world_pose(test_room *t, const char *clip, const char *bone, const char *more, uint64_t seed) {
    test_call(t, "actor.add", "{'actor':'plain','rig':'a'}");
    test_place_randomly(t, "a", &(uint64_t){seed});
    test_place_randomly(t, "plain", &(uint64_t){seed});
    test_call(t, "actor.play", "{'actor':'a','clip':'%s','loop':false,'root_motion':true%s}", clip, more);
    test_call(t, "actor.play", "{'actor':'plain','clip':'%s','loop':false}", clip);
    double scale = test_actor(t, "a")->placement.scale;
    for (int tick = 0; tick < 100; tick++) {
        test_step(t, 1);
        test_point point = test_random_direction(&seed);
        CHECK_NEAR(test_distance(test_carry(t, "a", bone, point), test_carry(t, "plain", bone, point)), 0,
                   1e-4 * scale);
    }
    assert_true(test_distance(place_of(t, "a"), place_of(t, "plain")) > scale);
    test_call(t, "actor.remove", "{'actor':'plain'}");
}

TEST(the_world_pose_is_the_clips_own_however_the_actor_is_turned_and_scaled) {
    test_room t = open_rover();
    for (uint64_t seed = 0; seed < 30; seed++)
        check_same_world_pose(&t, seed % 3 ? "arc" : "line", "arm", seed % 2 ? ",'root_turn':false" : "", seed);
    test_room_close(&t);
}

TEST(travel_adds_up_across_loops_at_any_rate_and_speed) {
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        double rate = round % 4 == 0 ? 1 : floor(test_random(&seed, 2, 200));
        double speed = test_random(&seed, -9, 9);
        int ticks = (int)(test_random(&seed, 1, 3) * rate);
        test_room t = test_room_open(rate);
        test_add_rover(&t, "a");
        test_call(&t, "actor.play", "{'actor':'a','clip':'arc','root_motion':true,'speed':%.17g}", speed);
        test_step(&t, ticks);
        double turned = speed * ticks / rate * M_PI_2;
        test_point wanted = {{2 - 2 * cos(turned), 0, 0.5 + 2 * sin(turned)}};
        CHECK_NEAR(test_distance(test_position(&t, "a", "root"), wanted), 0, 1e-3);
        CHECK_NEAR(fabs(test_actor(&t, "a")->shown.rotation[1]), fabs(sin(turned / 2)), 1e-4);
        /* The bone stays where the clip starts. */
        CHECK_NEAR(
            test_transform_gap(test_local(&t, "a", "root"), (sinew_transform){{0, 0, 0, 1}, {0, -1, 0}, {1, 1, 1}}), 0,
            1e-4);
        test_room_close(&t);
    }
}

TEST(a_fade_blends_speeds) {
    test_room t = open_rover();
    test_call(&t, "actor.play", "{'actor':'a','clip':'line','root_motion':true,'fade':0.5}");
    test_step(&t, 60);
    check_place(&t, 0, 0.5 + 1);
    test_call(&t, "actor.play", "{'actor':'a','clip':'dash','root_motion':true,'fade':1}");
    test_step(&t, 60);
    check_place(&t, 0, 1.5 + (2 + 6) / 2.0);
    test_call(&t, "actor.play", "{'actor':'a','clip':'stand','fade':0.5}");
    test_step(&t, 60);
    check_place(&t, 0, 5.5 + 1.5);
    test_room_close(&t);
}

TEST(a_blend_space_covers_the_mean_stride_in_the_mean_time) {
    test_room t = open_rover();
    test_call(&t, "actor.play",
              "{'actor':'a','root_motion':true,'at':0.5,'blend':[{'clip':'line','at':0},{'clip':'dash','at':1}]}");
    test_step(&t, 90);
    check_place(&t, 0, 2 * 2.5);
    test_room_close(&t);
}

TEST(a_higher_layer_holds_travel_back_as_far_as_it_covers_the_root) {
    static const struct {
        const char *params;
        double speed;
    } cases[] = {
        {"'clip':'stand','weight':0.25", 1.5},
        {"'clip':'stand','mask':'body'", 2},
        {"'clip':'stand','mask':'root','feather':1", 1},
        {"'clip':'spin','additive':true", 2},
        {"'clip':'dash','root_motion':true,'weight':0.5", 4},
        {"'clip':'dash','root_motion':true,'mask':'body'", 2},
        {"'clip':'dash','root_motion':true,'additive':true", 8},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_room t = open_rover();
        test_call(&t, "actor.play", "{'actor':'a','clip':'line','root_motion':true}");
        test_call(&t, "actor.play", "{'actor':'a','layer':1,%s}", cases[i].params);
        test_step(&t, 75);
        check_place(&t, 0, 1.25 * cases[i].speed);
        test_room_close(&t);
    }
}

TEST(a_jump_a_pause_and_a_seek_move_nothing) {
    test_room t = open_rover();
    test_call(&t, "actor.play", "{'actor':'a','clip':'line','root_motion':true}");
    test_step(&t, 15);
    test_call(&t, "actor.play", "{'actor':'a','time':0.75}");
    test_step(&t, 15);
    test_call(&t, "room.pause", "{}");
    test_step(&t, 15);
    test_call(&t, "room.seek", "{'time':3.3,'preroll':1}");
    check_place(&t, 0, 1);
    test_room_close(&t);
}

TEST(timed_calls_and_the_timelines_loop_count_between_ticks) {
    test_room t = open_rover();
    test_call(&t, "actor.play", "{'actor':'a','clip':'line','root_motion':true}");
    test_call(&t, "room.schedule", "{'time':0.305,'method':'actor.play','params':{'actor':'a','speed':3}}");
    test_call(&t, "room.set", "{'loop':0.625}");
    test_step(&t, 150);
    check_place(&t, 0, 4 * (0.305 * 2 + 0.32 * 6));
    test_room_close(&t);
}

TEST(an_attached_actor_does_not_travel) {
    test_room t = open_rover();
    test_call(&t, "actor.add", "{'actor':'holder','rig':'a','position':[1,0,0]}");
    test_call(&t, "actor.play", "{'actor':'a','clip':'line','root_motion':true}");
    test_call(&t, "actor.attach", "{'actor':'a','frame':{'actor':'holder'}}");
    test_step(&t, 45);
    check_place(&t, 1, 0);
    test_call(&t, "actor.detach", "{'actor':'a'}");
    test_step(&t, 30);
    check_place(&t, 1, 1);
    test_room_close(&t);
}

TEST(the_corpus_roll_carries_its_actor) {
    const char *path = test_corpus_path("characters/Mannequin.glb");
    test_room t = test_room_open(60);
    test_add_model(&t, "a", path);
    const sinew_rig *rig = test_actor(&t, "a")->pose.rig;
    double duration = rig->clips[sinew_rig_find_clip(rig, "Roll_RM")].duration;
    test_call(&t, "actor.play", "{'actor':'a','clip':'Roll_RM','loop':false}");
    test_step(&t, 100);
    test_point length = test_position(&t, "a", "root");
    assert_true(length.at[2] > 2);

    test_call(&t, "actor.play", "{'actor':'a','clip':'Roll_RM','root_motion':true,'speed':%.17g}", duration);
    test_step(&t, 180);
    check_place(&t, 3 * length.at[0], 3 * length.at[2]);
    for (uint64_t seed = 0; seed < 5; seed++)
        check_same_world_pose(&t, "Roll_RM", "DEF-head", "", seed);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_world_pose_is_the_clips_own_however_the_actor_is_turned_and_scaled),
        cmocka_unit_test(travel_adds_up_across_loops_at_any_rate_and_speed),
        cmocka_unit_test(a_fade_blends_speeds),
        cmocka_unit_test(a_blend_space_covers_the_mean_stride_in_the_mean_time),
        cmocka_unit_test(a_higher_layer_holds_travel_back_as_far_as_it_covers_the_root),
        cmocka_unit_test(a_jump_a_pause_and_a_seek_move_nothing),
        cmocka_unit_test(timed_calls_and_the_timelines_loop_count_between_ticks),
        cmocka_unit_test(an_attached_actor_does_not_travel),
        cmocka_unit_test(the_corpus_roll_carries_its_actor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
