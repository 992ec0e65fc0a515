#include <string.h>

#include "protocol/buffer.h"
#include "server/solvers/solver.h"

extern const sinew_solver_type sinew_two_bone, sinew_ccd, sinew_fabrik, sinew_full_body, sinew_aim_offset, sinew_spring,
    sinew_twist;
extern const sinew_solver_type sinew_lean, sinew_look_at, sinew_foot_placement;
extern const sinew_solver_type sinew_vrm_eyes, sinew_vrm_expressions, sinew_vrm_constraints, sinew_vrm_springs;
extern const sinew_solver_type sinew_arm_solver;

const sinew_solver_type *const sinew_solver_types[] = {
    &sinew_two_bone,        &sinew_ccd,
    &sinew_fabrik,          &sinew_full_body,
    &sinew_aim_offset,      &sinew_spring,
    &sinew_twist,           &sinew_lean,
    &sinew_look_at,         &sinew_foot_placement,
    &sinew_vrm_eyes,        &sinew_vrm_expressions,
    &sinew_vrm_constraints, &sinew_vrm_springs,
    &sinew_arm_solver,      NULL,
};

const sinew_solver_type *sinew_solver_type_find(const char *name, sinew_error *err) {
    for (const sinew_solver_type *const *type = sinew_solver_types; *type; type++) {
        if (strcmp((*type)->name, name) == 0)
            return *type;
    }
    sinew_buffer known = {0};
    for (const sinew_solver_type *const *type = sinew_solver_types; *type; type++)
        sinew_buffer_printf(&known, "%s%s", known.size > 0 ? ", " : "", (*type)->name);
    sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "unknown solver type \"%s\"; the types are %s", name, known.data);
    sinew_buffer_free(&known);
    return NULL;
}
