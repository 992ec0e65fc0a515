/* Cyclic coordinate descent: from the tip's parent up to the root, each bone turns to point the tip at the target.
 *
 * Each turn is worked out in that bone's parent's space, so scale of any kind does no harm, and a pass costs the same
 * for each bone however long the chain is. */
#include "server/solvers/chain.h"

typedef struct ccd {
    sinew_ref root, tip, target;
    int iterations;
    double tolerance;
    bool warm_start;
} ccd;

#define FIELD(name) SINEW_FIELD(ccd, name)
static const sinew_param ccd_params[] = {
    {FIELD(root), SINEW_BONE, SINEW_REQUIRED, "The topmost bone that turns."},
    {FIELD(tip), SINEW_BONE, SINEW_REQUIRED, "The bone that meets the target."},
    {FIELD(target), SINEW_TARGET, SINEW_REQUIRED, "Where the tip goes. If it has a rotation, the tip takes it."},
    {FIELD(iterations), SINEW_INT, SINEW_DEFAULTED, "The most passes in one tick.", .fallback = 8, .min = 1,
     .max = 1000},
    {FIELD(tolerance), SINEW_NUMBER, SINEW_DEFAULTED, "Stop once the tip is this near.", "m", 1e-4, .max = 1e9},
    {FIELD(warm_start), SINEW_BOOL, SINEW_DEFAULTED, "Start from the last tick's answer, not the incoming pose."},
    {0},
};
#undef FIELD

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    const ccd *params = values;
    if (!sinew_chain_check(rig, "root", &params->root, "tip", &params->tip, err))
        return -1;
    /* The state is the last answer: a rotation for each link. */
    return params->warm_start ? 4 * sinew_rig_links_between(rig, params->root.index, params->tip.index) : 0;
}

static int target_bone(const void *values, const sinew_ref *target) {
    (void)target;
    return ((const ccd *)values)->tip.index;
}

/* The chain as it is being solved. `locals` has the tip too. goals[i] is the target, in the space of locals[i]. */
typedef struct chain {
    int links;
    sinew_transform *locals;
    vec3 *goals;
} chain;

/* Where the tip is, in the root's parent's space. */
static void find_tip(const chain *arm, vec3 tip) {
    glm_vec3_copy(arm->locals[arm->links].translation, tip);
    for (int i = arm->links - 1; i >= 0; i--) {
        sinew_transform_vector(&arm->locals[i], tip, tip);
        glm_vec3_add(tip, arm->locals[i].translation, tip);
    }
}

/* Leaves the tip's new place in `tip`. Returns the largest turn, as the sine of half its angle. */
static float pass(chain *arm, vec3 tip) {
    /* A bone turns only after those below it, so the target stays where this finds it for each. */
    for (int i = 1; i < arm->links; i++) {
        glm_vec3_sub(arm->goals[i - 1], arm->locals[i - 1].translation, arm->goals[i]);
        sinew_transform_vector_back(&arm->locals[i - 1], arm->goals[i], arm->goals[i]);
    }

    float largest = 0;
    glm_vec3_copy(arm->locals[arm->links].translation, tip);
    for (int i = arm->links - 1; i >= 0; i--) {
        sinew_transform *local = &arm->locals[i];
        vec3 to_tip;
        vec3 to_goal;
        versor turn;
        sinew_transform_vector(local, tip, to_tip);
        glm_vec3_sub(arm->goals[i], local->translation, to_goal);
        sinew_rotation_between(to_tip, to_goal, turn);
        sinew_transform_turn(local, turn);
        glm_quat_rotatev(turn, to_tip, tip);
        glm_vec3_add(tip, local->translation, tip);
        largest = fmaxf(largest, glm_vec3_norm(turn));
    }
    return largest;
}

/* A straight chain that points through its target gives no bone a reason to turn. A kink gets it going. */
static void kink_if_stuck(chain *arm, vec3 tip) {
    float to_tip = glm_vec3_distance(arm->locals[0].translation, tip);
    float to_goal = glm_vec3_distance(arm->locals[0].translation, arm->goals[0]);
    if (arm->links < 2 || to_goal > 0.999F * to_tip)
        return;
    sinew_transform *middle = &arm->locals[arm->links / 2];
    vec3 along;
    vec3 across;
    versor kink;
    sinew_transform_vector(middle, middle[1].translation, along);
    if (sinew_normalise(along) == 0)
        return;
    sinew_perpendicular(along, across);
    glm_quatv(kink, 2 * acosf(to_goal / to_tip), across);
    sinew_transform_turn(middle, kink);
}

static void iterate(const ccd *params, const sinew_solve *with, chain *arm) {
    mat4 to_model;
    vec3 tip;
    sinew_editor_model(with->editor, with->editor->pose->rig->bones[params->root.index].parent, to_model);
    find_tip(arm, tip);
    bool stalled = false;
    for (int done = 0; done < params->iterations; done++) {
        vec3 miss;
        glm_vec3_sub(arm->goals[0], tip, miss);
        glm_mat4_mulv3(to_model, miss, 0, miss);
        if (glm_vec3_norm(miss) * with->placement->scale <= params->tolerance)
            return;
        if (stalled)
            kink_if_stuck(arm, tip);
        stalled = pass(arm, tip) < 1e-5F;
    }
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    const ccd *params = values;
    const sinew_goal *goal = with->goals[params->target.index];
    sinew_editor *editor = with->editor;
    chain arm = {sinew_editor_chain(editor, params->root.index, params->tip.index) - 1, editor->locals, editor->points};
    if (!sinew_chain_locate(with, goal->position, params->root.index, arm.goals[0]))
        return;

    double(*last)[4] = (double(*)[4])state;
    for (int i = 0; i <= arm.links; i++)
        arm.locals[i] = sinew_pose_get(editor->pose, editor->chain[i]);
    for (int i = 0; i < arm.links && params->warm_start; i++) {
        versor rotation = {(float)last[i][0], (float)last[i][1], (float)last[i][2], (float)last[i][3]};
        if (glm_quat_norm(rotation) > 0)
            glm_quat_normalize_to(rotation, arm.locals[i].rotation);
    }

    iterate(params, with, &arm);

    for (int i = 0; i < arm.links; i++) {
        sinew_editor_write(editor, editor->chain[i], &arm.locals[i]);
        for (int part = 0; part < 4 && params->warm_start; part++)
            last[i][part] = arm.locals[i].rotation[part];
    }
    sinew_chain_orient_tip(with, goal, params->tip.index);
}

static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    (void)state;
    const ccd *params = values;
    return sinew_chain_report(with, with->goals[params->target.index], params->root.index, params->tip.index,
                              params->tolerance);
}

const sinew_solver_type sinew_ccd = {
    .name = "ccd",
    .summary = "Curls a chain of any length toward a target, by cyclic coordinate descent.",
    .params = ccd_params,
    .params_size = sizeof(ccd),
    .reaches = true,
    .bind = bind,
    .target_bone = target_bone,
    .solve = solve,
    .report = report,
};
