/* The kernels that combine poses. This is a part of kernels.c, which alone includes it. */
#pragma once

#include "server/anim/simd_parts.h"

static inline void blend(const sinew_block *blocks, int count, const sinew_group *other, float weight,
                         sinew_group *pose) {
    fraction part;
    fraction_set(&part, weight);
    const fraction *by = weight < 1 ? &part : NULL;
    for (int i = 0; i < count; i++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            const float *from = (const float *)other + blocks[i].offset + lane;
            float *to = (float *)pose + blocks[i].offset + lane;
            if (blocks[i].rotation)
                mix_into(to, parts_load(from, true), by, true);
            else
                mix_into(to, parts_load(from, false), by, false);
        }
    }
}

/* Where SIMD_WIDTH lanes of a block are in a pose. */
SIMD_INLINE parts block_load(const sinew_group *pose, sinew_block block, int lane) {
    return parts_load((const float *)pose + block.offset + lane, block.rotation);
}

SIMD_INLINE void block_store(sinew_group *pose, sinew_block block, int lane, parts value) {
    parts_store((float *)pose + block.offset + lane, value, block.rotation);
}

SIMD_INLINE wide block_weights(float weight, const float *lane_weights, sinew_block block, int lane) {
    if (!lane_weights)
        return wide_of(weight);
    return weight * wide_load(lane_weights + (ptrdiff_t)sinew_block_group(block) * SINEW_LANES + lane);
}

static inline void blend_lanes(const sinew_block *blocks, int count, const sinew_group *other, float weight,
                               const float *lane_weights, sinew_group *pose) {
    for (int i = 0; i < count; i++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            wide by = block_weights(weight, lane_weights, blocks[i], lane);
            parts a = block_load(pose, blocks[i], lane);
            parts b = block_load(other, blocks[i], lane);
            parts mixed = blocks[i].rotation ? slerp_lanes(a, b, by) : parts_combine(a, 1.0F - by, b, by);
            block_store(pose, blocks[i], lane, parts_select(by > 0.0F, parts_select(by < 1.0F, mixed, b), a));
        }
    }
}

SIMD_INLINE parts add_turn(parts base, parts from, parts to, wide by) {
    parts turn = quat_multiply((parts){-from.x, -from.y, -from.z, from.w}, to);
    return quat_multiply(base, slerp_lanes((parts){.w = wide_of(1)}, turn, by));
}

/* No factor leads from a scale of 0 to another, so such a reference changes nothing. */
SIMD_INLINE wide add_factor(wide base, wide from, wide to, wide by) {
    wide_bits usable = wide_flip(from, from) > 1e-12F;
    wide factor = wide_select(usable, to, wide_of(1)) / wide_select(usable, from, wide_of(1));
    return base * (1.0F + by * (factor - 1.0F));
}

static inline void add(const sinew_block *blocks, int count, const sinew_group *other, const sinew_group *reference,
                       float weight, const float *lane_weights, sinew_group *pose) {
    for (int i = 0; i < count; i++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            wide by = block_weights(weight, lane_weights, blocks[i], lane);
            parts base = block_load(pose, blocks[i], lane);
            parts from = block_load(reference, blocks[i], lane);
            parts to = block_load(other, blocks[i], lane);
            parts sum;
            if (blocks[i].rotation)
                sum = add_turn(base, from, to, by);
            else if (sinew_block_is_scale(blocks[i]))
                sum = (parts){add_factor(base.x, from.x, to.x, by), add_factor(base.y, from.y, to.y, by),
                              add_factor(base.z, from.z, to.z, by)};
            else
                sum = parts_combine(base, wide_of(1), parts_add_scaled(to, from, -1), by);
            block_store(pose, blocks[i], lane, parts_select(by > 0.0F, sum, base));
        }
    }
}

/* No blend of two turning rotations is continuous everywhere: slerp jumps whenever they pass half a circle apart. This
 * one keeps to the way round that is nearer to the guide, and so would jump half a circle from the guide instead. From
 * 120° on, it draws the weight to the fade's nearer end, where the two ways round agree. That leaves one bad point,
 * half a circle from the guide just as the nearer end changes; and at that moment the rotations are at the guide. */
SIMD_INLINE parts fade_turn(parts a, parts b, parts guide, float weight, float lead) {
    wide cosine = parts_dot(quat_multiply(a, guide), b);
    wide clear = wide_min(2.0F * wide_flip(cosine, cosine), wide_of(1));
    wide pull = 1.0F - clear * clear * (3.0F - 2.0F * clear);
    wide side = wide_flip(wide_min(fabsf(lead) / (clear + 1e-9F), wide_of(1)), wide_of(lead));
    wide nearer_end = 0.5F + 0.5F * side;
    wide_bits same = (a.x == b.x) & (a.y == b.y) & (a.z == b.z) & (a.w == b.w);
    return parts_select(same, a, slerp_either_way(a, b, weight + pull * (nearer_end - weight), cosine));
}

static inline void fade(const sinew_block *blocks, int count, const sinew_group *other, const sinew_group *guides,
                        float weight, float lead, sinew_group *pose) {
    for (int i = 0; i < count; i++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            parts a = block_load(pose, blocks[i], lane);
            parts b = block_load(other, blocks[i], lane);
            if (!blocks[i].rotation) {
                block_store(pose, blocks[i], lane, parts_add_scaled(a, parts_add_scaled(b, a, -1), weight));
                continue;
            }
            parts guide = guides ? block_load(guides, blocks[i], lane) : (parts){.w = wide_of(1)};
            block_store(pose, blocks[i], lane, fade_turn(a, b, guide, weight, lead));
        }
    }
}
