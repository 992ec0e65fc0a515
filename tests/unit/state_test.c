#include "server/runtime/rig_load.h"
#include "server/world/state.h"
#include "tests/unit/support/allocations.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

/* Two actors that use all that has state, with fades under way. */
static test_room open_busy_room(void) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", SINEW_BUILTIN_MANNEQUIN);
    test_add_model(&t, "b", SINEW_BUILTIN_MANNEQUIN);
    test_call(&t, "actor.set", "{'actor':'a','velocity':[0.3,0,1],'rotation':[0,1,0,3],'data':{'x':[0.1,null]}}");
    test_call(&t, "actor.play", "{'actor':'a','clip':'idle'}");
    test_call(&t, "actor.play", "{'actor':'a','clip':'walk','fade':1.5}");
    test_call(&t, "actor.play", "{'actor':'a','clip':'run','layer':3,'weight':0.4,'fade':2,'speed':-0.7}");
    test_call(&t, "actor.play", "{'actor':'b','clip':'run','loop':false}");
    test_call(&t, "actor.stop", "{'actor':'b','fade':1}");
    test_call(&t, "actor.play",
              "{'actor':'b','layer':1,'root_motion':true,'root':'hips','fade':0.5,'blend':[{'clip':'idle','at':[0,0]},"
              "{'clip':'walk','at':[1,0]},{'clip':'run','at':[0,1]}]}");
    test_call(&t, "actor.play", "{'actor':'b','layer':1,'at':[0.3,0.4],'fade':2}");
    test_call(&t, "actor.play",
              "{'actor':'b','layer':2,'clip':'run','additive':true,'reference_rest':true,'mask':'spine','feather':2,'"
              "fade':4}");
    test_call(&t, "bone.set", "{'actor':'b','bone':'head','rotation':[0.1,0.2,0.3,1]}");
    test_call(&t, "solver.add", "{'actor':'a','solver':'tail','type':'spring','root':'tail1','tip':'tail6'}");
    test_call(&t, "solver.add", "{'actor':'a','solver':'bob','type':'spring','root':'head','mode':'translate'}");
    test_call(
        &t, "solver.add",
        "{'actor':'a','solver':'arm','type':'two_bone','tip':'leftHand','target':'hand','pole':'elbow','fade':3}");
    test_call(&t, "solver.add",
              "{'actor':'b','solver':'arm','type':'ccd','root':'chest','tip':'rightHand','target':'grip','iterations':"
              "1,'warm_start':true}");
    test_call(&t, "solver.add",
              "{'actor':'b','solver':'aim','type':'aim_offset','root':'spine','target':'hand','fade':2,"
              "'poses':[3,4,5,6,'aim_ahead',8,9,10,11]}");
    test_call(&t, "solver.add",
              "{'actor':'a','solver':'twist','type':'twist','source':'leftHand','soften':0.5,"
              "'bones':[{'bone':'leftLowerArmTwist','share':0.7},{'bone':'leftLowerArm'}]}");
    test_call(&t, "room.set", "{'ground':{'type':'heightfield','size':20,'noise':{}}}");
    test_call(&t, "actor.add", "{'actor':'c','rig':'a'}");
    test_call(&t, "actor.steer", "{'actor':'c','loop':true,'route':[[0,0,9],[9,0,0]]}");
    test_call(&t, "solver.add", "{'actor':'c','solver':'lean','type':'lean'}");
    test_call(&t, "solver.add", "{'actor':'c','solver':'feet','type':'foot_placement'}");
    test_call(&t, "actor.puppet", "{'actor':'c','parts':['leftHand']}");
    test_call(&t, "target.set", "{'target':'grip','frame':{'actor':'a','bone':'leftHand'},'rotation':[1,2,3,4]}");
    return t;
}

static cJSON *save_as_params(test_room *t) {
    return cJSON_Duplicate(test_call(t, "room.save", "{}"), true);
}

static void check_same(test_room *a, test_room *b) {
    assert_string_equal(sinew_state_hash(a->room).text, sinew_state_hash(b->room).text);
    for (int i = 0; i < 2; i++) {
        const cJSON *pose_a = test_call(a, "actor.pose", "{'actor':'%c'}", 'a' + i);
        const cJSON *pose_b = test_call(b, "actor.pose", "{'actor':'%c'}", 'a' + i);
        assert_string_equal(sinew_digest_of_json(sinew_json_get(pose_a, "bones")).text,
                            sinew_digest_of_json(sinew_json_get(pose_b, "bones")).text);
    }
}

TEST(a_restored_room_steps_as_one_that_was_never_saved) {
    const int ticks_before[] = {0, 1, 40, 200};
    for (int i = 0; i < 4; i++) {
        test_room saved = open_busy_room();
        test_room untouched = open_busy_room();
        test_step(&saved, ticks_before[i]);
        test_step(&untouched, ticks_before[i]);

        test_room restored = test_room_open(60);
        test_add_model(&restored, "other", SINEW_BUILTIN_MANNEQUIN);
        test_step(&restored, 7);
        test_call_json(&restored, "room.restore", save_as_params(&saved));
        assert_int_equal(restored.room->epoch, 1);
        assert_int_equal(restored.room->tick, 7);
        for (int round = 0; round < 4; round++) {
            check_same(&restored, &untouched);
            test_step(&restored, 1 + 30 * round);
            test_step(&untouched, 1 + 30 * round);
        }
        test_room_close(&saved);
        test_room_close(&untouched);
        test_room_close(&restored);
    }
}

TEST(the_hash_sees_the_smallest_change) {
    test_room a = open_busy_room();
    test_room b = open_busy_room();
    test_set_target(&a, "hand", (test_point){{0.3, 1, 0}});
    test_set_target(&b, "hand", (test_point){{nextafter(0.3, 1), 1, 0}});
    assert_string_not_equal(sinew_state_hash(a.room).text, sinew_state_hash(b.room).text);
    test_room_close(&a);
    test_room_close(&b);
}

TEST(a_state_that_does_not_fit_is_refused_by_name) {
    test_room t = open_busy_room();
    cJSON *params = save_as_params(&t);
    cJSON_ReplaceItemInObject(params->child, "version", cJSON_CreateNumber(2));
    sinew_error err = test_refuse(&t, "room.restore", params);
    CHECK_CONTAINS(err.message, "format version 2");

    test_room other = test_room_open(30);
    err = test_refuse(&other, "room.restore", save_as_params(&t));
    CHECK_CONTAINS(err.message, "needs the rig \"a\"");
    test_add_model(&other, "a", SINEW_BUILTIN_MANNEQUIN);
    err = test_refuse(&other, "room.restore", save_as_params(&t));
    CHECK_CONTAINS(err.message, "saved at 60 Hz");
    test_room_close(&other);
    test_room_close(&t);
}

/* Replaces or removes one value, picked by a walk down from `parent`. */
static void damage(cJSON *parent, uint64_t *seed) {
    cJSON *child = cJSON_GetArrayItem(parent, (int)test_random(seed, 0, cJSON_GetArraySize(parent)));
    if (child->child && test_random(seed, 0, 1) < 0.9) {
        damage(child, seed);
        return;
    }
    const char *values[] = {"null", "-1", "0", "7", "3e38", "'head'", "[]", "{}", "true"};
    size_t pick = (size_t)test_random(seed, 0, 10);
    if (pick == 9)
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, child));
    else if (cJSON_IsArray(parent))
        cJSON_ReplaceItemViaPointer(parent, child, test_json("%s", values[pick]));
    else
        cJSON_ReplaceItemInObjectCaseSensitive(parent, child->string, test_json("%s", values[pick]));
}

TEST(a_damaged_state_is_either_refused_whole_or_runs) {
    uint64_t seed = 1;
    int refusals = 0;
    test_room t = open_busy_room();
    test_step(&t, 5);
    cJSON *good = save_as_params(&t);
    sinew_rig_finder finder = sinew_rigs_finder(&t.rigs);
    for (int round = 0; round < 400; round++) {
        cJSON *params = cJSON_Duplicate(good, true);
        damage(sinew_json_get(params->child, round % 4 ? "actors" : "targets"), &seed);
        sinew_error err;
        sinew_command *command = sinew_command_new(sinew_room_method_find("room.restore"), params, 1, &finder, &err);
        if (!command)
            continue;
        const void *actor_before = t.room->stage.actors.items;
        sinew_room_apply(t.room, command);
        bool refused = command->error.code != SINEW_OK;
        assert_true(refused == (t.room->stage.actors.items == actor_before));
        refusals += refused;
        test_step(&t, 2);
    }
    assert_in_range(refusals, 100, 390);
    cJSON_Delete(good);
    test_room_close(&t);
}

TEST(a_tick_allocates_nothing_once_its_frames_have_their_size) {
    test_room t = open_busy_room();
    test_add_model(&t, "robot", "builtin:arm");
    test_call(&t, "solver.add", "{'actor':'robot','solver':'arm','type':'arm','tip':'tool','target':'tool','floor':0}");
    test_call(&t, "target.set", "{'target':'tool','position':[0.3,-0.1,0.2]}");
    test_call(&t, "stream.open", "{'format':'matrices'}");
    test_call(&t, "stream.open", "{'format':'trs','space':'skin'}");
    test_call(&t, "stream.open", "{'space':'joint'}");
    test_step(&t, 1);
    size_t before = test_allocations();
    assert_true(before > 0);
    test_step(&t, 300);
    assert_int_equal(test_allocations(), before);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restored_room_steps_as_one_that_was_never_saved),
        cmocka_unit_test(the_hash_sees_the_smallest_change),
        cmocka_unit_test(a_state_that_does_not_fit_is_refused_by_name),
        cmocka_unit_test(a_damaged_state_is_either_refused_whole_or_runs),
        cmocka_unit_test(a_tick_allocates_nothing_once_its_frames_have_their_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
