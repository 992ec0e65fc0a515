/* The node constraints of a VRM file, in an order in which each finds what it reads finished. */
#include "server/solvers/body.h"

typedef struct constraints {
    char unused; /* C has no empty struct */
} constraints;

static const sinew_param no_params[] = {{0}};

static bool suits(const sinew_rig *rig) {
    return rig->avatar.constraint_count > 0;
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    (void)values;
    if (suits(binding->rig))
        return 0;
    sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "the rig has no node constraints");
    return -1;
}

/* These three give the bone's whole turn from rest, in its own space. */

static sinew_quat copied(const sinew_constraint *constraint, sinew_editor *editor) {
    sinew_quat rest = sinew_rest_local_rotation(editor->pose->rig, constraint->source);
    return sinew_quat_mul(sinew_quat_undo(rest), sinew_body_local_rotation(editor, constraint->source));
}

static sinew_quat rolled(const sinew_constraint *constraint, sinew_editor *editor) {
    const sinew_rig *rig = editor->pose->rig;
    sinew_quat rest = sinew_rest_local_rotation(rig, constraint->bone);
    sinew_quat in_parent = sinew_quat_mul(sinew_body_local_rotation(editor, constraint->source),
                                          sinew_quat_undo(sinew_rest_local_rotation(rig, constraint->source)));
    sinew_quat turn = sinew_quat_mul(sinew_quat_undo(rest), sinew_quat_mul(in_parent, rest));
    sinew_quat swing = sinew_quat_between(constraint->axis, sinew_quat_rotate(turn, constraint->axis));
    return sinew_quat_mul(sinew_quat_undo(swing), turn);
}

static sinew_quat aimed(const sinew_constraint *constraint, sinew_editor *editor) {
    vec3 source;
    sinew_editor_position(editor, constraint->source, source);
    if (!sinew_editor_to_parent(editor, constraint->bone, source, source))
        return SINEW_NO_TURN;
    sinew_transform local = sinew_pose_get(editor->pose, constraint->bone);
    sinew_vec way = sinew_vec_sub(sinew_vec_of_floats(source), sinew_vec_of_floats(local.translation));
    sinew_quat rest = sinew_rest_local_rotation(editor->pose->rig, constraint->bone);
    return sinew_quat_between(constraint->axis, sinew_quat_rotate(sinew_quat_undo(rest), way));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is every solver's */
static void solve(const void *values, double *state, const sinew_solve *with) {
    static sinew_quat (*const turns[])(const sinew_constraint *, sinew_editor *) = {
        [SINEW_CONSTRAINT_ROLL] = rolled, [SINEW_CONSTRAINT_AIM] = aimed, [SINEW_CONSTRAINT_ROTATION] = copied};
    (void)values;
    (void)state;
    sinew_editor *editor = with->editor;
    const sinew_rig *rig = editor->pose->rig;
    for (int i = 0; i < rig->avatar.constraint_count; i++) {
        const sinew_constraint *constraint = &rig->avatar.constraints[i];
        sinew_quat turn =
            sinew_quat_slerp(SINEW_NO_TURN, turns[constraint->type](constraint, editor), constraint->weight);
        sinew_transform local = sinew_pose_get(editor->pose, constraint->bone);
        sinew_quat_store_floats(sinew_quat_mul(sinew_rest_local_rotation(rig, constraint->bone), turn), local.rotation);
        sinew_editor_write(editor, constraint->bone, &local);
    }
}

const sinew_solver_type sinew_vrm_constraints = {
    .name = "vrm_constraints",
    .summary = "Turns bones by the roll, aim and rotation constraints of the rig's file.",
    .params = no_params,
    .params_size = sizeof(constraints),
    .lateness = SINEW_RUNS_WITH_CONSTRAINTS,
    .suits = suits,
    .bind = bind,
    .solve = solve,
};
