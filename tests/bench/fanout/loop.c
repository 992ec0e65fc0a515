/* The least that a server can do: `bench-send-loop VIEWERS sends|reads`. Each frame on standard input, which has its
 * size before it as a u32, goes to every viewer with one `send`. With `reads`, it also reads their acknowledgements and
 * keeps to their window. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "tests/bench/fanout/viewers.h"
#include "tests/bench/serving/wire.h"

enum {
    MOST_EVENTS = 1024
};

typedef struct peer {
    int socket;
    uint64_t sent, acknowledged; /* ticks */
} peer;

static peer *peers;
static int peer_count;
static uint64_t window;

static uint8_t message[1 << 16];
static size_t message_size;
static uint64_t tick;

static void offer(peer *to) {
    if (to->sent == tick || to->sent - to->acknowledged >= window)
        return;
    to->sent = tick;
    if (send(to->socket, message, message_size, 0) != (ssize_t)message_size)
        bench_fail("the loop cannot send");
}

/* A frame is short enough to come through the pipe whole. */
static void send_next_frame(void) {
    static uint8_t input[sizeof message];
    ssize_t got = read(STDIN_FILENO, input, sizeof input);
    if (got <= 4)
        exit(0);
    size_t size = (size_t)got - 4;
    const uint8_t header[] = {0x82, (uint8_t)(size < 126 ? size : 126), (uint8_t)(size >> 8), (uint8_t)size};
    size_t header_size = size < 126 ? 2 : 4;
    memcpy(message, header, header_size);
    memcpy(message + header_size, input + 4, size);
    message_size = header_size + size;
    tick++;
    for (int i = 0; i < peer_count; i++)
        offer(&peers[i]);
}

/* Trusts each to be short and whole, and to end in its tick. */
static void read_acknowledgements(peer *from) {
    char bytes[4096];
    ssize_t got = recv(from->socket, bytes, sizeof bytes, 0);
    if (got <= 0)
        exit(0);
    for (char *at = bytes; at < bytes + got; at += 6 + (at[1] & 0x7F)) {
        char text[128] = "";
        for (int i = 0; i < (at[1] & 0x7F); i++)
            text[i] = (char)(at[6 + i] ^ at[2 + i % 4]);
        from->acknowledged = strtoull(strrchr(text, ':') + 1, NULL, 10);
    }
    offer(from);
}

static void accept_viewers(void) {
    static const char response[] = "HTTP/1.1 101 Switching Protocols\r\n\r\n";
    int port = 0;
    int listener = wire_listen(&port);
    printf("listening on :%d\n", port);
    fflush(stdout);
    for (int i = 0; i < peer_count; i++) {
        char request[1024];
        peers[i].socket = accept(listener, NULL, NULL);
        setsockopt(peers[i].socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        if (recv(peers[i].socket, request, sizeof request, 0) <= 0)
            bench_fail("the loop got no handshake");
        send(peers[i].socket, response, sizeof response - 1, 0);
    }
}

static _Noreturn void send_and_read(void) {
    int poll = epoll_create1(0);
    epoll_ctl(poll, EPOLL_CTL_ADD, STDIN_FILENO, &(struct epoll_event){EPOLLIN, {NULL}});
    for (int i = 0; i < peer_count; i++)
        epoll_ctl(poll, EPOLL_CTL_ADD, peers[i].socket, &(struct epoll_event){EPOLLIN, {&peers[i]}});
    for (;;) {
        struct epoll_event events[MOST_EVENTS];
        int count = epoll_wait(poll, events, MOST_EVENTS, -1);
        for (int i = 0; i < count; i++) {
            if (events[i].data.ptr)
                read_acknowledgements(events[i].data.ptr);
            else
                send_next_frame();
        }
    }
}

int main(int count, char **arguments) {
    if (count != 3)
        bench_fail("give the number of viewers, and sends or reads");
    bool reads = strcmp(arguments[2], "reads") == 0;
    window = reads ? VIEWERS_WINDOW : UINT64_MAX;
    peer_count = (int)strtol(arguments[1], NULL, 10);
    peers = sinew_alloc((size_t)peer_count, sizeof *peers);
    accept_viewers();
    if (reads)
        send_and_read();
    for (;;)
        send_next_frame();
}
