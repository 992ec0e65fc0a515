#include "server/runtime/pacer.h"
#include "server/runtime/runtime.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

static const uint64_t second = 1000000000;

static int take_all(sinew_pacer *pacer, uint64_t now) {
    int ticks = 0;
    while (sinew_pacer_take(pacer, now))
        ticks++;
    return ticks;
}

TEST(late_wake_ups_add_up_to_no_drift) {
    const double rates[] = {1, 29.97, 60, 1000};
    for (int i = 0; i < 4; i++) {
        uint64_t seed = 1;
        sinew_pacer pacer = {.start = 5, .rate = rates[i]};
        uint64_t end = 5 + 1000 * second + 1000;
        int ticks = 0;
        for (uint64_t now = 5; now < end; now = sinew_pacer_deadline(&pacer) + (uint64_t)test_random(&seed, 0, 5e6))
            ticks += take_all(&pacer, now);
        ticks += take_all(&pacer, end);
        assert_int_equal(ticks, lround(1000 * rates[i]));
        assert_int_equal(pacer.lost, 0);
    }
}

TEST(a_stall_is_caught_up_only_so_far_and_the_rest_is_counted) {
    sinew_pacer pacer = {.rate = 100};
    assert_int_equal(take_all(&pacer, second / 100 - 1), 0);
    assert_int_equal(take_all(&pacer, second / 10), 10);
    assert_int_equal(take_all(&pacer, 10 * second), 11);
    assert_int_equal(pacer.lost, 10 * second - 21 * second / 100);
    assert_int_equal(take_all(&pacer, 10 * second + second / 100), 1);
}

enum {
    ROOMS = 36, /* so many that some share a thread, and move as others close */
    COMMANDS = 300
};

typedef struct tally {
    uint64_t last_tick;
    int answers;
    bool manual;
} tally;

static bool count_answer(void *user, sinew_post *post, uint64_t deadline) {
    (void)deadline;
    tally *room = post->command->ticket;
    assert_int_equal(post->command->error.code, SINEW_OK);
    assert_int_equal(post->command->caller, ++room->answers);
    /* Commands come in threes: two questions that must share a tick, and a step if the room is manual. */
    if (room->answers % 3 == 2)
        assert_int_equal(post->command->tick, room->last_tick);
    if (room->answers % 3 == 1 && room->manual)
        assert_int_equal(post->command->tick, room->answers / 3 * 10);
    room->last_tick = post->command->tick;
    --*(int *)user;
    return true;
}

static void submit_three(sinew_room_link *link, tally *room, int first) {
    sinew_command_queue queue = {0};
    for (int i = 0; i < 3; i++) {
        bool step = i == 2 && room->manual;
        sinew_error err;
        sinew_command *command = sinew_command_new(sinew_room_method_find(step ? "room.step" : "room.describe"),
                                                   step ? test_json("{'ticks':10}") : NULL, first + i, NULL, &err);
        command->ticket = room;
        sinew_command_queue_add(&queue, command);
    }
    link->submit(link, &queue);
}

TEST(every_command_is_answered_once_and_in_order_even_as_rooms_close) {
    uv_loop_t loop;
    uv_loop_init(&loop);
    int due = ROOMS * COMMANDS;
    sinew_error err;
    sinew_runtime *runtime = sinew_runtime_start(&loop, 2, count_answer, &due, &err);
    tally tallies[ROOMS];
    sinew_room_link *links[ROOMS];
    for (int i = 0; i < ROOMS; i++) {
        tallies[i] = (tally){.manual = i % 3 == 0};
        links[i] = sinew_runtime_open_room(runtime, "room", i < 6 ? 1000 : 100, tallies[i].manual, NULL);
    }
    for (int first = 1; first < COMMANDS; first += 3) {
        for (int i = 0; i < ROOMS; i++)
            submit_three(links[i], &tallies[i], first);
        uv_run(&loop, UV_RUN_ONCE);
    }
    for (int i = 0; i < ROOMS; i++)
        links[i]->close(links[i]);
    while (due > 0)
        uv_run(&loop, UV_RUN_ONCE);

    sinew_runtime_stop(runtime);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    for (int i = 0; i < ROOMS; i++)
        assert_int_equal(tallies[i].answers, COMMANDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_wake_ups_add_up_to_no_drift),
        cmocka_unit_test(a_stall_is_caught_up_only_so_far_and_the_rest_is_counted),
        cmocka_unit_test(every_command_is_answered_once_and_in_order_even_as_rooms_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
