/* Moves a whole body so that any number of its bones meet their targets. */
#include <string.h>

#include "server/solvers/body.h"
#include "server/solvers/body_plan.h"
#include "server/solvers/chain.h"
#include "server/solvers/glide.h"

/* The state. Each array of angles is as sinew_body_tree_added gives it. */
typedef struct memory {
    double *echo;
    sinew_angles *shown;
    sinew_angles *route; /* on its way to the search's answer, if that has jumped */
    sinew_glide_goal *goals;
} memory;

static memory memory_in(const sinew_body_tree *tree, double *state) {
    sinew_angles *shown = (sinew_angles *)(state + 1);
    int rows = tree->joint_count + 1;
    return (memory){state, shown, shown + rows, (sinew_glide_goal *)(shown + 2 * rows)};
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    sinew_full_body_params *params = values;
    if (!sinew_body_plan_make(params, binding, err))
        return -1;
    const sinew_body_tree *tree = &params->plan->tree;
    size_t size = 2 * sizeof(sinew_angles) * (size_t)(tree->joint_count + 1) +
                  sizeof(sinew_glide_goal) * (size_t)tree->effector_count;
    return 1 + (int)(size / sizeof(double));
}

static int target_bone(const void *values, const sinew_ref *target) {
    const sinew_effector_params *effector = ((const sinew_full_body_params *)values)->effectors.items;
    while (&effector->target != target)
        effector++;
    return effector->bone.index;
}

/* Angles are counted from the middle of a limit's frame, so they mean something else without it. */
static bool must_restart(const void *before, const void *after) {
    const sinew_body_tree *old = &((const sinew_full_body_params *)before)->plan->tree;
    const sinew_body_tree *new = &((const sinew_full_body_params *)after)->plan->tree;
    bool same = old->joint_count == new->joint_count;
    for (int i = 0; same && i < old->joint_count; i++)
        same = old->joints[i].bone == new->joints[i].bone && old->joints[i].limit == new->joints[i].limit;
    return !same;
}

static void aim_effector(sinew_body_plan *plan, int index, const sinew_solve *with) {
    const sinew_body_tree *tree = &plan->tree;
    const sinew_effector_params *source = plan->sources[index];
    const sinew_stance_part *incoming = &plan->stance[index];
    const sinew_goal *goal = with->goals[source->target.index];
    sinew_body_effector *effector = &tree->effectors[index];
    double model[4];
    sinew_placement_point_in(with->placement, goal->position, model);
    sinew_vec position = sinew_vec_scale(sinew_vec_sub(sinew_vec_of(model), tree->origin), 1 / tree->size);
    effector->position = sinew_vec_lerp(incoming->position, position, source->share);
    effector->has_rotation = goal->has_rotation;
    if (goal->has_rotation) {
        sinew_placement_rotation_in(with->placement, goal->rotation, model);
        effector->rotation = sinew_quat_slerp(incoming->rotation, sinew_quat_of(model), source->share);
    }
}

/* Returns how far the furthest goal has moved since the last tick. */
static double aim_effectors(sinew_body_plan *plan, const memory *last, const sinew_solve *with) {
    double motion = 0;
    for (int i = 0; i < plan->tree.effector_count; i++) {
        sinew_body_effector *effector = &plan->tree.effectors[i];
        sinew_stance_part *incoming = &plan->stance[i];
        const sinew_body_frame *frame = &plan->tree.joints[effector->joint].frame;
        effector->position = incoming->position = frame->origin;
        effector->rotation = incoming->rotation = sinew_body_frame_rotation(frame);
        effector->has_rotation = true;
        if (plan->sources[i])
            aim_effector(plan, i, with);
        sinew_glide_goal now = {sinew_vec_sub(effector->position, incoming->position),
                                sinew_quat_mul(effector->rotation, sinew_quat_undo(incoming->rotation))};
        motion = fmax(motion, sinew_glide_note(&last->goals[i], now));
    }
    return motion;
}

/* While goals move, a warm start leans toward the cold one. Otherwise it would keep every odd shape, and follow a slow
 * target far past where the springs hold a body back. */
static void start_warm(sinew_body_plan *plan, const sinew_angles *last, double motion) {
    sinew_body_tree *tree = &plan->tree;
    sinew_body_tree_added(tree, plan->added);
    double kept = 1 - fmin(fmin(500 * motion, 0.35) + 2 * motion, 1);
    for (int i = 0; i <= tree->joint_count; i++) {
        sinew_angles way = sinew_angles_step(last[i], plan->added[i], -1);
        way.twist = sinew_range_goes_round(&tree->ranges[i]) ? remainder(way.twist, 2 * M_PI) : way.twist;
        plan->added[i] = sinew_angles_step(plan->added[i], way, kept);
    }
    sinew_body_tree_set_added(tree, plan->added);
}

/* Leaves its answer in the plan's `added`. */
static void search(sinew_body_plan *plan, int iterations, double begun) {
    sinew_body_tree_search(&plan->tree, iterations, begun);
    sinew_stance_level(&plan->tree);
    sinew_body_tree_added(&plan->tree, plan->added);
}

/* A search that brings goals that stand still no nearer is dropped, or the body would creep on for ever. */
static void search_warm(sinew_body_plan *plan, int iterations, const sinew_angles *last, double motion) {
    start_warm(plan, last, motion);
    double before = sinew_body_tree_miss(&plan->tree);
    search(plan, iterations, 0);
    if (motion < 1e-6 && sinew_body_tree_miss(&plan->tree) > 0.999 * before)
        memcpy(plan->added, last, (size_t)(plan->tree.joint_count + 1) * sizeof *last);
}

/* An arm with nothing to do hangs, and does not stick out as the trunk bends. `before` is its incoming rotation. */
static void let_hang(const sinew_body_plan *plan, sinew_editor *editor, int bone, sinew_quat before) {
    sinew_quat carried = sinew_quat_mul(sinew_body_rotation(editor, bone), sinew_quat_undo(before));
    sinew_vec tilted = sinew_quat_rotate(carried, plan->tree.up);
    sinew_vec back = sinew_vec_scale(sinew_vec_cross(tilted, plan->tree.up), 0.8);
    /* Sideways it swings only away from the body, which is in its way on the other side. */
    sinew_vec ahead = sinew_quat_rotate(carried, plan->tree.ahead);
    double outward = bone == editor->pose->rig->roles[SINEW_LEFT_UPPER_ARM] ? 1 : -1;
    if (outward * sinew_vec_dot(back, ahead) < 0)
        back = sinew_vec_across(back, ahead);
    if (sinew_vec_length(back) < 1e-9)
        return;
    sinew_range range =
        sinew_range_open(sinew_rig_limit(editor->pose->rig, bone), sinew_body_local_rotation(editor, bone));
    sinew_body_turn(editor, bone, sinew_quat_exp(back));
    sinew_body_hold(editor, bone, &range);
}

static void show(const sinew_body_plan *plan, sinew_editor *editor) {
    sinew_quat before[2];
    for (int i = 0; i < plan->loose_count; i++)
        before[i] = sinew_body_rotation(editor, plan->loose_arms[i]);
    sinew_body_tree_store(&plan->tree, editor);
    for (int i = 0; i < plan->loose_count; i++)
        let_hang(plan, editor, plan->loose_arms[i], before[i]);
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    const sinew_full_body_params *params = values;
    sinew_body_plan own = sinew_body_plan_copy(params->plan, with->editor->workspace);
    sinew_body_plan *plan = &own;
    sinew_body_tree *tree = &plan->tree;
    if (!sinew_body_tree_load(tree, with->editor))
        return;
    memory last = memory_in(tree, state);
    int rows = tree->joint_count + 1;
    double motion = aim_effectors(plan, &last, with);
    double counted = params->warm_start ? sinew_glide_echo(last.echo, motion, plan->dt) : motion;
    double allowance = sinew_glide_allowance(counted, plan->dt);

    sinew_body_tree_added(tree, plan->added);
    if (sinew_body_tree_miss(tree) > 0) {
        sinew_stance_take(tree, plan->stance);
        sinew_stance_unlock(tree);
        if (params->warm_start)
            search_warm(plan, params->iterations, last.shown, motion);
        else
            search(plan, params->iterations, 0);
    }

    /* On the way to an answer that has jumped, the effectors are put back on their goals as well as they can be. */
    if (!sinew_glide_follow(last.route, plan->added, tree->ranges, rows, allowance)) {
        sinew_stance_take(tree, plan->stance);
        sinew_body_tree_set_added(tree, last.route);
        search(plan, (params->iterations + 4) / 5, 0.5);
    }
    sinew_glide_follow(last.shown, plan->added, tree->ranges, rows, 1.5 * allowance);
    sinew_body_tree_set_added(tree, last.shown);
    show(plan, with->editor);
}

static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    (void)state;
    const sinew_full_body_params *params = values;
    const sinew_effector_params *effectors = params->effectors.items;
    sinew_solver_report worst = {0, "reached"};
    for (int i = 0; i < params->effectors.count; i++) {
        if (effectors[i].weight == 0)
            continue;
        sinew_solver_report one = sinew_chain_report(with, with->goals[effectors[i].target.index], params->pelvis.index,
                                                     effectors[i].bone.index, 1e-4);
        worst.error = fmax(worst.error, one.error);
        worst.status = strcmp(one.status, "reached") == 0 ? worst.status : one.status;
    }
    return worst;
}

/* Each joint solves a system of six equations. */
static int64_t work(const void *values, const sinew_rig *rig) {
    (void)rig;
    const sinew_body_tree *tree = &((const sinew_full_body_params *)values)->plan->tree;
    return 8 * (int64_t)(tree->joint_count + tree->effector_count);
}

const sinew_solver_type sinew_full_body = {
    .name = "full_body",
    .summary = "Moves a whole body, pelvis and spine too, so that any number of bones meet their targets.",
    .params = sinew_full_body_table,
    .params_size = sizeof(sinew_full_body_params),
    .bind = bind,
    .work = work,
    .target_bone = target_bone,
    .must_restart = must_restart,
    .solve = solve,
    .report = report,
};
