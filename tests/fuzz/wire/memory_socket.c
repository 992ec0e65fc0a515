#include "tests/fuzz/wire/memory_socket.h"

#include "protocol/buffer.h"

static sinew_socket *current;

sinew_socket *fuzz_socket(void) {
    return current;
}

void fuzz_socket_poll(void) {
    sinew_socket *socket = current;
    if (!socket || !socket->full)
        return;
    current = NULL;
    socket->events->closed(socket->owner);
}

void sinew_socket_open(sinew_socket *socket, uv_loop_t *loop, int descriptor, char *read_buffer,
                       const sinew_socket_events *events, void *owner) {
    (void)loop;
    (void)descriptor;
    *socket = (sinew_socket){.events = events, .owner = owner};
    socket->read_buffer = read_buffer;
    current = socket;
}

void sinew_socket_set_reading(sinew_socket *socket, bool reading) {
    socket->reading = reading;
}

/* The bytes are copied so that the sanitizer sees them read. */
size_t sinew_socket_write(sinew_socket *socket, const uv_buf_t *parts, size_t count) {
    (void)socket;
    sinew_buffer written = {0};
    for (size_t i = 0; i < count; i++)
        sinew_buffer_add(&written, parts[i].base, parts[i].len);
    size_t size = written.size;
    sinew_buffer_free(&written);
    return size;
}

void sinew_socket_end(sinew_socket *socket) {
    (void)socket;
}

void sinew_socket_end_input(sinew_socket *socket) {
    (void)socket;
}

void sinew_socket_close(sinew_socket *socket) {
    socket->full = true;
}

struct sockaddr_storage sinew_socket_local_address(const sinew_socket *socket) {
    (void)socket;
    return (struct sockaddr_storage){0};
}
