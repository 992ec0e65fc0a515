#include "server/net/output.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/metrics.h"

enum {
    PARTS_PER_PIECE = 3,
    FIRST_CAPACITY = 4,
    IDLE_CAPACITY = 1024,   /* a larger ring is given back once it is empty */
    MESSAGE_OVERHEAD = 160, /* bytes; so that a flood of tiny messages counts too */
};

static sinew_piece *piece_at(const sinew_output *output, uint64_t number) {
    return &output->pieces[number & (output->capacity - 1)];
}

static size_t piece_size(const sinew_piece *piece) {
    return piece->body ? piece->header_size + piece->body->bytes.size + piece->newline : 0;
}

static void grow(sinew_output *output) {
    sinew_output old = *output;
    output->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    output->pieces = sinew_alloc(output->capacity, sizeof *output->pieces);
    for (uint64_t number = old.first; number < old.end; number++)
        *piece_at(output, number) = *piece_at(&old, number);
    free(old.pieces);
}

void sinew_output_add(sinew_output *output, const sinew_piece *piece) {
    if (output->end - output->first == output->capacity)
        grow(output);
    *piece_at(output, output->end++) = *piece;
    sinew_blob_retain(piece->body);
    output->bytes += piece_size(piece);
    if (piece->kind == SINEW_PIECE_MESSAGE)
        output->message_memory += piece_size(piece) + MESSAGE_OVERHEAD;
}

static void drop(sinew_output *output, sinew_piece *piece) {
    if (!piece->body)
        return;
    output->bytes -= piece_size(piece);
    if (piece->kind == SINEW_PIECE_MESSAGE)
        output->message_memory -= piece_size(piece) + MESSAGE_OVERHEAD;
    sinew_blob_release(piece->body);
    piece->body = NULL;
}

size_t sinew_output_gather(const sinew_output *output, uv_buf_t *parts, size_t capacity) {
    size_t count = 0;
    size_t skip = output->started;
    for (uint64_t number = output->first; number < output->end && count + PARTS_PER_PIECE <= capacity; number++) {
        sinew_piece *piece = piece_at(output, number);
        if (!piece->body)
            continue;
        const uv_buf_t own[PARTS_PER_PIECE] = {
            {.base = (char *)piece->header, .len = piece->header_size},
            {.base = piece->body->bytes.data, .len = piece->body->bytes.size},
            {.base = "\n", .len = piece->newline},
        };
        for (size_t i = 0; i < PARTS_PER_PIECE; i++) {
            if (skip < own[i].len) {
                parts[count++] = (uv_buf_t){.base = own[i].base + skip, .len = own[i].len - skip};
                skip = 0;
            } else {
                skip -= own[i].len;
            }
        }
    }
    return count;
}

void sinew_output_advance(sinew_output *output, size_t written) {
    output->started += written;
    for (; !sinew_output_is_empty(output); output->first++) {
        sinew_piece *piece = piece_at(output, output->first);
        if (output->started < piece_size(piece))
            return;
        output->started -= piece_size(piece);
        drop(output, piece);
    }
    if (output->capacity > IDLE_CAPACITY)
        sinew_output_free(output);
}

void sinew_output_mark_stale(sinew_output *output, uint64_t number) {
    if (number >= output->first && number < output->end)
        piece_at(output, number)->kind = SINEW_PIECE_STALE_FRAME;
}

static uint64_t first_untouched(const sinew_output *output) {
    return output->first + (output->started > 0);
}

void sinew_output_drop_stale(sinew_output *output) {
    for (uint64_t number = first_untouched(output); number < output->end; number++) {
        sinew_piece *piece = piece_at(output, number);
        if (piece->kind == SINEW_PIECE_STALE_FRAME && piece->body) {
            sinew_metric_add(SINEW_METRIC_FRAMES_SKIPPED, 1);
            drop(output, piece);
        }
    }
}

void sinew_output_drop_all(sinew_output *output) {
    for (uint64_t number = first_untouched(output); number < output->end; number++)
        drop(output, piece_at(output, number));
}

void sinew_output_free(sinew_output *output) {
    for (uint64_t number = output->first; number < output->end; number++)
        drop(output, piece_at(output, number));
    free(output->pieces);
    /* The numbering goes on, as feeds remember numbers. */
    *output = (sinew_output){.first = output->end, .end = output->end};
}
