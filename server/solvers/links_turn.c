/* The ways in which a chain's links are turned. */
#include "server/solvers/links.h"

void sinew_links_find_tip(sinew_links *links) {
    glm_vec3_copy(links->locals[links->count].translation, links->tip);
    for (int i = links->count - 1; i >= 0; i--) {
        sinew_transform_vector(&links->locals[i], links->tip, links->tip);
        glm_vec3_add(links->tip, links->locals[i].translation, links->tip);
    }
}

/* The angle in the range that is nearest to `angle`, going either way round. */
static sinew_quat hinged_at(const sinew_range *range, double angle) {
    double middle = (range->min + range->max) / 2;
    sinew_angles angles = {middle + remainder(angle - middle, 2 * M_PI)};
    return sinew_range_rotation(range, sinew_range_clamp(range, angles));
}

static sinew_vec carried(sinew_quat before, sinew_quat after, sinew_vec from) {
    return sinew_quat_rotate(sinew_quat_mul(after, sinew_quat_undo(before)), from);
}

/* With the twist at an end of its range, the shortest turn is of no use, and the swing has to do it alone. */
static sinew_quat swung_alone(const sinew_range *range, double twist, sinew_quat before, sinew_vec from, sinew_vec to) {
    sinew_quat inward = sinew_quat_undo(range->outer);
    sinew_vec unswung = carried(before, sinew_range_rotation(range, (sinew_angles){twist}), from);
    sinew_vec a = sinew_vec_unit(sinew_quat_rotate(inward, unswung));
    sinew_vec b = sinew_vec_unit(sinew_quat_rotate(inward, to));
    sinew_vec axis = sinew_vec_unit(sinew_vec_cross(SINEW_X, sinew_vec_sub(b, a)));
    sinew_vec swing = sinew_vec_scale(axis, sinew_vec_angle_about(axis, a, b));
    return sinew_range_rotation(range, sinew_range_clamp(range, (sinew_angles){twist, {swing.y, swing.z}}));
}

/* A cone's twist is turned after its swing, so that a bone whose swing is at its edge can still roll what hangs from it
 * toward the goal. */
static sinew_quat aimed_within(const sinew_range *range, sinew_quat before, sinew_vec from, sinew_vec to) {
    sinew_quat rotation = before;
    if (sinew_range_swings(range))
        rotation = sinew_range_hold(range, sinew_quat_mul(sinew_quat_between(from, to), before));
    sinew_vec now = carried(before, rotation, from);
    sinew_angles angles = sinew_range_measure(range, rotation);
    sinew_vec axis = sinew_range_twist_axis(range, angles);
    if (range->type != SINEW_LIMIT_CONE)
        return hinged_at(range, angles.twist + sinew_vec_angle_about(axis, now, to));

    /* A tip that is nearly on the axis gains nothing from a roll, and must not ask for a large one. */
    double sine = sinew_vec_dot(axis, sinew_vec_cross(now, to));
    double cosine = sinew_vec_dot(sinew_vec_across(now, axis), to);
    angles.twist += atan2(sine, fabs(cosine) + 0.1 * sinew_vec_length(now) * sinew_vec_length(to));
    angles = sinew_range_clamp(range, angles);
    rotation = sinew_range_rotation(range, angles);
    if (angles.twist > range->min + 1e-6 && angles.twist < range->max - 1e-6)
        return rotation;
    sinew_quat swung = swung_alone(range, angles.twist, before, from, to);
    bool nearer = sinew_vec_dot(carried(before, swung, from), to) > sinew_vec_dot(carried(before, rotation, from), to);
    return nearer ? swung : rotation;
}

void sinew_links_aim(sinew_links *links, int index, vec3 from, vec3 to, versor turn) {
    sinew_transform *local = &links->locals[index];
    if (!links->ranges || links->ranges[index].type == SINEW_LIMIT_FREE) {
        sinew_rotation_between(from, to, turn);
        sinew_transform_turn(local, turn);
        return;
    }
    sinew_quat before = sinew_quat_of_floats(local->rotation);
    sinew_quat after = aimed_within(&links->ranges[index], before, sinew_vec_of_floats(from), sinew_vec_of_floats(to));
    sinew_quat_store_floats(after, local->rotation);
    sinew_quat_store_floats(sinew_quat_mul(after, sinew_quat_undo(before)), turn);
}

static float descend(sinew_links *links, bool hinges_held) {
    /* A bone turns only after those below it, so the goal stays where this finds it for each. */
    vec3 *goals = links->points;
    glm_vec3_copy(links->goal, goals[0]);
    for (int i = 1; i < links->count; i++) {
        glm_vec3_sub(goals[i - 1], links->locals[i - 1].translation, goals[i]);
        sinew_transform_vector_back(&links->locals[i - 1], goals[i], goals[i]);
    }

    float largest = 0;
    glm_vec3_copy(links->locals[links->count].translation, links->tip);
    for (int i = links->count - 1; i >= 0; i--) {
        sinew_transform *local = &links->locals[i];
        vec3 to_tip;
        vec3 to_goal;
        versor turn = GLM_QUAT_IDENTITY_INIT;
        sinew_transform_vector(local, links->tip, to_tip);
        glm_vec3_sub(goals[i], local->translation, to_goal);
        if (!hinges_held || i == 0 || links->ranges[i].type != SINEW_LIMIT_HINGE)
            sinew_links_aim(links, i, to_tip, to_goal, turn);
        glm_quat_rotatev(turn, to_tip, links->tip);
        glm_vec3_add(links->tip, local->translation, links->tip);
        largest = fmaxf(largest, glm_vec3_norm(turn));
    }
    return largest;
}

float sinew_links_descend(sinew_links *links) {
    return descend(links, false);
}

/* `root` and `tip` start at the hinge, in its parent's space. Changes the distance between them by `factor`, by the law
 * of cosines, as far as the hinge allows. */
static void fold_hinge(sinew_transform *local, const sinew_range *range, sinew_vec root, sinew_vec tip, double factor) {
    sinew_vec axis = sinew_range_twist_axis(range, (sinew_angles){0});
    sinew_vec a = sinew_vec_across(root, axis);
    sinew_vec b = sinew_vec_across(tip, axis);
    double product = 2 * sinew_vec_length(a) * sinew_vec_length(b);
    double distance = sinew_vec_distance(root, tip);
    if (product <= 1e-3 * distance * distance)
        return;
    double bend = sinew_vec_angle_about(axis, sinew_vec_scale(a, -1), b);
    double cosine = cos(bend) + distance * distance * (factor * factor - 1) / product;
    double wanted = acos(sinew_clamp(cosine, -1, 1));

    double angle = sinew_range_measure(range, sinew_quat_of_floats(local->rotation)).twist;
    double straight = angle - bend;
    /* It stays on its side of straight, unless that has far too little room. */
    double room = bend < 0 ? straight - range->min : range->max - straight;
    double side = wanted < 2 * room ? bend : (range->min + range->max) / 2 - straight;
    sinew_angles folded = sinew_range_clamp(range, (sinew_angles){straight + copysign(wanted, side)});
    sinew_quat_store_floats(sinew_range_rotation(range, folded), local->rotation);
}

void sinew_links_fold_hinges(sinew_links *links) {
    int hinges = 0;
    vec3 *roots = links->points; /* the root, as each link's joint sees it in its parent's space */
    glm_vec3_zero(roots[0]);
    for (int i = 1; i < links->count; i++) {
        hinges += links->ranges[i].type == SINEW_LIMIT_HINGE;
        sinew_transform_vector_back(&links->locals[i - 1], roots[i - 1], roots[i]);
        glm_vec3_sub(roots[i], links->locals[i].translation, roots[i]);
    }
    if (hinges == 0)
        return;
    float *origin = links->locals[0].translation;
    double factor = glm_vec3_distance(origin, links->goal) / fmax(glm_vec3_distance(origin, links->tip), 1e-30);

    vec3 tip;
    glm_vec3_copy(links->locals[links->count].translation, tip);
    for (int i = links->count - 1; i > 0; i--) {
        vec3 to_tip;
        sinew_transform_vector(&links->locals[i], tip, to_tip);
        if (links->ranges[i].type == SINEW_LIMIT_HINGE) {
            double before = glm_vec3_distance(roots[i], to_tip);
            fold_hinge(&links->locals[i], &links->ranges[i], sinew_vec_of_floats(roots[i]), sinew_vec_of_floats(to_tip),
                       pow(factor, 1.0 / hinges--));
            sinew_transform_vector(&links->locals[i], tip, to_tip);
            factor *= before / fmax(glm_vec3_distance(roots[i], to_tip), 1e-30);
        }
        glm_vec3_add(to_tip, links->locals[i].translation, tip);
    }
    descend(links, true);
}

static void bend(sinew_links *links, int index, float angle) {
    sinew_transform *local = &links->locals[index];
    vec3 along;
    vec3 across;
    versor turn;
    sinew_transform_vector(local, local[1].translation, along);
    if (sinew_normalise(along) == 0)
        return;
    sinew_perpendicular(along, across);
    glm_quatv(turn, angle, across);
    sinew_transform_turn(local, turn);
    if (links->ranges) {
        sinew_quat held = sinew_range_hold(&links->ranges[index], sinew_quat_of_floats(local->rotation));
        sinew_quat_store_floats(held, local->rotation);
    }
}

/* The link before it bends too, so that the joint between them leaves the line. */
static void kink(sinew_links *links, int index, float angle) {
    bend(links, index, angle);
    bend(links, index - 1, -angle / 8);
}

/* The first link that is folded flat back on the one before, or 0. */
static int find_fold(const sinew_links *links) {
    for (int i = 1; i < links->count; i++) {
        vec3 along;
        sinew_transform_vector(&links->locals[i], links->locals[i + 1].translation, along);
        if (sinew_angle_between(links->locals[i].translation, along) > 3.1F)
            return i;
    }
    return 0;
}

void sinew_links_kink(sinew_links *links) {
    float to_tip = glm_vec3_distance(links->locals[0].translation, links->tip);
    float to_goal = glm_vec3_distance(links->locals[0].translation, links->goal);
    int fold = find_fold(links);
    if (links->count > 1 && to_goal <= 0.999F * to_tip && to_tip > 0)
        kink(links, links->count / 2, 2 * acosf(to_goal / to_tip));
    else if (fold > 0 && to_goal > to_tip)
        kink(links, fold, 1);
}
