#include "server/net/output.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/metrics.h"

enum {
    PARTS_PER_PIECE = 3,
    FIRST_CAPACITY = 4,
    MAX_PONGS_AHEAD = 16,
    IDLE_CAPACITY = 1024,   /* a larger ring is given back once it is empty */
    MESSAGE_OVERHEAD = 160, /* bytes; so that a flood of tiny messages counts too */
};

static size_t total;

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

static bool is_frame(const sinew_piece *piece) {
    return piece->kind >= SINEW_PIECE_FRAME;
}

static void hold(sinew_output *output, uint64_t number, const sinew_piece *piece) {
    *piece_at(output, number) = *piece;
    sinew_blob_retain(piece->body);
    output->bytes += piece_size(piece);
    if (!is_frame(piece))
        output->message_memory += piece_size(piece) + MESSAGE_OVERHEAD;
    total += sizeof *piece + (piece->body->queued++ == 0 ? piece->body->bytes.size + MESSAGE_OVERHEAD : 0);
}

static void drop(sinew_output *output, sinew_piece *piece) {
    if (!piece->body)
        return;
    output->bytes -= piece_size(piece);
    if (!is_frame(piece))
        output->message_memory -= piece_size(piece) + MESSAGE_OVERHEAD;
    total -= sizeof *piece + (--piece->body->queued == 0 ? piece->body->bytes.size + MESSAGE_OVERHEAD : 0);
    sinew_blob_release(piece->body);
    piece->body = NULL;
}

size_t sinew_output_total(void) {
    return total;
}

void sinew_output_add(sinew_output *output, const sinew_piece *piece) {
    if (output->end - output->first == output->capacity)
        grow(output);
    hold(output, output->end++, piece);
    if (piece->kind == SINEW_PIECE_PONG)
        output->pong_floor = output->end;
}

static uint64_t first_untouched(const sinew_output *output) {
    return output->first + (output->started > 0);
}

/* What stays ahead of it moves one number down, into the place of a piece that has left. Feeds remember numbers, but
 * only to mark a frame as stale, which does nothing to a pong or to a piece that is begun. */
void sinew_output_add_pong(sinew_output *output, const sinew_piece *pong) {
    uint64_t behind = first_untouched(output);
    uint64_t furthest = behind + MAX_PONGS_AHEAD;
    while (behind < output->end && behind < furthest && piece_at(output, behind)->kind == SINEW_PIECE_PONG)
        behind++;
    if (behind == output->end || behind < output->pong_floor || output->first == 0) {
        sinew_output_add(output, pong);
        return;
    }
    if (output->end - output->first == output->capacity)
        grow(output);
    for (uint64_t number = output->first--; number < behind; number++)
        *piece_at(output, number - 1) = *piece_at(output, number);
    hold(output, behind - 1, pong);
    output->pong_floor = behind;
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
    if (number >= output->first && number < output->end && is_frame(piece_at(output, number)))
        piece_at(output, number)->kind = SINEW_PIECE_STALE_FRAME;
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
