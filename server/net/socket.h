/* A stream of bytes each way. Nothing above it touches the descriptor. */
#pragma once

#include <stdbool.h>
#include <uv.h>

enum {
    SINEW_READ_SIZE = 64 << 10
};

/* These come only from the loop, never from inside a call below. */
typedef struct sinew_socket_events {
    void (*received)(void *owner, const char *bytes, size_t size);
    void (*ended)(void *owner);    /* the other side will send no more */
    void (*writable)(void *owner); /* no longer `full` */
    void (*closed)(void *owner);   /* after sinew_socket_close or any failure; the memory may now go */
} sinew_socket_events;

typedef struct sinew_socket {
    uv_os_fd_t descriptor;
    char next_byte;
    bool reading;
    bool full; /* takes no bytes: until `writable`, or for good once closed */
    const sinew_socket_events *events;
    void *owner;
    char *read_buffer; /* [SINEW_READ_SIZE], shared by all sockets of the loop */
    uv_tcp_t tcp;
    uv_write_t write;
    uv_shutdown_t shutdown;
} sinew_socket;

/* Takes the descriptor. */
void sinew_socket_open(sinew_socket *socket, uv_loop_t *loop, int descriptor, char *read_buffer,
                       const sinew_socket_events *events, void *owner);
void sinew_socket_set_reading(sinew_socket *socket, bool reading);

/* One system call, on a socket that is not full. Returns the bytes taken, and keeps no pointer. */
size_t sinew_socket_write(sinew_socket *socket, const uv_buf_t *parts, size_t count);

/* Tells the other side that no more bytes will come. */
void sinew_socket_end(sinew_socket *socket);

/* Has `ended` come, once the socket is read, as if the other side had said that. */
void sinew_socket_end_input(sinew_socket *socket);

void sinew_socket_close(sinew_socket *socket);

/* Of family AF_UNSPEC if it is not known. */
struct sockaddr_storage sinew_socket_local_address(const sinew_socket *socket);
