#include "server/solvers/hair_step.h"

#include <float.h>
#include <string.h>

static sinew_vec column_of(const sinew_affine *matrix, int column) {
    return (sinew_vec){matrix->rows[0][column], matrix->rows[1][column], matrix->rows[2][column]};
}

static void set_column(sinew_affine *matrix, int column, sinew_vec value) {
    matrix->rows[0][column] = (float)value.x;
    matrix->rows[1][column] = (float)value.y;
    matrix->rows[2][column] = (float)value.z;
}

static float row_times(const float row[4], const float vector[3]) {
    return row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2];
}

/* The rows of the inverse of a matrix's axes. They are zero if it flattens space. */
static void inverse_rows(const sinew_affine *matrix, sinew_vec rows[3]) {
    sinew_vec x = column_of(matrix, 0);
    sinew_vec y = column_of(matrix, 1);
    sinew_vec z = column_of(matrix, 2);
    double volume = sinew_vec_dot(sinew_vec_cross(y, z), x);
    double per_volume = volume == 0 ? 0 : 1 / volume;
    rows[0] = sinew_vec_scale(sinew_vec_cross(y, z), per_volume);
    rows[1] = sinew_vec_scale(sinew_vec_cross(z, x), per_volume);
    rows[2] = sinew_vec_scale(sinew_vec_cross(x, y), per_volume);
}

static sinew_vec mix_of(const sinew_vec vectors[3], sinew_vec shares) {
    return sinew_vec_step(sinew_vec_step(sinew_vec_scale(vectors[0], shares.x), vectors[1], shares.y), vectors[2],
                          shares.z);
}

static void compose(const sinew_hair *hair, const sinew_hair_moment *moment, int first, int end) {
    hair->rig->kernels->compose(hair->lanes, first, end, moment->locals, &SINEW_AFFINE_IDENTITY, moment->models);
}

static void place_body(const sinew_hair *hair, const sinew_hair_moment *moment) {
    moment->models[(ptrdiff_t)hair->group_count * SINEW_LANES] = SINEW_AFFINE_IDENTITY;
    compose(hair, moment, 0, hair->body_count);
}

void sinew_hair_seat(const sinew_hair *hair, const sinew_hair_moment *moment, sinew_hair_swing *swing) {
    int first = sinew_hair_first_tuft(hair) * SINEW_LANES;
    place_body(hair, moment);
    compose(hair, moment, first, hair->group_count * SINEW_LANES);
    swing->placement = moment->placement;
    for (int i = 0; i < hair->tuft_count; i++) {
        const sinew_tuft *tuft = &hair->tufts[i];
        sinew_tails *tails = memset(&swing->tails[i], 0, sizeof *tails);
        for (int lane = 0; lane < SINEW_LANES; lane++) {
            const sinew_affine *joint = &moment->models[first + i * SINEW_LANES + lane];
            vec3 aim = {tuft->aim[0][lane], tuft->aim[1][lane], tuft->aim[2][lane]};
            for (int axis = 0; axis < 3; axis++) {
                tails->joint[axis][lane] = joint->rows[axis][3];
                tails->offset[axis][lane] = row_times(joint->rows[axis], aim) * tuft->reach[lane];
            }
            tails->turn[3][lane] = tails->shown[3][lane] = 1;
        }
        if (tuft->center >= 0)
            swing->centers[i] = moment->models[tuft->center];
    }
}

/* With the turns of the last step. */
static void place_early_tufts(const sinew_hair *hair, const sinew_hair_moment *moment, const sinew_tails *tails) {
    for (ptrdiff_t i = 0, group = sinew_hair_first_tuft(hair); i < hair->early_count; i++, group++) {
        sinew_group turned = moment->locals[group];
        hair->kernels->turn(&turned, tails[i].turn);
        hair->rig->kernels->compose(&hair->lanes[group * SINEW_LANES], 0, hair->groups[group].count, &turned,
                                    &SINEW_AFFINE_IDENTITY, moment->models);
    }
}

static void place_collider(const sinew_hair_shape *own, const sinew_affine *bone, sinew_hair_shape *shape) {
    *shape = *own;
    for (int axis = 0; axis < 3; axis++)
        shape->start[axis] = row_times(bone->rows[axis], own->start) + bone->rows[axis][3];
    if (own->is_plane) {
        sinew_vec rows[3];
        inverse_rows(bone, rows);
        sinew_vec_store_floats(sinew_vec_unit(mix_of(rows, sinew_vec_of_floats(own->axis))), shape->axis);
    } else if (own->per_axis > 0) {
        for (int axis = 0; axis < 3; axis++)
            shape->axis[axis] = row_times(bone->rows[axis], own->axis);
        float square = glm_vec3_norm2(shape->axis);
        shape->per_axis = square >= FLT_MIN ? 1 / square : 0;
    }
}

/* The columns of a rotation's matrix. */
static void axes_of(sinew_quat q, sinew_vec axes[3]) {
    sinew_vec v = q.v;
    sinew_vec twice = sinew_vec_scale(v, 2);
    sinew_vec w = sinew_vec_scale(twice, q.w);
    axes[0] = (sinew_vec){1 - v.y * twice.y - v.z * twice.z, v.x * twice.y + w.z, v.x * twice.z - w.y};
    axes[1] = (sinew_vec){v.x * twice.y - w.z, 1 - v.x * twice.x - v.z * twice.z, v.y * twice.z + w.x};
    axes[2] = (sinew_vec){v.x * twice.z + w.y, v.y * twice.z - w.x, 1 - v.x * twice.x - v.y * twice.y};
}

/* For the chains that have inertia in the room. In doubles, so that it is the same at any distance from the origin. */
static void set_in_room(const sinew_placement *before, const sinew_placement *now, sinew_hair_setting *setting) {
    sinew_quat to_model = sinew_quat_undo(sinew_quat_of(now->rotation));
    sinew_vec axes[3];
    axes_of(sinew_quat_of(now->rotation), axes);
    for (int i = 0; i < 3; i++)
        sinew_vec_store_floats(axes[i], setting->from_room[i]);

    double shrink = 1 / now->scale;
    sinew_vec moved = sinew_vec_sub(sinew_vec_of(before->position), sinew_vec_of(now->position));
    set_column(&setting->drift, 3, sinew_vec_scale(sinew_quat_rotate(to_model, moved), shrink));
    axes_of(sinew_quat_mul(to_model, sinew_quat_of(before->rotation)), axes);
    set_column(&setting->drift, 0, sinew_vec_sub(sinew_vec_scale(axes[0], before->scale * shrink), SINEW_X));
    set_column(&setting->drift, 1, sinew_vec_sub(sinew_vec_scale(axes[1], before->scale * shrink), SINEW_Y));
    set_column(&setting->drift, 2, sinew_vec_sub(sinew_vec_scale(axes[2], before->scale * shrink), SINEW_Z));
}

/* now × before⁻¹, less the identity. */
static sinew_affine drift_with(const sinew_affine *before, const sinew_affine *now) {
    static const sinew_vec identity[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    sinew_vec inverse[3];
    inverse_rows(before, inverse);
    sinew_affine drift;
    for (int i = 0; i < 3; i++) {
        sinew_vec row = mix_of(inverse, sinew_vec_of_floats(now->rows[i]));
        sinew_vec_store_floats(sinew_vec_sub(row, identity[i]), drift.rows[i]);
        drift.rows[i][3] = (float)(now->rows[i][3] - sinew_vec_dot(row, column_of(before, 3)));
    }
    return drift;
}

void sinew_hair_step(const sinew_hair *hair, const sinew_hair_moment *moment, const sinew_hair_swing *before,
                     sinew_hair_swing *after) {
    sinew_hair_setting in_room = {.shapes = moment->shapes};
    set_in_room(&before->placement, &moment->placement, &in_room);
    after->placement = moment->placement;
    place_body(hair, moment);
    place_early_tufts(hair, moment, before->tails);
    for (int i = 0; i < hair->rig->avatar.collider_count; i++)
        place_collider(&hair->mounts[i].shape, &moment->models[hair->mounts[i].slot], &moment->shapes[i]);

    for (int i = 0, group = sinew_hair_first_tuft(hair); i < hair->tuft_count; i++, group++) {
        const sinew_tuft *tuft = &hair->tufts[i];
        const sinew_hair_setting *setting = &in_room;
        sinew_hair_setting centred;
        if (tuft->center >= 0) {
            /* A center that is one of these joints is read before it turns. */
            if (tuft->center / SINEW_LANES == group)
                compose(hair, moment, tuft->center, tuft->center + 1);
            centred = in_room;
            centred.drift = drift_with(&before->centers[i], &moment->models[tuft->center]);
            after->centers[i] = moment->models[tuft->center];
            setting = &centred;
        }
        hair->kernels->swing(tuft, setting, &moment->locals[group], moment->models,
                             &moment->models[(ptrdiff_t)group * SINEW_LANES], &before->tails[i], &after->tails[i]);
    }
}
