#include "server/net/feed.h"

#include <dlfcn.h>
#include <stdio.h>

#include "protocol/memory.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/loopback.h"

static int writes;

/* Stands in front of the system's own, to count. */
ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
    ssize_t (*real)(int, const struct msghdr *, int) = dlsym(RTLD_NEXT, "sendmsg");
    writes++;
    return real(fd, message, flags);
}

static void connect_lines(test_loopback *net) {
    test_loopback_open(net, 0);
    test_loopback_write_text(net, "{}\n");
    test_loopback_read_until(net, "{}\n");
    sinew_buffer_clear(&net->received);
}

/* A frame of at least `size` bytes that ends in "<TICK>". */
static sinew_blob *make_frame(int tick, size_t size) {
    char tail[16];
    size_t length = (size_t)snprintf(tail, sizeof tail, "<%d>", tick);
    return test_blob(size > length ? size : length, tail);
}

static void offer_on(sinew_feed *feed, sinew_blob *base, int tick, size_t size) {
    sinew_blob *frame = make_frame(tick, size);
    sinew_feed_offer(feed, frame, base, (uint64_t)tick);
    sinew_blob_release(frame);
}

static void offer(sinew_feed *feed, int tick, size_t size) {
    offer_on(feed, NULL, tick, size);
}

static void send_text(test_loopback *net, const char *text) {
    sinew_blob *blob = sinew_blob_copy(text, strlen(text));
    sinew_connection_send(net->connection, blob);
    sinew_blob_release(blob);
}

/* All that the client can get now must be `wanted`. */
static void check_received(test_loopback *net, const char *wanted) {
    send_text(net, "end");
    test_loopback_read_until(net, "end\n");
    net->received.data[net->received.size - strlen("end\n")] = '\0';
    assert_string_equal(net->received.data, wanted);
    sinew_buffer_clear(&net->received);
}

TEST(many_feeds_make_one_write_a_turn) {
    test_loopback net;
    connect_lines(&net);
    sinew_feed *feeds[50];
    for (size_t i = 0; i < SINEW_COUNT(feeds); i++)
        feeds[i] = sinew_feed_open(net.connection, i % 2 == 0, 0);
    writes = 0;
    for (int tick = 1; tick <= 20; tick++) {
        for (size_t i = 0; i < SINEW_COUNT(feeds); i++)
            offer(feeds[i], tick, 100);
        send_text(&net, "end");
        test_loopback_read_until(&net, "end\n");
        assert_int_equal(net.received.size, 50 * 100 + 25 + 4);
        assert_int_equal(writes, tick);
        sinew_buffer_clear(&net.received);
    }
    for (size_t i = 0; i < SINEW_COUNT(feeds); i++)
        sinew_feed_close(feeds[i]);
    test_loopback_close(&net);
}

TEST(frames_and_messages_keep_their_order) {
    test_loopback net;
    connect_lines(&net);
    sinew_feed *feed = sinew_feed_open(net.connection, true, 0);
    offer(feed, 1, 0);
    send_text(&net, "a");
    offer(feed, 2, 0);
    sinew_feed_close(feed);
    check_received(&net, "<1>a\n<2>");
    test_loopback_close(&net);
}

TEST(a_full_window_keeps_only_the_newest_frame) {
    test_loopback net;
    connect_lines(&net);
    sinew_feed *feed = sinew_feed_open(net.connection, true, 2);
    for (int tick = 1; tick <= 5; tick++)
        offer(feed, tick, 0);
    sinew_feed_acknowledge(feed, 0);
    check_received(&net, "<1><2>");
    sinew_feed_acknowledge(feed, 1);
    offer(feed, 6, 0);
    check_received(&net, "<5>");

    sinew_feed_drop_waiting(feed);
    sinew_feed_acknowledge(feed, 5);
    for (int tick = 7; tick <= 9; tick++)
        offer(feed, tick, 0);
    check_received(&net, "<7><8>");
    sinew_feed_close(feed);
    test_loopback_close(&net);
}

TEST(a_base_is_sent_once_and_before_its_frames) {
    test_loopback net;
    connect_lines(&net);
    sinew_feed *feed = sinew_feed_open(net.connection, true, 2);
    sinew_blob *keys[] = {make_frame(10, 0), make_frame(20, 0), make_frame(30, 0)};
    offer_on(feed, keys[0], 13, 0);
    offer_on(feed, keys[0], 14, 0);
    check_received(&net, "<10><13><14>");

    sinew_feed_offer(feed, keys[1], keys[1], 20);
    offer_on(feed, keys[1], 21, 0);
    sinew_feed_acknowledge(feed, 14);
    check_received(&net, "<20><21>");

    sinew_feed_acknowledge(feed, 21);
    sinew_feed_offer(feed, keys[2], keys[2], 30);
    offer_on(feed, keys[2], 31, 0);
    check_received(&net, "<30><31>");
    sinew_feed_close(feed);
    for (size_t i = 0; i < SINEW_COUNT(keys); i++) {
        assert_true(sinew_blob_is_unshared(keys[i]));
        sinew_blob_release(keys[i]);
    }
    test_loopback_close(&net);
}

TEST(a_stalled_reader_gets_no_frame_without_its_base) {
    test_loopback net;
    connect_lines(&net);
    sinew_feed *feed = sinew_feed_open(net.connection, true, 0);
    for (int key_tick = 10; key_tick <= 1000; key_tick += 10) {
        sinew_blob *key = make_frame(key_tick, 10000);
        sinew_feed_offer(feed, key, key, (uint64_t)key_tick);
        for (int tick = key_tick + 1; tick < key_tick + 10; tick++)
            offer_on(feed, key, tick, 10000);
        sinew_blob_release(key);
    }
    test_loopback_idle(&net, 600);
    test_loopback_read_until(&net, "<1009>");
    int count = 0;
    long key_tick = 0;
    for (const char *at = strchr(net.received.data, '<'); at; at = strchr(at + 1, '<'), count++) {
        long tick = strtol(at + 1, NULL, 10);
        key_tick = tick % 10 == 0 ? tick : key_tick;
        CHECK(tick / 10 == key_tick / 10, "frame %ld came on the base %ld", tick, key_tick);
    }
    assert_in_range(count, 2, 600);
    sinew_feed_close(feed);
    test_loopback_close(&net);
}

TEST(a_prompt_reader_gets_all_of_a_burst) {
    test_loopback net;
    connect_lines(&net);
    sinew_feed *feed = sinew_feed_open(net.connection, true, 0);
    for (int tick = 1; tick <= 600; tick++)
        offer(feed, tick, 5000);
    test_loopback_read_until(&net, "<600>");
    assert_int_equal(net.received.size, 600 * 5000);
    sinew_feed_close(feed);
    test_loopback_close(&net);
}

/* Returns how many frames came. Each must be whole, and newer than the one before. */
static int count_frames(const sinew_buffer *received, size_t frame_size) {
    int count = 0;
    long last = 0;
    for (const char *at = received->data; *at; count++) {
        char *end = NULL;
        long tick = strtol(strchr(at, '<') + 1, &end, 10);
        CHECK(tick > last && (size_t)(end + 1 - at) == frame_size, "frame %ld after %ld is out of place", tick, last);
        last = tick;
        at = end + 1;
    }
    return count;
}

TEST(a_stalled_reader_skips_to_the_newest_frame) {
    test_loopback net;
    connect_lines(&net);
    sinew_feed *feed = sinew_feed_open(net.connection, true, 0);
    for (int tick = 1; tick <= 1000; tick++)
        offer(feed, tick, 10000);
    test_loopback_idle(&net, 600);
    test_loopback_read_until(&net, "<1000>");
    assert_in_range(count_frames(&net.received, 10000), 2, 600);

    sinew_buffer_clear(&net.received);
    offer(feed, 1001, 0);
    offer(feed, 1002, 0);
    check_received(&net, "<1001><1002>");
    sinew_feed_close(feed);
    test_loopback_close(&net);
}

TEST(a_reader_that_stays_behind_skips_too) {
    static char chunk[100000];
    test_loopback net;
    connect_lines(&net);
    sinew_feed *feed = sinew_feed_open(net.connection, true, 0);
    /* After a burst, eleven frames come for each ten read, so the socket never stalls and never catches up. */
    int tick = 0;
    while (tick < 600)
        offer(feed, ++tick, 10000);
    for (uint64_t end = uv_now(&net.loop) + 2500; uv_now(&net.loop) < end;) {
        for (int i = 0; i < 11; i++)
            offer(feed, ++tick, 10000);
        test_loopback_idle(&net, 20);
        ssize_t size = recv(net.client, chunk, sizeof chunk, MSG_DONTWAIT);
        sinew_buffer_add(&net.received, chunk, size > 0 ? (size_t)size : 0);
    }
    offer(feed, 9999, 10000);
    test_loopback_read_until(&net, "<9999>");
    assert_in_range(count_frames(&net.received, 10000), 2, tick - 1);
    sinew_feed_close(feed);
    test_loopback_close(&net);
}

TEST(a_reader_that_never_reads_holds_few_frames) {
    test_loopback net;
    connect_lines(&net);
    sinew_feed *feed = sinew_feed_open(net.connection, true, 0);
    sinew_blob *frame = test_blob(100000, "");
    for (uint64_t tick = 1; tick <= 10000; tick++)
        sinew_feed_offer(feed, frame, NULL, tick);
    /* Ours, the one partly written, the last one queued and the one waiting. */
    assert_in_range(atomic_load(&frame->holders), 2, 4);
    sinew_blob_release(frame);
    offer(feed, 10001, 0);
    test_loopback_read_until(&net, "<10001>");
    sinew_feed_close(feed);
    test_loopback_close(&net);
}

TEST(a_client_that_leaves_messages_unread_is_told_and_closed) {
    test_loopback net;
    connect_lines(&net);
    sinew_blob *message = test_blob(1 << 20, "");
    for (int i = 0; i < 100; i++)
        sinew_connection_send(net.connection, message);
    assert_non_null(net.connection);
    test_loopback_read_until(&net, NULL);
    assert_null(net.connection);
    assert_true(sinew_blob_is_unshared(message));
    CHECK_CONTAINS(net.received.data + net.received.size - 200, ".\n{\"jsonrpc\"");
    CHECK_CONTAINS(net.received.data + net.received.size - 200, "left unread");
    sinew_blob_release(message);
    test_loopback_close(&net);
}

TEST(closing_the_listener_does_not_wait_for_a_reader) {
    test_loopback net;
    connect_lines(&net);
    sinew_blob *message = test_blob(20 << 20, "");
    sinew_connection_send(net.connection, message);
    sinew_listener_close(net.listener);
    net.listener = NULL;
    assert_non_null(net.connection);
    uv_run(&net.loop, UV_RUN_DEFAULT);
    assert_true(sinew_blob_is_unshared(message));
    sinew_blob_release(message);
    test_loopback_close(&net);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_feeds_make_one_write_a_turn),
        cmocka_unit_test(frames_and_messages_keep_their_order),
        cmocka_unit_test(a_full_window_keeps_only_the_newest_frame),
        cmocka_unit_test(a_base_is_sent_once_and_before_its_frames),
        cmocka_unit_test(a_stalled_reader_gets_no_frame_without_its_base),
        cmocka_unit_test(a_prompt_reader_gets_all_of_a_burst),
        cmocka_unit_test(a_stalled_reader_skips_to_the_newest_frame),
        cmocka_unit_test(a_reader_that_stays_behind_skips_too),
        cmocka_unit_test(a_reader_that_never_reads_holds_few_frames),
        cmocka_unit_test(a_client_that_leaves_messages_unread_is_told_and_closed),
        cmocka_unit_test(closing_the_listener_does_not_wait_for_a_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
