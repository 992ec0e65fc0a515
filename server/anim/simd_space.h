/* The geometry of doubles.h, for SIMD_WIDTH things at once and in floats. Only the kernels include this.
 * Nothing here mixes lanes, and a lane that has no answer gets one that is not finite. */
#pragma once

#include "server/anim/doubles.h"
#include "server/anim/simd_parts.h"

/* A rotation is `parts`. */
typedef struct wide_vec {
    wide x, y, z;
} wide_vec;

#define WIDE_PI 3.14159265F

SIMD_INLINE wide wide_abs(wide value) {
    return (wide)((wide_bits)value & INT32_MAX);
}

SIMD_INLINE wide wide_max(wide a, wide b) {
    return wide_select(a > b, a, b);
}

SIMD_INLINE wide wide_clamp(wide value, wide low, wide high) {
    return wide_min(high, wide_max(low, value));
}

SIMD_INLINE wide wide_sqrt(wide value) {
    return (wide)SIMD_SQRT(value);
}

SIMD_INLINE wide wide_hypot(wide x, wide y) {
    return wide_sqrt(x * x + y * y);
}

/* For sizes below 2^22. */
SIMD_INLINE wide wide_round(wide value) {
    return (value + 12582912.0F) - 12582912.0F;
}

SIMD_INLINE wide wide_smoothstep(float from, float to, wide value) {
    wide t = wide_clamp((value - from) * (1 / (to - from)), wide_of(0), wide_of(1));
    return t * t * (3.0F - 2.0F * t);
}

typedef struct wide_angle {
    wide cosine, sine;
} wide_angle;

/* Within 2e-7, for a few turns either way: Taylor series about the nearest quarter turn. */
SIMD_INLINE wide_angle wide_angle_of(wide radians) {
    wide quarters = wide_round(radians * (2 / WIDE_PI));
    wide x = (radians - quarters * 1.5703125F) - quarters * 4.83826795e-4F;
    wide x2 = x * x;
    wide sine = x + x * x2 * (-1.0F / 6 + x2 * (1.0F / 120 + x2 * (-1.0F / 5040 + x2 * (1.0F / 362880))));
    wide cosine = 1.0F + x2 * (-0.5F + x2 * (1.0F / 24 + x2 * (-1.0F / 720 + x2 * (1.0F / 40320))));
    wide_bits quarter = (wide_bits)(quarters + 12582912.0F); /* its low bits are the whole number's */
    wide_bits odd = (quarter & 1) != 0;
    wide first = wide_select(odd, -sine, cosine);
    wide second = wide_select(odd, cosine, sine);
    wide opposite = (wide)((quarter & 2) != 0);
    return (wide_angle){wide_flip(first, opposite), wide_flip(second, opposite)};
}

/* Within 4e-7, and 0 at the origin. The series is taken about the nearest eighth of a turn. */
SIMD_INLINE wide wide_atan2(wide y, wide x) {
    wide low = wide_min(wide_abs(x), wide_abs(y));
    wide high = wide_max(wide_abs(x), wide_abs(y));
    wide_bits diagonal = low > 0.41421356F * high;
    wide t = wide_select(diagonal, low - high, low) / (wide_select(diagonal, low + high, high) + 1e-37F);
    wide t2 = t * t;
    wide t4 = t2 * t2;
    wide late = (1.0F / 9 - t2 * (1.0F / 11)) + t4 * (1.0F / 13 - t2 * (1.0F / 15));
    wide series = (-1.0F / 3 + t2 * (1.0F / 5 - t2 * (1.0F / 7))) + t4 * t2 * late;
    wide angle = wide_select(diagonal, wide_of(WIDE_PI / 4), wide_of(0)) + (t + t * t2 * series);
    angle = wide_select(wide_abs(y) > wide_abs(x), WIDE_PI / 2 - angle, angle);
    return wide_flip(wide_select(x < 0.0F, WIDE_PI - angle, angle), y);
}

/* Half of the angle, from -pi to pi, whose cosine and sine are in that ratio. */
SIMD_INLINE wide_angle wide_halve(wide cosine, wide sine) {
    wide far = wide_hypot(cosine, sine) + wide_abs(cosine);
    wide x = wide_select(cosine >= 0.0F, far, wide_abs(sine));
    wide y = wide_select(cosine >= 0.0F, sine, wide_flip(far, sine));
    wide scale = 1.0F / wide_hypot(x, y);
    return (wide_angle){x * scale, y * scale};
}

SIMD_INLINE wide_vec vec_of(sinew_vec a) {
    return (wide_vec){wide_of((float)a.x), wide_of((float)a.y), wide_of((float)a.z)};
}

SIMD_INLINE wide_vec vec_select(wide_bits mask, wide_vec chosen, wide_vec otherwise) {
    return (wide_vec){wide_select(mask, chosen.x, otherwise.x), wide_select(mask, chosen.y, otherwise.y),
                      wide_select(mask, chosen.z, otherwise.z)};
}

SIMD_INLINE wide_vec vec_scale(wide_vec a, wide by) {
    return (wide_vec){a.x * by, a.y * by, a.z * by};
}

/* a + b × by */
SIMD_INLINE wide_vec vec_step(wide_vec a, wide_vec b, wide by) {
    return (wide_vec){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by};
}

SIMD_INLINE wide_vec vec_add(wide_vec a, wide_vec b) {
    return (wide_vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

SIMD_INLINE wide_vec vec_sub(wide_vec a, wide_vec b) {
    return (wide_vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

SIMD_INLINE wide vec_dot(wide_vec a, wide_vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

SIMD_INLINE wide_vec vec_cross(wide_vec a, wide_vec b) {
    return (wide_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

SIMD_INLINE wide vec_length(wide_vec a) {
    return wide_sqrt(vec_dot(a, a));
}

SIMD_INLINE wide_vec vec_unit(wide_vec a) {
    return vec_scale(a, 1.0F / vec_length(a));
}

/* `a` without its part along the unit vector `axis`. */
SIMD_INLINE wide_vec vec_across(wide_vec a, wide_vec axis) {
    return vec_step(a, axis, -vec_dot(a, axis));
}

SIMD_INLINE parts quat_of(sinew_quat q) {
    wide_vec v = vec_of(q.v);
    return (parts){v.x, v.y, v.z, wide_of((float)q.w)};
}

SIMD_INLINE wide_vec quat_vector(parts q) {
    return (wide_vec){q.x, q.y, q.z};
}

SIMD_INLINE parts quat_undo(parts q) {
    return (parts){-q.x, -q.y, -q.z, q.w};
}

SIMD_INLINE wide_vec quat_rotate(parts q, wide_vec a) {
    wide_vec twice = vec_cross(quat_vector(q), a);
    twice = vec_add(twice, twice);
    return vec_add(vec_step(a, twice, q.w), vec_cross(quat_vector(q), twice));
}

/* The same rotation, with the sign that is nearer to `other`. */
SIMD_INLINE parts quat_beside(parts q, parts other) {
    wide sign = parts_dot(q, other);
    return (parts){wide_flip(q.x, sign), wide_flip(q.y, sign), wide_flip(q.z, sign), wide_flip(q.w, sign)};
}

/* `axis` is unit length, and `half` is half of the turn. */
SIMD_INLINE parts quat_about(wide_vec axis, wide_angle half) {
    return (parts){axis.x * half.sine, axis.y * half.sine, axis.z * half.sine, half.cosine};
}

/* The smallest turn from one unit vector to another. It loses its digits as they come to be opposite. */
SIMD_INLINE parts quat_between(wide_vec from, wide_vec to) {
    wide_vec middle = vec_unit(vec_add(from, to));
    wide_vec axis = vec_cross(from, middle);
    return (parts){axis.x, axis.y, axis.z, vec_dot(from, middle)};
}
