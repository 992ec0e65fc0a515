#include "server/anim/body_limits.h"

#include "server/anim/rest_space.h"

/* In degrees. They are wider than a clinic's, as animators' poses are, and a limb must reach what a clip does. */
typedef struct cone {
    double lean;  /* where its middle is, toward `front` */
    double splay; /* and toward `side` */
    double front; /* half-widths */
    double side;
    double twist;
} cone;

static const cone spine_cone = {30, 0, 65, 45, 55}; /* for all of the spine's bones together */
static const cone neck_cone = {8, 0, 65, 45, 80};   /* likewise, with the head */
static const cone collar_cone = {5, 8, 28, 28, 10};
static const cone shoulder_cone = {40, -5, 100, 115, 100};
static const cone wrist_cone = {0, 0, 80, 80, 110};
static const cone hip_cone = {45, 18, 98, 58, 55};
static const cone ankle_cone = {-5, 0, 60, 40, 35};
static const cone knuckle_cone = {30, 0, 60, 22, 5};
static const cone thumb_cone = {0, 0, 50, 50, 15};
static const double most_elbow = 155;
static const double most_knee = 160;
static const double most_finger = 100;
static const double most_toes = 60;

/* Directions are in model space, at rest. */
typedef struct body {
    const sinew_rig *rig;
    sinew_limit *limits;
    sinew_vec up, left, ahead;
} body;

static double radians(double degrees) {
    return degrees * M_PI / 180;
}

static sinew_vec place_of(const body *b, int part) {
    return sinew_rest_position(b->rig, b->rig->roles[part]);
}

/* Zero if the rig lacks either. */
static sinew_vec direction(const body *b, int from, int to) {
    if (b->rig->roles[from] < 0 || b->rig->roles[to] < 0)
        return (sinew_vec){0};
    return sinew_vec_unit(sinew_vec_sub(place_of(b, to), place_of(b, from)));
}

/* How a bone lies at rest, and how it lies when its joint is neutral. */
typedef struct lie {
    sinew_vec along, front; /* at rest */
    sinew_vec neutral, neutral_front;
    sinew_vec side; /* when it is neutral */
} lie;

static lie as_at_rest(sinew_vec along, sinew_vec front, sinew_vec side) {
    return (lie){along, front, along, front, side};
}

/* The frame of a limit, in the bone's own space. */
static sinew_quat frame_of(const body *b, int bone, sinew_vec x, sinew_vec y) {
    sinew_vec own_x = sinew_vec_unit_or(sinew_rest_direction_in(b->rig, bone, x), SINEW_X);
    return sinew_quat_framing(own_x, sinew_rest_direction_in(b->rig, bone, y));
}

/* `share` is of the cone, for a bone that bends with others. */
static void set_cone(const body *b, int bone, lie how, cone size, double share) {
    if (bone < 0 || sinew_vec_length(how.along) == 0)
        return;
    sinew_vec front = sinew_vec_unit(sinew_vec_across(how.neutral_front, how.neutral));
    sinew_vec toward = sinew_vec_step(sinew_vec_scale(front, size.lean), how.side, size.splay);
    sinew_quat tilt = sinew_quat_exp(sinew_vec_scale(sinew_vec_cross(how.neutral, toward), radians(share)));
    sinew_quat frame = frame_of(b, bone, how.along, how.front);
    sinew_quat middle = frame_of(b, bone, sinew_quat_rotate(tilt, how.neutral), sinew_quat_rotate(tilt, front));
    sinew_quat from_rest = sinew_quat_mul(middle, sinew_quat_undo(frame));
    b->limits[bone] = (sinew_limit){
        .type = SINEW_LIMIT_CONE,
        .frame = frame,
        .center = sinew_quat_mul(sinew_rest_local_rotation(b->rig, bone), from_rest),
        .min = -radians(share * size.twist),
        .max = radians(share * size.twist),
        .swing = {radians(share * size.side), radians(share * size.front)},
    };
}

/* It bends from `straight` toward `fold`, by `least` to `most` degrees, and lies `along` at rest. */
static void set_hinge(const body *b, int bone, sinew_vec straight, sinew_vec along, sinew_vec fold, double least,
                      double most) {
    if (bone < 0)
        return;
    sinew_vec x = sinew_vec_unit(sinew_rest_direction_in(b->rig, bone, straight));
    sinew_vec axis = sinew_vec_unit(sinew_vec_cross(x, sinew_rest_direction_in(b->rig, bone, fold)));
    if (sinew_vec_length(axis) == 0)
        return;
    sinew_vec own = sinew_rest_direction_in(b->rig, bone, along);
    double at_rest = sinew_vec_angle_about(axis, x, own);
    b->limits[bone] = (sinew_limit){
        .type = SINEW_LIMIT_HINGE,
        .frame = sinew_quat_framing(axis, own),
        .center = sinew_quat_mul(sinew_rest_local_rotation(b->rig, bone), sinew_quat_about(axis, -at_rest)),
        .min = radians(least),
        .max = radians(most),
    };
}

/* The bones below `top`, down to `last`, share one cone. */
static void set_trunk(const body *b, int top, int last, cone size) {
    int count = sinew_rig_links_between(b->rig, top, last);
    for (int bone = last; bone != top; bone = b->rig->bones[bone].parent)
        set_cone(b, bone, as_at_rest(b->up, b->ahead, b->left), size, 1.0 / count);
}

static void limit_trunk(const body *b) {
    const sinew_rig *rig = b->rig;
    int chest = rig->roles[SINEW_HEAD];
    while (!sinew_rig_is_ancestor(rig, chest, rig->roles[SINEW_LEFT_UPPER_ARM]))
        chest = rig->bones[chest].parent;
    set_trunk(b, rig->roles[SINEW_HIPS], chest, spine_cone);
    set_trunk(b, chest, rig->roles[SINEW_HEAD], neck_cone);
}

/* Twist bones and other helpers inside a limb are no joints. */
static void fix_between(const body *b, int upper, int lower) {
    const sinew_rig *rig = b->rig;
    for (int bone = rig->bones[rig->roles[lower]].parent; bone != rig->roles[upper]; bone = rig->bones[bone].parent)
        b->limits[bone].type = SINEW_LIMIT_FIXED;
}

/* The way that a limb folds: as it does at rest, as far as it is clearly bent and not bent backward. */
static sinew_vec fold_of(sinew_vec upper, sinew_vec lower, sinew_vec usual) {
    sinew_vec bend = sinew_vec_across(lower, upper);
    double clear = sinew_clamp((sinew_vec_length(bend) - 0.1) / 0.15, 0, 1);
    bool plausible = sinew_vec_dot(sinew_vec_unit(bend), usual) > 0.2;
    return sinew_vec_unit(sinew_vec_lerp(usual, sinew_vec_unit(bend), plausible ? clear : 0));
}

static void limit_fingers(const body *b, int side, sinew_vec hand) {
    const int *roles = b->rig->roles;
    sinew_vec knuckles = direction(b, sinew_body_part_on(SINEW_LEFT_LITTLE_PROXIMAL, side),
                                   sinew_body_part_on(SINEW_LEFT_INDEX_PROXIMAL, side));
    knuckles = sinew_vec_unit_or(knuckles, b->ahead);
    sinew_vec handed = sinew_vec_scale(sinew_vec_cross(b->left, b->up), side == 0 ? 1 : -1);
    sinew_vec palm = sinew_vec_scale(sinew_vec_cross(hand, knuckles), sinew_vec_dot(handed, b->ahead));

    for (int left = SINEW_LEFT_THUMB_METACARPAL; left <= SINEW_LEFT_LITTLE_PROXIMAL; left += SINEW_FINGER_PARTS) {
        int first = sinew_body_part_on(left, side);
        sinew_vec base = direction(b, first, first + 1);
        sinew_vec middle = direction(b, first + 1, first + 2);
        if (left == SINEW_LEFT_THUMB_METACARPAL) {
            for (int joint = 0; joint < SINEW_FINGER_PARTS; joint++)
                set_cone(b, roles[first + joint], as_at_rest(joint == 0 ? base : middle, palm, knuckles), thumb_cone,
                         1);
            continue;
        }
        set_cone(b, roles[first], as_at_rest(base, palm, knuckles), knuckle_cone, 1);
        set_hinge(b, roles[first + 1], base, middle, palm, 0, most_finger);
        set_hinge(b, roles[first + 2], middle, middle, palm, -10, most_finger - 20);
    }
}

static void limit_arm(const body *b, int side, sinew_vec out) {
    const int *roles = b->rig->roles;
    int collar = sinew_body_part_on(SINEW_LEFT_SHOULDER, side);
    int shoulder = sinew_body_part_on(SINEW_LEFT_UPPER_ARM, side);
    int elbow = sinew_body_part_on(SINEW_LEFT_LOWER_ARM, side);
    int wrist = sinew_body_part_on(SINEW_LEFT_HAND, side);
    sinew_vec upper = direction(b, shoulder, elbow);
    sinew_vec lower = direction(b, elbow, wrist);
    sinew_vec fold = fold_of(upper, lower, sinew_quat_rotate(sinew_quat_between(out, upper), b->ahead));

    /* A relaxed elbow folds forward and a little up when the arm is held out. */
    sinew_vec neutral_fold = sinew_vec_unit(sinew_vec_step(b->ahead, b->up, 0.35));
    sinew_vec neutral_side = sinew_vec_unit(sinew_vec_across(b->up, neutral_fold));
    set_cone(b, roles[collar], as_at_rest(direction(b, collar, shoulder), b->ahead, b->up), collar_cone, 1);
    set_cone(b, roles[shoulder], (lie){upper, fold, out, neutral_fold, neutral_side}, shoulder_cone, 1);
    set_hinge(b, roles[elbow], upper, lower, fold, 0, most_elbow);
    set_cone(b, roles[wrist], as_at_rest(lower, fold, b->up), wrist_cone, 1);
    fix_between(b, shoulder, elbow);
    fix_between(b, elbow, wrist);
    limit_fingers(b, side, lower);
}

static void limit_leg(const body *b, int side, sinew_vec out) {
    const int *roles = b->rig->roles;
    int hip = sinew_body_part_on(SINEW_LEFT_UPPER_LEG, side);
    int knee = sinew_body_part_on(SINEW_LEFT_LOWER_LEG, side);
    int ankle = sinew_body_part_on(SINEW_LEFT_FOOT, side);
    sinew_vec down = sinew_vec_scale(b->up, -1);
    sinew_vec upper = direction(b, hip, knee);
    sinew_vec lower = direction(b, knee, ankle);
    sinew_vec fold = fold_of(upper, lower, sinew_vec_scale(b->ahead, -1));

    set_cone(b, roles[hip], (lie){upper, sinew_vec_scale(fold, -1), down, b->ahead, out}, hip_cone, 1);
    set_hinge(b, roles[knee], upper, lower, fold, 0, most_knee);
    set_cone(b, roles[ankle], as_at_rest(lower, b->ahead, out), ankle_cone, 1);
    set_hinge(b, roles[sinew_body_part_on(SINEW_LEFT_TOES, side)], b->ahead, b->ahead, b->up, -most_toes / 2,
              most_toes);
    fix_between(b, hip, knee);
    fix_between(b, knee, ankle);
}

void sinew_body_limits(const sinew_rig *rig, sinew_limit *limits) {
    body b = {rig, limits};
    sinew_body_axes axes = sinew_rest_body_axes(rig);
    b.up = axes.up;
    b.left = axes.left;
    b.ahead = axes.ahead;
    limit_trunk(&b);
    for (int side = 0; side < 2; side++) {
        sinew_vec out = sinew_vec_scale(b.left, side == 0 ? 1 : -1);
        limit_arm(&b, side, out);
        limit_leg(&b, side, out);
    }
}
