/* Steering beside the rest of a room: layers, attachment, owners, the timeline, saved state and exports. */
#include "server/world/state.h"
#include "tests/unit/support/steering.h"

static const char round_trip[] = "'route':[[0,0,4],[4,0,4],{'to':[4,0,0],'pause':0.5}],'loop':true}";

static test_point in_model(const test_room *t, const char *actor, const char *bone) {
    test_point point = test_position(t, actor, bone);
    sinew_placement_point_in(&test_actor(t, actor)->shown, point.at, point.at);
    return point;
}

/* How far a bone of "a" is from that of "b", within each. */
static double apart(const test_room *t, const char *bone) {
    return test_distance(in_model(t, "a", bone), in_model(t, "b", bone));
}

static test_room with_twin(void) {
    test_room t = test_walker_room(60);
    test_call(&t, "actor.add", "{'actor':'b','rig':'a'}");
    return t;
}

TEST(a_clients_clip_shows_through_a_stream_of_calls_until_it_sets_off_anew) {
    test_room t = with_twin();
    TEST_STEER(&t, "'velocity':[0,0,1]}");
    test_call(&t, "actor.play", "{'actor':'a','clip':'crouch'}");
    test_call(&t, "actor.play", "{'actor':'b','clip':'crouch'}");
    for (int tick = 0; tick < 60; tick++) {
        TEST_STEER(&t, "'velocity':[%g,0,1]}", tick / 60.0);
        test_step(&t, 1);
    }
    CHECK_NEAR(apart(&t, "head"), 0, 1e-6);
    CHECK(test_speed(&t) > 1, "it was asked to go on");
    TEST_STEER(&t, "'velocity':[0,0,0]}");
    TEST_STEER(&t, "'velocity':[0,0,1]}");
    test_run_for(&t, 0.4);
    CHECK(apart(&t, "head") > 0.1, "it still crouches");
    test_room_close(&t);
}

TEST(a_route_waits_for_a_clip_on_its_layer_but_not_for_a_gesture) {
    test_room t = with_twin();
    test_call(&t, "actor.play", "{'actor':'a','clip':'crouch'}");
    TEST_STEER(&t, "%s", round_trip);
    test_call(&t, "actor.steer", "{'actor':'b',%s", round_trip);
    test_run_for(&t, 1);
    test_call(&t, "actor.play", "{'actor':'a','clip':'wave','mask':'spine','layer':1}");
    test_run_for(&t, 1);
    CHECK_NEAR(apart(&t, "leftFoot"), 0, 1e-6);
    CHECK(apart(&t, "leftHand") + apart(&t, "rightHand") > 0.3, "it does not wave");

    test_call(&t, "actor.play", "{'actor':'a','clip':'crouch'}");
    test_run_for(&t, 1);
    assert_string_equal(test_steer_status(&t), "held");
    CHECK_NEAR(test_speed(&t), 0, 0);
    test_call(&t, "actor.stop", "{'actor':'a','fade':0.3}");
    test_run_for(&t, 0.5);
    CHECK(test_speed(&t) > 0.3, "the route does not go on");
    test_room_close(&t);
}

TEST(without_animate_the_layers_are_left_alone_and_release_forgets_all) {
    test_room t = with_twin();
    test_call(&t, "actor.play", "{'actor':'a','clip':'sneak'}");
    test_call(&t, "actor.play", "{'actor':'b','clip':'sneak'}");
    TEST_STEER(&t, "'animate':false,%s", round_trip);
    test_run_for(&t, 1);
    CHECK_NEAR(apart(&t, "leftFoot"), 0, 1e-6);
    CHECK_NEAR(test_speed(&t), 1.2, 0.01);
    TEST_STEER(&t, "'release':true}");
    CHECK_NEAR(test_speed(&t), 0, 0);
    CHECK(cJSON_IsNull(sinew_json_get(test_call(&t, "actor.describe", "{'actor':'a'}"), "steer")), "it is steered");
    test_room_close(&t);
}

TEST(it_goes_on_from_where_it_is_put_and_waits_while_it_is_carried) {
    test_room t = with_twin();
    TEST_STEER(&t, "'to':[0,0,4]}");
    test_run_for(&t, 1);
    test_call(&t, "actor.attach", "{'actor':'a','frame':{'actor':'b'},'position':[3,0,0]}");
    CHECK(test_refuse(&t, "actor.steer", test_json("{'actor':'a','to':[1,0,0]}")).code == SINEW_ERROR_BAD_STATE,
          "attached");
    test_run_for(&t, 2);
    CHECK_NEAR(test_distance(test_place(&t), (test_point){{3, 0, 0}}), 0, 1e-9);
    test_call(&t, "actor.detach", "{'actor':'a'}");
    test_run_for(&t, 1);
    test_call(&t, "actor.set", "{'actor':'a','position':[-2,0,6],'rotation':[0,1,0,0]}");
    test_run_for(&t, 5);
    CHECK_NEAR(test_distance(test_place(&t), (test_point){{0, 0, 4}}), 0, 1e-9);
    test_room_close(&t);
}

TEST(a_bad_call_names_its_cause_and_changes_nothing) {
    static const char *const cases[][2] = {
        {"'velocity':[1,0,0],'to':[1,0,0]", "either"},
        {"'speed':2", "needs"},
        {"'to':[1,0,0],'speed':0", "above 0"},
        {"'to':[1,0,0],'idle':'nap'", "nap"},
        {"'route':[[1,0]]", "item 0"},
        {"'route':[{'to':[1,0,0],'wait':1}]", "wait"},
        {"'release':true,'timeout':1", "timeout"},
        {"'turn_rate':0", "turn_rate"},
    };
    test_room t = test_walker_room(60);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CHECK_CONTAINS(test_refuse(&t, "actor.steer", test_json("{'actor':'a',%s}", cases[i][0])).message, cases[i][1]);
    test_call(&t, "actor.add", "{'actor':'mine','rig':'a','owned':true}");
    t.caller++;
    CHECK(test_refuse(&t, "actor.steer", test_json("{'actor':'mine','to':[1,0,0]}")).code == SINEW_ERROR_FORBIDDEN,
          "owned");
    test_room_close(&t);
}

TEST(a_restored_room_steps_as_the_saved_one_does) {
    test_room t = test_walker_room(60);
    test_room copy = test_walker_room(60);
    test_call(&t, "room.set", "{'loop':1.7,'ground':[{'type':'heightfield','size':12,'noise':{}},{'type':'stairs'}]}");
    test_call(&t, "room.schedule", "{'time':1,'method':'actor.steer','params':{'actor':'a','turn_rate':3}}");
    TEST_STEER(&t, "'resume':0.3,%s", round_trip);
    uint64_t seed = 2;
    for (int trial = 0; trial < 30; trial++) {
        if (trial % 4 == 3)
            TEST_STEER(&t, "'%s':[%g,0,1]}", trial % 8 == 3 ? "to" : "velocity", test_random(&seed, -3, 3));
        test_call_json(&copy, "room.restore", cJSON_Duplicate(test_call(&t, "room.save", "{}"), true));
        int ticks = (int)test_random(&seed, 1, 70);
        test_step(&t, ticks);
        test_step(&copy, ticks);
        assert_string_equal(sinew_state_hash(t.room).text, sinew_state_hash(copy.room).text);
    }
    test_room_close(&copy);
    test_room_close(&t);
}

TEST(a_loop_of_the_timeline_disturbs_neither_a_route_nor_a_velocity) {
    test_room rooms[2] = {test_walker_room(60), test_walker_room(60)};
    test_call(&rooms[1], "room.set", "{'loop':0.7}");
    for (int i = 0; i < 2; i++) {
        test_room *t = &rooms[i];
        TEST_STEER(t, "'timeout':1,'resume':1,%s", round_trip);
        test_call(t, "room.schedule",
                  "{'time':0.2,'method':'bone.set','params':{'actor':'a','bone':'head','scale':[2,2,2]}}");
        test_run_for(t, 5);
        TEST_STEER(t, "'velocity':[-2,0,0]}");
        test_run_for(t, 6);
    }
    CHECK_NEAR(test_distance(test_position(&rooms[0], "a", "leftFoot"), test_position(&rooms[1], "a", "leftFoot")), 0,
               1e-6);
    test_room_close(&rooms[0]);
    test_room_close(&rooms[1]);
}

TEST(a_seek_moves_nothing_and_gives_one_pose_whatever_came_before) {
    test_room t = with_twin();
    TEST_STEER(&t, "%s", round_trip);
    test_call(&t, "actor.play", "{'actor':'b','clip':'idle'}");
    for (int i = 0; i < 3; i++) {
        test_run_for(&t, 1.3);
        test_point before = test_place(&t);
        test_call(&t, "room.seek", "{'time':7.25,'preroll':%d}", i);
        CHECK_NEAR(test_distance(test_place(&t), before), 0, 0);
        CHECK_NEAR(apart(&t, "leftHand"), 0, 1e-6);
    }
    test_room_close(&t);
}

TEST(a_timed_order_is_taken_back_by_a_seek_and_given_again_by_play) {
    test_room t = test_walker_room(60);
    TEST_STEER(&t, "'timeout':1}");
    test_call(&t, "room.schedule", "{'time':2,'method':'actor.steer','params':{'actor':'a','to':[0,0,50]}}");
    test_run_for(&t, 3);
    test_call(&t, "room.seek", "{'time':0}");
    test_run_for(&t, 1.5);
    CHECK_NEAR(test_speed(&t), 0, 0);
    test_run_for(&t, 1.5);
    CHECK_NEAR(test_speed(&t), 1.2, 0.01);

    TEST_STEER(&t, "'velocity':[0,0,1]}");
    test_call(&t, "room.seek", "{'time':0}");
    assert_string_equal(test_steer_status(&t), "idle");
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clients_clip_shows_through_a_stream_of_calls_until_it_sets_off_anew),
        cmocka_unit_test(a_route_waits_for_a_clip_on_its_layer_but_not_for_a_gesture),
        cmocka_unit_test(without_animate_the_layers_are_left_alone_and_release_forgets_all),
        cmocka_unit_test(it_goes_on_from_where_it_is_put_and_waits_while_it_is_carried),
        cmocka_unit_test(a_bad_call_names_its_cause_and_changes_nothing),
        cmocka_unit_test(a_restored_room_steps_as_the_saved_one_does),
        cmocka_unit_test(a_loop_of_the_timeline_disturbs_neither_a_route_nor_a_velocity),
        cmocka_unit_test(a_seek_moves_nothing_and_gives_one_pose_whatever_came_before),
        cmocka_unit_test(a_timed_order_is_taken_back_by_a_seek_and_given_again_by_play),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
