#include "server/solvers/stance.h"

static const double most_footing = 1e5;

/* 1 for a distance well under `scale`, and falling to 0 beyond it. */
static double nearness(double distance, double scale) {
    double square = distance * distance / (scale * scale);
    return 1 / (1 + square * square);
}

static bool is_foot(const sinew_stance_part *part) {
    return part->role == SINEW_STANCE_FOOT || part->role == SINEW_STANCE_PLANTED;
}

static sinew_vec wanted_move(const sinew_body_tree *tree, const sinew_stance_part *parts, int index) {
    return sinew_vec_sub(tree->effectors[index].position, parts[index].position);
}

/* The turn about the vertical that best takes the effectors to their goals, or with `unmoved` to where they are. Feet
 * tell most. With no feet to go by, hands are taken to be held in front, so that crossing them does not turn the body
 * round. */
static double fitted_yaw(const sinew_body_tree *tree, const sinew_stance_part *parts, bool footed, bool unmoved) {
    sinew_vec middle = {0};
    double count = 0;
    for (int i = 0; i < tree->effector_count; i++) {
        if (footed ? parts[i].role == SINEW_STANCE_FOOT : parts[i].role != SINEW_STANCE_PLANTED)
            middle = sinew_vec_lerp(middle, unmoved ? parts[i].position : tree->effectors[i].position, 1 / ++count);
    }
    double cosine = 0.05; /* so that effectors that say little leave the body as it faces */
    double sine = 0;
    for (int i = 0; i < tree->effector_count; i++) {
        if (parts[i].role == SINEW_STANCE_PLANTED)
            continue;
        double weight = is_foot(&parts[i]) ? 2 : 1;
        bool held_out = parts[i].role == SINEW_STANCE_OTHER && !footed;
        sinew_vec from = sinew_vec_across(sinew_vec_step(parts[i].position, tree->ahead, held_out ? 0.6 : 0), tree->up);
        sinew_vec to = sinew_vec_sub(unmoved ? parts[i].position : tree->effectors[i].position, middle);
        to = sinew_vec_at_most(sinew_vec_across(to, tree->up), 0.6);
        cosine += weight * sinew_vec_dot(from, to);
        sine += weight * sinew_vec_dot(tree->up, sinew_vec_cross(from, to));
    }
    return atan2(sine, cosine);
}

/* Neck and waist take up a small turn, and the whole body follows a large one. */
static double body_yaw(const sinew_body_tree *tree, const sinew_stance_part *parts, int leader, bool footed) {
    double yaw = fitted_yaw(tree, parts, footed, false) - fitted_yaw(tree, parts, footed, true);
    if (leader >= 0 && tree->effectors[leader].has_rotation) {
        sinew_quat turn = sinew_quat_mul(tree->effectors[leader].rotation, sinew_quat_undo(parts[leader].rotation));
        yaw = 2 * atan2(sinew_vec_dot(turn.v, tree->up), turn.w);
    }
    yaw = remainder(yaw, 2 * M_PI);
    return yaw - 0.8 * sin(yaw) * (footed ? 1 : nearness(yaw, 0.9));
}

/* How the body as a whole moves, about the incoming pelvis. */
typedef struct carriage {
    double yaw;
    sinew_vec shift;
} carriage;

/* The body leans after its leader at first, and stands under it once that has gone further. */
static carriage follow_leader(const sinew_body_tree *tree, const sinew_stance_part *parts, int leader) {
    carriage moved = {body_yaw(tree, parts, leader, false)};
    sinew_vec turned = sinew_quat_rotate(sinew_quat_about(tree->up, moved.yaw), parts[leader].position);
    sinew_vec way = sinew_vec_across(sinew_vec_sub(tree->effectors[leader].position, turned), tree->up);
    moved.shift = sinew_vec_scale(way, 1 - nearness(sinew_vec_length(way), 0.25));
    return moved;
}

/* It goes with the feet that move least, as those bear it. */
static carriage follow_feet(const sinew_body_tree *tree, const sinew_stance_part *parts, int leader, bool planted) {
    carriage moved = {planted ? 0 : body_yaw(tree, parts, leader, true)};
    sinew_quat turn = sinew_quat_about(tree->up, moved.yaw);
    double total = 0;
    for (int i = 0; i < tree->effector_count && !planted; i++) {
        if (parts[i].role != SINEW_STANCE_FOOT)
            continue;
        sinew_vec move = sinew_vec_sub(tree->effectors[i].position, sinew_quat_rotate(turn, parts[i].position));
        double weight = 1 / (sinew_vec_dot(move, move) + 0.01);
        total += weight;
        moved.shift = sinew_vec_lerp(moved.shift, move, weight / total);
    }
    return moved;
}

static int find_role(const sinew_body_tree *tree, const sinew_stance_part *parts, sinew_stance_role role) {
    for (int i = 0; i < tree->effector_count; i++) {
        if (parts[i].role == role)
            return i;
    }
    return -1;
}

/* A foot that is sent far from the body gives way to one that stands. */
static void weigh_feet(sinew_body_tree *tree, const sinew_stance_part *parts, carriage moved) {
    sinew_quat turn = sinew_quat_about(tree->up, moved.yaw);
    tree->standing = 0;
    for (int i = 0; i < tree->effector_count; i++) {
        sinew_body_effector *effector = &tree->effectors[i];
        const sinew_stance_part *part = &parts[i];
        sinew_vec carried = sinew_vec_add(sinew_quat_rotate(turn, part->position), moved.shift);
        double staying =
            part->role == SINEW_STANCE_FOOT ? nearness(sinew_vec_length(wanted_move(tree, parts, i)), 0.08) : 0;
        if (!effector->has_rotation || part->role == SINEW_STANCE_PLANTED)
            effector->rotation = sinew_quat_mul(sinew_quat_about(tree->up, (1 - staying) * moved.yaw), part->rotation);
        effector->levelling = part->role == SINEW_STANCE_LEADER ? 0.7 : 0;
        effector->footing = 1;
        if (!is_foot(part))
            continue;
        if (part->role == SINEW_STANCE_PLANTED)
            effector->position = carried;
        double stray = sinew_vec_distance(effector->position, carried);
        double lift = sinew_vec_dot(wanted_move(tree, parts, i), tree->up);
        effector->footing = 1 + most_footing * nearness(stray, 0.15);
        effector->levelling = nearness(lift, 0.2);
        tree->standing = fmax(tree->standing, nearness(stray, 0.2) * nearness(lift, 0.1));
    }
}

/* How high the highest goal is over the lowest foot's. */
static double stature(const sinew_body_tree *tree, const sinew_stance_part *parts) {
    double floor = INFINITY;
    double top = -INFINITY;
    for (int i = 0; i < tree->effector_count; i++) {
        double height = sinew_vec_dot(tree->effectors[i].position, tree->up);
        if (is_foot(&parts[i]))
            floor = fmin(floor, height);
        else
            top = fmax(top, height);
    }
    return isfinite(top - floor) ? fmax(top - floor, 0) : 1;
}

/* How far the upper body is asked to sink: as its leader is, or else as the goal that sinks least. */
static double drop_of(const sinew_body_tree *tree, const sinew_stance_part *parts, int leader) {
    double rise = -INFINITY;
    for (int i = 0; i < tree->effector_count; i++) {
        if (leader >= 0 ? i == leader : !is_foot(&parts[i]))
            rise = fmax(rise, sinew_vec_dot(sinew_vec_sub(wanted_move(tree, parts, i), tree->shift), tree->up));
    }
    return isfinite(rise) ? fmax(-rise, 0) : 0;
}

/* Gives a joint a turn in body space, as far as its range allows. */
static void turn_joint(sinew_body_tree *tree, int index, sinew_vec turn) {
    sinew_body_joint *joint = &tree->joints[index];
    const sinew_range *range = &tree->ranges[index];
    const sinew_body_frame *above = index == 0 ? &tree->above : &tree->joints[tree->parts[index].parent].frame;
    const sinew_vec *axes = above->axes;
    sinew_vec axis = {sinew_vec_dot(axes[0], turn), sinew_vec_dot(axes[1], turn), sinew_vec_dot(axes[2], turn)};
    double angle = copysign(sinew_vec_length(turn), sinew_vec_dot(axes[0], sinew_vec_cross(axes[1], axes[2])));
    if (angle == 0 || sinew_vec_length(axis) == 0)
        return;
    sinew_quat local = sinew_range_rotation(range, joint->angles);
    local = sinew_quat_mul(sinew_quat_about(sinew_vec_unit(axis), angle), local);
    joint->angles = sinew_range_clamp(range, sinew_range_measure(range, local));
}

static bool is_leg_top(const sinew_body_tree *tree, const sinew_stance_part *parts, int index) {
    for (int i = 0; i < tree->effector_count; i++) {
        int joint = tree->effectors[i].joint;
        while (is_foot(&parts[i]) && joint > index)
            joint = tree->parts[joint].parent;
        if (is_foot(&parts[i]) && joint == index)
            return true;
    }
    return false;
}

/* To get lower, people bow from the hips as they bend their knees, and their hips go back. */
static void crouch(sinew_body_tree *tree, const sinew_stance_part *parts, sinew_vec facing, int leader) {
    double drop = tanh(2.5 * drop_of(tree, parts, leader)) * tree->standing;
    sinew_vec bow = sinew_vec_scale(sinew_vec_cross(tree->up, facing), 0.7 * drop);
    turn_joint(tree, 0, bow);
    tree->joints[0].home = tree->joints[0].angles;
    sinew_body_tree_place(tree);
    for (int i = 1; i < tree->joint_count; i++) {
        if (tree->parts[i].parent == 0 && is_leg_top(tree, parts, i))
            turn_joint(tree, i, sinew_vec_scale(bow, -1));
    }
}

void sinew_stance_take(sinew_body_tree *tree, const sinew_stance_part *parts) {
    int leader = find_role(tree, parts, SINEW_STANCE_LEADER);
    bool planted = find_role(tree, parts, SINEW_STANCE_PLANTED) >= 0;
    bool footed = find_role(tree, parts, SINEW_STANCE_FOOT) >= 0;
    bool carried = isfinite(tree->shift_stiffness);
    carriage moved = {0};
    if (carried && footed)
        moved = follow_feet(tree, parts, leader, planted);
    else if (carried && planted && leader >= 0)
        moved = follow_leader(tree, parts, leader);
    weigh_feet(tree, parts, moved);
    /* With every goal near the floor, it lies. */
    tree->standing *= 1 - nearness(stature(tree, parts), 0.35);

    tree->shift = tree->home_shift = moved.shift;
    turn_joint(tree, 0, sinew_vec_scale(tree->up, moved.yaw));
    tree->joints[0].home = tree->joints[0].angles;

    if (leader < 0 || tree->effectors[leader].joint != 0)
        crouch(tree, parts, sinew_quat_rotate(sinew_quat_about(tree->up, moved.yaw), tree->ahead), leader);
    sinew_body_tree_place(tree);
}

/* Leaves in each joint's `strain` the largest miss of an effector below it, and in `force` that of its own. */
static void note_misses(sinew_body_tree *tree) {
    for (int i = 0; i < tree->joint_count; i++)
        tree->joints[i].force = tree->joints[i].strain = 0;
    for (int i = 0; i < tree->effector_count; i++) {
        sinew_body_joint *joint = &tree->joints[tree->effectors[i].joint];
        joint->force = fmax(joint->force, sinew_vec_distance(joint->frame.origin, tree->effectors[i].position));
    }
    for (int i = tree->joint_count - 1; i > 0; i--) {
        sinew_body_joint *parent = &tree->joints[tree->parts[i].parent];
        parent->strain = fmax(parent->strain, fmax(tree->joints[i].strain, tree->joints[i].force));
    }
}

void sinew_stance_unlock(sinew_body_tree *tree) {
    double need = fmin(sinew_body_tree_miss(tree) / 0.1, 1);
    note_misses(tree);
    for (int i = 0; i < tree->joint_count && need > 0; i++) {
        sinew_body_joint *joint = &tree->joints[i];
        const sinew_range *range = &tree->ranges[i];
        if (range->type == SINEW_LIMIT_HINGE) {
            double *angle = &joint->angles.twist;
            *angle += need * (sinew_range_off_ends(range, *angle) - *angle);
        } else if (range->type == SINEW_LIMIT_CONE && joint->carries) {
            sinew_angles middle = {(range->min + range->max) / 2, {range->middle[0], range->middle[1]}};
            double share = 0.8 * (1 - nearness(joint->strain, 0.5)) / joint->stiffness;
            joint->angles = sinew_angles_step(joint->angles, sinew_angles_step(middle, joint->angles, -1), share);
        }
    }
    sinew_body_tree_place(tree);
}

void sinew_stance_level(sinew_body_tree *tree) {
    for (int i = 0; i < tree->effector_count; i++) {
        const sinew_body_effector *effector = &tree->effectors[i];
        const sinew_body_joint *joint = &tree->joints[effector->joint];
        if (effector->has_rotation || joint->carries || effector->levelling == 0)
            continue;
        sinew_vec turn = sinew_quat_offset(sinew_body_frame_rotation(&joint->frame), effector->rotation);
        /* It lets go toward a half turn, where the way back flips. */
        turn_joint(tree, effector->joint,
                   sinew_vec_scale(turn, effector->levelling * nearness(sinew_vec_length(turn), 2)));
    }
}
