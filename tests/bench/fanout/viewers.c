#include "tests/bench/fanout/viewers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "tests/bench/serving/wire.h"

enum {
    BINARY = 0x82, /* a whole message's first byte */
    TEXT = 0x81,
    MOST_EVENTS = 256,
};

struct viewer {
    unsigned long stream; /* 0 if it has had no layout, as from a peer, which takes any */
    int socket;
    uint64_t frames;
    sinew_buffer input;
};

static void send_all(const viewer *one, const void *bytes, size_t size) {
    if (send(one->socket, bytes, size, MSG_NOSIGNAL) != (ssize_t)size)
        bench_fail("a viewer cannot send");
}

/* Of at most 125 bytes. */
static void send_text(const viewer *one, const char *text) {
    size_t size = strlen(text);
    uint8_t message[6 + 125] = {TEXT, (uint8_t)(0x80 | size), 0x12, 0x34, 0x56, 0x78};
    for (size_t i = 0; i < size; i++)
        message[6 + i] = (uint8_t)text[i] ^ message[2 + i % 4];
    send_all(one, message, 6 + size);
}

static void receive(viewer *one) {
    char bytes[1 << 16];
    ssize_t got = recv(one->socket, bytes, sizeof bytes, 0);
    if (got <= 0)
        bench_fail("a viewer's connection has ended, or is silent");
    sinew_buffer_add(&one->input, bytes, (size_t)got);
}

static void forget(viewer *one, size_t size) {
    one->input.size -= size;
    memmove(one->input.data, one->input.data + size, one->input.size + 1);
}

/* The size of the first message with its header, which has `header` bytes; 0 until it is whole. */
static size_t whole_size(const viewer *one, size_t *header) {
    const uint8_t *bytes = (const uint8_t *)one->input.data;
    if (one->input.size < 4)
        return 0;
    if (bytes[1] > 126)
        bench_fail("a message is too long for a viewer");
    *header = bytes[1] == 126 ? 4 : 2;
    size_t size = *header + (bytes[1] == 126 ? (size_t)bytes[2] << 8 | bytes[3] : bytes[1]);
    return size <= one->input.size ? size : 0;
}

static void shake_hands(viewer *one) {
    static const char request[] = "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                                  "Sec-WebSocket-Key: c2luZXcgYmVuY2htYXJrcw==\r\nSec-WebSocket-Version: 13\r\n\r\n";
    send_all(one, request, sizeof request - 1);
    do
        receive(one);
    while (!strstr(one->input.data, "\r\n\r\n"));
    if (!strstr(one->input.data, " 101 "))
        bench_fail("%s", one->input.data);
    forget(one, one->input.size);
}

static void await_layout(viewer *one) {
    static const char layout[] = "\"stream.layout\"";
    static const char key[] = "\"stream\":";
    for (bool found = false; !found;) {
        size_t header = 0;
        while (whole_size(one, &header) == 0)
            receive(one);
        size_t size = whole_size(one, &header);
        found = memmem(one->input.data, size, layout, sizeof layout - 1) != NULL;
        const char *id = found ? memmem(one->input.data, size, key, sizeof key - 1) : NULL;
        one->stream = id ? strtoul(id + sizeof key - 1, NULL, 10) : one->stream;
        forget(one, size);
    }
}

void viewers_allow_many(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

void viewers_open(viewers *all, int port, int count, int ack_every, const char *opening) {
    *all = (viewers){sinew_alloc((size_t)count, sizeof(viewer)), count, epoll_create1(EPOLL_CLOEXEC), ack_every};
    for (viewer *one = all->each; one < all->each + count; one++) {
        one->socket = wire_connect(port);
        shake_hands(one);
        if (opening)
            send_text(one, opening);
        epoll_ctl(all->poll, EPOLL_CTL_ADD, one->socket, &(struct epoll_event){EPOLLIN, {one}});
    }
    for (int i = 0; opening && i < count; i++)
        await_layout(&all->each[i]);
}

static uint64_t checksum(const char *bytes, size_t size) {
    uint64_t sum = size;
    for (size_t at = 0; at < size; at += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        sum = sum * 31 + word;
    }
    return sum;
}

static void use_frame(viewers *all, viewer *one, const char *frame, size_t size) {
    all->frames++;
    all->checksum += checksum(frame, size);
    if (all->recording)
        sinew_buffer_add(all->recording, frame, size);
    /* The only stream has a frame for each tick. */
    if (++one->frames % (uint64_t)all->ack_every != 0)
        return;
    char ack[126];
    snprintf(ack, sizeof ack,
             "{\"jsonrpc\":\"2.0\",\"method\":\"stream.ack\",\"params\":{\"stream\":%lu,\"tick\":%llu}}",
             one->stream ? one->stream : 1, (unsigned long long)one->frames);
    send_text(one, ack);
}

static void read_frames(viewers *all, viewer *one) {
    receive(one);
    size_t header = 0;
    for (size_t size = whole_size(one, &header); size > 0; size = whole_size(one, &header)) {
        if ((uint8_t)one->input.data[0] != BINARY)
            bench_fail("a viewer got no frame, but %s", one->input.data + header);
        use_frame(all, one, one->input.data + header, size - header);
        forget(one, size);
    }
}

void viewers_take_frame(viewers *all) {
    for (uint64_t wanted = all->frames + (uint64_t)all->count; all->frames < wanted;) {
        struct epoll_event events[MOST_EVENTS];
        int count = epoll_wait(all->poll, events, MOST_EVENTS, 10000);
        if (count <= 0)
            bench_fail("%llu viewers got no frame", (unsigned long long)(wanted - all->frames));
        for (int i = 0; i < count; i++)
            read_frames(all, events[i].data.ptr);
    }
}

void viewers_close(viewers *all) {
    for (int i = 0; i < all->count; i++) {
        if (all->each[i].frames != all->each[0].frames)
            bench_fail("the viewers got different numbers of frames");
        /* A reset leaves no port waiting, of which there are too few for several runs. */
        setsockopt(all->each[i].socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
        close(all->each[i].socket);
        sinew_buffer_free(&all->each[i].input);
    }
    close(all->poll);
    free(all->each);
}
