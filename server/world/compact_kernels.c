/* Built once for each instruction set. The lanes of a block are counted and packed side by side, and only those that
 * differ from their base are then written, one by one. */
#include "server/world/compact_kernels.h"

#include "server/anim/simd.h"

typedef uint32_t wide_words __attribute__((vector_size(4 * SIMD_WIDTH), may_alias));
typedef int16_t loose_halves __attribute__((vector_size(2 * SIMD_WIDTH), aligned(2), may_alias));

enum {
    PACKED_LANES = 64,
    LONGEST_PLAIN_CODE = 13, /* up to here, a width is its code + 1 */
    SHORT_GAP_BITS = 6,
};

_Static_assert((SINEW_MAX_BONES / SINEW_LANES + 1) * SINEW_PATH_COUNT <= 1 << 15, "a key block's index fits");

/* The entries of several blocks, ready to be written. Packing them all first lets their arithmetic overlap. */
typedef struct packed {
    uint32_t fronts[PACKED_LANES]; /* the codes and x */
    uint32_t backs[PACKED_LANES];  /* y and z */
    uint32_t front_widths[PACKED_LANES];
    uint32_t widths[PACKED_LANES];
    int32_t numbers[3][PACKED_LANES];
    uint32_t channels[PACKED_LANES];
    const sinew_compact_block *blocks[PACKED_LANES / SINEW_LANES];
    uint64_t changed; /* the lanes that need an entry */
    uint64_t awkward; /* those of them that do not fit in one field, and are written the plain way */
    uint64_t floated; /* those of the awkward that are sent as floats */
    int count;        /* of lanes */
} __attribute__((aligned(32))) packed;

/* Bit i is lane i's. */
SIMD_INLINE unsigned lanes_of(wide_bits mask) {
#if defined(__AVX2__)
    return (unsigned)_mm256_movemask_ps((wide)mask);
#elif defined(__SSE2__)
    return (unsigned)_mm_movemask_ps((wide)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

SIMD_INLINE wide magnitude(wide value) {
    return (wide)((wide_bits)value & INT32_MAX);
}

SIMD_INLINE wide part(const float *block, int index) {
    return wide_load(block + (ptrdiff_t)index * SINEW_LANES);
}

SIMD_INLINE wide_bits find_turned(const float *pose, const float *rest) {
    return (part(pose, 0) != part(rest, 0)) | (part(pose, 1) != part(rest, 1)) | (part(pose, 2) != part(rest, 2)) |
           (part(pose, 3) != part(rest, 3));
}

/* The modified Rodrigues parameters of rest⁻¹ × pose, the short way round. */
SIMD_INLINE void turn_from_rest(const float *pose, const float *rest, wide out[3]) {
    wide w = part(rest, 3) * part(pose, 3);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        w += part(rest, i) * part(pose, i);
        out[i] = part(rest, 3) * part(pose, i) - part(rest, i) * part(pose, 3) - part(rest, j) * part(pose, k) +
                 part(rest, k) * part(pose, j);
    }
    wide by = wide_flip(1 / (1 + magnitude(w)), w);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        out[i] *= by;
}

SIMD_INLINE wide_bits find_strained(const float *pose, sinew_path path, wide most) {
    wide x = part(pose, 0) * part(pose, 0);
    wide y = part(pose, 1) * part(pose, 1);
    wide z = part(pose, 2) * part(pose, 2);
    return path == SINEW_SCALE ? (x > most) | (y > most) | (z > most) : x + y + z > most;
}

/* Whether every lane is within half a step of rest, as clips leave most translations and scales. */
SIMD_INLINE bool is_at_rest(const sinew_entries *entries, const sinew_compact_block *block) {
    unsigned moved = 0;
    for (int first = 0; first < SINEW_LANES; first += SIMD_WIDTH) {
        const float *pose = (const float *)entries->pose->groups + block->offset + first;
        const float *rest = (const float *)entries->plan->rig->rest + block->offset + first;
        if (block->path == SINEW_ROTATION) {
            moved |= lanes_of(find_turned(pose, rest));
            continue;
        }
        wide sum = magnitude(part(pose, 0) - part(rest, 0)) + magnitude(part(pose, 1) - part(rest, 1)) +
                   magnitude(part(pose, 2) - part(rest, 2));
        moved |= lanes_of(sum * wide_load(block->per_step + first) * entries->finer < 0.5F) ^ ((1U << SIMD_WIDTH) - 1);
    }
    return moved == 0;
}

/* Rounds lanes' changes from rest to whole steps. Returns the lanes that are too far for that, whose counts are 0. */
SIMD_INLINE wide_bits count_steps(sinew_entries *entries, const sinew_compact_block *block, int first,
                                  wide_bits counts[3]) {
    const float *pose = (const float *)entries->pose->groups + block->offset + first;
    const float *rest = (const float *)entries->plan->rig->rest + block->offset + first;
    wide per_step = wide_load(block->per_step + first);
    wide_bits sent = per_step > 0;
    wide steps[3] = {part(pose, 0) - part(rest, 0), part(pose, 1) - part(rest, 1), part(pose, 2) - part(rest, 2)};
    if (block->path == SINEW_ROTATION) {
        sent &= find_turned(pose, rest);
        turn_from_rest(pose, rest, steps);
    } else {
        entries->strained |= lanes_of(find_strained(pose, block->path, wide_load(block->most + first))) != 0;
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        steps[i] *= per_step * entries->finer;
    wide_bits near =
        sent & (magnitude(steps[0]) + magnitude(steps[1]) + magnitude(steps[2]) < (float)SINEW_COMPACT_MOST_COUNT);

    /* Floats of this size are whole numbers, and their bits count up by one. */
    const wide whole = wide_of(0x1.8p23F);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        counts[i] = (wide_bits)((wide_words)(steps[i] + whole) - (wide_words)whole) & near;
    return sent & ~near;
}

/* The bits of a number's size, by the exponent that it has as a float: at least 1, but 0 for 0. */
SIMD_INLINE wide_bits length_of(wide_bits number) {
    wide size = __builtin_convertvector((number ^ (number >> 31)) | 1, wide);
    return (((wide_bits)size >> 23) - 126) & (number != 0);
}

/* Returns the awkward lanes. */
SIMD_INLINE unsigned pack_triples(const wide_bits numbers[3], packed *out, int at) {
    wide_bits codes[3];
    wide_bits widths[3];
    wide_words bits[3];
    wide_bits too_long = {0};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        codes[i] = length_of(numbers[i]);
        too_long |= codes[i] > LONGEST_PLAIN_CODE;
        widths[i] = codes[i] - (numbers[i] != 0);
        bits[i] = (wide_words)(numbers[i] & ((((wide_bits){0} + 1) << widths[i]) - 1));
        *(wide_bits *)(out->numbers[i] + at) = numbers[i];
    }
    wide_bits head = codes[0] | codes[1] << SINEW_COMPACT_CODE_BITS | codes[2] << 2 * SINEW_COMPACT_CODE_BITS;
    wide_bits width = SINEW_COMPACT_HEAD_BITS + widths[0] + widths[1] + widths[2];
    *(wide_bits *)(out->fronts + at) = head | (wide_bits)(bits[0] << SINEW_COMPACT_HEAD_BITS);
    *(wide_words *)(out->backs + at) = bits[1] | bits[2] << (wide_words)widths[1];
    *(wide_bits *)(out->front_widths + at) = SINEW_COMPACT_HEAD_BITS + widths[0];
    *(wide_bits *)(out->widths + at) = width;
    return lanes_of(too_long | (width > SINEW_BITS_MOST - SHORT_GAP_BITS));
}

SIMD_INLINE wide_bits load_halves(const int16_t *halves) {
#if defined(__AVX2__)
    return (wide_bits)_mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)halves)); /* GCC would take four steps */
#else
    return __builtin_convertvector(*(const loose_halves *)halves, wide_bits);
#endif
}

/* Fills both `kept[0]` and `kept[1]`, and returns whether the second is needed. */
SIMD_INLINE bool keep_counts(const wide_bits counts[3], wide_bits floated, sinew_key_block *kept, int first) {
    wide_bits any_upper = {0};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        wide_bits count = counts[i] | (floated & SINEW_COMPACT_FLOATED);
        wide_bits upper = (count + 0x8000) >> 16;
        *(loose_halves *)(kept[0].counts[i] + first) = __builtin_convertvector(count, loose_halves);
        *(loose_halves *)(kept[1].counts[i] + first) = __builtin_convertvector(upper, loose_halves);
        any_upper |= upper;
    }
    return lanes_of(any_upper != 0) != 0;
}

/* Takes the base's counts from `counts`. Returns the lanes that are floated here or there, whose counts become 0. */
SIMD_INLINE wide_bits subtract_base(wide_bits counts[3], wide_bits floated, const sinew_key_block *base, int first) {
    wide_bits known[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        known[i] = load_halves(base[0].counts[i] + first);
    if (__builtin_expect(base->has_second, 0)) {
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            known[i] += load_halves(base[1].counts[i] + first) * 0x10000;
        floated |= known[0] == SINEW_COMPACT_FLOATED;
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        counts[i] = (counts[i] - known[i]) & ~floated;
    return floated;
}

/* Of a block in which something is off rest, now or in the base. */
SIMD_INLINE void pack_block(sinew_entries *entries, int index, const sinew_key_block *base, packed *out) {
    const sinew_compact_block *block = &entries->plan->blocks[index];
    sinew_key_block *kept = entries->kept ? &entries->kept[entries->kept_count] : NULL;
    bool needs_second = false;
    for (int first = 0; first < SINEW_LANES; first += SIMD_WIDTH) {
        wide_bits counts[3];
        wide_bits floated = count_steps(entries, block, first, counts);
        if (kept)
            needs_second |= keep_counts(counts, floated, kept, first);
        if (base)
            floated = subtract_base(counts, floated, base, first);
        unsigned changed = lanes_of((counts[0] | counts[1] | counts[2] | floated) != 0);
        if (!changed)
            continue;
        int at = out->count + first;
        out->awkward |= (uint64_t)(pack_triples(counts, out, at) | lanes_of(floated)) << at;
        *(wide_bits *)(out->channels + at) = *(const wide_bits *)(block->channel + first);
        out->changed |= (uint64_t)changed << at;
        out->floated |= (uint64_t)lanes_of(floated) << at;
    }
    if (out->changed >> out->count == 0)
        return;
    if (kept) {
        kept->block = (uint16_t)index;
        kept->has_second = needs_second;
        entries->kept_count += 1 + needs_second;
    }
    out->blocks[out->count / SINEW_LANES] = block;
    out->count += SINEW_LANES;
}

SIMD_INLINE void put_plainly(const packed *ready, size_t lane, uint32_t gap, const sinew_pose *pose,
                             sinew_bit_writer *out) {
    sinew_compact_put_gap(out, gap);
    sinew_compact_put_triple(out,
                             (int32_t[]){ready->numbers[0][lane], ready->numbers[1][lane], ready->numbers[2][lane]});
    if (!(ready->floated >> lane & 1))
        return;
    const sinew_compact_block *block = ready->blocks[lane / SINEW_LANES];
    const float *floats = (const float *)pose->groups + block->offset + lane % SINEW_LANES;
    for (ptrdiff_t i = 0; i < block->size[lane % SINEW_LANES]; i++)
        sinew_bits_put_words(out, floats + i * SINEW_LANES, sizeof *floats);
}

static void empty(packed *ready) {
    ready->changed = ready->awkward = ready->floated = 0;
    ready->count = 0;
}

/* Returns the channel after the last. */
static uint32_t put_packed(const packed *ready, const sinew_pose *pose, uint32_t next_channel, sinew_bit_writer *out) {
    /* Short gaps come and go from frame to frame, so they take no branch. */
    static const uint8_t gap_bits[] = {0, 1, 9, 17, 25, 33, 41, 49, 57};
    static const uint8_t gap_widths[] = {1, 6, 6, 6, 6, 6, 6, 6, 6};
    /* Copies, which the bytes that are written cannot alias, stay in registers. */
    sinew_bit_writer bits = {out->at, out->pending, out->count};
    uint64_t awkward = ready->awkward;
    for (uint64_t left = ready->changed; left; left &= left - 1) {
        size_t lane = (size_t)__builtin_ctzll(left);
        uint32_t gap = ready->channels[lane] - next_channel;
        next_channel += gap + 1;
        if (__builtin_expect(gap >= sizeof gap_bits || awkward >> lane & 1, 0)) {
            put_plainly(ready, lane, gap, pose, &bits);
            continue;
        }
        uint64_t triple = ready->fronts[lane] | (uint64_t)ready->backs[lane] << ready->front_widths[lane];
        sinew_bits_put(&bits, gap_bits[gap] | triple << gap_widths[gap], gap_widths[gap] + ready->widths[lane]);
    }
    *out = bits;
    return next_channel;
}

void SINEW_KERNEL(sinew_write_entries)(sinew_entries *entries, sinew_bit_writer *out) {
    /* Field by field, as a wider load would wait for the caller's stores. */
    sinew_entries own = {entries->plan, entries->pose,       entries->finer,
                         entries->base, entries->base_count, entries->kept};
    bool all = sinew_pose_block_count(own.pose) > own.plan->rig->block_count;
    int movable = all ? own.plan->block_count : own.plan->sampled_count;
    size_t next_base = 0;
    uint32_t next_channel = 0;
    packed ready;
    empty(&ready);
    for (int index = 0; index < movable || next_base < own.base_count; index++) {
        bool based = next_base < own.base_count && own.base[next_base].block == index;
        if (!based && is_at_rest(&own, &own.plan->blocks[index]))
            continue;
        if (ready.count == PACKED_LANES) {
            next_channel = put_packed(&ready, own.pose, next_channel, out);
            empty(&ready);
        }
        pack_block(&own, index, based ? &own.base[next_base] : NULL, &ready);
        if (based)
            next_base += 1 + own.base[next_base].has_second;
    }
    put_packed(&ready, own.pose, next_channel, out);
    entries->kept_count = own.kept_count;
    entries->strained = own.strained;
}
