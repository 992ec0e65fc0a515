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

/* Between unit quaternions an angle a apart, slerp gives the far one the weight sin(t a) / sin(a). That is
 * t + t (1 - t²) times a polynomial in t² and the gap 1 - cos a, here a minimax fit within 7e-7. So with the terms in t
 * worked out once for all bones, it needs no root and no division. By rising power: t² down, and the gap across. */
static const float slerp_fit[3][SINEW_LANES] __attribute__((aligned(32))) = {
    {0, 0.33336912F, 0.13233384F, 0.06584128F, -0.00834330F, 0.07737052F, -0.05938197F, 0.02960084F},
    {0, -0.00006695F, -0.03162470F, -0.03404874F, 0.03566276F, -0.08520199F, 0.06573055F, -0.02554668F},
    {0, 0.00009313F, -0.00229628F, 0.01881197F, -0.05492226F, 0.09009554F, -0.06828382F, 0.02082426F},
};

/* The weights of the two ends, by rising power of the gap. The first of each is the weight in a plain lerp. */
typedef struct fraction {
    float near[SINEW_LANES] __attribute__((aligned(32)));
    float far[SINEW_LANES];
} fraction;

SIMD_INLINE void fill_terms(float t, float terms[SINEW_LANES]) {
    static const float only_first[SINEW_LANES] __attribute__((aligned(32))) = {1};
    float t2 = t * t;
    for (int i = 0; i < SINEW_LANES; i += SIMD_WIDTH) {
        wide fit = wide_load(slerp_fit[0] + i) + t2 * (wide_load(slerp_fit[1] + i) + t2 * wide_load(slerp_fit[2] + i));
        wide_store(terms + i, t * wide_load(only_first + i) + (t - t * t2) * fit);
    }
}

SIMD_INLINE void fraction_set(fraction *by, float t) {
    fill_terms(1 - t, by->near);
    fill_terms(t, by->far);
    SIMD_KEEP_IN_MEMORY(*by);
}

/* In pairs, which do not wait for each other. */
SIMD_INLINE wide slerp_weight(const float terms[SINEW_LANES], wide gap, bool close) {
    wide gap2 = gap * gap;
    wide low = (terms[0] + gap * terms[1]) + gap2 * (terms[2] + gap * terms[3]);
    if (close)
        return low;
    return low + gap2 * gap2 * ((terms[4] + gap * terms[5]) + gap2 * (terms[6] + gap * terms[7]));
}

SIMD_INLINE parts slerp(parts a, parts b, const fraction *by) {
    wide cosine = parts_dot(a, b);
    wide gap = 1.0F - wide_flip(cosine, cosine);
    wide of_b = wide_flip(slerp_weight(by->far, gap, false), cosine); /* the short way round */
    return parts_combine(a, slerp_weight(by->near, gap, false), b, of_b);
}

/* For those that are seldom over 40° apart or of opposite signs, as neighbouring keys. Then the last terms are nothing.
 */
SIMD_INLINE parts slerp_close(parts a, parts b, const fraction *by) {
    wide gap = 1.0F - parts_dot(a, b);
    if (__builtin_expect(wide_any(gap > 0.06F), 0))
        return slerp(a, b, by);
    return parts_combine(a, slerp_weight(by->near, gap, true), b, slerp_weight(by->far, gap, true));
}

/* With a fraction for each lane, slerp is cheaper as a normalised lerp at a warped fraction. With u = 2t - 1 the warp
 * is tan(u a / 2) / tan(a / 2), and this fit in u and the gap keeps the turn within 4e-5 rad of exact. */
SIMD_INLINE parts slerp_lanes(parts a, parts b, wide by) {
    wide u = 2.0F * by - 1.0F;
    wide u2 = u * u;
    wide warp[4] = {wide_of(0.1647989F), 0.0403839F + 0.0459254F * u2,
                    -0.0023028F + u2 * (-0.0150358F - 0.0060035F * u2),
                    0.0118791F + u2 * (0.0202480F + 0.0246838F * u2)};
    wide cosine = parts_dot(a, b);
    wide gap = 1.0F - wide_flip(cosine, cosine);
    wide t = by + 0.5F * u * (u2 - 1.0F) * gap * (warp[0] + gap * (warp[1] + gap * (warp[2] + gap * warp[3])));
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
    return parts_add_scaled(a, parts_add_scaled(b, a, -1), by->far[0]);
}

/* With no `by`, it replaces what is there. */
SIMD_INLINE void mix_into(float *pose, parts value, const fraction *by, bool rotation) {
    if (by)
        value = mix(parts_load(pose, rotation), value, by, rotation);
    parts_store(pose, value, rotation);
}
