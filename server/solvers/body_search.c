/* Damped least squares on a body tree.
 *
 * A joint's damping grows with the pull that is left on it, times that pull's leverage. That is the size of the term
 * that a linear model leaves out, so steps are safe when a goal is far off and Newton's when it is near. No step is
 * tried and taken back, so the answer changes smoothly with the goals.
 *
 * Springs draw the joints home, so that a body that cannot reach does not throw itself flat. They grow with the miss
 * and vanish faster than it does, so they cost a goal that is within reach no accuracy. */
#include <string.h>

#include "server/solvers/body_tree.h"

static const double met = 1e-5;
static const double turn_length = 0.2;  /* the distance that a radian counts as */
static const double full_pull = 0.5;    /* beyond this distance a goal pulls hardly any harder */
static const double far_miss = 0.1;     /* and beyond this one the springs are at full strength */
static const double caution = 0.3;      /* damping, for each unit of pull and leverage */
static const double longest_step = 0.7; /* radians */
static const double sink_spring = 1.5;
static const double sway_spring = 7;

static sinew_vec miss_of(const sinew_body_tree *tree, const sinew_body_effector *effector) {
    return sinew_vec_sub(effector->position, tree->joints[effector->joint].frame.origin);
}

static sinew_vec turn_left(const sinew_body_tree *tree, const sinew_body_effector *effector) {
    return sinew_quat_offset(sinew_body_frame_rotation(&tree->joints[effector->joint].frame), effector->rotation);
}

double sinew_body_tree_miss(const sinew_body_tree *tree) {
    double largest = 0;
    for (int i = 0; i < tree->effector_count; i++) {
        const sinew_body_effector *effector = &tree->effectors[i];
        largest = fmax(largest, sinew_vec_length(miss_of(tree, effector)));
        if (effector->has_rotation)
            largest = fmax(largest, turn_length * sinew_vec_length(turn_left(tree, effector)));
    }
    return largest <= met ? 0 : largest;
}

static void wish_to_turn(sinew_body_tree *tree, const sinew_body_effector *effector, double weight) {
    sinew_body_joint *joint = &tree->joints[effector->joint];
    sinew_vec turn = turn_left(tree, effector);
    sinew_wish_to_turn(&tree->parts[effector->joint].own, turn, weight);
    joint->strain += weight * sinew_vec_length(turn);
    joint->turns = true;
}

/* Against a goal that is out of reach, soles stay on the floor. Like the springs, this fades as all goals are met. */
static void hold_soles(sinew_body_tree *tree) {
    double far_force = 0;
    for (int i = 0; i < tree->joint_count; i++)
        far_force += tree->joints[i].far_force;
    for (int i = 0; i < tree->effector_count; i++) {
        const sinew_body_effector *effector = &tree->effectors[i];
        double weight = far_force * tree->standing * effector->levelling;
        if (effector->footing > 1 && weight > 0)
            wish_to_turn(tree, effector, weight);
    }
}

/* All goals start out equal, so that none freezes the body before the others have moved it. Toward the end, feet come
 * to outweigh the rest, and positions to outweigh rotations. */
static void add_wishes(sinew_body_tree *tree, const sinew_body_effector *effector, double progress) {
    sinew_body_joint *joint = &tree->joints[effector->joint];
    sinew_wishes *wishes = &tree->parts[effector->joint].own;
    double late = progress * progress;
    double weight = effector->weight * pow(effector->footing, 0.15 + 0.85 * late);

    sinew_vec miss = miss_of(tree, effector);
    double distance = sinew_vec_length(miss);
    double hold = weight / hypot(1, distance / full_pull);
    sinew_wish_to_move(wishes, joint->frame.origin, miss, hold);
    joint->force += hold * distance;
    double far = hold * distance / (distance + far_miss);
    joint->far_force += far * distance;
    joint->far_pull = sinew_vec_step(joint->far_pull, miss, far);

    if (effector->has_rotation)
        wish_to_turn(tree, effector, sqrt(weight * effector->weight) * turn_length * turn_length * pow(0.003, late));
}

static void gather_pulls(sinew_body_tree *tree, double progress) {
    for (int i = 0; i < tree->joint_count; i++) {
        sinew_body_joint *joint = &tree->joints[i];
        joint->turns = false;
        joint->far_pull = (sinew_vec){0};
        joint->force = joint->strain = joint->far_force = joint->far_strain = 0;
        memset(&tree->parts[i].own, 0, sizeof tree->parts[i].own);
    }
    for (int i = 0; i < tree->effector_count; i++)
        add_wishes(tree, &tree->effectors[i], progress);
    hold_soles(tree);

    /* Elbows are drawn down while the arms find their way, and left to the goals after that. */
    sinew_vec down = sinew_vec_scale(tree->up, -1);
    double sag = 0.2 * fmax(1 - 3 * progress, 0);
    for (int i = tree->joint_count - 1; i > 0; i--) {
        const sinew_body_joint *joint = &tree->joints[i];
        if (joint->hangs)
            sinew_wish_to_move(&tree->parts[i].own, joint->frame.origin, down, sag * joint->far_force);
        sinew_body_joint *parent = &tree->joints[tree->parts[i].parent];
        double length = sinew_vec_distance(parent->frame.origin, joint->frame.origin);
        parent->turns = true;
        parent->force += joint->force;
        parent->far_force += joint->far_force;
        parent->far_pull = sinew_vec_add(parent->far_pull, joint->far_pull);
        parent->strain += joint->strain + joint->force * length;
        parent->far_strain += joint->far_strain + joint->far_force * length;
    }
}

/* `away` is how far the freedom is from home. */
static sinew_freedom resist(sinew_freedom freedom, double damping, double spring, double away) {
    freedom.damping = damping + spring;
    freedom.wish = -away * spring / freedom.damping;
    freedom.low = -INFINITY;
    freedom.high = INFINITY;
    return freedom;
}

/* The axis in body space of a turn in the parent's own space. A mirror reverses it. */
static sinew_vec axis_of(const sinew_body_frame *above, sinew_vec v) {
    const sinew_vec *axes = above->axes;
    sinew_vec axis = sinew_vec_scale(sinew_vec_cross(axes[1], axes[2]), v.x);
    axis = sinew_vec_step(axis, sinew_vec_cross(axes[2], axes[0]), v.y);
    axis = sinew_vec_step(axis, sinew_vec_cross(axes[0], axes[1]), v.z);
    return sinew_vec_scale(sinew_vec_unit(axis), sinew_vec_length(v));
}

/* The turn that a small change of a rotation vector makes. */
static sinew_vec turn_by(sinew_vec swing, double angle, sinew_vec change) {
    if (angle < 1e-6)
        return change;
    sinew_vec once = sinew_vec_cross(swing, change);
    sinew_vec turn = sinew_vec_step(change, once, (1 - cos(angle)) / (angle * angle));
    return sinew_vec_step(turn, sinew_vec_cross(swing, once), (angle - sin(angle)) / (angle * angle * angle));
}

/* Two freedoms, outward from the middle of the ellipse and around it, so that only the first meets its edge. */
static void add_swings(sinew_body_tree *tree, int index, const sinew_body_frame *above, double damping, double spring) {
    sinew_body_joint *joint = &tree->joints[index];
    sinew_fit_part *part = &tree->parts[index];
    const sinew_range *range = &tree->ranges[index];
    double place[2];
    double home[2];
    double out = sinew_range_place(range, joint->angles, place);
    double widest = fmax(range->radii[0], range->radii[1]);
    double outward[2] = {out > 0 ? place[0] / out : 1, out > 0 ? place[1] / out : 0};
    sinew_range_place(range, joint->home, home);

    sinew_vec swing = {0, joint->angles.swing[0], joint->angles.swing[1]};
    for (int k = 0; k < 2; k++) {
        double way[2] = {k == 0 ? outward[0] : -outward[1], k == 0 ? outward[1] : outward[0]};
        double away = widest * (way[0] * (place[0] - home[0]) + way[1] * (place[1] - home[1]));
        for (int i = 0; i < 2; i++)
            joint->steps[k][i] = way[i] * range->radii[i] / widest;
        sinew_vec turn =
            turn_by(swing, sinew_vec_length(swing), (sinew_vec){0, joint->steps[k][0], joint->steps[k][1]});
        sinew_freedom freedom =
            sinew_freedom_to_turn(axis_of(above, sinew_quat_rotate(range->outer, turn)), joint->frame.origin);
        joint->freedoms[part->freedom_count++] = resist(freedom, damping, spring, away);
    }
    joint->freedoms[part->freedom_count - 2].high = widest * fmax(1 - out, 0);
}

/* A hinge that is pushed along its line buckles, which to first order it cannot tell. Returns the step that it should
 * wish for. */
static double buckling(const sinew_body_tree *tree, int index) {
    const sinew_body_joint *joint = &tree->joints[index];
    const sinew_range *range = &tree->ranges[index];
    if (range->type != SINEW_LIMIT_HINGE || index == 0 || joint->force == 0)
        return 0;
    sinew_vec line = sinew_vec_sub(joint->frame.origin, tree->joints[tree->parts[index].parent].frame.origin);
    double push = fmax(-sinew_vec_dot(joint->far_pull, sinew_vec_unit(line)), 0) / joint->force;
    return 3 * push * (sinew_range_off_ends(range, joint->angles.twist) - joint->angles.twist);
}

static void add_turns(sinew_body_tree *tree, int index, double least) {
    sinew_body_joint *joint = &tree->joints[index];
    sinew_fit_part *part = &tree->parts[index];
    const sinew_range *range = &tree->ranges[index];
    const sinew_body_frame *above = index == 0 ? &tree->above : &tree->joints[part->parent].frame;
    double damping = joint->stiffness * (caution * joint->strain + least);
    double spring = joint->spring * joint->far_strain * (0.1 + 0.9 * tree->standing);
    if (sinew_range_swings(range))
        add_swings(tree, index, above, damping, spring);

    sinew_vec axis = axis_of(above, sinew_range_twist_axis(range, joint->angles));
    sinew_freedom twist = resist(sinew_freedom_to_turn(axis, joint->frame.origin), damping, spring,
                                 joint->angles.twist - joint->home.twist);
    twist.wish += buckling(tree, index);
    if (!sinew_range_goes_round(range)) {
        /* A limb that locked straight could not tell later that bending would shorten it. */
        double most = range->type == SINEW_LIMIT_HINGE ? 0.6 : 1;
        twist.low = most * fmin(range->min - joint->angles.twist, 0);
        twist.high = most * fmax(range->max - joint->angles.twist, 0);
    }
    joint->freedoms[part->freedom_count++] = twist;
}

static sinew_vec shift_direction(const sinew_freedom *freedom) {
    return sinew_vec_of(&freedom->motion[3]);
}

/* A standing body sinks more readily than it sways, as it has to stay over its feet. */
static void add_shifts(sinew_body_tree *tree, double least) {
    sinew_body_joint *pelvis = &tree->joints[0];
    sinew_vec level = sinew_vec_perpendicular(tree->up);
    const sinew_vec directions[] = {tree->up, level, sinew_vec_cross(tree->up, level)};
    for (int i = 0; i < 3; i++) {
        double damping = tree->shift_stiffness * (caution * pelvis->force + least);
        double spring = (i == 0 ? sink_spring : sway_spring) * tree->standing * pelvis->far_force;
        double away = sinew_vec_dot(directions[i], sinew_vec_sub(tree->shift, tree->home_shift));
        pelvis->freedoms[i] = resist(sinew_freedom_to_shift(directions[i]), damping, spring, away);
    }
    tree->parts[0].freedom_count = 3;
}

static bool can_turn(const sinew_body_tree *tree, int index) {
    return tree->joints[index].turns && tree->ranges[index].type != SINEW_LIMIT_FIXED;
}

static void take_steps(sinew_body_tree *tree) {
    double largest = 0;
    for (int i = 0; i < tree->joint_count; i++) {
        for (int k = 0; k < tree->parts[i].freedom_count && can_turn(tree, i); k++)
            largest = fmax(largest, fabs(tree->joints[i].freedoms[k].step));
    }
    double share = largest > longest_step ? longest_step / largest : 1;

    for (int i = 0; i < tree->joint_count; i++) {
        sinew_body_joint *joint = &tree->joints[i];
        const sinew_freedom *freedom = joint->freedoms;
        for (int k = 0; k < 3 && i == 0 && isfinite(tree->shift_stiffness); k++, freedom++)
            tree->shift = sinew_vec_step(tree->shift, shift_direction(freedom), share * freedom->step);
        if (!can_turn(tree, i))
            continue;
        for (int k = 0; k < 2 && sinew_range_swings(&tree->ranges[i]); k++, freedom++) {
            sinew_angles way = {0, {joint->steps[k][0], joint->steps[k][1]}};
            joint->angles = sinew_angles_step(joint->angles, way, share * freedom->step);
        }
        joint->angles.twist += share * freedom->step;
        joint->angles = sinew_range_clamp(&tree->ranges[i], joint->angles);
    }
}

void sinew_body_tree_search(sinew_body_tree *tree, int iterations, double begun) {
    for (int done = 0; done < iterations && sinew_body_tree_miss(tree) > 0; done++) {
        double progress = begun + (1 - begun) * (done + 1) / iterations;
        gather_pulls(tree, progress);
        /* A limb that is on its goal still feels the others' pull, or it would swing about freely. That
         * grows toward the end, so that a search that cannot meet every goal comes to rest. */
        double least = (0.02 + 0.3 * progress * progress * progress) * tree->joints[0].force + 1e-9;
        for (int i = 0; i < tree->joint_count; i++) {
            tree->parts[i].freedom_count = 0;
            if (i == 0 && isfinite(tree->shift_stiffness))
                add_shifts(tree, least);
            if (can_turn(tree, i))
                add_turns(tree, i, least);
        }
        sinew_tree_fit(tree->parts, tree->joint_count);
        take_steps(tree);
        sinew_body_tree_place(tree);
    }
}
