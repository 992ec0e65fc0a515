#include "server/anim/rest_space.h"

#include "server/anim/pose.h"

static sinew_vec position_of(const sinew_affine *matrix) {
    return (sinew_vec){matrix->rows[0][3], matrix->rows[1][3], matrix->rows[2][3]};
}

sinew_vec sinew_rest_position(const sinew_rig *rig, int bone) {
    return position_of(&rig->rest_model[bone]);
}

sinew_quat sinew_rest_local_rotation(const sinew_rig *rig, int bone) {
    return sinew_quat_of_floats(sinew_rig_rest(rig, bone).rotation);
}

sinew_vec sinew_rest_direction_in(const sinew_rig *rig, int bone, sinew_vec direction) {
    int parent = rig->bones[bone].parent;
    mat4 above;
    mat3 inverse;
    sinew_affine_to_matrix(parent < 0 ? &SINEW_AFFINE_IDENTITY : &rig->rest_model[parent], above);
    if (!sinew_invert_axes(above, inverse))
        return (sinew_vec){0};
    vec3 local;
    sinew_vec_store_floats(direction, local);
    glm_mat3_mulv(inverse, local, local);
    return sinew_quat_rotate(sinew_quat_undo(sinew_rest_local_rotation(rig, bone)), sinew_vec_of_floats(local));
}

bool sinew_rest_is_of_body(const sinew_rig *rig, int bone) {
    int hips = rig->roles[SINEW_HIPS];
    return !rig->humanoid || sinew_rig_is_at_or_below(rig, hips, bone) || sinew_rig_is_ancestor(rig, bone, hips);
}

double sinew_rest_size(const sinew_rig *rig) {
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY;
        float high = -INFINITY;
        for (int bone = 0; bone < rig->bone_count; bone++) {
            if (!sinew_rest_is_of_body(rig, bone))
                continue;
            low = fminf(low, rig->rest_model[bone].rows[axis][3]);
            high = fmaxf(high, rig->rest_model[bone].rows[axis][3]);
        }
        size = fmax(size, high - low);
    }
    return size;
}

/* A body seldom stands exactly straight, but is modelled along its file's axes. */
static sinew_vec snapped(sinew_vec direction) {
    const sinew_vec axes[] = {SINEW_X, SINEW_Y, SINEW_Z};
    for (int i = 0; i < 3; i++) {
        double along = sinew_vec_dot(direction, axes[i]);
        if (fabs(along) > 0.97)
            return sinew_vec_scale(axes[i], copysign(1, along));
    }
    return direction;
}

static sinew_vec between(const sinew_rig *rig, const sinew_affine *model, int from, int to) {
    return sinew_vec_sub(position_of(&model[rig->roles[to]]), position_of(&model[rig->roles[from]]));
}

sinew_body_axes sinew_rest_body_axes(const sinew_rig *rig) {
    return sinew_posed_body_axes(rig, rig->rest_model);
}

sinew_body_axes sinew_posed_body_axes(const sinew_rig *rig, const sinew_affine *model) {
    if (!rig->humanoid)
        return (sinew_body_axes){SINEW_Y, SINEW_X, SINEW_Z};
    sinew_vec rise = sinew_vec_add(between(rig, model, SINEW_LEFT_FOOT, SINEW_HEAD),
                                   between(rig, model, SINEW_RIGHT_FOOT, SINEW_HEAD));
    sinew_vec up = snapped(sinew_vec_unit_or(rise, SINEW_Y));
    sinew_vec width = sinew_vec_add(between(rig, model, SINEW_RIGHT_UPPER_LEG, SINEW_LEFT_UPPER_LEG),
                                    between(rig, model, SINEW_RIGHT_UPPER_ARM, SINEW_LEFT_UPPER_ARM));
    sinew_vec left = snapped(sinew_vec_unit(sinew_vec_across(width, up)));
    left = sinew_vec_unit_or(sinew_vec_across(left, up), sinew_vec_perpendicular(up));
    sinew_vec ahead = sinew_vec_cross(left, up);

    /* A mirrored body has its left on the other side, and only its toes tell. */
    bool has_toes = rig->roles[SINEW_LEFT_TOES] >= 0;
    if (has_toes && sinew_vec_dot(sinew_vec_unit(between(rig, model, SINEW_LEFT_FOOT, SINEW_LEFT_TOES)), ahead) < -0.5)
        ahead = sinew_vec_scale(ahead, -1);
    return (sinew_body_axes){up, left, ahead};
}

int sinew_rest_feet(const sinew_rig *rig, int feet[SINEW_MAX_FEET]) {
    if (rig->humanoid) {
        feet[0] = rig->roles[SINEW_LEFT_FOOT];
        feet[1] = rig->roles[SINEW_RIGHT_FOOT];
        return 2;
    }
    double lowest = 0;
    double highest = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        lowest = fmin(lowest, sinew_rest_position(rig, bone).y);
        highest = fmax(highest, sinew_rest_position(rig, bone).y);
    }
    double ankle = 0.15 * highest;
    int count = 0;
    for (int bone = 0; bone < rig->bone_count && lowest > -ankle; bone++) {
        int knee = rig->bones[bone].parent;
        int hip = knee < 0 ? -1 : rig->bones[knee].parent;
        if (hip < 0 || sinew_rest_position(rig, bone).y >= ankle || sinew_rest_position(rig, knee).y < ankle ||
            sinew_rest_position(rig, hip).y < ankle)
            continue;
        if (count == SINEW_MAX_FEET)
            return 0;
        feet[count++] = bone;
    }
    return count > 1 ? count : 0;
}
