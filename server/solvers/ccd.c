/* Cyclic coordinate descent: from the tip's parent up to the root, each bone turns to point the tip at the target. */
#include "server/solvers/links.h"

static void solve(const void *values, double *state, const sinew_solve *with) {
    sinew_links_solve(values, state, with, sinew_links_descend);
}

const sinew_solver_type sinew_ccd = {
    .name = "ccd",
    .summary = "Curls a chain of any length toward a target, by cyclic coordinate descent.",
    .params = sinew_links_table,
    .params_size = sizeof(sinew_links_params),
    .reaches = true,
    .bind = sinew_links_bind,
    .work = sinew_links_work,
    .target_bone = sinew_links_target_bone,
    .solve = solve,
    .report = sinew_links_report,
};
