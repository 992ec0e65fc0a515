/* Brings a humanoid from the pose that it has into the T pose. The trunk, collarbones and head keep their shape, as
 * that is the character's own. Directions are in body space, once the humanoid has been stood upright. */
#include "server/anim/physique.h"

/* A limb that is bent further shows which way its joint folds. */
static const double telling_bend = 0.35;

/* A palm that is turned further has turned the whole arm. */
static const double most_wrist_roll = 0.8;

typedef struct straightener {
    const sinew_rig *rig;
    const sinew_bone_frame *frames;
    sinew_quat stand;                        /* from model space to upright */
    sinew_quat turns[SINEW_BODY_PART_COUNT]; /* from upright to the T pose */
    int side;
} straightener;

static int bone_of(const straightener *s, int left_part) {
    return s->rig->roles[sinew_body_part_on(left_part, s->side)];
}

static sinew_quat *turn_of(straightener *s, int left_part) {
    return &s->turns[sinew_body_part_on(left_part, s->side)];
}

/* Zero if either part is missing. */
static sinew_vec between(const straightener *s, int from, int to) {
    if (bone_of(s, from) < 0 || bone_of(s, to) < 0)
        return (sinew_vec){0};
    sinew_vec way = sinew_vec_sub(s->frames[bone_of(s, to)].position, s->frames[bone_of(s, from)].position);
    return sinew_vec_unit(sinew_quat_rotate(s->stand, way));
}

static sinew_vec outward(const straightener *s) {
    return (sinew_vec){s->side == 0 ? 1 : -1, 0, 0};
}

/* `turn`, and then the least that brings `direction` to `wanted`. */
static sinew_quat swung(sinew_quat turn, sinew_vec direction, sinew_vec wanted) {
    return sinew_quat_mul(sinew_quat_between(sinew_quat_rotate(turn, direction), wanted), turn);
}

/* The roll about `axis` that, after `turn`, brings `direction` nearest to +Z. 0 if it lies too near the axis. */
static double roll_ahead(sinew_quat turn, sinew_vec axis, sinew_vec direction) {
    sinew_vec across = sinew_vec_across(sinew_quat_rotate(turn, direction), axis);
    return sinew_vec_length(across) > 0.1 ? sinew_vec_angle_about(axis, across, SINEW_Z) : 0;
}

static void roll(sinew_quat *turn, sinew_vec axis, double angle) {
    *turn = sinew_quat_mul(sinew_quat_about(axis, angle), *turn);
}

/* Lays the three parts from `upper` on along `axis`. `fold` is 1 if the middle joint folds forward, else -1. Returns
 * whether its bend has settled the roll. */
static bool straighten_limb(straightener *s, int upper, sinew_vec axis, double fold) {
    sinew_vec first = between(s, upper, upper + 1);
    sinew_vec second = between(s, upper + 1, upper + 2);
    sinew_quat turn = swung(SINEW_NO_TURN, first, axis);
    bool bent = sinew_vec_dot(first, second) < cos(telling_bend);
    double angle = bent ? roll_ahead(turn, axis, sinew_vec_scale(second, fold)) : 0;
    /* No joint is turned right round at rest. Such a leg is an animal's, and bends the other way. */
    if (fabs(angle) < 2)
        roll(&turn, axis, angle);
    *turn_of(s, upper) = turn;
    *turn_of(s, upper + 1) = *turn_of(s, upper + 2) = swung(turn, second, axis);
    return bent;
}

static void straighten_leg(straightener *s, bool flat_feet) {
    const sinew_vec down = {0, -1, 0};
    bool bent = straighten_limb(s, SINEW_LEFT_UPPER_LEG, down, -1);
    sinew_quat *foot = turn_of(s, SINEW_LEFT_FOOT);
    if (flat_feet)
        *foot = SINEW_NO_TURN;
    double splay = roll_ahead(*foot, down, between(s, SINEW_LEFT_FOOT, SINEW_LEFT_TOES));
    for (int part = bent ? SINEW_LEFT_FOOT : SINEW_LEFT_UPPER_LEG; part <= SINEW_LEFT_FOOT; part++)
        roll(turn_of(s, part), down, splay);
    *turn_of(s, SINEW_LEFT_TOES) = *foot;
}

/* Toward the thumb's side. Zero with fewer than two fingers. */
static sinew_vec across_knuckles(const straightener *s) {
    int last = SINEW_LEFT_LITTLE_PROXIMAL;
    while (last > SINEW_LEFT_INDEX_PROXIMAL && bone_of(s, last) < 0)
        last -= SINEW_FINGER_PARTS;
    return between(s, last, SINEW_LEFT_INDEX_PROXIMAL);
}

static void straighten_arm(straightener *s) {
    sinew_vec out = outward(s);
    bool bent = straighten_limb(s, SINEW_LEFT_UPPER_ARM, out, 1);
    sinew_quat *hand = turn_of(s, SINEW_LEFT_HAND);
    *hand = swung(*hand, between(s, SINEW_LEFT_HAND, SINEW_LEFT_MIDDLE_PROXIMAL), out);
    double angle = roll_ahead(*hand, out, across_knuckles(s));
    int first = bent ? SINEW_LEFT_LOWER_ARM : SINEW_LEFT_UPPER_ARM;
    for (int part = fabs(angle) > most_wrist_roll ? first : SINEW_LEFT_HAND; part <= SINEW_LEFT_HAND; part++)
        roll(turn_of(s, part), out, angle);
}

static void straighten_fingers(straightener *s) {
    for (int first = SINEW_LEFT_THUMB_METACARPAL; first <= SINEW_LEFT_LITTLE_PROXIMAL; first += SINEW_FINGER_PARTS) {
        sinew_vec along = first == SINEW_LEFT_THUMB_METACARPAL ? sinew_vec_add(outward(s), SINEW_Z) : outward(s);
        sinew_quat turn = *turn_of(s, SINEW_LEFT_HAND);
        for (int part = first; part < first + SINEW_FINGER_PARTS; part++) {
            if (part + 1 < first + SINEW_FINGER_PARTS)
                turn = swung(turn, between(s, part, part + 1), along);
            *turn_of(s, part) = turn;
        }
    }
}

void sinew_physique_find_tee(sinew_physique *physique, const sinew_bone_frame *frames, sinew_quat upright,
                             bool flat_feet, sinew_arena *scratch) {
    const sinew_rig *rig = physique->rig;
    straightener s = {rig, frames, sinew_quat_undo(upright)};
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++)
        s.turns[part] = SINEW_NO_TURN;
    for (s.side = 0; s.side < 2; s.side++) {
        straighten_leg(&s, flat_feet);
        straighten_arm(&s);
        straighten_fingers(&s);
    }

    /* A bone with no role goes with the one above it. */
    const sinew_quat **turns = sinew_arena_alloc(scratch, (size_t)rig->bone_count, sizeof(const sinew_quat *));
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        if (rig->roles[part] >= 0)
            turns[rig->roles[part]] = &s.turns[part];
    }
    for (int bone = 0; bone < rig->bone_count; bone++) {
        int parent = rig->bones[bone].parent;
        if (!turns[bone])
            turns[bone] = parent < 0 ? &s.turns[SINEW_HIPS] : turns[parent];
        physique->tee[bone] =
            sinew_quat_unit(sinew_quat_mul(*turns[bone], sinew_quat_mul(s.stand, frames[bone].rotation)));
    }
}
