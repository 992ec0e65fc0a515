/* A solver's parameters, lists included: from JSON into the type's own struct, and back. */
#pragma once

#include "server/solvers/solver.h"

/* The references at any depth, in the table's order. They point into the parameters. */
typedef struct sinew_solver_refs {
    sinew_list bones;   /* of sinew_ref; those that were not given too, which `bind` may fill in */
    sinew_list targets; /* of sinew_ref; those that were given */
} sinew_solver_refs;

/* Reads `settings`, whose text `params` then borrows. Unpacks lists into the binding's arena, and resolves bones and
 * clips. `refs` must be freed even after a failure. */
bool sinew_solver_params_read(const sinew_solver_type *type, const cJSON *settings, const sinew_binding *binding,
                              void *params, sinew_solver_refs *refs, sinew_error *err);

/* Adds them to `object`, with defaults filled in, and bones and clips by name. */
void sinew_solver_params_write(const sinew_solver_type *type, const void *params, cJSON *object);

/* The strings that name targets in `json`, which has passed the type's table, in the order of the references. The
 * caller frees the list. */
sinew_list sinew_solver_params_targets(const sinew_solver_type *type, cJSON *json);

void sinew_solver_refs_free(sinew_solver_refs *refs);
