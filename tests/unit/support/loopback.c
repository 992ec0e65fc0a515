#include "tests/unit/support/loopback.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "server/base/limits.h"
#include "tests/unit/support/check.h"

static const uint64_t patience_ns = 30ULL * 1000 * 1000 * 1000;

static void *on_opened(void *user, sinew_connection *connection) {
    test_loopback *net = user;
    net->connection = connection;
    return net;
}

static void on_message(void *peer, const char *text, size_t size) {
    test_loopback *net = peer;
    sinew_buffer_add(&net->messages, text, size);
    sinew_buffer_add_text(&net->messages, "|");
    if (net->defer)
        return;
    sinew_blob *echo = sinew_blob_copy(text, size);
    sinew_connection_answer(net->connection, echo);
    sinew_blob_release(echo);
}

static void on_upload(void *peer, sinew_upload *upload) {
    on_message(peer, upload->body.data, upload->body.size);
    sinew_upload_free(upload);
}

static void on_ended(void *peer) {
    test_loopback *net = peer;
    net->ended = true;
    if (!net->defer)
        sinew_connection_close(net->connection);
}

static void on_closed(void *peer) {
    test_loopback *net = peer;
    net->connection = NULL;
}

static bool find_page(void *user, const char *path, const sinew_pass *pass, sinew_resource *resource) {
    (void)pass;
    const test_loopback *net = user;
    *resource = (sinew_resource){net->page, "text/html", false};
    return net->page && strcmp(path, "/page") == 0;
}

void test_loopback_open(test_loopback *net, unsigned handshake_ms) {
    const sinew_net_handlers handlers = {on_opened, on_message, on_ended,
                                         on_closed, find_page,  .uploads = {"/files/", &net->uploads, on_upload}};
    *net = (test_loopback){0};
    sinew_buffer_add_text(&net->messages, "");
    sinew_buffer_add_text(&net->received, "");
    uv_loop_init(&net->loop);
    sinew_error err;
    char time[32];
    snprintf(time, sizeof time, "%ums", handshake_ms ? handshake_ms : 60000);
    CHECK(sinew_limit_set(SINEW_LIMIT_HANDSHAKE_TIME, time, &err), "%s", err.message);
    const sinew_listen_settings settings = {.address = "127.0.0.1:0"};
    net->listener = sinew_listener_open(&net->loop, &settings, &handlers, net, &err);
    CHECK(net->listener, "%s", err.message);

    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", (int)strtol(strrchr(sinew_listener_url(net->listener), ':') + 1, NULL, 10), &address);
    net->client = socket(AF_INET, SOCK_STREAM, 0);
    int on = 1;
    setsockopt(net->client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    assert_int_equal(connect(net->client, (struct sockaddr *)&address, sizeof address), 0);
    uv_run(&net->loop, UV_RUN_ONCE);
}

void test_loopback_close(test_loopback *net) {
    close(net->client);
    if (net->listener)
        sinew_listener_close(net->listener);
    uv_run(&net->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&net->loop), 0);
    assert_null(net->connection);
    sinew_blob_release(net->page);
    sinew_buffer_free(&net->messages);
    sinew_buffer_free(&net->received);
}

void test_loopback_write(test_loopback *net, const void *bytes, size_t size) {
    uint64_t deadline = uv_hrtime() + patience_ns;
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(net->client, (const char *)bytes + done, size - done, MSG_DONTWAIT);
        CHECK(sent > 0 || errno == EAGAIN, "cannot write: %s", strerror(errno));
        CHECK(uv_hrtime() < deadline, "the server took only %zu of %zu bytes", done, size);
        done += sent > 0 ? (size_t)sent : 0;
        uv_run(&net->loop, UV_RUN_NOWAIT);
    }
}

void test_loopback_write_text(test_loopback *net, const char *text) {
    test_loopback_write(net, text, strlen(text));
}

void test_loopback_idle(test_loopback *net, unsigned ms) {
    for (uint64_t end = uv_hrtime() + ms * 1000000ULL; uv_hrtime() < end;) {
        uv_sleep(1);
        uv_run(&net->loop, UV_RUN_NOWAIT);
    }
}

static bool ends_in(const sinew_buffer *buffer, const char *text) {
    size_t size = strlen(text);
    return buffer->size >= size && memcmp(buffer->data + buffer->size - size, text, size) == 0;
}

void test_loopback_read_until(test_loopback *net, const char *text) {
    static char chunk[256 << 10];
    uint64_t deadline = uv_hrtime() + patience_ns;
    while (text ? !ends_in(&net->received, text) : !net->at_end) {
        CHECK(!net->at_end && uv_hrtime() < deadline, "never got \"%s\" after \"%.300s\"", text ? text : "the end",
              net->received.data);
        uv_run(&net->loop, UV_RUN_NOWAIT);
        ssize_t size = recv(net->client, chunk, sizeof chunk, MSG_DONTWAIT);
        CHECK(size >= 0 || errno == EAGAIN, "cannot read: %s", strerror(errno));
        if (size > 0)
            sinew_buffer_add(&net->received, chunk, (size_t)size);
        net->at_end = size == 0;
    }
}

sinew_blob *test_blob(size_t size, const char *tail) {
    sinew_blob *blob = sinew_blob_new();
    size_t dots = size - strlen(tail);
    memset(sinew_buffer_extend(&blob->bytes, dots), '.', dots);
    sinew_buffer_add_text(&blob->bytes, tail);
    return blob;
}
