/* Whatever is done to a room, its entries make that room again. */
#include "server/store/room_entries.h"

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/runtime/rig_load.h"
#include "server/world/state.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

/* Each # becomes a digit from 0 to 2. Those from `first_untimed` on cannot be scheduled. */
static const char *const calls[][2] = {
    {"actor.add", "{'actor':'a#','rig':'figure','position':[#,0,#],'data':{'n':#}}"},
    {"actor.add", "{'actor':'a#','rig':'other'}"},
    {"actor.remove", "{'actor':'a#'}"},
    {"actor.set", "{'actor':'a#','position':[#,0,1],'velocity':[#,0,0]}"},
    {"actor.play", "{'actor':'a#','clip':#,'fade':0.#,'layer':#}"},
    {"actor.play", "{'actor':'a#','clip':'walk','from':'other'}"},
    {"actor.stop", "{'actor':'a#','layer':#,'fade':0.#}"},
    {"actor.steer", "{'actor':'a#','to':[#,0,#]}"},
    {"actor.attach", "{'actor':'a#','frame':{'actor':'a#','bone':'head'}}"},
    {"actor.detach", "{'actor':'a#'}"},
    {"actor.puppet", "{'actor':'a#'}"},
    {"actor.spawn", "{'group':'g#','rig':'figure','count':2}"},
    {"actor.despawn", "{'group':'g#'}"},
    {"bone.set", "{'actor':'a#','bone':'head','rotation':[0,0.#,0,1]}"},
    {"bone.clear", "{'actor':'a#','bone':'head'}"},
    {"solver.add", "{'actor':'a#','solver':'s#','type':'two_bone','tip':'leftHand','target':'t#'}"},
    {"solver.add", "{'actor':'a#','solver':'s#','type':'spring','root':'tail1','tip':'tail4'}"},
    {"solver.set", "{'actor':'a#','solver':'s#','weight':0.#,'fade':0.#}"},
    {"solver.remove", "{'actor':'a#','solver':'s#'}"},
    {"target.add", "{'target':'t#','position':[#,1,0]}"},
    {"target.set", "{'target':'t#','position':[0,1,#]}"},
    {"target.set", "{'target':'t#','position':[0,0,0],'frame':{'actor':'a#','bone':'head'}}"},
    {"target.tween", "{'target':'t#','from':[0,0,0],'to':[#,1,1],'duration':0.1#}"},
    {"target.remove", "{'target':'t#'}"},

    {"actor.add", "{'actor':'a#','rig':'figure','owned':true}"},
    {"solver.add", "{'actor':'a#','solver':'s#','type':'two_bone','tip':'leftHand','target':'t#','temporary':true}"},
    {"client.leave", "{}"},
    {"room.set", "{'loop':0.#,'ground':{'type':'plane','point':[0,-0.#,0]}}"},
    {"room.set", "{'ground':null,'colliders':[{'type':'sphere','center':[#,0,0],'radius':0.2}]}"},
    {"room.seek", "{'time':0.#}"},
    {"room.pause", "{}"},
    {"room.resume", "{}"},
    {"room.unschedule", "{}"},
};
static const size_t first_untimed = 24;

static cJSON *fill(const char *pattern, uint64_t *seed) {
    char *text = sinew_copy_text(pattern);
    for (char *mark = text; (mark = strchr(mark, '#'));)
        *mark = (char)('0' + (int)test_random(seed, 0, 3));
    cJSON *json = test_json("%s", text);
    free(text);
    return json;
}

static bool make_any_call(test_room *t, uint64_t *seed) {
    const size_t count = SINEW_COUNT(calls);
    size_t row = (size_t)test_random(seed, 0, (double)count);
    cJSON *params = fill(calls[row][1], seed);
    if (row >= first_untimed || test_random(seed, 0, 1) < 0.75)
        return test_try(t, calls[row][0], params).code == SINEW_OK;
    cJSON *timed = test_json("{'time':%.2f,'method':'%s'}", test_random(seed, 0, 0.4), calls[row][0]);
    cJSON_AddItemToObject(timed, "params", params);
    return test_try(t, "room.schedule", timed).code == SINEW_OK;
}

typedef struct stored_room {
    test_room t;
    sinew_room_entries entries;
    sinew_ledger ledger;
} stored_room;

/* Returns the bytes of the changes. */
static size_t store(stored_room *s, size_t refreshed) {
    sinew_changes *changes = sinew_changes_new();
    sinew_room_entries_update(&s->entries, s->t.room, true, changes);
    for (size_t i = 0; i < refreshed && sinew_room_entries_refresh(&s->entries, s->t.room, i, changes);)
        i++;
    sinew_error err;
    size_t size = changes->text.size;
    CHECK(sinew_ledger_apply(&s->ledger, changes->text.data, size, &err), "%s", err.message);
    sinew_changes_free(changes);
    return size;
}

static cJSON *read_back(const stored_room *s) {
    sinew_error err;
    cJSON *params = sinew_room_entries_read(sinew_ledger_find_group(&s->ledger, "main"), &err);
    CHECK(params, "%s", err.message);
    return params;
}

static void drop_from_each(cJSON *state, const char *list, const char *const *keys) {
    for (cJSON *item = sinew_json_get(state, list)->child; item; item = item->next) {
        for (const char *const *key = keys; *key; key++)
            cJSON_DeleteItemFromObjectCaseSensitive(item, *key);
        for (cJSON *solver = cJSON_GetArrayItem(sinew_json_get(item, "solvers"), 0); solver; solver = solver->next)
            cJSON_DeleteItemFromObjectCaseSensitive(solver, "state");
    }
}

/* What ticks change by themselves. */
static void drop_motion(cJSON *state) {
    drop_from_each(state, "actors",
                   (const char *const[]){"placement", "shown", "velocity", "pose", "steer_state", NULL});
    drop_from_each(state, "targets", (const char *const[]){"place", "goal", NULL});
    for (cJSON *actor = sinew_json_get(state, "actors")->child; actor; actor = actor->next) {
        if (sinew_json_get(actor, "steer"))
            cJSON_DeleteItemFromObjectCaseSensitive(actor, "layers");
    }
}

static void check_same(const char *key, const cJSON *stored, const cJSON *real, uint64_t seed) {
    sinew_buffer texts[2] = {0};
    sinew_json_write(&texts[0], sinew_json_get(stored, key));
    sinew_json_write(&texts[1], sinew_json_get(real, key));
    size_t at = 0;
    while (texts[0].data[at] && texts[0].data[at] == texts[1].data[at])
        at++;
    size_t from = at > 100 ? at - 100 : 0;
    CHECK(texts[0].data[at] == texts[1].data[at], "seed %d, %s:\nstored %.300s\nreal   %.300s", (int)seed, key,
          texts[0].data + from, texts[1].data + from);
    sinew_buffer_free(&texts[0]);
    sinew_buffer_free(&texts[1]);
}

static void check_entries(stored_room *s, bool with_motion, uint64_t seed) {
    static const char *const keys[] = {"playhead", "paused", "loop",      "calls_made", "actors",
                                       "targets",  "undo",   "colliders", "lenders"};
    cJSON *params = read_back(s);
    cJSON *stored = sinew_json_get(params, "state");
    cJSON *real = sinew_state_save_unposed(s->t.room);
    if (!with_motion) {
        drop_motion(stored);
        drop_motion(real);
    }
    for (size_t i = 0; i < SINEW_COUNT(keys); i++)
        check_same(keys[i], stored, real, seed);
    assert_int_equal(cJSON_GetArraySize(sinew_json_get(stored, "calls")), s->t.room->stage.script.cues.count);
    assert_int_equal(sinew_params_has(stored, "ground"), sinew_params_has(real, "ground"));
    cJSON_Delete(real);
    cJSON_Delete(params);
}

static void check_comes_back(stored_room *s, uint64_t seed) {
    test_room back = test_room_open(60);
    back.rigs = s->t.rigs;
    back.caller = SINEW_SCENE_CALLER;
    sinew_error err = test_try(&back, "room.revive", read_back(s));
    CHECK(err.code == SINEW_OK, "seed %d: %s", (int)seed, err.message);
    for (size_t i = 0; i < s->t.room->stage.actors.count; i++) {
        const sinew_actor *actor = s->t.room->stage.actors.items[i];
        assert_int_equal(sinew_map_get(&back.room->stage.actor_names, actor->name) != NULL, actor->owner == 0);
    }
    test_step(&back, 2);
    s->t.rigs = back.rigs;
    back.rigs = (sinew_rigs){0};
    test_room_close(&back);
}

static sinew_rigs both_rigs(void) {
    sinew_rigs rigs = {0};
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(SINEW_BUILTIN_MANNEQUIN, &(sinew_assets){0}, &err);
    assert_non_null(sinew_rigs_add(&rigs, "figure", &(sinew_rig_use){rig, 1}, &err));
    assert_non_null(sinew_rigs_add(&rigs, "other", &(sinew_rig_use){rig, 0.5}, &err));
    sinew_rig_release(rig);
    return rigs;
}

static void close_stored(stored_room *s) {
    sinew_room_entries_free(&s->entries);
    sinew_ledger_free(&s->ledger);
    test_room_close(&s->t);
}

TEST(the_entries_follow_any_calls_and_always_make_a_room) {
    sinew_rigs rigs = both_rigs();
    int succeeded = 0;
    for (uint64_t first = 1; first <= 25; first++) {
        uint64_t seed = first;
        stored_room s = {test_room_open(60)};
        s.t.rigs = rigs;
        for (int round = 0; round < 60; round++) {
            for (int i = (int)test_random(&seed, 0, 4); i >= 0; i--)
                succeeded += make_any_call(&s.t, &seed);
            if (test_random(&seed, 0, 1) < 0.4)
                test_step(&s.t, (int)test_random(&seed, 1, 8));
            bool is_whole = round % 20 == 19;
            store(&s, is_whole ? SIZE_MAX : (size_t)test_random(&seed, 0, 2));
            check_entries(&s, is_whole, first);
            if (round % 4 == 0)
                check_comes_back(&s, first);
        }
        rigs = s.t.rigs;
        s.t.rigs = (sinew_rigs){0};
        close_stored(&s);
    }
    sinew_rigs_free(&rigs);
    CHECK(succeeded > 1500, "only %d calls succeeded", succeeded);
}

TEST(a_change_costs_what_it_touched_and_a_still_room_nothing) {
    stored_room s = {test_room_open(60)};
    s.t.rigs = both_rigs();
    test_call(&s.t, "actor.spawn", "{'group':'g','rig':'figure','count':200}");
    size_t whole = store(&s, SIZE_MAX);
    assert_int_equal(store(&s, SIZE_MAX), 0);
    test_call(&s.t, "actor.add", "{'actor':'a','rig':'figure'}");
    assert_in_range(store(&s, SIZE_MAX), 1, whole / 100);
    const sinew_ledger_rig *rig = s.ledger.rigs.items[0];
    assert_int_equal(rig->needs, 201);
    test_call(&s.t, "actor.despawn", "{'group':'g'}");
    store(&s, 0);
    assert_int_equal(rig->needs, 1);
    close_stored(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_entries_follow_any_calls_and_always_make_a_room),
        cmocka_unit_test(a_change_costs_what_it_touched_and_a_still_room_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
