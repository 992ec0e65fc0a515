#include "server/solvers/limb_pose.h"

/* Removes the part along the unit vector `axis`, and returns the length of the rest. */
static float flatten(vec3 vector, vec3 axis, vec3 out) {
    float along = glm_vec3_dot(vector, axis);
    for (int i = 0; i < 3; i++)
        out[i] = vector[i] - along * axis[i];
    return glm_vec3_norm(out);
}

/* As flatten, but the result is unit length. False if too little is left to give a direction. */
static bool direction_across(vec3 vector, vec3 axis, vec3 out) {
    float whole = glm_vec3_norm(vector);
    bool clear = flatten(vector, axis, out) > 1e-4F * whole;
    sinew_normalise(out);
    flatten(out, axis, out); /* again, as the first result may be mostly rounding */
    sinew_normalise(out);
    return clear;
}

static float signed_angle(vec3 from, vec3 to, vec3 axis) {
    vec3 normal;
    glm_vec3_cross(from, to, normal);
    return atan2f(glm_vec3_dot(normal, axis), glm_vec3_dot(from, to));
}

void sinew_limb_learn(const sinew_rig *rig, int root, int mid, int tip, sinew_limb_shape *shape) {
    *shape = (sinew_limb_shape){root, mid, tip};
    sinew_limb limb;
    if (!sinew_limb_measure(rig, rig->rest, root, mid, tip, &limb))
        return;
    if (flatten(limb.lower, limb.upper, shape->rest_fold) > SINEW_LIMB_STRAIGHT)
        sinew_normalise(shape->rest_fold);
    else
        glm_vec3_zero(shape->rest_fold);

    /* A character faces +Z, but for VRM 0.x. An upright limb is a leg, whose knee goes forward; an elbow goes back. */
    mat4 inner;
    mat3 from_model;
    vec3 along;
    sinew_lanes_product(rig, rig->rest, -1, rig->bones[mid].parent, inner);
    glm_mat4_mulv3(inner, limb.upper, 0, along);
    sinew_normalise(along);
    float ahead = rig->avatar.faces_back ? -1 : 1;
    if (sinew_invert_axes(inner, from_model))
        glm_mat3_mulv(from_model, (vec3){0, 0, fabsf(along[1]) > 0.9F ? ahead : -ahead}, shape->usual_knee);
}

/* The limb bends on in the plane that it came in. Only one that is about straight needs telling. */
static void choose_fold(sinew_limb_shape shape, vec3 pole, sinew_limb *limb) {
    float sine = flatten(limb->lower, limb->upper, limb->fold);
    vec3 hint;
    if (direction_across(shape.rest_fold, limb->upper, hint)) {
        float along = glm_vec3_dot(limb->fold, hint);
        if (sine < SINEW_LIMB_OVERSHOOT && along < SINEW_LIMB_STRAIGHT)
            glm_vec3_muladds(hint, SINEW_LIMB_STRAIGHT - along, limb->fold);
    } else if (sine < SINEW_LIMB_STRAIGHT) {
        vec3 inner_pole;
        glm_mat3_mulv(limb->to_inner, pole, inner_pole);
        if (!direction_across(inner_pole, limb->upper, hint) && !direction_across(shape.usual_knee, limb->upper, hint))
            sinew_perpendicular(limb->upper, hint);
        glm_vec3_muladds(hint, sine - SINEW_LIMB_STRAIGHT, limb->fold);
    }
    if (!direction_across(limb->fold, limb->upper, limb->fold))
        sinew_perpendicular(limb->upper, limb->fold);
}

/* The direction from the root to the tip, and the way that the knee points from that line. It holds for a straight limb
 * too, as it comes from the plane of the bend. */
static void limb_frame(sinew_limb *limb, vec3 lower, vec3 axis, vec3 knee) {
    vec3 upper;
    vec3 fold;
    vec3 normal;
    glm_mat3_mulv(limb->to_outer, limb->upper, upper);
    glm_mat3_mulv(limb->to_outer, limb->fold, fold);
    float size = sinew_normalise(upper) * limb->upper_length;
    sinew_normalise(fold);
    glm_vec3_cross(upper, fold, normal);
    sinew_limb_span(limb, lower, axis);
    if (sinew_normalise(axis) < 1e-5F * size)
        glm_vec3_copy(fold, axis);
    glm_vec3_cross(axis, normal, knee);
    if (sinew_normalise(knee) == 0)
        sinew_perpendicular(axis, knee);
}

/* Takes `knee` along when its limb swings the shortest way from one axis to another. */
static void swing_knee(vec3 from, vec3 to, vec3 knee, vec3 out) {
    versor swing;
    sinew_rotation_between(from, to, swing);
    sinew_turn_vector(swing, knee, out);
}

bool sinew_limb_aim_at(const sinew_limb_shape *shape, const sinew_pose *pose, vec3 target, vec3 pole,
                       sinew_limb_aim *aim) {
    sinew_limb *limb = &aim->limb;
    if (!sinew_limb_measure(pose->rig, pose->groups, shape->root, shape->mid, shape->tip, limb))
        return false;
    vec3 to_pole = {0, 0, 0};
    if (pole)
        glm_vec3_sub(pole, limb->origin, to_pole);
    sinew_normalise(to_pole);
    choose_fold(*shape, to_pole, limb);

    vec3 incoming_axis;
    vec3 incoming_knee;
    limb_frame(limb, limb->lower, incoming_axis, incoming_knee);
    glm_vec3_sub(target, limb->origin, aim->axis);
    aim->reach = sinew_limb_reach(limb, SINEW_STRAIGHT);
    aim->distance = sinew_normalise(aim->axis);
    if (aim->distance < 1e-6F * aim->reach)
        glm_vec3_copy(incoming_axis, aim->axis);

    if (!direction_across(to_pole, aim->axis, aim->knee))
        swing_knee(incoming_axis, aim->axis, incoming_knee, aim->knee);
    glm_vec3_copy(pole ? to_pole : incoming_knee, aim->guide);
    return true;
}

void sinew_limb_limit_swivel(sinew_limb_memory *last, sinew_limb_aim *aim, double dt) {
    float *axis = aim->axis;
    float *guide = aim->guide;
    float *knee = aim->knee;
    vec3 last_axis;
    vec3 last_guide;
    vec3 last_knee;
    for (int i = 0; i < 3; i++) {
        last_axis[i] = (float)last->axis[i];
        last_guide[i] = (float)last->guide[i];
        last_knee[i] = (float)last->knee[i];
    }
    if (glm_vec3_norm2(last_knee) > 0) {
        float motion = sinew_angle_between(last_axis, axis) + sinew_angle_between(last_guide, guide);
        float most = SINEW_SWIVEL_PER_MOTION * motion + SINEW_SWIVEL_PER_SECOND * (float)dt;
        vec3 carried;
        swing_knee(last_axis, axis, last_knee, carried);
        float wanted = signed_angle(carried, knee, axis);
        if (fabsf(wanted) > most) {
            glm_vec3_rotate(carried, copysignf(most, wanted), axis);
            direction_across(carried, axis, knee);
        }
    }
    for (int i = 0; i < 3; i++) {
        last->axis[i] = axis[i];
        last->guide[i] = guide[i];
        last->knee[i] = knee[i];
    }
}

float sinew_limb_soften(float distance, float reach, float soften) {
    float zone = soften * reach;
    if (distance <= reach - zone)
        return distance;
    return zone > 0 ? reach - zone * expf((reach - zone - distance) / zone) : reach;
}

/* Half of the angle, from -pi to pi, whose cosine and sine are in that ratio. */
static void halve(float cosine, float sine, float *half_cosine, float *half_sine) {
    float whole = sqrtf(cosine * cosine + sine * sine);
    float x = cosine >= 0 ? whole + cosine : fabsf(sine);
    float y = cosine >= 0 ? sine : copysignf(whole - cosine, sine);
    float length = sqrtf(x * x + y * y);
    *half_cosine = length > 0 ? x / length : 1;
    *half_sine = length > 0 ? y / length : 0;
}

/* In two turns, by way of the plane's own start, so that unfolding by nearly a half turn is about the hinge too. */
static void bend_mid(sinew_editor *editor, int mid, sinew_limb *limb, sinew_bend bend) {
    sinew_bend incoming;
    halve(glm_vec3_dot(limb->lower, limb->upper), fabsf(fmaxf(glm_vec3_dot(limb->lower, limb->fold), 0)),
          &incoming.cosine, &incoming.sine);
    vec3 in_plane;
    vec3 hinge;
    versor into_plane;
    versor about_hinge;
    versor turn;
    sinew_limb_lower_at(limb, incoming, in_plane);
    sinew_rotation_between(limb->lower, in_plane, into_plane);
    glm_vec3_cross(limb->upper, limb->fold, hinge);
    glm_vec3_scale(hinge, bend.sine * incoming.cosine - bend.cosine * incoming.sine, hinge);
    glm_vec4(hinge, bend.cosine * incoming.cosine + bend.sine * incoming.sine, about_hinge);
    glm_quat_mul(about_hinge, into_plane, turn);
    sinew_editor_turn(editor, mid, turn);
}

static void swing_root(sinew_editor *editor, int root, sinew_limb *limb, sinew_bend bend, vec3 axis, vec3 knee) {
    vec3 lower;
    vec3 bent_axis;
    vec3 bent_knee;
    vec3 normal;
    versor swing;
    versor swivel;
    versor turn;
    sinew_limb_lower_at(limb, bend, lower);
    limb_frame(limb, lower, bent_axis, bent_knee);
    sinew_rotation_between(bent_axis, axis, swing);
    sinew_turn_vector(swing, bent_knee, bent_knee);

    float sine = 0;
    glm_vec3_cross(bent_knee, knee, normal);
    halve(glm_vec3_dot(bent_knee, knee), glm_vec3_dot(normal, axis), &swivel[3], &sine);
    glm_vec3_scale(axis, sine, swivel);
    glm_quat_mul(swivel, swing, turn);
    sinew_editor_turn(editor, root, turn);
}

void sinew_limb_pose(const sinew_limb_shape *shape, sinew_editor *editor, sinew_limb_aim *aim, float distance) {
    sinew_bend bend = sinew_limb_bend_for(&aim->limb, distance);
    bend_mid(editor, shape->mid, &aim->limb, bend);
    swing_root(editor, shape->root, &aim->limb, bend, aim->axis, aim->knee);
}
