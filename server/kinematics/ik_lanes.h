/* Forward kinematics and a damped least-squares step, for one set of joints in each SIMD lane. Only ik_kernels.c
 * includes this. */
#pragma once

#include <stdint.h>

#include "server/kinematics/ik_kernels.h"

/* A vector that is wider than the machine's would be compared one lane at a time. */
#ifdef SINEW_KERNELS_AVX2
#define IK_NAME "AVX2"
#define IK_LANES 4
#else
#define IK_NAME "baseline"
#define IK_LANES 2
#endif

typedef double wide __attribute__((vector_size(8 * IK_LANES)));
typedef int64_t wide_mask __attribute__((vector_size(8 * IK_LANES)));

#define WIDE_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

enum {
    ROWS = 6 /* of an error or a column: position, then rotation */
};

typedef struct wide_vec {
    wide x, y, z;
} wide_vec;

typedef struct wide_quat {
    wide_vec v;
    wide w;
} wide_quat;

/* Where the lanes stand. Rotation rows are weighted. */
typedef struct stance {
    wide error[ROWS];
    wide position_miss, rotation_miss; /* squared, and not weighted */
    wide cost;                         /* the error's square */
    wide q[SINEW_MAX_DOF];
    wide columns[SINEW_MAX_DOF][ROWS];
} stance;

typedef struct wide_bounds {
    wide lower[SINEW_MAX_DOF], upper[SINEW_MAX_DOF];
} wide_bounds;

WIDE_INLINE wide spread(double value) {
    return value - (wide){0};
}

WIDE_INLINE wide choose(wide_mask mask, wide yes, wide no) {
    return (wide)((mask & (wide_mask)yes) | (~mask & (wide_mask)no));
}

WIDE_INLINE wide_vec spread_vec(sinew_vec a) {
    return (wide_vec){spread(a.x), spread(a.y), spread(a.z)};
}

WIDE_INLINE wide_quat spread_quat(sinew_quat q) {
    return (wide_quat){spread_vec(q.v), spread(q.w)};
}

WIDE_INLINE wide wide_dot(wide_vec a, wide_vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

WIDE_INLINE wide_vec wide_cross(wide_vec a, wide_vec b) {
    return (wide_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

WIDE_INLINE wide_vec wide_sub(wide_vec a, wide_vec b) {
    return (wide_vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* a + b × by */
WIDE_INLINE wide_vec wide_step(wide_vec a, wide_vec b, wide by) {
    return (wide_vec){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by};
}

WIDE_INLINE wide_quat wide_mul(wide_quat a, wide_quat b) {
    return (wide_quat){wide_step(wide_step(wide_cross(a.v, b.v), b.v, a.w), a.v, b.w), a.w * b.w - wide_dot(a.v, b.v)};
}

/* `from` + `offset` turned by `q`. */
WIDE_INLINE wide_vec wide_reach(wide_vec from, wide_quat q, sinew_vec offset) {
    wide_vec a = spread_vec(offset);
    wide_vec inner = wide_step(wide_cross(q.v, a), a, q.w);
    return wide_step(wide_step(from, a, spread(1)), wide_cross(q.v, inner), spread(2));
}

/* `origin`, and then a turn about its Z. Either sign of a quaternion will do, so the half angle is brought within a
 * quarter turn of 0, where these series are good to 1e-10. */
WIDE_INLINE wide_quat wide_turned(sinew_quat origin, wide angle) {
    const double rounder = 0x1.8p52; /* adding it leaves no fraction */
    wide turns = angle * (0.5 / M_PI) + rounder - rounder;
    wide x = angle * 0.5 - turns * M_PI;
    wide x2 = x * x;
    wide x4 = x2 * x2;
    wide x8 = x4 * x4;
    wide s = (1 - x2 * (1. / 6)) + x4 * (1. / 120 - x2 * (1. / 5040));
    s += x8 * ((1. / 362880 - x2 * (1. / 39916800)) + x4 * (1. / 6227020800 - x2 * (1. / 1307674368000)));
    s *= x;
    wide c = (1 - x2 * 0.5) + x4 * (1. / 24 - x2 * (1. / 720));
    c += x8 * ((1. / 40320 - x2 * (1. / 3628800)) + x4 * (1. / 479001600 - x2 * (1. / 87178291200)));
    sinew_vec v = origin.v;
    return (wide_quat){{v.x * c + v.y * s, v.y * c - v.x * s, v.z * c + origin.w * s}, origin.w * c - v.z * s};
}

WIDE_INLINE void measure_error(const sinew_ik_problem *problem, double weight, wide_vec tip, wide_quat turn,
                               stance *at) {
    wide_vec gap = wide_sub(spread_vec(problem->goal.position), tip);
    wide_quat twist = wide_mul(spread_quat(problem->goal.rotation), (wide_quat){turn.v, -turn.w});
    wide sine2 = wide_dot(twist.v, twist.v);
    /* The angle over the sine of its half: exact for small ones and for a half turn, and a little over between. */
    wide stretch = 2 + sine2 * (1. / 3 + sine2 * (M_PI - 7. / 3));
    wide by = choose(twist.w < 0, -stretch, stretch) * weight;
    const wide rows[ROWS] = {gap.x, gap.y, gap.z, twist.v.x * by, twist.v.y * by, twist.v.z * by};
    UNROLLED for (int row = 0; row < ROWS; row++) at->error[row] = rows[row];
    at->position_miss = wide_dot(gap, gap);
    at->rotation_miss = problem->position_only ? spread(0) : sine2 * stretch * stretch;
    at->cost = at->position_miss + at->rotation_miss * (weight * weight);
}

/* Fills in all else from `at->q`. A radian counts as the length `weight`. */
static void evaluate(const sinew_ik_problem *problem, double weight, stance *at) {
    const sinew_ik_arm *arm = problem->arm;
    wide_quat locals[SINEW_MAX_DOF];
    wide_vec pivots[SINEW_MAX_DOF];
    wide_vec axes[SINEW_MAX_DOF];

    /* Apart from the next loop, in which each joint waits for the last. */
    for (int i = 0; i < arm->joint_count; i++) {
        const sinew_ik_joint *joint = &arm->joints[i];
        locals[i] = joint->slides
                        ? spread_quat(joint->origin.rotation)
                        : wide_turned(joint->origin.rotation, at->q[joint->dof] * joint->multiplier + joint->offset);
    }
    wide_vec place = spread_vec((sinew_vec){0});
    wide_quat turn = spread_quat(SINEW_NO_TURN);
    for (int i = 0; i < arm->joint_count; i++) {
        const sinew_ik_joint *joint = &arm->joints[i];
        place = wide_reach(place, turn, joint->origin.position);
        turn = wide_mul(turn, locals[i]);
        wide_vec v = turn.v;
        axes[i] =
            (wide_vec){2 * (v.x * v.z + turn.w * v.y), 2 * (v.y * v.z - turn.w * v.x), 1 - 2 * (v.x * v.x + v.y * v.y)};
        if (joint->slides)
            place = wide_step(place, axes[i], at->q[joint->dof] * joint->multiplier + joint->offset);
        pivots[i] = place;
    }
    wide_vec tip = wide_reach(place, turn, arm->end.position);
    measure_error(problem, weight, tip, wide_mul(turn, spread_quat(arm->end.rotation)), at);

    for (int i = 0; i < arm->joint_count; i++) {
        const sinew_ik_joint *joint = &arm->joints[i];
        wide_vec axis = {axes[i].x * joint->multiplier, axes[i].y * joint->multiplier, axes[i].z * joint->multiplier};
        wide_vec linear = joint->slides ? axis : wide_cross(axis, wide_sub(tip, pivots[i]));
        double turning = joint->slides ? 0 : weight;
        const wide rows[ROWS] = {linear.x, linear.y, linear.z, axis.x * turning, axis.y * turning, axis.z * turning};
        wide *column = at->columns[joint->dof];
        UNROLLED for (int row = 0; row < ROWS; row++) column[row] =
            joint->shares_dof ? column[row] + rows[row] : rows[row];
    }
}

WIDE_INLINE wide dot_rows(const wide *a, const wide *b) {
    return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) + (a[3] * b[3] + a[4] * b[4] + a[5] * b[5]);
}

/* Solves in place for a positive definite matrix, of which the lower half is given. */
WIDE_INLINE void solve_rows(wide matrix[ROWS][ROWS], wide x[ROWS]) {
    UNROLLED for (int pivot = 0; pivot < ROWS; pivot++) {
        wide inverse = 1 / matrix[pivot][pivot];
        UNROLLED for (int row = pivot + 1; row < ROWS; row++) {
            wide share = matrix[row][pivot] * inverse;
            UNROLLED for (int k = pivot + 1; k <= row; k++) matrix[row][k] -= share * matrix[k][pivot];
            x[row] -= share * x[pivot];
            matrix[pivot][row] = share;
        }
        x[pivot] *= inverse;
    }
    UNROLLED for (int row = ROWS - 1; row >= 0; row--) {
        UNROLLED for (int k = row + 1; k < ROWS; k++) x[row] -= matrix[row][k] * x[k];
    }
}

/* Fills `moves` with the damped least-squares step of the joints that are not held. */
WIDE_INLINE void least_squares(const stance *at, int dof_count, const wide_mask *held, wide damping, wide *moves) {
    wide matrix[ROWS][ROWS];
    wide pull[ROWS];
    UNROLLED for (int row = 0; row < ROWS; row++) {
        pull[row] = at->error[row];
        UNROLLED for (int k = 0; k <= row; k++) matrix[row][k] = k == row ? damping : spread(0);
    }
    for (int i = 0; i < dof_count; i++) {
        const wide *column = at->columns[i];
        UNROLLED for (int row = 0; row < ROWS; row++) {
            wide part = (wide)((wide_mask)column[row] & ~held[i]);
            UNROLLED for (int k = 0; k <= row; k++) matrix[row][k] += part * column[k];
        }
    }
    solve_rows(matrix, pull);
    for (int i = 0; i < dof_count; i++)
        moves[i] = (wide)((wide_mask)dot_rows(at->columns[i], pull) & ~held[i]);
}

WIDE_INLINE wide_mask presses_on_bound(const stance *at, const wide_bounds *bounds, int dof, wide push) {
    return ((at->q[dof] <= bounds->lower[dof]) & (push < 0)) | ((at->q[dof] >= bounds->upper[dof]) & (push > 0));
}

WIDE_INLINE bool any_lane(wide_mask mask) {
    int64_t any = 0;
    UNROLLED for (int lane = 0; lane < IK_LANES; lane++) any |= mask[lane];
    return any != 0;
}

/* The joints after one step from `at`; `next` may be at->q. A joint on its bound is held if the error presses it
 * there. If the step would, it is held too and the step is taken anew, as the others counted on its moving. */
static void descend(const stance *at, int dof_count, const wide_bounds *bounds, wide damping, wide *next) {
    wide_mask held[SINEW_MAX_DOF];
    wide moves[SINEW_MAX_DOF];
    for (int i = 0; i < dof_count; i++)
        held[i] = presses_on_bound(at, bounds, i, dot_rows(at->columns[i], at->error));
    wide_mask again;
    do {
        least_squares(at, dof_count, held, damping, moves);
        again = (wide_mask){0};
        for (int i = 0; i < dof_count; i++) {
            wide_mask presses = presses_on_bound(at, bounds, i, moves[i]);
            held[i] |= presses;
            again |= presses;
        }
    } while (any_lane(again));
    for (int i = 0; i < dof_count; i++) {
        /* Written so that a NaN ends on a bound. */
        wide value = at->q[i] + moves[i];
        value = choose(value > bounds->lower[i], value, bounds->lower[i]);
        next[i] = choose(value < bounds->upper[i], value, bounds->upper[i]);
    }
}
