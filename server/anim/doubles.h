/* Vectors and rotations in double precision, which cglm lacks. They are passed by value. */
#pragma once

#include <math.h>

typedef struct sinew_vec {
    double x, y, z;
} sinew_vec;

/* Unit length, unless a function says otherwise. */
typedef struct sinew_quat {
    sinew_vec v;
    double w;
} sinew_quat;

#define SINEW_X ((sinew_vec){1, 0, 0})
#define SINEW_Y ((sinew_vec){0, 1, 0})
#define SINEW_Z ((sinew_vec){0, 0, 1})
#define SINEW_NO_TURN ((sinew_quat){.w = 1})

static inline double sinew_clamp(double value, double low, double high) {
    double raised = value < low ? low : value;
    return raised > high ? high : raised;
}

/* As fmax and fmin, which are calls, but that a NaN in `b` comes through. */
static inline double sinew_max(double a, double b) {
    return a > b ? a : b;
}

static inline double sinew_min(double a, double b) {
    return a < b ? a : b;
}

static inline sinew_vec sinew_vec_of(const double parts[3]) {
    return (sinew_vec){parts[0], parts[1], parts[2]};
}

static inline sinew_vec sinew_vec_of_floats(const float parts[3]) {
    return (sinew_vec){parts[0], parts[1], parts[2]};
}

static inline void sinew_vec_store(sinew_vec a, double out[3]) {
    out[0] = a.x;
    out[1] = a.y;
    out[2] = a.z;
}

static inline void sinew_vec_store_floats(sinew_vec a, float out[3]) {
    out[0] = (float)a.x;
    out[1] = (float)a.y;
    out[2] = (float)a.z;
}

static inline sinew_vec sinew_vec_scale(sinew_vec a, double by) {
    return (sinew_vec){a.x * by, a.y * by, a.z * by};
}

/* a + b × by */
static inline sinew_vec sinew_vec_step(sinew_vec a, sinew_vec b, double by) {
    return (sinew_vec){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by};
}

static inline sinew_vec sinew_vec_add(sinew_vec a, sinew_vec b) {
    return sinew_vec_step(a, b, 1);
}

static inline sinew_vec sinew_vec_sub(sinew_vec a, sinew_vec b) {
    return sinew_vec_step(a, b, -1);
}

static inline sinew_vec sinew_vec_lerp(sinew_vec from, sinew_vec to, double share) {
    return sinew_vec_step(from, sinew_vec_sub(to, from), share);
}

static inline double sinew_vec_dot(sinew_vec a, sinew_vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline sinew_vec sinew_vec_cross(sinew_vec a, sinew_vec b) {
    return (sinew_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double sinew_vec_length(sinew_vec a) {
    return sqrt(sinew_vec_dot(a, a));
}

static inline double sinew_vec_distance(sinew_vec a, sinew_vec b) {
    return sinew_vec_length(sinew_vec_sub(a, b));
}

/* `a` at unit length, or `otherwise` if it has none. */
static inline sinew_vec sinew_vec_unit_or(sinew_vec a, sinew_vec otherwise) {
    double length = sinew_vec_length(a);
    return length > 0 ? sinew_vec_scale(a, 1 / length) : otherwise;
}

/* A zero vector stays zero. */
static inline sinew_vec sinew_vec_unit(sinew_vec a) {
    return sinew_vec_unit_or(a, a);
}

/* `a` without its part along the unit vector `axis`. */
static inline sinew_vec sinew_vec_across(sinew_vec a, sinew_vec axis) {
    return sinew_vec_step(a, axis, -sinew_vec_dot(a, axis));
}

/* `a`, shortened to `most` if it is longer. */
static inline sinew_vec sinew_vec_at_most(sinew_vec a, double most) {
    double square = sinew_vec_dot(a, a);
    return square > most * most ? sinew_vec_scale(a, most / sqrt(square)) : a;
}

static inline sinew_vec sinew_vec_level(sinew_vec a) {
    return (sinew_vec){a.x, 0, a.z};
}

/* The turn about the unit vector `axis` that brings `from` nearest to `to`, from -pi to pi. */
static inline double sinew_vec_angle_about(sinew_vec axis, sinew_vec from, sinew_vec to) {
    return atan2(sinew_vec_dot(axis, sinew_vec_cross(from, to)), sinew_vec_dot(sinew_vec_across(from, axis), to));
}

static inline sinew_quat sinew_quat_of(const double parts[4]) {
    return (sinew_quat){sinew_vec_of(parts), parts[3]};
}

static inline void sinew_quat_store(sinew_quat q, double out[4]) {
    sinew_vec_store(q.v, out);
    out[3] = q.w;
}

static inline void sinew_quat_store_floats(sinew_quat q, float out[4]) {
    sinew_vec_store_floats(q.v, out);
    out[3] = (float)q.w;
}

/* Takes any length. A zero one gives no turn. */
static inline sinew_quat sinew_quat_unit(sinew_quat q) {
    double length = sqrt(sinew_vec_dot(q.v, q.v) + q.w * q.w);
    return length == 0 ? SINEW_NO_TURN : (sinew_quat){sinew_vec_scale(q.v, 1 / length), q.w / length};
}

static inline sinew_quat sinew_quat_of_floats(const float parts[4]) {
    return sinew_quat_unit((sinew_quat){sinew_vec_of_floats(parts), parts[3]});
}

static inline sinew_quat sinew_quat_undo(sinew_quat q) {
    return (sinew_quat){sinew_vec_scale(q.v, -1), q.w};
}

/* `b`, and then `a`. */
static inline sinew_quat sinew_quat_mul(sinew_quat a, sinew_quat b) {
    sinew_vec v = sinew_vec_step(sinew_vec_step(sinew_vec_cross(a.v, b.v), b.v, a.w), a.v, b.w);
    return (sinew_quat){v, a.w * b.w - sinew_vec_dot(a.v, b.v)};
}

static inline sinew_vec sinew_quat_rotate(sinew_quat q, sinew_vec a) {
    sinew_vec twice = sinew_vec_scale(sinew_vec_cross(q.v, a), 2);
    return sinew_vec_add(sinew_vec_step(a, twice, q.w), sinew_vec_cross(q.v, twice));
}

/* The series of cos(sqrt(x)) if `odd` is 0, and of sin(sqrt(x)) / sqrt(x) if it is 1. Below 0 they are those of cosh
 * and sinh. They have all their digits while x is within the reach, and cost a fraction of a call. */
#define SINEW_SERIES_REACH 0.25
static inline double sinew_wave_series(double x, int odd) {
    static const double terms[2][8] = {
        {1, -1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200},
        {1, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000},
    };
    const double *by = terms[odd];
    double square = x * x;
    double early = (by[0] + by[1] * x) + square * (by[2] + by[3] * x);
    double late = (by[4] + by[5] * x) + square * (by[6] + by[7] * x);
    return early + square * square * late;
}

/* `axis` is unit length. */
static inline sinew_quat sinew_quat_about(sinew_vec axis, double angle) {
    double square = angle * angle / 4;
    if (square < SINEW_SERIES_REACH)
        return (sinew_quat){sinew_vec_scale(axis, angle / 2 * sinew_wave_series(square, 1)),
                            sinew_wave_series(square, 0)};
    return (sinew_quat){sinew_vec_scale(axis, sin(angle / 2)), cos(angle / 2)};
}

/* From a rotation vector: its axis, at the length of its angle. */
static inline sinew_quat sinew_quat_exp(sinew_vec turn) {
    double square = sinew_vec_dot(turn, turn) / 4;
    if (square < SINEW_SERIES_REACH)
        return (sinew_quat){sinew_vec_scale(turn, sinew_wave_series(square, 1) / 2), sinew_wave_series(square, 0)};
    double angle = sinew_vec_length(turn);
    return sinew_quat_about(sinew_vec_scale(turn, 1 / angle), angle);
}

/* And back, the short way. */
static inline sinew_vec sinew_quat_log(sinew_quat q) {
    double sine = sinew_vec_length(q.v);
    return sine == 0 ? q.v : sinew_vec_scale(q.v, copysign(2 * atan2(sine, fabs(q.w)), q.w) / sine);
}

/* The rotation vector that takes `from` to `to`, in the space that both are given in. */
static inline sinew_vec sinew_quat_offset(sinew_quat from, sinew_quat to) {
    return sinew_quat_log(sinew_quat_mul(to, sinew_quat_undo(from)));
}

static inline sinew_quat sinew_quat_slerp(sinew_quat from, sinew_quat to, double share) {
    return sinew_quat_mul(sinew_quat_exp(sinew_vec_scale(sinew_quat_offset(from, to), share)), from);
}

/* Some unit vector at right angles to the unit vector `direction`. */
static inline sinew_vec sinew_vec_perpendicular(sinew_vec direction) {
    return sinew_vec_unit(sinew_vec_cross(direction, fabs(direction.z) < 0.9 ? SINEW_Z : SINEW_X));
}

/* The smallest turn from one direction to another. A zero vector gets no turn. */
static inline sinew_quat sinew_quat_between(sinew_vec from, sinew_vec to) {
    /* Up to a right angle, the short form loses no digits. */
    double along = sinew_vec_dot(from, to);
    double whole = sqrt(sinew_vec_dot(from, from) * sinew_vec_dot(to, to));
    if (along > 1e-100 && whole < 1e100) {
        double per_length = 1 / sqrt(2 * whole * (whole + along));
        return (sinew_quat){sinew_vec_scale(sinew_vec_cross(from, to), per_length), (whole + along) * per_length};
    }
    sinew_vec a = sinew_vec_unit(from);
    sinew_vec b = sinew_vec_unit(to);
    if (sinew_vec_dot(a, a) == 0 || sinew_vec_dot(b, b) == 0)
        return SINEW_NO_TURN;
    sinew_vec sum = sinew_vec_add(a, b);
    sinew_vec axis = sinew_vec_unit_or(sinew_vec_cross(a, sum), sinew_vec_perpendicular(a));
    return sinew_quat_unit((sinew_quat){sinew_vec_scale(axis, sinew_vec_distance(a, b)), sinew_vec_length(sum)});
}

/* The rotation that takes X to the unit vector `x`, and Y as near as it can to `toward_y`. */
static inline sinew_quat sinew_quat_framing(sinew_vec x, sinew_vec toward_y) {
    sinew_quat swing = sinew_quat_between(SINEW_X, x);
    double roll = sinew_vec_angle_about(x, sinew_quat_rotate(swing, SINEW_Y), toward_y);
    return sinew_quat_mul(sinew_quat_about(x, roll), swing);
}
