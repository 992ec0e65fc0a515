/* Vectors and quaternions of SIMD_WIDTH bones at once, and how they blend. Only the kernels include this. */
#pragma once

#include "server/anim/lanes.h"
#include "server/anim/simd.h"

/* One path of SIMD_WIDTH bones. Translations and scales leave `w` at zero. Helpers take `rotation` as a constant, so
 * that each is compiled once for three components and once for four. */
typedef struct parts {
    wide x, y, z, w;
} parts;

static const ptrdiff_t next_part = SINEW_LANES;

SIMD_INLINE parts parts_load(const float *from, bool rotation) {
    return (parts){wide_load(from), wide_load(from + next_part), wide_load(from + 2 * next_part),
                   rotation ? wide_load(from + 3 * next_part) : (wide){0}};
}

SIMD_INLINE void parts_store(float *to, parts value, bool rotation) {
    wide_store(to, value.x);
    wide_store(to + next_part, value.y);
    wide_store(to + 2 * next_part, value.z);
    if (rotation)
        wide_store(to + 3 * next_part, value.w);
}

SIMD_INLINE parts parts_add_scaled(parts sum, parts value, float scale) {
    return (parts){sum.x + value.x * scale, sum.y + value.y * scale, sum.z + value.z * scale, sum.w + value.w * scale};
}

SIMD_INLINE wide parts_dot(parts a, parts b) {
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

SIMD_INLINE parts parts_select(wide_bits mask, parts chosen, parts otherwise) {
    return (parts){wide_select(mask, chosen.x, otherwise.x), wide_select(mask, chosen.y, otherwise.y),
                   wide_select(mask, chosen.z, otherwise.z), wide_select(mask, chosen.w, otherwise.w)};
}

SIMD_INLINE parts parts_combine(parts a, wide of_a, parts b, wide of_b) {
    return (parts){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b};
}

/* The rotation `b`, and then `a`. */
SIMD_INLINE parts quat_multiply(parts a, parts b) {
    return (parts){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                   a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

/* A cubic curve can pass through zero, which then stands for no turn instead of becoming NaN. */
SIMD_INLINE parts normalise(parts q) {
    wide scale = 1.0F / (wide)SIMD_SQRT(parts_dot(q, q) + 1e-30F);
    return (parts){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

/* Slerp is a normalised lerp at a warped fraction: with u = 2t - 1 and the quaternions an angle a apart, the warp is
 * tan(u a / 2) / tan(a / 2). A minimax fit in u and the gap 1 - cos a keeps the turn within 4e-5 rad of exact. The
 * terms in u are worked out once for all bones. */
#define SLERP_WARP(size, u2)                                                   \
    {                                                                          \
        (size) * 0.1647989F, (size) * (0.0403839F + 0.0459254F * (u2)),        \
            (size) * (-0.0023028F + (u2) * (-0.0150358F - 0.0060035F * (u2))), \
            (size) * (0.0118791F + (u2) * (0.0202480F + 0.0246838F * (u2)))    \
    }

typedef struct fraction {
    float t;
    float warp[4]; /* by rising power of the gap, from the first */
} fraction;

SIMD_INLINE fraction fraction_of(float t) {
    float u = 2 * t - 1;
    float u2 = u * u;
    float size = 0.5F * u * (u2 - 1);
    return (fraction){t, SLERP_WARP(size, u2)};
}

SIMD_INLINE parts slerp(parts a, parts b, const fraction *by) {
    wide cosine = parts_dot(a, b);
    wide gap = 1.0F - wide_flip(cosine, cosine);
    wide t = by->t + gap * (by->warp[0] + gap * (by->warp[1] + gap * (by->warp[2] + gap * by->warp[3])));
    return normalise(parts_combine(a, 1.0F - t, b, wide_flip(t, cosine))); /* the short way round */
}

/* The same, with a fraction for each lane. */
SIMD_INLINE parts slerp_lanes(parts a, parts b, wide by) {
    wide u = 2.0F * by - 1.0F;
    wide u2 = u * u;
    wide size = 0.5F * u * (u2 - 1.0F);
    wide warp[4] = SLERP_WARP(size, u2);
    wide cosine = parts_dot(a, b);
    wide gap = 1.0F - wide_flip(cosine, cosine);
    wide t = by + gap * (warp[0] + gap * (warp[1] + gap * (warp[2] + gap * warp[3])));
    return normalise(parts_combine(a, 1.0F - t, b, wide_flip(t, cosine)));
}

/* Toward `b` or its negative, as `sign` says. That may be the long way round, but each half of it is a short way. */
SIMD_INLINE parts slerp_either_way(parts a, parts b, wide by, wide sign) {
    parts middle = normalise(parts_combine(a, wide_of(1), b, wide_flip(wide_of(1), sign)));
    wide_bits early = by < 0.5F;
    return slerp_lanes(parts_select(early, a, b), middle, 2.0F * wide_select(early, by, 1.0F - by));
}

SIMD_INLINE parts mix(parts a, parts b, const fraction *by, bool rotation) {
    if (rotation)
        return slerp(a, b, by);
    return parts_add_scaled(a, parts_add_scaled(b, a, -1), by->t);
}

SIMD_INLINE void mix_into(float *pose, parts value, const fraction *by, bool rotation) {
    if (by->t < 1)
        value = mix(parts_load(pose, rotation), value, by, rotation);
    parts_store(pose, value, rotation);
}
