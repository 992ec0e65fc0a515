/* A blocking TCP connection to a server on loopback, which reads lines and joint frames. Any failure exits. */
#pragma once

#include "protocol/joint_frame.h"
#include "tests/bench/report/report.h"

enum {
    WIRE_BYTES = 1 << 16
};

typedef struct wire {
    int socket;
    size_t held; /* bytes in `input` */
    char input[WIRE_BYTES];
    _Alignas(double) char unit[WIRE_BYTES]; /* the last line or frame */
} wire;

/* Sockets alone: one that is connected, and one that listens on a free port. */
int wire_connect(int port);
int wire_listen(int *port);

void wire_open(wire *w, int port);
void wire_send(const wire *w, const char *line);

/* Reads the next line or frame into `unit`, and gives its size. */
size_t wire_read(wire *w);

/* Waits for the answer, which must be no error. */
void wire_call(wire *w, const char *method, const char *params);

/* The next frame, of one robot. It lasts until the next read. */
const sinew_joint_header *wire_frame(wire *w, sinew_joint_view *robot);

/* Whether a read would find something at once. */
bool wire_has_input(const wire *w);
