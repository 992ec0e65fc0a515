#include "server/net/socket.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "server/base/metrics.h"

enum {
    KEEPALIVE_SECONDS = 60,
    MAX_UNSENT = 128 << 10,
};

static void tune(sinew_socket *socket) {
    uv_tcp_nodelay(&socket->tcp, 1);
    uv_tcp_keepalive(&socket->tcp, 1, KEEPALIVE_SECONDS);
#ifdef TCP_NOTSENT_LOWAT
    /* A frame in the kernel can no longer be skipped, and left alone the kernel would take megabytes of them. */
    int limit = MAX_UNSENT;
    setsockopt(socket->descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &limit, sizeof limit);
#endif
}

void sinew_socket_open(sinew_socket *socket, uv_loop_t *loop, int descriptor, char *read_buffer,
                       const sinew_socket_events *events, void *owner) {
    *socket = (sinew_socket){descriptor, .events = events, .owner = owner};
    socket->read_buffer = read_buffer;
    uv_tcp_init(loop, &socket->tcp);
    socket->tcp.data = socket;
    if (uv_tcp_open(&socket->tcp, descriptor) == 0) {
        tune(socket);
    } else {
        close(descriptor);
        sinew_socket_close(socket);
    }
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    const sinew_socket *socket = handle->data;
    *buffer = uv_buf_init(socket->read_buffer, SINEW_READ_SIZE);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    sinew_socket *socket = stream->data;
    sinew_metric_add(SINEW_METRIC_RECEIVED_BYTES, size > 0 ? size : 0);
    if (size > 0)
        socket->events->received(socket->owner, buffer->base, (size_t)size);
    else if (size == UV_EOF)
        socket->events->ended(socket->owner);
    else if (size < 0)
        sinew_socket_close(socket);
}

void sinew_socket_set_reading(sinew_socket *socket, bool reading) {
    if (reading == socket->reading || uv_is_closing((uv_handle_t *)&socket->tcp))
        return;
    socket->reading = reading;
    uv_stream_t *stream = (uv_stream_t *)&socket->tcp;
    if ((reading ? uv_read_start(stream, lend_buffer, on_read) : uv_read_stop(stream)) < 0)
        sinew_socket_close(socket);
}

static void on_written(uv_write_t *request, int status) {
    sinew_socket *socket = request->handle->data;
    if (status < 0 || uv_is_closing((uv_handle_t *)&socket->tcp)) {
        sinew_socket_close(socket);
        return;
    }
    socket->full = false;
    socket->events->writable(socket->owner);
}

/* libuv tells of room in a socket only by finishing a write. Giving it a single byte leaves all the rest with the
 * caller, who may yet drop some of it. */
static void write_when_writable(sinew_socket *socket, char byte) {
    socket->full = true;
    socket->next_byte = byte;
    sinew_metric_add(SINEW_METRIC_SENT_BYTES, 1);
    uv_buf_t part = uv_buf_init(&socket->next_byte, 1);
    if (uv_write(&socket->write, (uv_stream_t *)&socket->tcp, &part, 1, on_written) < 0)
        sinew_socket_close(socket);
}

size_t sinew_socket_write(sinew_socket *socket, const uv_buf_t *parts, size_t count) {
    /* uv_try_write calls writev, whose way through the file layer adds 8% to a frame. A uv_buf_t is an iovec. */
    const struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = count};
    ssize_t result = sendmsg(socket->descriptor, &message, 0);
    if (result < 0 && errno != EAGAIN && errno != EINTR && errno != ENOBUFS) {
        sinew_socket_close(socket);
        return 0;
    }
    size_t written = result < 0 ? 0 : (size_t)result;
    sinew_metric_add(SINEW_METRIC_SENT_BYTES, (int64_t)written);
    size_t offset = written;
    for (size_t i = 0; i < count; i++) {
        if (offset < parts[i].len) {
            write_when_writable(socket, parts[i].base[offset]);
            return written + 1;
        }
        offset -= parts[i].len;
    }
    return written;
}

void sinew_socket_end(sinew_socket *socket) {
    if (uv_shutdown(&socket->shutdown, (uv_stream_t *)&socket->tcp, NULL) < 0)
        sinew_socket_close(socket);
}

void sinew_socket_end_input(sinew_socket *socket) {
    if (!uv_is_closing((uv_handle_t *)&socket->tcp))
        shutdown(socket->descriptor, SHUT_RD);
}

static void on_closed(uv_handle_t *handle) {
    sinew_socket *socket = handle->data;
    socket->events->closed(socket->owner);
}

void sinew_socket_close(sinew_socket *socket) {
    socket->full = true;
    if (!uv_is_closing((uv_handle_t *)&socket->tcp))
        uv_close((uv_handle_t *)&socket->tcp, on_closed);
}

struct sockaddr_storage sinew_socket_local_address(const sinew_socket *socket) {
    struct sockaddr_storage address = {0};
    int size = sizeof address;
    uv_tcp_getsockname(&socket->tcp, (struct sockaddr *)&address, &size);
    return address;
}
