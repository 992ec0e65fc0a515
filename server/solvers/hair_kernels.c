/* Compiled once for the baseline of the architecture, and on x86-64 once more for AVX2. */
#include "server/solvers/hair_kernels.h"

#include <string.h>

#include "server/anim/kernels.h"
#include "server/anim/simd_gather.h"

/* The columns of a matrix. */
typedef struct axes {
    wide_vec x, y, z;
} axes;

SIMD_INLINE wide_vec times(const axes *by, wide_vec vector) {
    return vec_step(vec_step(vec_scale(by->x, vector.x), by->y, vector.y), by->z, vector.z);
}

/* A vector by one matrix, which is given as rows that are `stride` floats apart. */
SIMD_INLINE wide_vec rows_times(const float *rows, ptrdiff_t stride, wide_vec vector) {
    return (wide_vec){vec_dot(vec_of_floats(rows), vector), vec_dot(vec_of_floats(rows + stride), vector),
                      vec_dot(vec_of_floats(rows + 2 * stride), vector)};
}

/* Of `above` × the rotation × the scale. */
SIMD_INLINE axes axes_below(const axes *above, parts q, wide_vec scale) {
    wide_vec twice = {q.x + q.x, q.y + q.y, q.z + q.z};
    wide_vec w = vec_scale(twice, q.w);
    wide_vec x = {1.0F - q.y * twice.y - q.z * twice.z, q.x * twice.y + w.z, q.x * twice.z - w.y};
    wide_vec y = {q.x * twice.y - w.z, 1.0F - q.x * twice.x - q.z * twice.z, q.y * twice.z + w.x};
    wide_vec z = {q.x * twice.z + w.y, q.y * twice.z - w.x, 1.0F - q.x * twice.x - q.y * twice.y};
    return (axes){times(above, vec_scale(x, scale.x)), times(above, vec_scale(y, scale.y)),
                  times(above, vec_scale(z, scale.z))};
}

/* `vector` at `length`, or `otherwise` where it has none. */
SIMD_INLINE wide_vec at_length(wide_vec vector, wide length, wide_vec otherwise) {
    wide square = vec_dot(vector, vector);
    return vec_select(square == 0, otherwise, vec_scale(vector, length / wide_sqrt(square)));
}

/* What fades toward zero would end as a subnormal number, on which some CPUs are a hundred times slower. */
SIMD_INLINE wide_vec without_dust(wide_vec vector, wide length) {
    wide least = 1e-12F * length;
    return (wide_vec){wide_select(wide_flip(vector.x, vector.x) < least, wide_of(0), vector.x),
                      wide_select(wide_flip(vector.y, vector.y) < least, wide_of(0), vector.y),
                      wide_select(wide_flip(vector.z, vector.z) < least, wide_of(0), vector.z)};
}

SIMD_INLINE wide_bits lanes_of(sinew_hair_contact contact, int lane) {
    static const int32_t bits[SINEW_LANES] __attribute__((aligned(32))) = {1, 2, 4, 8, 16, 32, 64, 128};
    return (*(const wide_bits *)(bits + lane) & contact.lanes) != 0;
}

/* The lanes, of those in `meets`, in which a ball at `from_start` is in the shape's way. `push` takes those clear. */
SIMD_INLINE wide_bits find_hits(const sinew_hair_shape *shape, wide_vec from_start, wide radius, wide_bits meets,
                                wide_vec *push) {
    wide_vec axis = vec_of_floats(shape->axis);
    if (shape->is_plane) {
        wide depth = radius - vec_dot(from_start, axis);
        *push = vec_scale(axis, depth);
        return meets & (depth > 0);
    }
    wide_vec away = from_start;
    if (shape->per_axis > 0) {
        wide along = wide_min(vec_dot(axis, from_start) * shape->per_axis, wide_of(1));
        away = vec_step(away, axis, -wide_select(along > 0, along, wide_of(0)));
    }
    wide square = vec_dot(away, away);
    wide allowed = shape->keeps_inside ? shape->radius - radius : shape->radius + radius;
    wide allowed_square = wide_flip(allowed * allowed, allowed);
    wide_bits hits = meets & (shape->keeps_inside ? square > allowed_square : square < allowed_square);
    if (wide_any(hits))
        *push = at_length(away, allowed - wide_sqrt(square), away);
    return hits;
}

/* The smallest turn that points a joint's tail along `way`. It is none where the joint's space is flat. */
SIMD_INLINE parts turn_toward(const sinew_tuft *tuft, int lane, const axes *joint, wide size_squared, wide_vec way) {
    /* The inverse but for a factor, which is chosen to keep the numbers in range at any scale. */
    wide shrink = 1.0F / size_squared;
    wide_vec across_x = vec_scale(vec_cross(joint->y, joint->z), shrink);
    wide_vec across_y = vec_scale(vec_cross(joint->z, joint->x), shrink);
    wide_vec across_z = vec_scale(vec_cross(joint->x, joint->y), shrink);
    wide volume = vec_dot(across_x, joint->x);
    wide_vec own = {vec_dot(across_x, way), vec_dot(across_y, way), vec_dot(across_z, way)};
    wide square = vec_dot(own, own);

    /* The halfway vector gives the half angle's sine and cosine without cancellation at either end. */
    wide_vec aim = vec_load(tuft->aim, lane);
    wide_vec half = vec_step(aim, own, wide_flip(1.0F / wide_sqrt(square), volume));
    wide cosine = 0.5F * vec_dot(half, half);
    wide_vec axis = vec_select(cosine < 1e-12F, vec_load(tuft->across, lane), vec_cross(aim, half));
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
        wide_vec head = vec_add((wide_vec){x.w, y.w, z.w}, times(&parent, vec_load(locals->translation, lane)));
        parts rotation = parts_load(locals->rotation[0] + lane, true);
        wide_vec scale = vec_load(locals->scale, lane);
        axes joint = axes_below(&parent, rotation, scale);
        wide_vec toward = times(&joint, vec_load(tuft->aim, lane));
        wide size_squared = vec_dot(toward, toward);
        wide length = wide_sqrt(size_squared) * wide_load(tuft->reach + lane);
        wide_vec link = vec_scale(toward, wide_load(tuft->reach + lane));

        /* Where the tail was, from where its joint is now. The small terms are added up first. */
        const float(*drift)[4] = setting->drift.rows;
        wide_vec last_head = vec_load(before->joint, lane);
        wide_vec last_offset = vec_load(before->offset, lane);
        wide_vec carried = vec_add(rows_times(drift[0], 4, vec_add(last_head, last_offset)),
                                   vec_of_floats((const float[]){drift[0][3], drift[1][3], drift[2][3]}));
        wide_vec last = vec_add(last_offset, vec_add(carried, vec_sub(last_head, head)));

        wide_vec stride = vec_load(before->stride, lane);
        wide_vec push = rows_times(setting->from_room[0], 3, vec_load(tuft->pull, lane));
        push = vec_step(push, vec_add(stride, rows_times(drift[0], 4, stride)), wide_load(tuft->momentum + lane));
        push = vec_add(push, at_length(toward, wide_load(tuft->stiffness + lane), toward));
        wide_vec offset = at_length(vec_add(last, push), length, link);
        offset = vec_select(*(const wide_bits *)(tuft->moves + lane), offset, link);

        for (int i = 0; i < tuft->contact_count; i++) {
            const sinew_hair_shape *shape = &setting->shapes[tuft->contacts[i].collider];
            wide_bits hits = find_hits(shape, vec_add(vec_sub(head, vec_of_floats(shape->start)), offset),
                                       wide_load(tuft->radius + lane), lanes_of(tuft->contacts[i], lane), &push);
            if (wide_any(hits))
                offset = vec_select(hits, at_length(vec_add(offset, push), length, link), offset);
        }

        parts turn = turn_toward(tuft, lane, &joint, size_squared, offset);
        vec_store(after->joint, lane, head);
        vec_store(after->offset, lane, without_dust(offset, length));
        vec_store(after->stride, lane, vec_sub(offset, last));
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

const sinew_hair_kernels SINEW_KERNEL(sinew_hair_kernels) = {swing, foresee, turn, is_finite, pack, unpack};
