/* What ccd and fabrik share: their parameters, the chain as it is being solved, and all around their passes.
 *
 * Each turn is worked out in that bone's parent's space, so scale of any kind does no harm. */
#pragma once

#include "server/solvers/solver.h"

typedef struct sinew_links_params {
    sinew_ref root, tip, target;
    int iterations;
    double tolerance;
    bool warm_start;
    bool limits;

    bool is_limited; /* it keeps to limits, and one of its bones has one */
    double dt;
} sinew_links_params;

extern const sinew_param sinew_links_table[];

/* Outer space is that of the root's parent. */
typedef struct sinew_links {
    int count;
    sinew_transform *locals;   /* the root first. It has one more, the tip. */
    const sinew_range *ranges; /* likewise, or NULL */
    vec3 *points;              /* likewise; a pass's own scratch */
    vec3 goal;                 /* these two are in outer space */
    vec3 tip;
} sinew_links;

/* One pass of a method. It leaves `tip` current, and returns the largest turn, as the sine of half its angle. */
typedef float sinew_links_pass(sinew_links *links);

/* Turns a link so that `from` points toward `to` as nearly as its limit allows. Both start at its joint, in its
 * parent's space. `turn` is what it made. */
void sinew_links_aim(sinew_links *links, int index, vec3 from, vec3 to, versor turn);

/* A pass of cyclic coordinate descent. */
float sinew_links_descend(sinew_links *links);

/* Makes `tip` current. */
void sinew_links_find_tip(sinew_links *links);

/* Folds the hinges so that the tip is as far from the root as the goal is, and then turns the other bones to it. Left
 * to the passes, a hinge would point at the goal first, and might lock straight. */
void sinew_links_fold_hinges(sinew_links *links);

/* Bends a chain that lies flat along the line to its goal, where no bone has a reason to turn. */
void sinew_links_kink(sinew_links *links);

/* The parts of a solver type. */
int sinew_links_bind(void *values, const sinew_binding *binding, sinew_error *err);
int64_t sinew_links_work(const void *values, const sinew_rig *rig);
int sinew_links_target_bone(const void *values, const sinew_ref *target);
void sinew_links_solve(const sinew_links_params *params, double *state, const sinew_solve *with,
                       sinew_links_pass *pass);
sinew_solver_report sinew_links_report(const void *values, const double *state, const sinew_solve *with);
