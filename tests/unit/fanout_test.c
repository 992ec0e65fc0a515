/* A whole server in this process, with viewers on loopback. */
#include <dlfcn.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/api/topic.h"
#include "tests/unit/support/allocations.h"
#include "tests/unit/support/check.h"

enum {
    MANY = 200,
};

static const char open_stream[] =
    "{\"jsonrpc\":\"2.0\",\"method\":\"stream.open\",\"params\":{\"room\":\"r\",\"window\":1}}";

static uv_loop_t loop;
static sinew_server server;
static int director;
static int viewers[MANY];
static int viewer_count;
static int tick;

/* Of frames: how many were written, and from how many places in memory. */
static int frames_written, sources;
static const void *last_source;

/* Stands in front of the system's own. */
ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
    ssize_t (*real)(int, const struct msghdr *, int) = dlsym(RTLD_NEXT, "sendmsg");
    const void *body = message->msg_iov[message->msg_iovlen - 1].iov_base;
    if (*(const uint8_t *)body == SINEW_FRAME_MAGIC) {
        frames_written++;
        sources += body != last_source;
        last_source = body;
    }
    return real(fd, message, flags);
}

static int connect_to_server(void) {
    uint16_t port = (uint16_t)strtol(strrchr(sinew_listener_url(server.listener), ':') + 1, NULL, 10);
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(client, (struct sockaddr *)&address, sizeof address), 0);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return client;
}

static void send_bytes(int client, const void *bytes, size_t size) {
    assert_int_equal(send(client, bytes, size, 0), size);
}

/* As a WebSocket message, whose mask is zero. */
static void send_message(int client, const char *text) {
    size_t size = strlen(text);
    bool is_short = size < 126;
    char message[264] = {(char)0x81, (char)(0x80 | (is_short ? size : 126)), 0, (char)(is_short ? 0 : size)};
    size_t header = is_short ? 6 : 8;
    snprintf(message + header, sizeof message - header, "%s", text);
    send_bytes(client, message, header + size);
}

/* Turns the loop until something has come that holds `wanted`. Returns how often it does. */
static int await(int client, const char *wanted) {
    static char bytes[1 << 16];
    for (uint64_t end = uv_hrtime() + 30000000000; uv_hrtime() < end; uv_run(&loop, UV_RUN_NOWAIT)) {
        ssize_t size = recv(client, bytes, sizeof bytes, MSG_DONTWAIT);
        int count = 0;
        for (ssize_t at = 0; at + (ssize_t)strlen(wanted) <= size; at++)
            count += memcmp(bytes + at, wanted, strlen(wanted)) == 0;
        if (count > 0)
            return count;
    }
    fail_msg("no \"%s\" came", wanted);
    return 0;
}

static void call(const char *method, const char *params) {
    char line[256];
    snprintf(line, sizeof line, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":%s}\n", method, params);
    send_bytes(director, line, strlen(line));
    await(director, "\"result\"");
}

static void add_viewers(int count) {
    static const char handshake[] =
        "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n";
    for (int i = 0; i < count; i++) {
        int viewer = viewers[viewer_count++] = connect_to_server();
        send_bytes(viewer, handshake, strlen(handshake));
        await(viewer, " 101 ");
        send_message(viewer, open_stream);
        await(viewer, "stream.layout");
    }
}

static void start(void) {
    static const sinew_assets no_assets;
    static const sinew_list no_origins;
    sinew_error err;
    uv_loop_init(&loop);
    CHECK(
        sinew_server_start(&server, &loop, &(sinew_server_settings){{"127.0.0.1:0", &no_origins}, &no_assets, 1}, &err),
        "%s", err.message);
    viewer_count = tick = 0;
    director = connect_to_server();
    call("room.create", "{\"room\":\"r\",\"clock\":\"manual\"}");
    call("rig.define", "{\"rig\":\"g\",\"bones\":[{\"name\":\"b\"}]}");
    call("actor.add", "{\"room\":\"r\",\"actor\":\"a\",\"rig\":\"g\"}");
}

static void stop(void) {
    close(director);
    for (int i = 0; i < viewer_count; i++)
        close(viewers[i]);
    sinew_server_stop(&server);
    uv_run(&loop, UV_RUN_DEFAULT);
    sinew_server_free(&server);
    assert_int_equal(uv_loop_close(&loop), 0);
}

/* With a window of 1, a frame comes only if the last one's acknowledgement was taken. Every other viewer sends a batch.
 */
static void step_and_acknowledge(void) {
    char ack[96];
    char batch[200];
    call("room.step", "{\"room\":\"r\"}");
    snprintf(ack, sizeof ack, "{\"jsonrpc\":\"2.0\",\"method\":\"stream.ack\",\"params\":{\"stream\":1,\"tick\":%d}}",
             ++tick);
    snprintf(batch, sizeof batch, "[%s, %s]", ack, ack);
    for (int i = 0; i < viewer_count; i++) {
        await(viewers[i], "\xF5");
        send_message(viewers[i], i % 2 == 0 ? ack : batch);
    }
}

/* The least of several ticks, as the first few fill the pools. */
static size_t allocations_in_a_tick(void) {
    size_t least = SIZE_MAX;
    for (int i = 0; i < 10; i++) {
        size_t before = test_allocations();
        step_and_acknowledge();
        size_t made = test_allocations() - before;
        least = made < least ? made : least;
    }
    return least;
}

TEST(a_viewer_costs_no_allocation_and_no_copy_for_a_frame_or_its_acknowledgement) {
    start();
    add_viewers(1);
    size_t for_the_call = allocations_in_a_tick();
    assert_true(for_the_call > 0);
    add_viewers(MANY - 1);
    allocations_in_a_tick();

    size_t before = test_allocations();
    frames_written = sources = 0;
    last_source = NULL;
    for (int i = 0; i < 10; i++)
        step_and_acknowledge();
    /* A pool may yet grow, but not by a tenth of an allocation for each viewer. */
    assert_in_range(test_allocations() - before, 10 * for_the_call, 10 * for_the_call + MANY / 10);
    assert_int_equal(frames_written, 10 * MANY);
    assert_in_range(sources, 1, 10);
    stop();
}

TEST(a_long_fan_out_yields_and_still_reaches_each_viewer_once) {
    start();
    add_viewers(MANY);
    sinew_topic *topic = server.topics.items[0];
    sinew_post post = {.kind = SINEW_POST_NOTICE, .topic = topic->id, .blob = sinew_blob_copy("news", 4)};
    assert_false(sinew_topic_take_post(&server, &post, 0));
    /* One that has been served leaves meanwhile, and one that has not. */
    sinew_subscription_end(topic->subscriptions.items[MANY - 1]);
    sinew_subscription_end(topic->subscriptions.items[0]);
    int slices = 2;
    while (!sinew_topic_take_post(&server, &post, 0))
        slices++;
    assert_in_range(slices, 3, MANY);
    for (int i = 1; i < MANY; i++)
        assert_int_equal(await(viewers[i], "news"), 1);
    assert_true(sinew_blob_is_unshared(post.blob));
    sinew_post_free(&post);
    stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_viewer_costs_no_allocation_and_no_copy_for_a_frame_or_its_acknowledgement),
        cmocka_unit_test(a_long_fan_out_yields_and_still_reaches_each_viewer_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
