#include <string.h>

#include "server/api/scrape.h"
#include "server/base/faults.h"
#include "server/base/log_ration.h"
#include "tests/unit/support/check.h"

static const uint64_t second = 1000000000;

static uv_sem_t entered, released;

static bool hang(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)room;
    (void)command;
    (void)err;
    uv_sem_post(&entered);
    uv_sem_wait(&released);
    return true;
}

static bool note_answer(void *answered, sinew_post *post, uint64_t deadline) {
    (void)post;
    (void)deadline;
    *(bool *)answered = true;
    return true;
}

/* Whether it is unwell, for a cause with those words. */
static bool is_unwell(const sinew_server *server, uint64_t now, const char *words) {
    sinew_buffer causes = {0};
    bool found = !sinew_health_check(server, now, &causes) && strstr(causes.data, words);
    sinew_buffer_free(&causes);
    return found;
}

static void stop(sinew_server *server) {
    sinew_runtime_stop(server->runtime);
    uv_run(server->loop, UV_RUN_DEFAULT);
}

TEST(a_stuck_room_is_named_even_once_it_is_removed_and_holds_up_no_scrape) {
    static const sinew_room_method hanging = {{"hang"}, hang};
    bool answered = false;
    sinew_error err;
    sinew_server server = {.loop = uv_default_loop()};
    server.runtime = sinew_runtime_start(server.loop, 1, note_answer, &answered, &err);
    sinew_room_link *idle = sinew_runtime_open_room(server.runtime, "idle", 60, true, NULL);
    sinew_room_link *link = sinew_runtime_open_room(server.runtime, "la\nb", 60, true, NULL);
    uv_sem_init(&entered, 0);
    uv_sem_init(&released, 0);
    sinew_command_queue queue = {0};
    sinew_command_queue_add(&queue, sinew_command_new(&hanging, NULL, 1, NULL, &err));
    uint64_t before = uv_hrtime();
    link->submit(link, &queue);
    uv_sem_wait(&entered);

    uint64_t later = uv_hrtime() + 6 * second;
    assert_false(is_unwell(&server, before + 4 * second, ""));
    assert_true(is_unwell(&server, later, "room \"la\\x0ab\" has been stuck"));
    sinew_buffer text = {0};
    sinew_scrape_write(&server, &text);
    assert_non_null(strstr(text.data, "\nsinew_room_actors{room=\"la\\nb\"} 0\n"));
    link->close(link);
    assert_true(is_unwell(&server, later, "has been stuck"));

    uv_sem_post(&released);
    idle->close(idle);
    sinew_local_room_view view;
    while (sinew_runtime_view_room(server.runtime, 0, &view))
        uv_run(server.loop, UV_RUN_ONCE);
    assert_true(answered);
    assert_false(is_unwell(&server, later, ""));
    sinew_buffer_free(&text);
    stop(&server);
}

TEST(a_fault_stands_with_its_latest_cause_until_it_is_cleared) {
    sinew_error err;
    sinew_server server = {.loop = uv_default_loop()};
    server.runtime = sinew_runtime_start(server.loop, 1, note_answer, NULL, &err);
    sinew_fault_raise(SINEW_FAULT_STORE, "the disk is %s", "full");
    assert_true(is_unwell(&server, 0, "saved state: the disk is full\n"));
    sinew_fault_raise(SINEW_FAULT_STORE, "the disk is gone");
    assert_true(is_unwell(&server, 0, "saved state: the disk is gone\n"));
    sinew_fault_clear(SINEW_FAULT_STORE);
    assert_false(is_unwell(&server, 0, ""));
    stop(&server);
}

TEST(a_flood_of_one_kind_of_line_is_cut_counted_and_hides_no_other) {
    static sinew_log_rations rations;
    const char flood = 0;
    const char other = 0;
    unsigned long left_out = 0;
    int granted = 0;
    for (int i = 0; i < 1000; i++)
        granted += sinew_log_ration_take(&rations, &flood, false, 100, &left_out);
    assert_int_equal(granted, SINEW_LOG_BURST);
    assert_true(sinew_log_ration_take(&rations, &other, false, 100, &left_out));
    assert_int_equal(left_out, 0);

    assert_true(sinew_log_ration_take(&rations, &flood, false, 101, &left_out));
    assert_int_equal(left_out, 1000 - SINEW_LOG_BURST);
    assert_false(sinew_log_ration_take(&rations, &flood, false, 101.5, &left_out));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stuck_room_is_named_even_once_it_is_removed_and_holds_up_no_scrape),
        cmocka_unit_test(a_fault_stands_with_its_latest_cause_until_it_is_cleared),
        cmocka_unit_test(a_flood_of_one_kind_of_line_is_cut_counted_and_hides_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
