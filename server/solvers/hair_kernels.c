/* Compiled once for the baseline of the architecture, and on x86-64 once more for AVX2. */
#include "server/solvers/hair_kernels.h"

#include <string.h>

#include "server/anim/simd_parts.h"
#include "server/anim/simd_triples.h"

/* The columns of a matrix. */
typedef struct axes {
    triple x, y, z;
} axes;

SIMD_INLINE triple times(const axes *by, triple vector) {
    return add_scaled(add_scaled(scaled(by->x, vector.x), by->y, vector.y), by->z, vector.z);
}

/* A vector by one matrix, which is given as rows that are `stride` floats apart. */
SIMD_INLINE triple rows_times(const float *rows, ptrdiff_t stride, triple vector) {
    return (triple){dot(triple_of(rows), vector), dot(triple_of(rows + stride), vector),
                    dot(triple_of(rows + 2 * stride), vector)};
}

/* Of `above` × the rotation × the scale. */
SIMD_INLINE axes axes_below(const axes *above, parts q, triple scale) {
    triple twice = {q.x + q.x, q.y + q.y, q.z + q.z};
    triple w = scaled(twice, q.w);
    triple x = {1.0F - q.y * twice.y - q.z * twice.z, q.x * twice.y + w.z, q.x * twice.z - w.y};
    triple y = {q.x * twice.y - w.z, 1.0F - q.x * twice.x - q.z * twice.z, q.y * twice.z + w.x};
    triple z = {q.x * twice.z + w.y, q.y * twice.z - w.x, 1.0F - q.x * twice.x - q.y * twice.y};
    return (axes){times(above, scaled(x, scale.x)), times(above, scaled(y, scale.y)), times(above, scaled(z, scale.z))};
}

SIMD_INLINE wide root(wide square) {
    return (wide)SIMD_SQRT(square);
}

/* `vector` at `length`, or `otherwise` where it has none. */
SIMD_INLINE triple at_length(triple vector, wide length, triple otherwise) {
    wide square = dot(vector, vector);
    return triple_select(square == 0, otherwise, scaled(vector, length / root(square)));
}

/* What fades toward zero would end as a subnormal number, on which some CPUs are a hundred times slower. */
SIMD_INLINE triple without_dust(triple vector, wide length) {
    wide least = 1e-12F * length;
    return (triple){wide_select(wide_flip(vector.x, vector.x) < least, wide_of(0), vector.x),
                    wide_select(wide_flip(vector.y, vector.y) < least, wide_of(0), vector.y),
                    wide_select(wide_flip(vector.z, vector.z) < least, wide_of(0), vector.z)};
}

SIMD_INLINE wide_bits lanes_of(sinew_hair_contact contact, int lane) {
    static const int32_t bits[SINEW_LANES] __attribute__((aligned(32))) = {1, 2, 4, 8, 16, 32, 64, 128};
    return (*(const wide_bits *)(bits + lane) & contact.lanes) != 0;
}

/* The lanes, of those in `meets`, in which a ball at `from_start` is in the shape's way. `push` takes those clear. */
SIMD_INLINE wide_bits find_hits(const sinew_hair_shape *shape, triple from_start, wide radius, wide_bits meets,
                                triple *push) {
    triple axis = triple_of(shape->axis);
    if (shape->is_plane) {
        wide depth = radius - dot(from_start, axis);
        *push = scaled(axis, depth);
        return meets & (depth > 0);
    }
    triple away = from_start;
    if (shape->per_axis > 0) {
        wide along = wide_min(dot(axis, from_start) * shape->per_axis, wide_of(1));
        away = add_scaled(away, axis, -wide_select(along > 0, along, wide_of(0)));
    }
    wide square = dot(away, away);
    wide allowed = shape->keeps_inside ? shape->radius - radius : shape->radius + radius;
    wide allowed_square = wide_flip(allowed * allowed, allowed);
    wide_bits hits = meets & (shape->keeps_inside ? square > allowed_square : square < allowed_square);
    if (wide_any(hits))
        *push = at_length(away, allowed - root(square), away);
    return hits;
}

/* The smallest turn that points a joint's tail along `way`. It is none where the joint's space is flat. */
SIMD_INLINE parts turn_toward(const sinew_tuft *tuft, int lane, const axes *joint, wide size_squared, triple way) {
    /* The inverse but for a factor, which is chosen to keep the numbers in range at any scale. */
    wide shrink = 1.0F / size_squared;
    triple across_x = scaled(cross(joint->y, joint->z), shrink);
    triple across_y = scaled(cross(joint->z, joint->x), shrink);
    triple across_z = scaled(cross(joint->x, joint->y), shrink);
    wide volume = dot(across_x, joint->x);
    triple own = {dot(across_x, way), dot(across_y, way), dot(across_z, way)};
    wide square = dot(own, own);

    /* The halfway vector gives the half angle's sine and cosine without cancellation at either end. */
    triple aim = triple_load(tuft->aim, lane);
    triple half = add_scaled(aim, own, wide_flip(1.0F / root(square), volume));
    wide cosine = 0.5F * dot(half, half);
    triple axis = triple_select(cosine < 1e-12F, triple_load(tuft->across, lane), cross(aim, half));
    wide_bits turns = *(const wide_bits *)(tuft->moves + lane) & (size_squared != 0) & (volume != 0) & (square != 0);
    return parts_select(turns, normalise((parts){axis.x, axis.y, axis.z, cosine}), (parts){.w = wide_of(1)});
}

SIMD_INLINE void store_row(sinew_affine *matrices, int axis, wide x, wide y, wide z, wide w) {
    wide rows[4];
    wide_transpose(x, y, z, w, rows);
#pragma GCC unroll 8
    for (int i = 0; i < SIMD_WIDTH; i++)
        *(row *)matrices[i].rows[axis] = ((const row *)&rows[i % 4])[i / 4];
}

static void swing(const sinew_tuft *tuft, const sinew_hair_setting *setting, const sinew_group *locals,
                  const sinew_affine *models, sinew_affine *own, const sinew_tails *before, sinew_tails *after) {
    for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
        quad x = gather_row(models, 0, tuft->parents + lane);
        quad y = gather_row(models, 1, tuft->parents + lane);
        quad z = gather_row(models, 2, tuft->parents + lane);
        axes parent = {{x.xyz.x, y.xyz.x, z.xyz.x}, {x.xyz.y, y.xyz.y, z.xyz.y}, {x.xyz.z, y.xyz.z, z.xyz.z}};
        triple head = plus((triple){x.w, y.w, z.w}, times(&parent, triple_load(locals->translation, lane)));
        parts rotation = parts_load(locals->rotation[0] + lane, true);
        triple scale = triple_load(locals->scale, lane);
        axes joint = axes_below(&parent, rotation, scale);
        triple toward = times(&joint, triple_load(tuft->aim, lane));
        wide size_squared = dot(toward, toward);
        wide length = root(size_squared) * wide_load(tuft->reach + lane);
        triple link = scaled(toward, wide_load(tuft->reach + lane));

        /* Where the tail was, from where its joint is now. The small terms are added up first. */
        const float(*drift)[4] = setting->drift.rows;
        triple last_head = triple_load(before->joint, lane);
        triple last_offset = triple_load(before->offset, lane);
        triple carried = plus(rows_times(drift[0], 4, plus(last_head, last_offset)),
                              triple_of((const float[]){drift[0][3], drift[1][3], drift[2][3]}));
        triple last = plus(last_offset, plus(carried, minus(last_head, head)));

        triple stride = triple_load(before->stride, lane);
        triple push = rows_times(setting->from_room[0], 3, triple_load(tuft->pull, lane));
        push = add_scaled(push, plus(stride, rows_times(drift[0], 4, stride)), wide_load(tuft->momentum + lane));
        push = plus(push, at_length(toward, wide_load(tuft->stiffness + lane), toward));
        triple offset = at_length(plus(last, push), length, link);
        offset = triple_select(*(const wide_bits *)(tuft->moves + lane), offset, link);

        for (int i = 0; i < tuft->contact_count; i++) {
            const sinew_hair_shape *shape = &setting->shapes[tuft->contacts[i].collider];
            wide_bits hits = find_hits(shape, plus(minus(head, triple_of(shape->start)), offset),
                                       wide_load(tuft->radius + lane), lanes_of(tuft->contacts[i], lane), &push);
            if (wide_any(hits))
                offset = triple_select(hits, at_length(plus(offset, push), length, link), offset);
        }

        parts turn = turn_toward(tuft, lane, &joint, size_squared, offset);
        triple_store(after->joint, lane, head);
        triple_store(after->offset, lane, without_dust(offset, length));
        triple_store(after->stride, lane, minus(offset, last));
        parts_store(after->turn[0] + lane, turn, true);
        if (!tuft->carries)
            continue;
        joint = axes_below(&parent, quat_multiply(rotation, turn), scale);
        store_row(own + lane, 0, joint.x.x, joint.y.x, joint.z.x, head.x);
        store_row(own + lane, 1, joint.x.y, joint.y.y, joint.z.y, head.y);
        store_row(own + lane, 2, joint.x.z, joint.y.z, joint.z.z, head.z);
    }
}

static void foresee(sinew_tails *tails, const sinew_tails *next, float share) {
    fraction by;
    fraction_set(&by, share);
    for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
        parts between = slerp(parts_load(tails->turn[0] + lane, true), parts_load(next->turn[0] + lane, true), &by);
        parts_store(tails->shown[0] + lane, between, true);
    }
}

static void turn(sinew_group *locals, const float turns[4][SINEW_LANES]) {
    for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
        float *rotation = locals->rotation[0] + lane;
        parts turned = quat_multiply(parts_load(rotation, true), parts_load(turns[0] + lane, true));
        parts_store(rotation, normalise(turned), true);
    }
}

static bool is_finite(const sinew_tails *tails) {
    const wide *all = (const wide *)tails;
    wide_bits strays = {0};
#pragma GCC unroll 17
    for (size_t i = 0; i < sizeof *tails / sizeof *all; i++)
        strays |= all[i] * 0 != 0;
    return !wide_any(strays);
}

typedef double row_of_doubles __attribute__((vector_size(32), aligned(8), may_alias));

/* Four lanes or more go as the first four and the last four, which may overlap. */
static void pack(const float *from, int rows, int lanes, double *to) {
    for (int at = 0; at < rows; at++, from += SINEW_LANES, to += lanes) {
        if (lanes >= 4) {
            *(row_of_doubles *)to = __builtin_convertvector(*(const row *)from, row_of_doubles);
            *(row_of_doubles *)(to + lanes - 4) =
                __builtin_convertvector(*(const row *)(from + lanes - 4), row_of_doubles);
            continue;
        }
        for (int lane = 0; lane < lanes; lane++)
            to[lane] = from[lane];
    }
}

static void unpack(const double *from, int rows, int lanes, float *to) {
    for (int at = 0; at < rows; at++, from += lanes, to += SINEW_LANES) {
        if (lanes == SINEW_LANES) {
            for (int lane = 0; lane < SINEW_LANES; lane++)
                to[lane] = (float)from[lane];
        } else {
            memset(to, 0, SINEW_LANES * sizeof *to);
            for (int lane = 0; lane < lanes; lane++)
                to[lane] = (float)from[lane];
        }
    }
}

#ifdef SINEW_KERNELS_AVX2
const sinew_hair_kernels sinew_hair_kernels_avx2 = {swing, foresee, turn, is_finite, pack, unpack};
#else
const sinew_hair_kernels sinew_hair_kernels_baseline = {swing, foresee, turn, is_finite, pack, unpack};
#endif
