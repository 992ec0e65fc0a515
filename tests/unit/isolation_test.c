/* Rooms beside each other: who waits for whom, and never for how long. */
#include <unistd.h>

#include "protocol/memory.h"
#include "server/net/agenda.h"
#include "server/runtime/runtime.h"
#include "server/runtime/turnstile.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

enum {
    HEAVY_ROOMS = 9
};

static uv_loop_t loop;
static uv_sem_t gate;
static uint64_t light_tick;

static void finish_loop(void) {
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

static bool wait_at_gate(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)room, (void)command, (void)err;
    uv_sem_wait(&gate);
    return true;
}

static bool note_tick(void *user, sinew_post *post, uint64_t deadline) {
    (void)user, (void)deadline;
    light_tick = post->command->tick;
    return true;
}

static void submit(sinew_room_link *link, const sinew_room_method *method) {
    sinew_error err;
    sinew_command_queue queue = {0};
    sinew_command_queue_add(&queue, sinew_command_new(method, NULL, 1, NULL, &err));
    link->submit(link, &queue);
}

TEST(a_light_room_ticks_and_answers_while_all_others_are_stuck) {
    static const sinew_room_method endless = {{"endless"}, wait_at_gate};
    sinew_error err;
    uv_loop_init(&loop);
    uv_sem_init(&gate, 0);
    sinew_runtime *runtime = sinew_runtime_start(&loop, 2, note_tick, NULL, &err);
    sinew_room_link *links[HEAVY_ROOMS + 1];
    for (int i = 0; i <= HEAVY_ROOMS; i++)
        links[i] = sinew_runtime_open_room(runtime, "room", 1000, false, NULL);
    for (int i = 0; i < HEAVY_ROOMS; i++)
        submit(links[i], &endless);

    alarm(60);
    while (light_tick < 50) {
        submit(links[HEAVY_ROOMS], sinew_room_method_find("room.describe"));
        uv_run(&loop, UV_RUN_ONCE);
    }
    alarm(0);
    for (int i = 0; i <= HEAVY_ROOMS; i++) {
        uv_sem_post(&gate);
        links[i]->close(links[i]);
    }
    sinew_runtime_stop(runtime);
    finish_loop();
    uv_sem_destroy(&gate);
}

static atomic_int inside, most_inside;

static void take_turns(void *turnstile) {
    for (int turn = 0; turn < 10; turn++) {
        sinew_turnstile_enter(turnstile);
        int count = ++inside;
        for (int most = most_inside; count > most && !atomic_compare_exchange_weak(&most_inside, &most, count);)
            continue;
        uv_sleep(1);
        inside--;
        sinew_turnstile_leave(turnstile);
    }
}

TEST(heavy_rooms_all_get_their_turns_but_few_at_once) {
    sinew_turnstile turnstile;
    sinew_turnstile_init(&turnstile, 3);
    sinew_turnstile_enter(&turnstile); /* an endless tick */
    uv_thread_t threads[HEAVY_ROOMS];
    for (int i = 0; i < HEAVY_ROOMS; i++)
        assert_int_equal(uv_thread_create(&threads[i], take_turns, &turnstile), 0);
    for (int i = 0; i < HEAVY_ROOMS; i++)
        uv_thread_join(&threads[i]);
    assert_in_range(most_inside, 1, 2);
    sinew_turnstile_free(&turnstile);
}

static sinew_buffer order;
static bool crowd_is_done;

/* A post's topic is a letter. That of 'c' takes as many turns as the test likes. */
static bool note_post(void *user, sinew_post *post, uint64_t deadline) {
    (void)user, (void)deadline;
    if (post->topic == 'c' && !crowd_is_done)
        return false;
    sinew_buffer_printf(&order, "%c", (char)post->topic);
    return true;
}

static void note_end(void *owner) {
    (void)owner;
    sinew_buffer_add_text(&order, ".");
}

static void mail(sinew_mailbox *mailbox, char topic, size_t size, bool urgent) {
    sinew_outbox outbox = {0};
    sinew_blob *blob = sinew_blob_new();
    sinew_buffer_extend(&blob->bytes, size);
    sinew_outbox_add(&outbox, (sinew_post){.kind = SINEW_POST_FRAME, .topic = (uint32_t)topic, .blob = blob});
    sinew_mailbox_send(mailbox, &outbox, urgent);
    sinew_outbox_free(&outbox);
}

TEST(one_rooms_backlog_neither_fills_nor_delays_anothers_mailbox) {
    uv_loop_init(&loop);
    sinew_post_office *office = sinew_post_office_open(&loop, note_post, NULL);
    sinew_mailbox *crowd = sinew_mailbox_open(office, note_end, NULL);
    sinew_mailbox *light = sinew_mailbox_open(office, note_end, NULL);
    sinew_mailbox *robot = sinew_mailbox_open(office, note_end, NULL);
    mail(crowd, 'c', 1, false);
    for (int turn = 0; turn < 3; turn++) {
        uv_run(&loop, UV_RUN_NOWAIT);
        mail(crowd, 'd', (size_t)17 << 20, false);
        mail(light, 'l', 1, false);
        mail(robot, 'r', 1, true);
        assert_true(sinew_mailbox_is_full(crowd));
        assert_false(sinew_mailbox_is_full(light) || sinew_mailbox_is_full(robot));
    }
    uv_run(&loop, UV_RUN_NOWAIT);
    assert_string_equal(order.data, "rlrlrl");

    crowd_is_done = true;
    sinew_mailbox_close(light);
    sinew_mailbox_close(robot);
    sinew_mailbox_close(crowd);
    sinew_post_office_close(office);
    assert_string_equal(order.data, "rlrlrl..cddd.");
    sinew_buffer_free(&order);
    finish_loop();
}

/* An item is its letter, and takes longer than a slice. */
static void note_visit(void *item) {
    sinew_buffer_add(&order, item, 1);
    uv_sleep(1);
}

TEST(a_robot_and_a_light_room_are_written_ahead_of_a_long_fan_out) {
    static char letters[] = "abcdLR";
    sinew_agenda agenda;
    sinew_agenda_entry entries[6];
    uv_loop_init(&loop);
    sinew_agenda_init(&agenda, &loop, note_visit);
    for (int i = 0; i < 6; i++) {
        sinew_link_init(&entries[i].link, &letters[i]);
        sinew_agenda_add(&agenda, &entries[i], SINEW_BULK);
    }
    uv_run(&loop, UV_RUN_NOWAIT);
    assert_string_equal(order.data, "a");
    sinew_agenda_add(&agenda, &entries[4], SINEW_PROMPT);
    sinew_agenda_add(&agenda, &entries[5], SINEW_URGENT);
    sinew_agenda_add(&agenda, &entries[5], SINEW_BULK);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_string_equal(order.data, "aRLbcd");
    sinew_buffer_free(&order);
    uv_close((uv_handle_t *)&agenda.check, NULL);
    uv_close((uv_handle_t *)&agenda.idle, NULL);
    finish_loop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_light_room_ticks_and_answers_while_all_others_are_stuck),
        cmocka_unit_test(heavy_rooms_all_get_their_turns_but_few_at_once),
        cmocka_unit_test(one_rooms_backlog_neither_fills_nor_delays_anothers_mailbox),
        cmocka_unit_test(a_robot_and_a_light_room_are_written_ahead_of_a_long_fan_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
