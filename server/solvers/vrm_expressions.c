/* Turns the weights of a VRM's expressions into those of its meshes' morphs. Each expression's own morph is left with
 * the weight that it shows at, from which a viewer colours materials. */
#include "server/solvers/solver.h"

typedef struct expressions {
    bool overrides;
} expressions;

static const sinew_param expressions_params[] = {
    {SINEW_FIELD(expressions, overrides), SINEW_BOOL, SINEW_DEFAULTED,
     "Let expressions hold back blinks, looks and the mouth, as the file says.", .fallback = 1},
    {0},
};

static bool suits(const sinew_rig *rig) {
    return rig->avatar.expression_count > 0;
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    (void)values;
    if (suits(binding->rig))
        return 0;
    sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "the rig has no expressions");
    return -1;
}

static double asked_of(const sinew_pose *pose, int index) {
    double weight = sinew_clamp(sinew_morph_get(pose->groups, &pose->rig->morphs[index]), 0, 1);
    return pose->rig->avatar.expressions[index].is_binary ? weight > 0.5 : weight;
}

/* How much is taken from each part of the face. It may come to more than 1. */
static void sum_overrides(const sinew_pose *pose, double taken[SINEW_FACE_PART_COUNT]) {
    const sinew_avatar *avatar = &pose->rig->avatar;
    for (int i = 0; i < avatar->expression_count; i++) {
        double weight = asked_of(pose, i);
        for (int part = 0; part < SINEW_FACE_PART_COUNT && weight > 0; part++) {
            sinew_override mode = avatar->expressions[i].overrides[part];
            if (mode != SINEW_OVERRIDE_NONE)
                taken[part] += mode == SINEW_OVERRIDE_BLOCK ? 1 : weight;
        }
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is every solver's */
static void solve(const void *values, double *state, const sinew_solve *with) {
    (void)state;
    sinew_pose *pose = with->editor->pose;
    const sinew_avatar *avatar = &pose->rig->avatar;
    const sinew_morph *morphs = pose->rig->morphs;
    double taken[SINEW_FACE_PART_COUNT] = {0};
    if (((const expressions *)values)->overrides)
        sum_overrides(pose, taken);

    for (int i = 0; i < avatar->expression_count; i++) {
        const sinew_expression *expression = &avatar->expressions[i];
        double lost = expression->part < 0 ? 0 : fmin(taken[expression->part], 1);
        if (expression->is_binary && lost > 0)
            lost = 1;
        sinew_morph_set(pose->groups, &morphs[i], (float)(asked_of(pose, i) * (1 - lost) * with->weight));
    }
    for (int i = 0; i < avatar->bind_count; i++) {
        const sinew_expression_bind *bound = &avatar->binds[i];
        sinew_pose_add_to_morph(pose, bound->morph,
                                bound->weight * sinew_morph_get(pose->groups, &morphs[bound->expression]));
    }
    pose->edited = true;
}

const sinew_solver_type sinew_vrm_expressions = {
    .name = "vrm_expressions",
    .summary = "Adds a VRM's expressions, such as `happy` and `blink`, to the morphs of its meshes.",
    .params = expressions_params,
    .params_size = sizeof(expressions),
    .applies_weight = true,
    .lateness = SINEW_RUNS_WITH_EXPRESSIONS,
    .suits = suits,
    .bind = bind,
    .solve = solve,
};
