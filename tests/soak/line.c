#include "tests/soak/line.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "protocol/frame.h"
#include "tests/bench/report/report.h"

enum {
    NARROW_BYTES = 32 << 10,
    READ_BYTES = 64 << 10,
};

void line_open(line *l, const line_site *site, line_wire wire, bool secure, bool narrow, void *owner) {
    *l = (line){site, socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), .wire = wire};
    setsockopt(l->descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (narrow)
        setsockopt(l->descriptor, SOL_SOCKET, SO_RCVBUF, &(int){NARROW_BYTES}, sizeof(int));
    struct sockaddr_in server = {AF_INET, htons((uint16_t)site->port), {htonl(INADDR_LOOPBACK)}};
    if (connect(l->descriptor, (struct sockaddr *)&server, sizeof server) != 0 && errno != EINPROGRESS)
        bench_fail("cannot connect: %s", strerror(errno));
    struct epoll_event event = {EPOLLIN | EPOLLOUT | EPOLLET, {owner}};
    epoll_ctl(site->events, EPOLL_CTL_ADD, l->descriptor, &event);
    if (!secure)
        return;
    l->ssl = SSL_new(site->tls);
    SSL_set_fd(l->ssl, l->descriptor);
    SSL_set_mode(l->ssl, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_set_read_ahead(l->ssl, 1);
    SSL_set_connect_state(l->ssl);
}

void line_close(line *l, bool reset) {
    if (reset)
        setsockopt(l->descriptor, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    SSL_free(l->ssl);
    close(l->descriptor);
    sinew_buffer_free(&l->output);
    sinew_buffer_free(&l->input);
    *l = (line){0};
}

void line_greet(line *l) {
    if (l->wire == LINE_TCP)
        line_say(l, "{\"jsonrpc\":\"2.0\",\"method\":\"client.authenticate\",\"params\":{\"token\":\"%s\"}}",
                 l->site->token);
    else if (l->wire == LINE_WEBSOCKET)
        sinew_buffer_printf(&l->output,
                            "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
                            "Authorization: Bearer %s\r\n\r\n",
                            l->site->token);
}

/* A mask of zeros leaves the text as it is. */
static void add_frame_head(sinew_buffer *output, size_t size) {
    const uint8_t brief[] = {0x81, (uint8_t)(0x80 | size), 0, 0, 0, 0};
    const uint8_t longer[] = {0x81, 0x80 | 126, (uint8_t)(size >> 8), (uint8_t)size, 0, 0, 0, 0};
    sinew_buffer_add(output, size < 126 ? brief : longer, size < 126 ? sizeof brief : sizeof longer);
}

void line_say(line *l, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (l->wire == LINE_WEBSOCKET)
        add_frame_head(&l->output, strlen(text));
    if (l->wire == LINE_HTTP)
        sinew_buffer_printf(
            &l->output,
            "POST /rpc HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %zu\r\n\r\n",
            l->site->token, strlen(text));
    sinew_buffer_add_text(&l->output, text);
    sinew_buffer_add_text(&l->output, l->wire == LINE_TCP ? "\n" : "");
}

/* After a read or a write that moved nothing. */
static bool would_block(const line *l, ssize_t result) {
    if (!l->ssl)
        return result < 0 && errno == EAGAIN;
    int cause = SSL_get_error(l->ssl, (int)result);
    ERR_clear_error();
    return cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE;
}

bool line_flush(line *l) {
    while (l->sent < l->output.size) {
        const char *rest = l->output.data + l->sent;
        size_t size = l->output.size - l->sent;
        ssize_t result = l->ssl ? SSL_write(l->ssl, rest, (int)size) : write(l->descriptor, rest, size);
        if (result <= 0)
            return would_block(l, result);
        l->sent += (size_t)result;
    }
    sinew_buffer_clear(&l->output);
    l->sent = 0;
    return true;
}

bool line_read(line *l) {
    if (l->used > 0) {
        l->input.size -= l->used;
        memmove(l->input.data, l->input.data + l->used, l->input.size + 1);
        l->used = 0;
    }
    for (;;) {
        static char chunk[READ_BYTES];
        ssize_t result = l->ssl ? SSL_read(l->ssl, chunk, sizeof chunk) : read(l->descriptor, chunk, sizeof chunk);
        if (result <= 0)
            return would_block(l, result);
        sinew_buffer_add(&l->input, chunk, (size_t)result);
    }
}

/* Where a unit lies in the input. Its `end` is 0 while that cannot be told. */
typedef struct extent {
    size_t start;
    size_t end;
} extent;

static extent measure_response(const char *bytes) {
    const char *blank = strstr(bytes, "\r\n\r\n");
    if (!blank)
        return (extent){0};
    size_t head = (size_t)(blank - bytes) + strlen("\r\n\r\n");
    const char *length = memmem(bytes, head, "Content-Length:", strlen("Content-Length:"));
    return (extent){head, head + (length ? strtoul(length + strlen("Content-Length:"), NULL, 10) : 0)};
}

static extent measure_message(const uint8_t *bytes, size_t size) {
    size_t head = 2;
    if (bytes[1] >= 126)
        head = bytes[1] == 126 ? 4 : 10;
    if (size < head)
        return (extent){0};
    size_t length = head == 2 ? bytes[1] : 0;
    for (size_t i = 2; i < head; i++)
        length = length << 8 | bytes[i];
    return (extent){head, head + length};
}

static extent measure_line(const char *bytes, size_t size) {
    if ((uint8_t)bytes[0] != SINEW_FRAME_MAGIC) {
        const char *newline = memchr(bytes, '\n', size);
        return (extent){0, newline ? (size_t)(newline - bytes) + 1 : 0};
    }
    sinew_frame_header header = {0};
    if (size >= SINEW_FRAME_LEAD)
        memcpy(&header, bytes, SINEW_FRAME_LEAD);
    return (extent){0, header.length};
}

bool line_next(line *l, line_unit *unit) {
    size_t size = l->input.size - l->used;
    if (size == 0)
        return false;
    const char *bytes = l->input.data + l->used;
    extent found = {0};
    if (l->wire == LINE_TCP)
        found = measure_line(bytes, size);
    else
        found = l->upgraded ? measure_message((const uint8_t *)bytes, size) : measure_response(bytes);
    if (found.end == 0 || found.end > size)
        return false;
    l->upgraded = l->wire == LINE_WEBSOCKET;
    l->used += found.end;
    *unit = (line_unit){bytes + found.start, found.end - found.start};
    return true;
}
