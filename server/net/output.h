/* What a connection has yet to write: holds on shared blobs, each with its transport's few bytes around it. A zeroed
 * queue is empty. */
#pragma once

#include <stdint.h>
#include <uv.h>

#include "server/base/blob.h"

typedef enum sinew_piece_kind {
    SINEW_PIECE_MESSAGE,     /* never dropped */
    SINEW_PIECE_PONG,        /* likewise, and it may pass the others */
    SINEW_PIECE_FRAME,       /* the newest of its feed */
    SINEW_PIECE_STALE_FRAME, /* a newer one is queued behind it */
} sinew_piece_kind;

typedef struct sinew_piece {
    sinew_blob *body; /* NULL once dropped */
    sinew_piece_kind kind;
    uint8_t header[10];
    uint8_t header_size;
    bool newline; /* after the body */
} sinew_piece;

/* Pieces are numbered from 0 in the order that they were added. */
typedef struct sinew_output {
    sinew_piece *pieces; /* a ring; number n is at n modulo the capacity */
    size_t capacity;     /* 0 or a power of two */
    uint64_t first;
    uint64_t end;
    size_t started;        /* bytes of the first piece that are already written */
    size_t bytes;          /* of all pieces */
    size_t message_memory; /* roughly what the messages among them keep allocated */
    uint64_t pong_floor;   /* no pong may pass a piece before this one: the handshake, or an earlier pong */
} sinew_output;

static inline bool sinew_output_is_empty(const sinew_output *output) {
    return output->first == output->end;
}

/* Takes its own hold on the body. */
void sinew_output_add(sinew_output *output, const sinew_piece *piece);

/* Adds a pong ahead of all that is not begun, where that keeps the pongs in order. */
void sinew_output_add_pong(sinew_output *output, const sinew_piece *pong);

/* The memory that all the queues keep, with a blob that they share counted once. */
size_t sinew_output_total(void);

/* Points up to `capacity` parts at the next bytes, and returns how many. They last until the queue changes. */
size_t sinew_output_gather(const sinew_output *output, uv_buf_t *parts, size_t capacity);
void sinew_output_advance(sinew_output *output, size_t written);

/* Does nothing if that frame has already left. */
void sinew_output_mark_stale(sinew_output *output, uint64_t number);

/* Both spare a piece that is partly written, as the reader could not find the start of the next. */
void sinew_output_drop_stale(sinew_output *output);
void sinew_output_drop_all(sinew_output *output);

void sinew_output_free(sinew_output *output);
