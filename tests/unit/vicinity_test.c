/* Which actors a stream has, and how often. */
#include <stdio.h>

#include "protocol/memory.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/viewer.h"

/* "a" stands at the origin, and actor i at that many metres along X. */
static test_room open_row(int count) {
    test_room t = test_room_open(60);
    test_add_chain(&t, "a", (sinew_transform[]){test_link(0, 0), test_link(1, 0)}, 2);
    for (int i = 1; i < count; i++)
        test_call(&t, "actor.add", "{'actor':'%d','rig':'a','position':[%d,0,0]}", i, i);
    return t;
}

static void watch(test_viewer *viewer, test_room *t, int ticks) {
    for (int i = 0; i < ticks; i++) {
        test_viewer_step(viewer, t);
        assert_int_equal(viewer->reader.header.tick, t->room->tick);
    }
}

TEST(an_actor_on_the_edge_does_not_come_and_go) {
    test_room t = open_row(20);
    test_viewer viewer = test_viewer_open(&t, ",'around':{'position':[0,0,0]},'within':5.5");
    assert_int_equal(viewer.reader.actor_count, 6);
    static const struct {
        double x;
        bool in;
    } moves[] = {{5.6, false}, {5.4, true}, {6, true}, {5.4, true}, {6.1, false}, {5.6, false}};
    for (size_t i = 0; i < SINEW_COUNT(moves); i++) {
        test_call(&t, "actor.set", "{'actor':'19','position':[0,0,%g]}", moves[i].x);
        watch(&viewer, &t, 15);
        assert_int_equal(test_viewer_actor(&viewer, "19") != NULL, moves[i].in);
    }
    assert_int_equal(viewer.layouts, 3);
    test_viewer_close(&viewer);
    test_room_close(&t);
}

TEST(a_moving_camera_has_no_gap_and_few_layouts_while_others_come_and_go) {
    test_room t = open_row(200);
    const char *options = ",'around':{'position':[0,0,0],'movable':true},'within':20";
    test_viewer camera = test_viewer_open(&t, options);
    test_viewer other = test_viewer_open(&t, options);
    assert_ptr_not_equal(camera.stream, other.stream);
    for (int tick = 1; tick <= 180; tick++) {
        test_call(&t, "stream.recentre", "{'stream':1,'position':[%d,0,0]}", tick);
        test_call(&t, "actor.add", "{'actor':'far %d','rig':'a','position':[0,0,1000]}", tick);
        watch(&camera, &t, 1);
        char here[16];
        snprintf(here, sizeof here, "%d", tick);
        assert_non_null(test_viewer_actor(&camera, here));
        assert_in_range(camera.reader.actor_count, 21, 43);
    }
    assert_true(camera.layouts == 1 + 3 * 4 && other.stream->revision == 1);

    test_call(&t, "actor.add", "{'actor':'near','rig':'a','position':[180,0,1]}");
    test_call(&t, "actor.remove", "{'actor':'181'}");
    watch(&camera, &t, 1);
    assert_true(test_viewer_actor(&camera, "near") && !test_viewer_actor(&camera, "181"));
    test_viewer_close(&camera);
    test_viewer_close(&other);
    test_room_close(&t);
}

TEST(the_centre_follows_an_actor_or_a_target_and_outlasts_it) {
    for (int by_target = 0; by_target < 2; by_target++) {
        const char *kind = by_target ? "target" : "actor";
        char text[64];
        test_room t = open_row(30);
        test_call(&t, "target.add", "{'target':'a'}");
        snprintf(text, sizeof text, ",'around':{'%s':'a'},'within':2.5", kind);
        test_viewer viewer = test_viewer_open(&t, text);
        test_call(&t, by_target ? "target.set" : "actor.set", "{'%s':'a','position':[20,0,0]}", kind);
        watch(&viewer, &t, 15);
        assert_true(test_viewer_actor(&viewer, "22") && !test_viewer_actor(&viewer, "1"));
        test_call(&t, by_target ? "target.remove" : "actor.remove", "{'%s':'a'}", kind);
        watch(&viewer, &t, 15);
        assert_int_equal(viewer.reader.actor_count, 5);
        test_viewer_close(&viewer);
        test_room_close(&t);
    }
}

TEST(a_prop_goes_with_its_carrier) {
    test_room t = open_row(30);
    test_call(&t, "actor.attach", "{'actor':'1','frame':{'actor':'29'},'position':[-29,0,0]}");
    test_call(&t, "actor.attach", "{'actor':'2','frame':{'actor':'9'},'position':[100,0,0]}");
    test_call(&t, "actor.attach", "{'actor':'3','frame':{'actor':'2'}}");
    test_viewer viewer = test_viewer_open(&t, ",'around':{'actor':'a'},'within':10,'far':3");
    for (int tick = 0; tick < 20; tick++) {
        watch(&viewer, &t, 1);
        assert_null(test_viewer_actor(&viewer, "1"));
        assert_int_equal(test_viewer_actor(&viewer, "2")->tick, test_viewer_actor(&viewer, "9")->tick);
        assert_int_equal(test_viewer_actor(&viewer, "3")->tick, test_viewer_actor(&viewer, "9")->tick);
    }
    test_viewer_close(&viewer);
    test_room_close(&t);
}

TEST(far_actors_take_turns_and_key_frames_have_them_all) {
    enum {
        COUNT = 161
    };
    test_room t = open_row(COUNT);
    test_viewer viewer = test_viewer_open(&t, ",'around':{'actor':'a'},'far':8,'far_rate':7");
    watch(&viewer, &t, 1);
    int turns[COUNT] = {0};
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(viewer.reader.actors[i].tick, 1);
    for (int tick = 0; tick < 48; tick++) {
        watch(&viewer, &t, 1);
        int fresh = 0;
        for (int i = 0; i < COUNT; i++) {
            fresh += viewer.reader.actors[i].tick == t.room->tick;
            turns[i] += viewer.reader.actors[i].tick == t.room->tick;
            uint64_t wait = 1;
            for (int edge = 8; i > edge && wait < 8; edge *= 2)
                wait *= 2;
            assert_true(t.room->tick - viewer.reader.actors[i].tick < wait);
        }
        CHECK_NEAR(fresh, 9 + (sqrt(5) - 1) * (8.0 / 2 + 16.0 / 4 + 128.0 / 8), 4);
    }
    assert_int_equal(turns[8], 48);
    CHECK_NEAR(turns[9], (sqrt(5) - 1) * 24, 1);
    CHECK_NEAR(turns[17], (sqrt(5) - 1) * 12, 1);
    CHECK_NEAR(turns[160], (sqrt(5) - 1) * 6, 1);

    sinew_room_seek(t.room, 7, 0);
    test_viewer_read(&viewer, &t, true);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(viewer.reader.actors[i].tick, t.room->tick);
    test_viewer_close(&viewer);
    test_room_close(&t);
}

TEST(a_viewer_that_skips_frames_in_a_rhythm_misses_no_far_actor_more_than_others) {
    enum {
        COUNT = 64,
        TAKEN = 120,
    };
    for (int stride = 2; stride <= 8; stride++) {
        test_room t = open_row(COUNT);
        test_viewer viewer = test_viewer_open(&t, ",'around':{'position':[0,1000,0]},'far':1,'far_rate':15");
        int turns[COUNT] = {0};
        for (int frame = 0; frame < TAKEN; frame++) {
            watch(&viewer, &t, stride);
            for (int i = 0; i < COUNT; i++)
                turns[i] += viewer.reader.actors[i].tick == t.room->tick;
        }
        for (int i = 0; i < COUNT; i++)
            CHECK(turns[i] >= TAKEN / 4, "one frame in %d: actor %d was in %d", stride, i, turns[i]);
        test_viewer_close(&viewer);
        test_room_close(&t);
    }
}

static void check_layout(const test_viewer *viewer, const test_room *t) {
    const cJSON *json = sinew_json_get(viewer->layout, "actors")->child;
    assert_int_equal(viewer->reader.actor_count, t->room->stage.actors.count);
    for (size_t i = 0; json; i++, json = json->next) {
        const sinew_actor *actor = t->room->stage.actors.items[i];
        assert_string_equal(sinew_json_get(json, "actor")->valuestring, actor->name);
        assert_int_equal(viewer->reader.actors[i].skeleton->bone_count, actor->pose.rig->bone_count);
    }
}

/* A new actor often has the address of one that has just gone, and a seek puts one back among the others. */
TEST(a_layout_that_is_made_from_the_last_is_true_to_the_room) {
    test_room t = open_row(12);
    test_add_chain(&t, "b", (sinew_transform[]){test_link(0, 0)}, 1);
    test_call(&t, "room.schedule", "{'time':1,'method':'actor.remove','params':{'actor':'5'}}");
    test_viewer viewer = test_viewer_open(&t, "");
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        for (int change = 0; change < round % 3; change++) {
            const sinew_list *actors = &t.room->stage.actors;
            const sinew_actor *gone = actors->items[(size_t)test_random(&seed, 0, (double)actors->count)];
            if (strcmp(gone->name, "5") == 0)
                continue;
            cJSON *params = cJSON_CreateObject();
            cJSON_AddStringToObject(params, "actor", gone->name);
            test_call_json(&t, "actor.remove", params);
            test_call(&t, "actor.add", "{'actor':'%s%d.%d','rig':'%s'}", round % 4 ? "" : "é\\\"", round, change,
                      test_random(&seed, 0, 1) < 0.2 ? "b" : "a");
        }
        sinew_room_seek(t.room, round / 4 % 2 * 2, 0);
        test_viewer_read(&viewer, &t, true);
        sinew_outbox_clear(&t.room->outbox);
        check_layout(&viewer, &t);
        assert_int_equal(test_viewer_actor(&viewer, "5") == NULL, round / 4 % 2);
    }
    test_viewer_close(&viewer);
    test_room_close(&t);
}

TEST(a_bad_choice_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"'within':3", "around"},
        {"'around':{'actor':'a'}", "within"},
        {"'around':{},'within':3", "one of"},
        {"'around':{'actor':'a','position':[0,0,0]},'within':3", "one of"},
        {"'around':{'actor':'a','movable':true},'within':3", "movable"},
        {"'around':{'actor':'nobody'},'within':3", "nobody"},
        {"'around':{'target':'nothing'},'within':3", "nothing"},
        {"'around':{'actor':'a'},'far':3", "compact"},
        {"'around':{'actor':'a'},'within':3,'space':'joint'", "joint"},
        {"'format':'compact','space':'world'", "local"},
    };
    test_room t = open_row(1);
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_error err = test_refuse(&t, "stream.open", test_json("{%s}", cases[i][0]));
        CHECK_CONTAINS(err.message, cases[i][1]);
    }
    assert_int_equal(t.room->streams.count, 0);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_actor_on_the_edge_does_not_come_and_go),
        cmocka_unit_test(a_moving_camera_has_no_gap_and_few_layouts_while_others_come_and_go),
        cmocka_unit_test(the_centre_follows_an_actor_or_a_target_and_outlasts_it),
        cmocka_unit_test(a_prop_goes_with_its_carrier),
        cmocka_unit_test(far_actors_take_turns_and_key_frames_have_them_all),
        cmocka_unit_test(a_viewer_that_skips_frames_in_a_rhythm_misses_no_far_actor_more_than_others),
        cmocka_unit_test(a_layout_that_is_made_from_the_last_is_true_to_the_room),
        cmocka_unit_test(a_bad_choice_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
