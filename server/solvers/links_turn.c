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

/* A cone's twist is turned after its swing, so that a bone whose swing is at its edge can still roll what hangs from it
 * toward the goal. */
static sinew_quat aimed_within(const sinew_range *range, sinew_quat before, sinew_vec from, sinew_vec to) {
    sinew_quat rotation = before;
    if (sinew_range_swings(range))
        rotation = sinew_range_hold(range, sinew_quat_mul(sinew_quat_between(from, to), before));
    sinew_vec now = sinew_quat_rotate(sinew_quat_mul(rotation, sinew_quat_undo(before)), from);
    sinew_angles angles = sinew_range_measure(range, rotation);
    sinew_vec axis = sinew_range_twist_axis(range, angles);
    if (range->type != SINEW_LIMIT_CONE)
        return hinged_at(range, angles.twist + sinew_vec_angle_about(axis, now, to));

    /* A tip that is nearly on the axis gains nothing from a roll, and must not ask for a large one. */
    double sine = sinew_vec_dot(axis, sinew_vec_cross(now, to));
    double cosine = sinew_vec_dot(sinew_vec_across(now, axis), to);
    angles.twist += atan2(sine, fabs(cosine) + 0.1 * sinew_vec_length(now) * sinew_vec_length(to));
    return sinew_range_rotation(range, sinew_range_clamp(range, angles));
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

float sinew_links_descend(sinew_links *links) {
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
        versor turn;
        sinew_transform_vector(local, links->tip, to_tip);
        glm_vec3_sub(goals[i], local->translation, to_goal);
        sinew_links_aim(links, i, to_tip, to_goal, turn);
        glm_quat_rotatev(turn, to_tip, links->tip);
        glm_vec3_add(links->tip, local->translation, links->tip);
        largest = fmaxf(largest, glm_vec3_norm(turn));
    }
    return largest;
}

/* `root` and `tip` start at the hinge, in its parent's space. Changes the distance between them by `factor`, by the law
 * of cosines, on the side of straight to which the hinge folds. */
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
    bool folds_both_ways = range->min < straight - wanted && straight + wanted < range->max;
    double side = folds_both_ways ? bend : (range->min + range->max) / 2 - straight;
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
    sinew_links_find_tip(links);
}

void sinew_links_kink(sinew_links *links) {
    float to_tip = glm_vec3_distance(links->locals[0].translation, links->tip);
    float to_goal = glm_vec3_distance(links->locals[0].translation, links->goal);
    if (links->count < 2 || to_goal > 0.999F * to_tip)
        return;
    sinew_transform *middle = &links->locals[links->count / 2];
    vec3 along;
    vec3 across;
    versor kink;
    sinew_transform_vector(middle, middle[1].translation, along);
    if (sinew_normalise(along) == 0)
        return;
    sinew_perpendicular(along, across);
    glm_quatv(kink, 2 * acosf(to_goal / to_tip), across);
    sinew_transform_turn(middle, kink);
    if (links->ranges) {
        sinew_quat held = sinew_range_hold(&links->ranges[links->count / 2], sinew_quat_of_floats(middle->rotation));
        sinew_quat_store_floats(held, middle->rotation);
    }
}
