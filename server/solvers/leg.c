#include "server/solvers/leg.h"

static const double straightest = 0.99; /* as a share of the full reach */

/* The share of a change in the leg's span that the part below the knee makes too. */
static const double hock_share = 0.6;

static sinew_vec rest_span(const sinew_rig *rig, int from, int to) {
    return sinew_vec_sub(sinew_rest_position(rig, to), sinew_rest_position(rig, from));
}

/* These two fill `joints` from the foot up, and return their number. */
static int joints_by_role(const sinew_rig *rig, int foot, int joints[4]) {
    for (int side = 0; side < 2 && rig->humanoid; side++) {
        if (foot != rig->roles[sinew_body_part_on(SINEW_LEFT_FOOT, side)])
            continue;
        joints[1] = rig->roles[sinew_body_part_on(SINEW_LEFT_LOWER_LEG, side)];
        joints[2] = rig->roles[sinew_body_part_on(SINEW_LEFT_UPPER_LEG, side)];
        return 3;
    }
    return 0;
}

static int joints_by_shape(const sinew_rig *rig, int body, int foot, int joints[4]) {
    double whole = sinew_vec_length(rest_span(rig, body, foot));
    int count = 1;
    for (int bone = rig->bones[foot].parent; bone != body && count < 4; bone = rig->bones[bone].parent) {
        sinew_vec segment = rest_span(rig, bone, joints[count - 1]);
        double length = sinew_vec_length(segment);
        /* A third segment that does not go down is a collar bone, or a part of the pelvis. */
        if (count == 3 && -segment.y < sinew_max(0.5 * length, 0.1 * whole))
            break;
        if (length > 1e-3 * whole)
            joints[count++] = bone;
    }
    return count;
}

bool sinew_leg_find(const sinew_rig *rig, int body, int foot, sinew_leg *leg) {
    int joints[4] = {foot};
    if (!sinew_rig_is_ancestor(rig, body, foot))
        return false;
    int count = joints_by_role(rig, foot, joints);
    if (count == 0)
        count = joints_by_shape(rig, body, foot, joints);
    if (count < 3 || !sinew_rig_is_ancestor(rig, body, joints[count - 1]))
        return false;

    *leg = (sinew_leg){.hip = joints[count - 1], .foot = foot, .has_hock = count == 4};
    sinew_limb_learn(rig, leg->hip, joints[count - 2], foot, &leg->knee);
    if (leg->has_hock)
        sinew_limb_learn(rig, joints[2], joints[1], foot, &leg->hock);
    for (int i = 1; i < count; i++)
        leg->length += sinew_vec_length(rest_span(rig, joints[i], joints[i - 1]));
    return leg->length > 0;
}

static double span(sinew_editor *editor, int from, int to) {
    return sinew_vec_distance(sinew_body_position(editor, from), sinew_body_position(editor, to));
}

double sinew_leg_reach(const sinew_leg *leg, sinew_editor *editor) {
    double full = span(editor, leg->hip, leg->knee.mid) + span(editor, leg->knee.mid, leg->foot);
    return sinew_max(straightest * full, span(editor, leg->hip, leg->foot));
}

/* By the angle whose cosine and sine are those over `whole`. It is not near a half turn, and `axis` is unit length. */
static sinew_quat turn_about(sinew_vec axis, double cosine, double sine, double whole) {
    double per_length = 1 / sqrt(2 * whole * (whole + cosine));
    return (sinew_quat){sinew_vec_scale(axis, sine * per_length), (whole + cosine) * per_length};
}

/* Whether limb_pose.h would take a limb with this `fold` for a straight one, and choose a side for it. `upper` is unit
 * length, and `fold` is across it, at the length of the bend's sine. */
static bool needs_a_side(const sinew_limb_shape *shape, sinew_editor *editor, sinew_vec upper, sinew_vec fold) {
    double square = sinew_vec_dot(fold, fold);
    if (square >= SINEW_LIMB_OVERSHOOT * SINEW_LIMB_OVERSHOOT)
        return false;
    sinew_quat inner = sinew_body_rotation(editor, editor->pose->rig->bones[shape->mid].parent);
    sinew_vec hint =
        sinew_vec_unit(sinew_vec_across(sinew_quat_rotate(inner, sinew_vec_of_floats(shape->rest_fold)), upper));
    bool has_hint = sinew_vec_dot(hint, hint) > 0;
    return (has_hint ? sinew_vec_dot(fold, hint) : sqrt(square)) < SINEW_LIMB_STRAIGHT;
}

/* The usual case of `bend`, from the three joints' places alone: the scales are even, and the limb keeps its plane.
 * False, with nothing done, in any other. */
static bool bend_in_plane(const sinew_limb_shape *shape, sinew_editor *editor, sinew_vec position) {
    sinew_vec foot = sinew_body_position(editor, shape->tip);
    sinew_vec knee = sinew_body_position(editor, shape->mid);
    sinew_vec hip = sinew_body_position(editor, shape->root);
    sinew_vec upper = sinew_vec_sub(knee, hip);
    sinew_vec lower = sinew_vec_sub(foot, knee);
    sinew_vec wanted = sinew_vec_sub(position, hip);
    double upper_square = sinew_vec_dot(upper, upper);
    double lower_square = sinew_vec_dot(lower, lower);
    if (sinew_editor_scale(editor, shape->mid) == 0 || upper_square < 1e-4 * lower_square ||
        lower_square <= 1e-4 * upper_square)
        return false;

    /* These cosines and sines are those of the bend, times `product`. */
    double product = sqrt(upper_square * lower_square);
    sinew_vec hinge = sinew_vec_cross(upper, lower);
    double cosine = sinew_vec_dot(upper, lower);
    double sine = sinew_vec_length(hinge);
    double new_cosine = sinew_min((sinew_vec_dot(wanted, wanted) - upper_square - lower_square) / 2, product);
    sinew_vec along = sinew_vec_scale(upper, 1 / sqrt(upper_square));
    if (sinew_min(cosine, new_cosine) < -0.9 * product ||
        needs_a_side(shape, editor, along, sinew_vec_scale(sinew_vec_cross(hinge, along), 1 / product)))
        return false;
    double new_sine = sqrt((product - new_cosine) * (product + new_cosine));
    hinge = sinew_vec_scale(hinge, 1 / sine);
    sinew_quat fold = turn_about(hinge, new_cosine * cosine + new_sine * sine, new_sine * cosine - new_cosine * sine,
                                 product * product);

    /* The hip turns in the plane until the foot is on its old line, and then that line swings to the new. */
    sinew_vec span = sinew_vec_add(upper, lower);
    sinew_vec folded = sinew_vec_add(upper, sinew_quat_rotate(fold, lower));
    sinew_body_turn(editor, shape->mid, fold);
    sinew_body_turn(editor, shape->root,
                    sinew_quat_mul(sinew_quat_between(span, wanted), sinew_quat_between(folded, span)));
    return true;
}

static void bend(const sinew_limb_shape *shape, sinew_editor *editor, sinew_vec position) {
    if (bend_in_plane(shape, editor, position))
        return;
    vec3 model;
    vec3 target;
    sinew_limb_aim aim;
    sinew_vec_store_floats(position, model);
    if (sinew_editor_to_parent(editor, shape->root, model, target) &&
        sinew_limb_aim_at(shape, editor->pose, target, NULL, &aim))
        sinew_limb_pose(shape, editor, &aim, aim.distance);
}

/* The hock folds as the leg shortens. It leaves lengthening to the knee, so it never goes straight. */
static void fold_hock(const sinew_leg *leg, sinew_editor *editor, sinew_vec position) {
    double wanted = sinew_vec_distance(sinew_body_position(editor, leg->hip), position);
    double now = span(editor, leg->hip, leg->foot);
    if (wanted >= now)
        return;
    sinew_vec knee = sinew_body_position(editor, leg->hock.root);
    sinew_vec foot = sinew_body_position(editor, leg->foot);
    bend(&leg->hock, editor, sinew_vec_lerp(foot, knee, hock_share * (1 - wanted / now)));
}

void sinew_leg_place(const sinew_leg *leg, sinew_editor *editor, sinew_vec position, sinew_quat rotation) {
    if (sinew_vec_distance(sinew_body_position(editor, leg->foot), position) > 1e-5 * leg->length) {
        if (leg->has_hock)
            fold_hock(leg, editor, position);
        bend(&leg->knee, editor, position);
    }
    sinew_body_orient(editor, leg->foot, rotation);
}
