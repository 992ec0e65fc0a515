/* Layers as a function of the room's time: seeks, loops, saved state, export and notifications. */
#include <stdio.h>

#include "protocol/json_write.h"
#include "server/world/layer.h"
#include "server/world/state.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/layers.h"

static test_room open_rover(void) {
    test_room t = test_room_open(60);
    test_add_rover(&t, "a");
    return t;
}

static void perform(test_room *t, uint64_t *seed, int calls) {
    for (int i = 0; i < calls; i++) {
        test_play_at_random(t, seed, 0, true);
        test_step(t, (int)test_random(seed, 0, 12));
    }
}

static double gap_from(const test_room *t, const test_pose *pose) {
    test_pose now = test_pose_of(t, "a");
    return test_pose_gap(&now, pose);
}

TEST(a_seek_in_either_direction_gives_the_bits_that_were_shown) {
    enum {
        TICKS = 240
    };
    static test_pose shown[TICKS + 1];
    for (uint64_t round = 0; round < 30; round++) {
        uint64_t seed = round;
        test_room t = open_rover();
        bool called[TICKS + 1] = {0};
        for (int tick = 0; tick < TICKS; tick++) {
            called[tick] = test_random(&seed, 0, 1) < 0.2;
            if (called[tick])
                test_play_at_random(&t, &seed, 0, true);
            test_step(&t, 1);
            shown[tick + 1] = test_pose_of(&t, "a");
        }
        for (int i = 0; i < 200; i++) {
            int tick = (int)test_random(&seed, 1, TICKS + 1);
            test_call(&t, "room.seek", "{'time':%.17g}", tick / 60.0);
            /* At the very time of a call, a seek shows its change, which the tick before it could not. */
            CHECK(called[tick] || gap_from(&t, &shown[tick]) == 0, "seed %d: tick %d differs", (int)round, tick);
        }
        test_room_close(&t);
    }
}

TEST(a_call_after_a_seek_back_replaces_the_later_ones) {
    test_room t = open_rover();
    test_call(&t, "actor.play", "{'actor':'a','clip':'stand'}");
    test_step(&t, 60);
    test_call(&t, "actor.play", "{'actor':'a','clip':'dash'}");
    test_call(&t, "room.seek", "{'time':0.5}");
    test_call(&t, "actor.play", "{'actor':'a','speed':0.5}");
    test_step(&t, 60);
    CHECK_NEAR(test_local(&t, "a", "arm").translation[0], 0.5, 1e-6);
    test_room_close(&t);
}

static size_t saved_size(test_room *t) {
    sinew_buffer text = {0};
    sinew_json_write(&text, test_call(t, "room.save", "{}"));
    size_t size = text.size;
    sinew_buffer_free(&text);
    return size;
}

TEST(history_is_bounded_and_calls_before_what_is_left_still_work) {
    uint64_t seed = 1;
    test_room t = open_rover();
    perform(&t, &seed, 500);
    size_t early = saved_size(&t);
    perform(&t, &seed, 3000);
    assert_true(saved_size(&t) < 2 * early);

    test_call(&t, "actor.play", "{'actor':'a','layer':7,'blend':[{'clip':1,'at':0},{'clip':2,'at':1}]}");
    for (int i = 0; i < 100; i++) {
        test_call(&t, "actor.play", "{'actor':'a','layer':7,'at':%g,'fade':0.2}", test_random(&seed, 0, 1));
        test_step(&t, 1);
    }
    assert_int_equal(sinew_layers_find(&test_actor(&t, "a")->layers, 7)->plays[1].course_count, SINEW_MAX_COURSES);
    test_call(&t, "room.seek", "{'time':%.17g}", sinew_room_time(t.room) - 1.5);
    test_pose before = test_pose_of(&t, "a");
    test_call(&t, "room.pause", "{}");
    test_call(&t, "actor.play", "{'actor':'a','layer':7,'at':0.5,'fade':0.2}");
    test_step(&t, 1);
    CHECK_NEAR(gap_from(&t, &before), 0, 1e-5);

    test_call(&t, "room.seek", "{'time':1}");
    before = test_pose_of(&t, "a");
    for (int i = 0; i < 20; i++)
        test_play_at_random(&t, &seed, 0.1, true);
    test_step(&t, 1);
    CHECK_NEAR(gap_from(&t, &before), 0, 1e-4);
    test_room_close(&t);
}

TEST(a_restored_room_goes_on_as_one_that_was_never_saved) {
    for (uint64_t round = 0; round < 30; round++) {
        uint64_t seed = round;
        test_room t = open_rover();
        test_room copy = open_rover();
        perform(&t, &seed, 5 * (int)round + 1);
        test_call_json(&copy, "room.restore", cJSON_Duplicate(test_call(&t, "room.save", "{}"), true));
        for (int i = 0; i < 3; i++) {
            perform(&copy, &(uint64_t){seed}, 2);
            perform(&t, &seed, 2);
            sinew_digest hashes[] = {sinew_state_hash(t.room), sinew_state_hash(copy.room)};
            CHECK(sinew_digest_equals(&hashes[0], &hashes[1]), "seed %d: the rooms differ", (int)round);
        }
        test_room_close(&copy);
        test_room_close(&t);
    }
}

static cJSON *export_layers(const test_room *t) {
    const sinew_actor *actor = test_actor(t, "a");
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < actor->layers.count; i++)
        cJSON_AddItemToArray(list, sinew_layer_export(&actor->layers.items[i], sinew_room_time(t->room)));
    return list;
}

TEST(an_exported_layer_played_at_time_0_comes_to_the_same_pose) {
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        test_room t = open_rover();
        test_room copy = open_rover();
        perform(&t, &seed, 20);
        cJSON *exported = export_layers(&t);
        for (const cJSON *layer = exported->child; layer; layer = layer->next) {
            cJSON *params = cJSON_Duplicate(layer, true);
            cJSON_AddStringToObject(params, "actor", "a");
            test_call_json(&copy, "actor.play", params);
        }
        cJSON *again = export_layers(&copy);
        CHECK(cJSON_Compare(exported, again, true), "seed %d: a second export differs", (int)round);

        double later = sinew_room_time(t.room) + 1.003; /* when every fade is over */
        test_call(&t, "room.seek", "{'time':%.17g}", later);
        test_call(&copy, "room.seek", "{'time':%.17g}", later);
        test_pose wanted = test_pose_of(&t, "a");
        CHECK(gap_from(&copy, &wanted) < 1e-4, "seed %d: off by %g", (int)round, gap_from(&copy, &wanted));
        cJSON_Delete(again);
        cJSON_Delete(exported);
        test_room_close(&copy);
        test_room_close(&t);
    }
}

TEST(what_a_client_plays_in_a_looping_room_is_not_played_again_each_round) {
    test_room t = open_rover();
    test_call(&t, "room.set", "{'loop':1}");
    test_call(&t, "actor.play", "{'actor':'a','clip':'line'}");
    test_step(&t, 30);
    test_call(&t, "actor.play", "{'actor':'a','clip':'stand','fade':0.2}");
    test_step(&t, 45);
    CHECK_NEAR(test_local(&t, "a", "arm").translation[0], 0.75 / 2, 1e-6);
    test_room_close(&t);
}

/* Steps, and compares the notifications with `wanted`, which has "tick:looped" or "tick:ended" and a space for each. */
static void check_events(test_room *t, int ticks, const char *wanted) {
    sinew_buffer got = {0};
    sinew_buffer_printf(&got, "%s", "");
    cJSON *heard = test_listen(t, ticks, "clip.");
    for (const cJSON *message = heard->child; message; message = message->next)
        sinew_buffer_printf(&got, "%d:%s ", sinew_json_get(sinew_json_get(message, "params"), "tick")->valueint,
                            sinew_json_get(message, "method")->valuestring + strlen("clip."));
    CHECK(strcmp(got.data, wanted) == 0, "heard \"%s\", not \"%s\"", got.data, wanted);
    cJSON_Delete(heard);
    sinew_buffer_free(&got);
}

static test_room watch_rover_play(const char *params) {
    test_room t = open_rover();
    test_call(&t, "room.watch", "{}");
    test_call(&t, "actor.play", "{'actor':'a',%s}", params);
    return t;
}

TEST(each_loop_and_each_end_is_announced_once_on_its_tick) {
    static const char *const cases[][2] = {
        {"'clip':'line'", "60:looped 120:looped "},
        {"'clip':'line','speed':-1", "60:looped 120:looped "},
        {"'clip':'line','time':0.905", "6:looped 66:looped 126:looped "},
        {"'clip':'line','loop':false", "60:ended "},
        {"'clip':'line','loop':false,'speed':-2", "30:ended "},
        {"'clip':'line','loop':false,'time':5", "1:ended "},
        {"'clip':'line','loop':false,'time':5,'speed':0", ""},
        {"'clip':'line','notify':false", ""},
        {"'clip':'still'", ""},
        {"'clip':'still','loop':false", "1:ended "},
        {"'blend':[{'clip':'line','at':0},{'clip':'dash','at':2}],'at':1", "45:looped 90:looped "},
        {"'blend':[{'clip':'line','at':0},{'clip':'dash','at':2}],'at':1,'loop':false,'speed':-1", "45:ended "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_room t = watch_rover_play(cases[i][0]);
        check_events(&t, 130, cases[i][1]);
        test_room_close(&t);
    }
}

TEST(adjusting_a_layer_neither_repeats_nor_loses_a_notification) {
    test_room t = watch_rover_play("'clip':'line'");
    check_events(&t, 60, "60:looped ");
    test_call(&t, "actor.play", "{'actor':'a','loop':false}");
    check_events(&t, 70, "120:ended ");
    test_call(&t, "actor.play", "{'actor':'a','mask':'body','weight':0.5,'speed':2}");
    check_events(&t, 10, "");
    test_call(&t, "actor.play", "{'actor':'a','time':0}");
    check_events(&t, 40, "170:ended ");
    /* What is fading out has no more to say. */
    test_call(&t, "actor.play", "{'actor':'a','clip':'dash'}");
    test_call(&t, "actor.play", "{'actor':'a','clip':'line','fade':2}");
    check_events(&t, 70, "240:looped ");
    test_call(&t, "actor.stop", "{'actor':'a','fade':2}");
    check_events(&t, 200, "");
    test_room_close(&t);
}

TEST(a_pause_is_silent_and_the_timelines_loop_loses_nothing) {
    test_room t = watch_rover_play("'clip':'line','loop':false");
    test_call(&t, "room.set", "{'loop':1}");
    check_events(&t, 130, "60:ended 120:ended ");
    test_call(&t, "room.seek", "{'time':1}");
    test_call(&t, "room.pause", "{}");
    check_events(&t, 10, "");
    test_room_close(&t);
}

TEST(loops_that_fall_in_one_tick_are_counted) {
    test_room t = watch_rover_play("'clip':'dash','layer':4,'speed':100");
    cJSON *heard = test_listen(&t, 1, "clip.");
    cJSON *wanted =
        test_json("{'actor':'a','layer':4,'clip':'dash','time':%.17g,'loops':3,'room':'main','tick':1}", 1 / 60.0);
    assert_int_equal(cJSON_GetArraySize(heard), 1);
    assert_true(cJSON_Compare(sinew_json_get(heard->child, "params"), wanted, true));
    cJSON_Delete(wanted);
    cJSON_Delete(heard);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seek_in_either_direction_gives_the_bits_that_were_shown),
        cmocka_unit_test(a_call_after_a_seek_back_replaces_the_later_ones),
        cmocka_unit_test(history_is_bounded_and_calls_before_what_is_left_still_work),
        cmocka_unit_test(a_restored_room_goes_on_as_one_that_was_never_saved),
        cmocka_unit_test(an_exported_layer_played_at_time_0_comes_to_the_same_pose),
        cmocka_unit_test(what_a_client_plays_in_a_looping_room_is_not_played_again_each_round),
        cmocka_unit_test(each_loop_and_each_end_is_announced_once_on_its_tick),
        cmocka_unit_test(adjusting_a_layer_neither_repeats_nor_loses_a_notification),
        cmocka_unit_test(a_pause_is_silent_and_the_timelines_loop_loses_nothing),
        cmocka_unit_test(loops_that_fall_in_one_tick_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
