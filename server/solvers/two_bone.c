/* Bends a root-mid-tip limb so that its tip meets a target, in closed form.
 *
 * The mid joint, the knee, faces the pole. With no pole, or one on the root-target line, it keeps the side that the
 * incoming pose gave it. A target out of reach straightens the limb toward it. A limb with a zero-length segment is
 * left alone. Spaces are those of limb.h. */
#include "server/solvers/chain.h"
#include "server/solvers/limb.h"

typedef struct two_bone {
    sinew_ref tip, mid, root, target, pole;
    bool stretch;
    double soften;

    vec3 rest_fold;  /* inner space: the way the limb bends at rest, or zero if it is straight */
    vec3 usual_knee; /* inner space: where the knee of a straight limb goes when nothing else says */
} two_bone;

#define FIELD(name) SINEW_FIELD(two_bone, name)
static const sinew_param two_bone_params[] = {
    {FIELD(tip), SINEW_BONE, SINEW_REQUIRED, "The bone that meets the target, such as a hand."},
    {FIELD(mid), SINEW_BONE, SINEW_OPTIONAL, "The bone that bends. By default the tip's parent."},
    {FIELD(root), SINEW_BONE, SINEW_OPTIONAL, "The bone that swings. By default the mid's parent."},
    {FIELD(target), SINEW_TARGET, SINEW_REQUIRED, "Where the tip goes. If it has a rotation, the tip takes it."},
    {FIELD(pole), SINEW_TARGET, SINEW_OPTIONAL, "What the mid joint faces."},
    {FIELD(stretch), SINEW_BOOL, SINEW_DEFAULTED, "Lengthen the limb to meet a target out of reach."},
    {FIELD(soften), SINEW_NUMBER, SINEW_DEFAULTED, "The share of the reach over which straightening eases.", .max = 1},
    {0},
};
#undef FIELD

/* Unit vectors of the last tick, in outer space. All zero before the first. */
typedef struct memory {
    double axis[3];  /* from the root to the target */
    double guide[3]; /* what the knee was following */
    double knee[3];
} memory;

/* When the target passes the pole, the side that faces the pole changes at once. The knee goes round instead: it may
 * swivel this many times as far as target and pole moved, plus a steady rate. A jump of either is followed at once. */
static const float swivel_per_motion = 10;
static const float swivel_per_second = 3;

/* As sines of the bend. Below the first, a limb has no side of its own; up to the second, a bend against the rest
 * pose's is a straight limb that overshot. */
static const float straight = 0.02F;
static const float overshoot = 0.2F;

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

static bool default_to_parent(const sinew_rig *rig, const sinew_ref *child, sinew_ref *bone, sinew_error *err) {
    if (bone->name)
        return true;
    bone->index = rig->bones[child->index].parent;
    if (bone->index < 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the tip needs two bones above it, but \"%s\" has no parent",
                          child->name);
    return sinew_rig_resolve_bone(rig, bone, err);
}

static void learn_rest_shape(two_bone *params, const sinew_rig *rig) {
    sinew_limb limb;
    if (!sinew_limb_measure(rig, rig->rest, params->root.index, params->mid.index, params->tip.index, &limb))
        return;
    if (flatten(limb.lower, limb.upper, params->rest_fold) > straight)
        sinew_normalise(params->rest_fold);
    else
        glm_vec3_zero(params->rest_fold);

    /* A character faces +Z. An upright limb is a leg, whose knee goes forward; an elbow goes back. */
    mat4 inner;
    mat3 from_model;
    vec3 along;
    sinew_lanes_product(rig, rig->rest, -1, rig->bones[params->mid.index].parent, inner);
    glm_mat4_mulv3(inner, limb.upper, 0, along);
    sinew_normalise(along);
    if (sinew_invert_axes(inner, from_model))
        glm_mat3_mulv(from_model, (vec3){0, 0, fabsf(along[1]) > 0.9F ? 1 : -1}, params->usual_knee);
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    two_bone *params = values;
    if (!default_to_parent(rig, &params->tip, &params->mid, err) ||
        !default_to_parent(rig, &params->mid, &params->root, err) ||
        !sinew_chain_check(rig, "mid", &params->mid, "tip", &params->tip, err) ||
        !sinew_chain_check(rig, "root", &params->root, "mid", &params->mid, err))
        return -1;
    learn_rest_shape(params, rig);
    return sizeof(memory) / sizeof(double);
}

static int target_bone(const void *values, const sinew_ref *target) {
    const two_bone *params = values;
    return target == &params->pole ? params->mid.index : params->tip.index;
}

/* The limb bends on in the plane that it came in. Only one that is about straight needs telling. */
static void choose_fold(two_bone shape, vec3 pole, sinew_limb *limb) {
    float sine = flatten(limb->lower, limb->upper, limb->fold);
    vec3 hint;
    if (direction_across(shape.rest_fold, limb->upper, hint)) {
        float along = glm_vec3_dot(limb->fold, hint);
        if (sine < overshoot && along < straight)
            glm_vec3_muladds(hint, straight - along, limb->fold);
    } else if (sine < straight) {
        vec3 inner_pole;
        glm_mat3_mulv(limb->to_inner, pole, inner_pole);
        if (!direction_across(inner_pole, limb->upper, hint) && !direction_across(shape.usual_knee, limb->upper, hint))
            sinew_perpendicular(limb->upper, hint);
        glm_vec3_muladds(hint, sine - straight, limb->fold);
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
    glm_quat_rotatev(swing, knee, out);
}

static void limit_swivel(memory *last, vec3 axis, vec3 guide, double dt, vec3 knee) {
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
        float most = swivel_per_motion * motion + swivel_per_second * (float)dt;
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

/* The distance that the limb bends for. It eases toward `reach`, so that the knee does not snap straight. */
static float softened(float distance, float reach, float soften) {
    float zone = soften * reach;
    if (distance <= reach - zone)
        return distance;
    return zone > 0 ? reach - zone * expf((reach - zone - distance) / zone) : reach;
}

static void lengthen(sinew_editor *editor, int root, int tip, float factor) {
    for (int bone = tip; bone != root; bone = editor->pose->rig->bones[bone].parent) {
        sinew_transform local = sinew_pose_get(editor->pose, bone);
        glm_vec3_scale(local.translation, factor, local.translation);
        sinew_editor_write(editor, bone, &local);
    }
}

/* In two turns, by way of the plane's own start, so that unfolding by nearly a half turn is about the hinge too. */
static void bend_mid(sinew_editor *editor, int mid, sinew_limb *limb, float bend) {
    float incoming = atan2f(fmaxf(glm_vec3_dot(limb->lower, limb->fold), 0), glm_vec3_dot(limb->lower, limb->upper));
    vec3 in_plane;
    vec3 hinge;
    versor into_plane;
    versor about_hinge;
    versor turn;
    sinew_limb_lower_at(limb, incoming, in_plane);
    sinew_rotation_between(limb->lower, in_plane, into_plane);
    glm_vec3_cross(limb->upper, limb->fold, hinge);
    glm_quatv(about_hinge, bend - incoming, hinge);
    glm_quat_mul(about_hinge, into_plane, turn);
    sinew_editor_turn(editor, mid, turn);
}

static void swing_root(sinew_editor *editor, int root, sinew_limb *limb, float bend, vec3 axis, vec3 knee) {
    vec3 lower;
    vec3 bent_axis;
    vec3 bent_knee;
    vec3 swung_knee;
    versor swing;
    versor swivel;
    versor turn;
    sinew_limb_lower_at(limb, bend, lower);
    limb_frame(limb, lower, bent_axis, bent_knee);
    sinew_rotation_between(bent_axis, axis, swing);
    glm_quat_rotatev(swing, bent_knee, swung_knee);
    glm_quatv(swivel, signed_angle(swung_knee, knee, axis), axis);
    glm_quat_mul(swivel, swing, turn);
    sinew_editor_turn(editor, root, turn);
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    const two_bone *params = values;
    const sinew_goal *goal = with->goals[params->target.index];
    const sinew_pose *pose = with->editor->pose;
    int root = params->root.index;
    sinew_limb limb;
    vec3 axis;
    vec3 pole = {0, 0, 0};
    if (!sinew_limb_measure(pose->rig, pose->groups, root, params->mid.index, params->tip.index, &limb) ||
        !sinew_chain_locate(with, goal->position, root, axis))
        return;
    if (params->pole.name && sinew_chain_locate(with, with->goals[params->pole.index]->position, root, pole))
        glm_vec3_sub(pole, limb.origin, pole);
    sinew_normalise(pole);
    choose_fold(*params, pole, &limb);

    vec3 incoming_axis;
    vec3 incoming_knee;
    limb_frame(&limb, limb.lower, incoming_axis, incoming_knee);
    glm_vec3_sub(axis, limb.origin, axis);
    float reach = sinew_limb_reach(&limb, 0);
    float distance = sinew_normalise(axis);
    if (distance < 1e-6F * reach)
        glm_vec3_copy(incoming_axis, axis);

    vec3 knee;
    if (!direction_across(pole, axis, knee))
        swing_knee(incoming_axis, axis, incoming_knee, knee);
    limit_swivel((memory *)state, axis, params->pole.name ? pole : incoming_knee, with->dt, knee);

    float eased = softened(distance, reach, (float)params->soften);
    float bend = sinew_limb_bend_for(&limb, eased);
    bend_mid(with->editor, params->mid.index, &limb, bend);
    swing_root(with->editor, root, &limb, bend, axis, knee);
    if (params->stretch && distance > eased && eased > 1e-3F * reach)
        lengthen(with->editor, root, params->tip.index, distance / eased);
    sinew_chain_orient_tip(with, goal, params->tip.index);
}

static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    (void)state;
    const two_bone *params = values;
    return sinew_chain_report(with, with->goals[params->target.index], params->root.index, params->tip.index, 0);
}

const sinew_solver_type sinew_two_bone = {
    .name = "two_bone",
    .summary = "Bends an arm or a leg so that its tip meets a target.",
    .params = two_bone_params,
    .params_size = sizeof(two_bone),
    .reaches = true,
    .bind = bind,
    .target_bone = target_bone,
    .solve = solve,
    .report = report,
};
