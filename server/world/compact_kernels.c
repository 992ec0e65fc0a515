/* Built once for each instruction set. The lanes of a block are counted and packed side by side, and only those that
 * differ from their base are then written, one by one. */
#include "server/world/compact_kernels.h"

#include "server/anim/simd.h"

typedef int32_t loose_bits __attribute__((vector_size(4 * SIMD_WIDTH), aligned(4), may_alias));

/* A block's entries, ready to be written. */
typedef struct packed {
    int32_t heads[SINEW_LANES];
    int32_t numbers[3][SINEW_LANES];
    int32_t widths[3][SINEW_LANES];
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

SIMD_INLINE wide_bits find_moved(const float *pose, const float *rest, sinew_path path) {
    wide_bits moved =
        (part(pose, 0) != part(rest, 0)) | (part(pose, 1) != part(rest, 1)) | (part(pose, 2) != part(rest, 2));
    if (path == SINEW_ROTATION)
        moved |= part(pose, 3) != part(rest, 3);
    return moved;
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

/* Rounds the lanes of `moved` to whole steps. Returns those that are too far for that. */
SIMD_INLINE wide_bits count_steps(const wide change[3], wide per_step, wide_bits moved, wide_bits counts[3]) {
    /* Floats of this size are whole numbers, and their bits count up by one. */
    const wide whole = wide_of(0x1.8p23F);
    wide_bits near = moved;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        near &= magnitude(change[i] * per_step) < (float)SINEW_COMPACT_MOST_COUNT;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        counts[i] = ((wide_bits)(change[i] * per_step + whole) & near) - ((wide_bits)whole & near);
    return moved & ~near;
}

/* Returns the code. The exponent of a number as a float says how many bits it has. */
SIMD_INLINE wide_bits pack_number(wide_bits number, int32_t *bits, int32_t *width) {
    wide_bits size = (number ^ (number >> 31)) | 1;
    wide_bits length = ((wide_bits) __builtin_convertvector(size, wide) >> 23) - 126;
    wide_bits wide_code = length > 13;
    wide_bits widest = length > 17;
    wide_bits used = number != 0;
    wide_bits taken = (((length + 1) & ~wide_code) | ((18 & wide_code) + (6 & widest))) & used;
    wide_bits mask = __builtin_convertvector((wide)((taken + 127) << 23), wide_bits) - 1;
    *(wide_bits *)bits = number & mask;
    *(wide_bits *)width = taken;
    return ((length & ~wide_code) | ((14 & wide_code) - widest)) & used;
}

/* Of a block in which something is off rest, now or in the base. Returns the lanes that need an entry; one whose head
 * is 0 is sent as floats. */
SIMD_INLINE unsigned pack_block(sinew_entries *entries, int index, const sinew_key_block *base, packed *out) {
    const sinew_compact_block *block = &entries->plan->blocks[index];
    sinew_key_block *kept = entries->kept ? &entries->kept[entries->kept_count] : NULL;
    unsigned changed = 0;
    for (int first = 0; first < SINEW_LANES; first += SIMD_WIDTH) {
        const float *pose = (const float *)entries->pose->groups + block->offset + first;
        const float *rest = (const float *)entries->plan->rig->rest + block->offset + first;
        wide per_step = wide_load(block->per_step + first);
        wide_bits moved = find_moved(pose, rest, block->path) & (per_step > 0);
        wide change[3] = {part(pose, 0) - part(rest, 0), part(pose, 1) - part(rest, 1), part(pose, 2) - part(rest, 2)};
        if (block->path == SINEW_ROTATION)
            turn_from_rest(pose, rest, change);
        else
            entries->strained |= lanes_of(find_strained(pose, block->path, wide_load(block->most + first))) != 0;

        wide_bits counts[3];
        wide_bits floated = count_steps(change, per_step * entries->finer, moved, counts);
        if (base)
            floated |= *(const loose_bits *)(base->counts[0] + first) == SINEW_COMPACT_FLOATED;
        wide_bits head = {0};
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            if (kept)
                *(loose_bits *)(kept->counts[i] + first) = counts[i] | (floated & SINEW_COMPACT_FLOATED);
            if (base)
                counts[i] -= *(const loose_bits *)(base->counts[i] + first);
            head |= pack_number(counts[i] & ~floated, out->numbers[i] + first, out->widths[i] + first)
                    << i * SINEW_COMPACT_CODE_BITS;
        }
        *(wide_bits *)(out->heads + first) = head;
        changed |= lanes_of((head != 0) | floated) << first;
    }
    if (kept && changed) {
        kept->block = index;
        entries->kept_count++;
    }
    return changed;
}

SIMD_INLINE bool is_at_rest(const sinew_entries *entries, const sinew_compact_block *block) {
    wide_bits moved = {0};
    for (int at = block->offset; at < block->offset + SINEW_LANES; at += SIMD_WIDTH)
        moved |= find_moved((const float *)entries->pose->groups + at, (const float *)entries->plan->rig->rest + at,
                            block->path);
    return lanes_of(moved) == 0;
}

SIMD_INLINE void put_entry(const packed *block, int lane, uint32_t gap, sinew_bit_writer *out) {
    /* The flag of no gap goes with the head. */
    unsigned flag = gap == 0;
    if (gap > 0)
        sinew_compact_put_gap(out, gap);
    uint64_t x = (uint64_t)block->numbers[0][lane];
    uint64_t y = (uint64_t)block->numbers[1][lane];
    uint64_t z = (uint64_t)block->numbers[2][lane];
    sinew_bits_put(out, ((uint64_t)block->heads[lane] | x << SINEW_COMPACT_HEAD_BITS) << flag,
                   flag + SINEW_COMPACT_HEAD_BITS + (unsigned)block->widths[0][lane]);
    sinew_bits_put(out, y | z << block->widths[1][lane], (unsigned)(block->widths[1][lane] + block->widths[2][lane]));
}

#ifdef SINEW_KERNELS_AVX2
#define WRITE_ENTRIES sinew_write_entries_avx2
#else
#define WRITE_ENTRIES sinew_write_entries_baseline
#endif

void WRITE_ENTRIES(sinew_entries *entries, sinew_bit_writer *out) {
    /* Copies, which the bytes that are written cannot alias, stay in registers. */
    sinew_entries own = *entries;
    sinew_bit_writer bits = *out;
    bool all = sinew_pose_block_count(own.pose) > own.plan->rig->block_count;
    int movable = all ? own.plan->block_count : own.plan->sampled_count;
    size_t next_base = 0;
    uint32_t next_channel = 0;
    own.kept_count = 0;
    own.strained = false;
    for (int index = 0; index < movable || next_base < own.base_count; index++) {
        const sinew_compact_block *block = &own.plan->blocks[index];
        bool based = next_base < own.base_count && own.base[next_base].block == index;
        if (!based && is_at_rest(&own, block))
            continue;
        packed ready;
        unsigned changed = pack_block(&own, index, based ? &own.base[next_base++] : NULL, &ready);
        for (; changed; changed &= changed - 1) {
            int lane = __builtin_ctz(changed);
            put_entry(&ready, lane, block->channel[lane] - next_channel, &bits);
            next_channel = block->channel[lane] + 1;
            const float *floats = (const float *)own.pose->groups + block->offset + lane;
            for (ptrdiff_t i = 0; ready.heads[lane] == 0 && i < block->size[lane]; i++)
                sinew_bits_put_words(&bits, floats + i * SINEW_LANES, sizeof *floats);
        }
    }
    *entries = own;
    *out = bits;
}
