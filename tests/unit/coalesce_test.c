/* Two rooms get the same random floods, one of them coalesced. All that they say and hold must be the same. */
#include "server/world/coalesce.h"

#include "protocol/json_write.h"
#include "server/world/state.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

static const double wall_time = 1000;

static test_room open_room(bool manual) {
    test_room t = test_room_open(100);
    t.room->manual = manual;
    test_add_model(&t, "r", "builtin:arm");
    test_call(&t, "solver.add", "{'actor':'r','solver':'arm','type':'arm','tip':'tool','target':'hand'}");
    test_call(&t, "target.add", "{'target':'free'}");
    test_call(&t, "target.add", "{'target':'carried','frame':{'actor':'r','bone':'tool'}}");
    test_call(&t, "room.watch", "{}");
    test_call(&t, "stream.open", "{'space':'joint','format':'json'}");
    return t;
}

static int pick(uint64_t *seed, int count) {
    return (int)test_random(seed, 0, count - 1e-9);
}

static cJSON *random_update(uint64_t *seed, const char *target) {
    cJSON *params = test_json("{'target':'%s'}", target);
    double x = test_random(seed, 0.3, 0.4);
    if (pick(seed, 4) > 0)
        cJSON_AddItemToObject(params, "position", pick(seed, 20) ? test_json("[%f,0.4,0]", x) : cJSON_CreateNull());
    if (pick(seed, 3) == 0)
        cJSON_AddItemToObject(params, "rotation", pick(seed, 5) ? test_json("[0,%f,-0.7,0]", x) : cJSON_CreateNull());
    if (pick(seed, 40) == 0)
        cJSON_AddNumberToObject(params, "sent", wall_time + test_random(seed, -0.5, 0.5));
    if (pick(seed, 40) == 0)
        cJSON_AddItemToObject(params, "frame", test_json("{'actor':'r','bone':0}"));
    if (pick(seed, 60) == 0)
        cJSON_AddTrueToObject(params, "unattended");
    return params;
}

static sinew_command *random_command(uint64_t *seed, uint64_t caller) {
    static const char *const targets[] = {"hand", "hand", "free", "carried", "missing"};
    static const char *const others[] = {"target.claim", "target.release", "target.release", "target.describe"};
    const char *target = targets[pick(seed, 5)];
    const char *method = pick(seed, 15) == 0 ? others[pick(seed, 4)] : "target.set";
    cJSON *params =
        strcmp(method, "target.set") == 0 ? random_update(seed, target) : test_json("{'target':'%s'}", target);
    sinew_error err;
    sinew_command *command = sinew_command_new(sinew_room_method_find(method), params, caller, NULL, &err);
    CHECK(command, "%s", err.message);
    command->wall_time = wall_time;
    command->follows = pick(seed, 4) == 0;
    return command;
}

static void write_posts(sinew_room *room, sinew_buffer *said) {
    for (size_t i = 0; i < room->outbox.count; i++) {
        const sinew_command *command = room->outbox.posts[i].command;
        if (!command) {
            sinew_buffer_add_text(said, room->outbox.posts[i].blob->bytes.data);
            continue;
        }
        sinew_buffer_printf(said, "%s %llu %s\n", command->method->spec.name, (unsigned long long)command->tick,
                            command->error.code == SINEW_OK ? "ok" : command->error.message);
        if (command->result)
            sinew_json_write(said, command->result);
    }
    sinew_outbox_clear(&room->outbox);
}

/* Returns how many commands were skipped. */
static int flood(sinew_room *room, uint64_t seed, bool coalesce, sinew_buffer *said) {
    sinew_command_queue queue = {0};
    uint64_t caller = 1;
    for (int i = 0; i < 60; i++) {
        caller = pick(&seed, 50) == 0 ? 3 - caller : caller;
        sinew_command_queue_add(&queue, random_command(&seed, caller));
    }
    if (coalesce)
        sinew_commands_coalesce(&queue);
    int skipped = 0;
    while (queue.first) {
        sinew_command *command = sinew_command_queue_take(&queue);
        /* No tick may come between it and the call that outdoes it. */
        assert_true(!command->like || (command->follows && queue.first && queue.first->follows));
        if (sinew_coalesced_skip(room, command))
            skipped++;
        else
            sinew_room_apply(room, command);
    }
    sinew_room_tick(room, true);
    write_posts(room, said);
    sinew_buffer_add_text(said, sinew_state_hash(room).text);
    return skipped;
}

static int compare_rooms(bool manual) {
    test_room plain = open_room(manual);
    test_room coalesced = open_room(manual);
    int skipped = 0;
    for (uint64_t seed = 1; seed <= 500; seed++) {
        sinew_buffer wanted = {0};
        sinew_buffer said = {0};
        flood(plain.room, seed * 7919, false, &wanted);
        skipped += flood(coalesced.room, seed * 7919, true, &said);
        assert_string_equal(said.data, wanted.data);
        sinew_buffer_free(&wanted);
        sinew_buffer_free(&said);
    }
    test_room_close(&plain);
    test_room_close(&coalesced);
    return skipped;
}

TEST(no_one_can_tell_that_updates_were_coalesced) {
    assert_in_range(compare_rooms(false), 500, 500 * 60);
}

TEST(the_watchers_of_a_manual_room_still_hear_of_every_move) {
    assert_int_equal(compare_rooms(true), 0);
}

TEST(of_a_plain_flood_only_the_first_and_last_for_each_target_are_applied) {
    sinew_command_queue queue = {0};
    sinew_error err;
    for (int i = 0; i < 300; i++) {
        cJSON *params = test_json("{'target':'t%d','position':[%d,0,0]}", i % 3, i);
        sinew_command_queue_add(&queue, sinew_command_new(sinew_room_method_find("target.set"), params, 1, NULL, &err));
    }
    sinew_commands_coalesce(&queue);
    for (int i = 0; i < 300; i++) {
        sinew_command *command = sinew_command_queue_take(&queue);
        assert_int_equal(command->like == NULL, i < 3 || i >= 297);
        sinew_command_free(command);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_one_can_tell_that_updates_were_coalesced),
        cmocka_unit_test(the_watchers_of_a_manual_room_still_hear_of_every_move),
        cmocka_unit_test(of_a_plain_flood_only_the_first_and_last_for_each_target_are_applied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
