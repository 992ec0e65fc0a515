#include "tests/bench/serving/wire.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>

int wire_connect(int port) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    int connected = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connected < 0 || connect(connected, (struct sockaddr *)&address, sizeof address) != 0)
        bench_fail("cannot connect");
    setsockopt(connected, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(connected, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){10, 0}, sizeof(struct timeval));
    return connected;
}

int wire_listen(int *port) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        bench_fail("cannot listen");
    *port = ntohs(address.sin_port);
    return listener;
}

void wire_open(wire *w, int port) {
    w->held = 0;
    w->socket = wire_connect(port);
}

void wire_send(const wire *w, const char *line) {
    if (send(w->socket, line, strlen(line), MSG_NOSIGNAL) != (ssize_t)strlen(line))
        bench_fail("cannot send");
}

/* Of the first line or frame in the input; 0 until it is whole. */
static size_t whole_size(const wire *w) {
    if (w->held > 0 && (unsigned char)w->input[0] == SINEW_FRAME_MAGIC) {
        sinew_frame_header header = {.length = UINT32_MAX};
        if (w->held >= sizeof header)
            memcpy(&header, w->input, sizeof header);
        return header.length <= w->held ? header.length : 0;
    }
    const char *end = memchr(w->input, '\n', w->held);
    return end ? (size_t)(end + 1 - w->input) : 0;
}

size_t wire_read(wire *w) {
    size_t size = whole_size(w);
    for (; size == 0; size = whole_size(w)) {
        ssize_t got = recv(w->socket, w->input + w->held, sizeof w->input - 1 - w->held, 0);
        if (got <= 0)
            bench_fail("the connection has ended, or is silent");
        w->held += (size_t)got;
    }
    memcpy(w->unit, w->input, size);
    w->unit[size] = '\0';
    w->held -= size;
    memmove(w->input, w->input + size, w->held);
    return size;
}

void wire_call(wire *w, const char *method, const char *params) {
    char line[1024];
    snprintf(line, sizeof line, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":%s}\n", method, params);
    wire_send(w, line);
    wire_read(w);
    if (!strstr(w->unit, "\"result\""))
        bench_fail("%s", w->unit);
}

const sinew_joint_header *wire_frame(wire *w, sinew_joint_view *robot) {
    size_t size = wire_read(w);
    while ((unsigned char)w->unit[0] != SINEW_FRAME_MAGIC)
        size = wire_read(w);
    sinew_error err = {.message = "a frame has no robot"};
    const sinew_joint_header *frame = sinew_joint_frame_check(w->unit, size, &err);
    if (!frame || !sinew_joint_frame_robot(frame, 0, robot))
        bench_fail("%s", err.message);
    return frame;
}

bool wire_has_input(const wire *w) {
    return w->held > 0 || poll(&(struct pollfd){w->socket, POLLIN, 0}, 1, 0) > 0;
}
