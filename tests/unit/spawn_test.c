/* actor.spawn and actor.despawn. */
#include "server/geometry/ground.h"
#include "server/runtime/workers.h"
#include "server/world/solver.h"
#include "server/world/state.h"
#include "server/world/steering.h"
#include "server/world/target.h"
#include "tests/unit/support/crowd.h"

static const sinew_solver *solver_of(const test_room *t, const char *actor, const char *name) {
    return test_actor(t, actor)->solvers.items[sinew_solver_index(test_actor(t, actor), name)];
}

static const sinew_motion *motion_of(const test_room *t, const char *actor) {
    const sinew_layer *layer = test_actor(t, actor)->layers.items;
    return layer->plays[layer->play_count - 1].motion;
}

static void check_same_state(const test_room *a, const test_room *b) {
    assert_string_equal(sinew_state_hash(a->room).text, sinew_state_hash(b->room).text);
}

static void check_names(const test_room *t, const char *wanted) {
    sinew_buffer got = {0};
    sinew_buffer_add_text(&got, "");
    for (size_t i = 0; i < t->room->stage.actors.count; i++)
        sinew_buffer_printf(&got, "%s ", ((const sinew_actor *)t->room->stage.actors.items[i])->name);
    for (size_t i = 0; i < t->room->stage.targets.count; i++)
        sinew_buffer_printf(&got, "%s ", ((const sinew_target *)t->room->stage.targets.items[i])->name);
    assert_string_equal(got.data, wanted);
    sinew_buffer_free(&got);
}

static void restore_into(test_room *to, test_room *from) {
    test_call_json(to, "room.restore", cJSON_Duplicate(test_call(from, "room.save", "{}"), true));
}

TEST(a_spawned_actor_is_one_that_single_calls_would_make) {
    test_room spawned = test_crowd_room();
    test_room added = test_crowd_room();
    test_call(&spawned, "actor.spawn",
              "{'group':'a','rig':'figure','places':[[1,0,2]],'vary':{'phase':0},'data':7,'scale':2,'velocity':[0,0,1],"
              "'layers':[{'clip':'walk','speed':2}],'bones':[{'bone':'head','scale':[2,2,2]}],"
              "'solvers':[{'solver':'tail','type':'spring','root':'tail1','tip':'tail6','weight':0.5}]}");
    test_call(&added, "actor.add", "{'actor':'a.0','rig':'figure','position':[1,0,2],'data':7,'scale':2}");
    test_call(&added, "actor.set", "{'actor':'a.0','velocity':[0,0,1]}");
    test_call(&added, "actor.play", "{'actor':'a.0','clip':'walk','speed':2,'notify':false}");
    test_call(&added, "bone.set", "{'actor':'a.0','bone':'head','scale':[2,2,2]}");
    test_call(&added, "solver.add",
              "{'actor':'a.0','solver':'tail','type':'spring','root':'tail1','tip':'tail6','weight':0.5}");
    test_step(&spawned, 20);
    test_step(&added, 20);
    CHECK(sinew_json_equal(test_call(&spawned, "actor.pose", "{'actor':'a.0'}"),
                           test_call(&added, "actor.pose", "{'actor':'a.0'}")),
          "the poses differ");
    CHECK(sinew_json_equal(test_call(&spawned, "actor.list", "{}"), test_call(&added, "actor.list", "{}")),
          "the descriptions differ");
    test_room_close(&spawned);
    test_room_close(&added);
}

TEST(a_grid_is_centred_and_a_scatter_keeps_all_apart_on_the_ground) {
    test_room t = test_crowd_room();
    test_call(&t, "actor.spawn",
              "{'group':'g','rig':'figure','count':6,'columns':3,'spacing':2,'position':[10,5,0],'on_ground':false}");
    CHECK_NEAR(sinew_distance(test_actor(&t, "g.0")->placement.position, (double[]){8, 5, 1}), 0, 1e-12);
    CHECK_NEAR(sinew_distance(test_actor(&t, "g.5")->placement.position, (double[]){12, 5, -1}), 0, 1e-12);
    test_call(&t, "actor.despawn", "{'group':'g'}");

    test_call(&t, "actor.spawn",
              "{'group':'s','rig':'figure','count':100,'layout':'scatter','spacing':2,'vary':{'data':[1,2,3]}}");
    test_call(&t, "actor.spawn", "{'group':'s','rig':'figure','count':100,'layout':'scatter','spacing':2}");
    const sinew_list *all = &t.room->stage.actors;
    for (size_t i = 0; i < all->count; i++) {
        const sinew_actor *actor = all->items[i];
        const double *at = actor->placement.position;
        sinew_ground_hit hit;
        CHECK(sinew_ground_trace(t.room->stage.scenery.terrain->ground, (double[]){at[0], 9, at[2]}, 18, &hit),
              "no ground");
        CHECK_NEAR(at[1], hit.point[1], 1e-9);
        CHECK(hypot(at[0], at[2]) < 2 * sqrt(200 / M_PI) + 0.5, "%s is outside the disc", actor->name);
        CHECK(i < 100 ? actor->data->valueint == (int)i % 3 + 1 : !actor->data, "%s has the wrong data", actor->name);
        for (size_t other = 0; other < i; other++)
            CHECK(sinew_distance(at, ((const sinew_actor *)all->items[other])->placement.position) > 0.7,
                  "%s is crowded", actor->name);
    }
    test_room_close(&t);
}

TEST(phases_and_speeds_are_spread_and_each_keeps_near_its_place) {
    test_room t = test_crowd_room();
    test_call(&t, "actor.spawn", "{'group':'a','count':40," TEST_CROWD "}");
    int quarters[2][4] = {0};
    double places[40][3];
    for (size_t i = 0; i < 40; i++) {
        const sinew_actor *actor = t.room->stage.actors.items[i];
        const sinew_clock *clock = &actor->layers.items[0].steady.clock;
        quarters[0][(int)(4 * clock->offset / sinew_motion_duration(motion_of(&t, actor->name), 0))]++;
        quarters[1][(int)(4 * (actor->steering->speed - 1.6) / 0.8)]++;
        CHECK_NEAR(actor->steering->speed, 2 * clock->speed, 1e-12);
        memcpy(places[i], actor->placement.position, sizeof places[i]);
    }
    for (int i = 0; i < 8; i++)
        CHECK(quarters[i / 4][i % 4] >= 3, "a quarter of the range has only %d", quarters[i / 4][i % 4]);
    test_step(&t, 120);
    for (size_t i = 0; i < 40; i++) {
        double gone =
            sinew_distance(places[i], ((const sinew_actor *)t.room->stage.actors.items[i])->placement.position);
        CHECK(gone > 0.05 && gone < 1.5, "actor %zu is %g m from its place", i, gone);
    }
    test_room_close(&t);
}

TEST(names_take_the_lowest_free_numbers_and_own_targets_come_and_go_with_them) {
    test_room t = test_crowd_room();
    test_call(&t, "actor.spawn", "{'group':'a','count':3," TEST_CROWD "}");
    check_names(&t, "a.0 a.1 a.2 a.0/hand lamp a.1/hand a.2/hand ");
    test_call(&t, "actor.despawn", "{'actors':['a.1','a.0']}");
    test_call(&t, "actor.spawn", "{'group':'a','count':3,'like':'a.2'}");
    check_names(&t, "a.2 a.0 a.1 a.3 lamp a.2/hand a.0/hand a.1/hand a.3/hand ");
    const sinew_target *hand = sinew_solver_targets(solver_of(&t, "a.3", "arm"))[0];
    CHECK(strcmp(hand->name, "a.3/hand") == 0 && hand->frame.actor == test_actor(&t, "a.3") && hand->tweens.count == 1,
          "the copy follows %s", hand->name);
    test_call(&t, "target.claim", "{'target':'a.1/hand'}");
    test_call(&t, "actor.add", "{'actor':'a.b','rig':'figure'}");
    assert_int_equal(sinew_json_get(test_call(&t, "actor.despawn", "{'group':'a'}"), "removed")->valueint, 4);
    check_names(&t, "a.b lamp a.1/hand ");
    test_room_close(&t);
}

TEST(a_call_that_fails_names_its_cause_and_changes_nothing) {
    static const char *const cases[][3] = {
        {"actor.spawn", "{'group':'b','count':2}", "give a \"rig\""},
        {"actor.spawn", "{'group':'b','rig':'figure'}", "give a \"count\""},
        {"actor.spawn", "{'group':'b','count':2,'like':'nobody'}", "nobody"},
        {"actor.spawn", "{'group':'b','count':2,'like':'a.0','layers':[]}", "\"layers\" has no use"},
        {"actor.spawn", "{'group':'b','count':2,'like':'a.0','places':[[0,0,0]]}", "there are 1"},
        {"actor.spawn", "{'group':'b','count':99999,'like':'a.0'}", "limit"},
        {"actor.spawn", "{'group':'b','count':2,'rig':'figure','layers':[{'clip':'walk'},{'clip':'fly','layer':1}]}",
         "layers[1]"},
        {"actor.spawn", "{'group':'b','count':2,'rig':'figure','layers':[{'from':'nothing'}]}", "nothing"},
        {"actor.spawn", "{'group':'b','count':2,'rig':'figure','targets':[{'target':'t','frame':{'actor':'a.0'}}]}",
         "targets[0]"},
        {"actor.spawn", "{'group':'b','count':2,'rig':'figure','targets':[{'target':'b.1/x'},{'target':'{actor}/x'}]}",
         "b.1/x"},
        {"actor.spawn", "{'group':'b','count':2,'rig':'figure','wander':{},'steer':{'to':[1,0,0]}}", "wander"},
        {"actor.spawn",
         "{'group':'b','count':2,'rig':'figure','solvers':[{'solver':'l','type':'look_at','target':'new'},"
         "{'solver':'s','type':'spring','root':'fin'}]}",
         "solvers[1]"},
        {"actor.despawn", "{'group':'b'}", "group"},
        {"actor.despawn", "{'actors':['a.0','b']}", "\"b\""},
        {"actor.despawn", "{'actors':['a.0','a.1','a.0']}", "twice"},
    };
    test_room t = test_crowd_room();
    test_call(&t, "actor.spawn", "{'group':'a','count':2," TEST_CROWD "}");
    size_t shared = t.room->commons->things.count;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sinew_error err = test_refuse(&t, cases[i][0], test_json("%s", cases[i][1]));
        CHECK_CONTAINS(err.message, cases[i][2]);
    }
    sinew_error err = test_refuse(&t, "actor.spawn", test_json("{'group':'%0250d','count':2,'like':'a.0'}", 0));
    CHECK_CONTAINS(err.message, "255 bytes");
    static const double ballast[200];
    cJSON *heavy = test_json("{'group':'b','count':90000,'rig':'figure'}");
    cJSON_AddItemToObject(heavy, "data", cJSON_CreateDoubleArray(ballast, 200));
    err = test_refuse(&t, "actor.spawn", heavy);
    CHECK_CONTAINS(err.message, "1024 MiB");
    assert_int_equal(t.room->commons->things.count, shared);
    test_room_close(&t);
}

TEST(an_owned_crowd_is_its_owners_alone_and_leaves_with_it) {
    test_room t = test_crowd_room();
    test_call(&t, "actor.spawn", "{'group':'a','count':2,'owned':true," TEST_CROWD "}");
    t.caller++;
    test_call(&t, "actor.spawn", "{'group':'a','count':1,'like':'a.0'}");
    assert_int_equal(test_refuse(&t, "actor.despawn", test_json("{'group':'a'}")).code, SINEW_ERROR_FORBIDDEN);
    t.caller--;
    test_call(&t, "client.leave", "{}");
    check_names(&t, "a.2 lamp a.2/hand ");
    test_room_close(&t);
}

static void check_shared(const test_room *t) {
    CHECK(solver_of(t, "a.0", "arm")->plan->params == solver_of(t, "a.1", "arm")->plan->params,
          "the solvers are apart");
    CHECK(motion_of(t, "a.0") == motion_of(t, "a.1"), "the motions are apart");
    CHECK(test_actor(t, "a.0")->steering->plan == test_actor(t, "a.1")->steering->plan, "the steering is apart");
}

TEST(actors_share_what_is_equal_however_they_were_made_and_a_change_stays_with_one) {
    test_room t = test_crowd_room();
    test_call(&t, "actor.spawn", "{'group':'a','count':2," TEST_CROWD "}");
    check_shared(&t);
    restore_into(&t, &t);
    check_shared(&t);
    test_call(&t, "actor.add", "{'actor':'b','rig':'figure'}");
    test_call(&t, "solver.add",
              "{'actor':'b','solver':'s','type':'two_bone','target':'cup','stretch':false,'tip':'leftHand'}");
    CHECK(solver_of(&t, "b", "s")->plan->params == solver_of(&t, "a.0", "arm")->plan->params, "the solvers are apart");

    const cJSON *changed = test_call(&t, "solver.set", "{'actor':'a.1','solver':'arm','stretch':true}");
    assert_string_equal(sinew_json_get(changed, "target")->valuestring, "a.1/hand");
    const cJSON *other = sinew_json_get(test_call(&t, "solver.list", "{'actor':'b'}"), "solvers")->child;
    assert_string_equal(sinew_json_get(other, "target")->valuestring, "cup");
    CHECK(cJSON_IsFalse(sinew_json_get(other, "stretch")), "the change has spread");

    test_call(&t, "actor.despawn", "{'actors':['a.0','a.1','b']}");
    assert_int_equal(t.room->commons->things.count, 0);
    test_room_close(&t);
}

TEST(a_crowd_that_is_saved_and_restored_steps_as_one_that_only_stepped) {
    test_room t = test_crowd_room();
    test_room copy = test_crowd_room();
    test_step(&t, 7);
    test_call(&t, "actor.spawn", "{'group':'a','count':10," TEST_CROWD "}");
    test_call(&t, "actor.spawn",
              "{'group':'b','count':2,'rig':'figure','layers':[{'from':'figure','clip':'run','match':'role','root_"
              "motion':true}]}");
    test_step(&t, 20);
    test_call(&t, "actor.spawn", "{'group':'c','count':3,'like':'b.1','wander':{}}");
    test_call(&t, "actor.despawn", "{'group':'b'}");
    restore_into(&copy, &t);
    test_step(&t, 40);
    test_step(&copy, 40);
    check_same_state(&t, &copy);
    test_room_close(&t);
    test_room_close(&copy);
}

TEST(a_seek_takes_back_a_timed_spawn_and_a_timed_despawn) {
    test_room t = test_crowd_room();
    test_room copy = test_crowd_room();
    test_call(&t, "actor.spawn", "{'group':'a','count':3," TEST_CROWD "}");
    test_call(&t, "room.schedule",
              "{'time':0.1,'method':'actor.spawn','params':{'group':'b','count':2," TEST_CROWD "}}");
    test_call(&t, "room.schedule", "{'time':0.2,'method':'actor.despawn','params':{'actors':['a.0','a.1','b.0']}}");
    for (int round = 0; round < 2; round++) {
        test_step(&t, 9);
        check_names(&t, "a.0 a.1 a.2 b.0 b.1 a.0/hand lamp a.1/hand a.2/hand b.0/hand b.1/hand ");
        test_step(&t, 9);
        check_names(&t, "a.2 b.1 lamp a.2/hand b.1/hand ");
        restore_into(&copy, &t);
        test_call(&t, "room.seek", "{'time':0}");
        test_call(&copy, "room.seek", "{'time':0}");
        check_names(&t, "a.0 a.1 a.2 a.0/hand lamp a.1/hand a.2/hand ");
        check_same_state(&t, &copy);
        CHECK(sinew_solver_targets(solver_of(&t, "a.1", "arm"))[0]->frame.actor == test_actor(&t, "a.1"),
              "its target is loose");
    }
    test_call(&t, "actor.remove", "{'actor':'a.1'}");
    test_call(&t, "target.remove", "{'target':'a.1/hand'}");
    check_names(&t, "a.0 a.2 a.0/hand lamp a.2/hand ");
    test_room_close(&t);
    test_room_close(&copy);
}

static sinew_buffer hear_crowd(test_room *t, sinew_crew *crew) {
    test_call(t, "actor.spawn", "{'group':'a','count':64," TEST_CROWD "}");
    test_call(t, "room.watch", "{}");
    t->room->crew = crew;
    sinew_buffer heard = {0};
    for (int tick = 0; tick < 100; tick++) {
        sinew_room_tick(t->room, true);
        for (size_t i = 0; i < t->room->outbox.count; i++)
            sinew_buffer_add_text(&heard, t->room->outbox.posts[i].blob->bytes.data);
        sinew_outbox_clear(&t->room->outbox);
    }
    return heard;
}

TEST(watchers_hear_the_same_at_any_count_of_threads) {
    sinew_error err;
    sinew_crew *crew = sinew_workers_start(4, &err);
    test_room alone = test_crowd_room();
    test_room helped = test_crowd_room();
    sinew_buffer first = hear_crowd(&alone, NULL);
    sinew_buffer second = hear_crowd(&helped, crew);
    CHECK(strstr(first.data, "clip.looped") && strstr(first.data, "actor.arrived"), "there was nothing to hear");
    CHECK(strcmp(first.data, second.data) == 0, "they heard other things");
    check_same_state(&alone, &helped);
    sinew_buffer_free(&first);
    sinew_buffer_free(&second);
    test_room_close(&alone);
    test_room_close(&helped);
    sinew_workers_stop(crew);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spawned_actor_is_one_that_single_calls_would_make),
        cmocka_unit_test(a_grid_is_centred_and_a_scatter_keeps_all_apart_on_the_ground),
        cmocka_unit_test(phases_and_speeds_are_spread_and_each_keeps_near_its_place),
        cmocka_unit_test(names_take_the_lowest_free_numbers_and_own_targets_come_and_go_with_them),
        cmocka_unit_test(a_call_that_fails_names_its_cause_and_changes_nothing),
        cmocka_unit_test(an_owned_crowd_is_its_owners_alone_and_leaves_with_it),
        cmocka_unit_test(actors_share_what_is_equal_however_they_were_made_and_a_change_stays_with_one),
        cmocka_unit_test(a_crowd_that_is_saved_and_restored_steps_as_one_that_only_stepped),
        cmocka_unit_test(a_seek_takes_back_a_timed_spawn_and_a_timed_despawn),
        cmocka_unit_test(watchers_hear_the_same_at_any_count_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
