/* Many WebSocket viewers of one server on loopback, all on the caller's thread. Any failure exits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "protocol/buffer.h"

enum {
    VIEWERS_WINDOW = 4
};

typedef struct viewer viewer;

typedef struct viewers {
    viewer *each;
    int count;
    int poll;
    int ack_every;           /* frames */
    uint64_t frames;         /* whole ones, at all of them together */
    uint64_t checksum;       /* of those, in any order */
    sinew_buffer *recording; /* optional: takes each frame */
} viewers;

/* Raises the limit of descriptors, for this process and those that it starts. */
void viewers_allow_many(void);

/* Connects them. Unless `opening` is NULL, each then sends it, and waits for a layout. */
void viewers_open(viewers *all, int port, int count, int ack_every, const char *opening);

/* Reads, and acknowledges, until each has had one more frame. */
void viewers_take_frame(viewers *all);

void viewers_close(viewers *all);
