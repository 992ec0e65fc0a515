/* The SIMD kernel that writes the entries of a compact record. It keeps no state and allocates nothing. */
#pragma once

#include "protocol/bits.h"
#include "server/world/compact_plan.h"

enum {
    SINEW_COMPACT_MOST_COUNT = (1 << 22) - 1, /* further from rest than this, a channel is sent as floats */
    SINEW_COMPACT_FLOATED = 1 << 30,          /* in place of the first count of such a channel */
    SINEW_COMPACT_MOST_ENTRY = 21,            /* bytes */
};

/* What a key frame gave one block. It is not kept for a block whose counts are all 0. Few counts need more than 16
 * bits: a block with such a one takes two of these, and the second has the multiples of 65,536 that are to be added. */
typedef struct sinew_key_block {
    int16_t counts[3][SINEW_LANES];
    uint16_t block : 15; /* among the plan's */
    uint16_t has_second : 1;
} sinew_key_block;

typedef struct sinew_entries {
    const sinew_compact_plan *plan;
    const sinew_pose *pose;
    float finer;                 /* what the steps are divided by */
    const sinew_key_block *base; /* in the plan's order; none for a whole record */
    size_t base_count;

    sinew_key_block *kept; /* in a key frame, room for two for each of the plan's blocks; else NULL */
    size_t kept_count;     /* a result */
    bool strained;         /* likewise: the pose goes past the blocks' `most` */
} sinew_entries;

typedef void sinew_entries_kernel(sinew_entries *entries, sinew_bit_writer *out);

/* The second is on x86-64 only. */
sinew_entries_kernel sinew_write_entries_baseline;
sinew_entries_kernel sinew_write_entries_avx2;

/* The flag and the gap that come before an entry. */
static inline void sinew_compact_put_gap(sinew_bit_writer *out, uint32_t gap) {
    if (gap == 0) {
        sinew_bits_put(out, 0, 1);
        return;
    }
    unsigned code = 0;
    while ((gap - 1) >> sinew_compact_gap_width(code))
        code++;
    sinew_bits_put(out, 1 | code << 1 | (uint64_t)(gap - 1) << 3, 3 + sinew_compact_gap_width(code));
}

/* Each number fits in 24 bits. */
static inline void sinew_compact_put_triple(sinew_bit_writer *out, const int32_t counts[3]) {
    unsigned widths[3];
    unsigned head = 0;
    for (unsigned i = 0; i < 3; i++) {
        unsigned length = 32 - (unsigned)__builtin_clz((uint32_t)(counts[i] ^ counts[i] >> 31) | 1);
        unsigned code = length > 13 ? 14 + (length > 17) : length * (counts[i] != 0);
        head |= code << i * SINEW_COMPACT_CODE_BITS;
        widths[i] = sinew_compact_width(code);
    }
    sinew_bits_put(out, head, SINEW_COMPACT_HEAD_BITS);
    for (int i = 0; i < 3; i++)
        sinew_bits_put(out, (uint32_t)counts[i] & ((1U << widths[i]) - 1), widths[i]);
}
