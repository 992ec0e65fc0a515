#include "server/kinematics/ik.h"

/* Metres that a radian counts as, when no pose meets the goal. So small a figure favours the position. */
static const double nearest_radian = 0.1;

/* The search aims a little inside the tolerance, as its arithmetic is not quite that of the final check. */
static const double aim = 0.99 * SINEW_IK_TOLERANCE;

static double size_of(const sinew_robot_chain *chain) {
    double size = sinew_vec_length(chain->end.position);
    for (int i = 0; i < chain->step_count; i++) {
        const sinew_chain_step *step = &chain->steps[i];
        const sinew_dof *dof = &chain->dofs[step->dof];
        if (i > 0)
            size += sinew_vec_length(step->origin.position);
        if (step->type == SINEW_JOINT_PRISMATIC)
            size += fmin(fabs(step->multiplier) * (dof->upper - dof->lower), 1);
    }
    return size > 1e-3 ? size : 1;
}

/* What one of the arm's units is, in that of a degree of freedom. */
static double unit_of(const sinew_ik *ik, int dof) {
    return ik->chain.dofs[dof].slides ? ik->arm.size : 1;
}

static sinew_rigid in_units(sinew_rigid frame, double size) {
    return (sinew_rigid){sinew_vec_scale(frame.position, 1 / size), frame.rotation};
}

void sinew_ik_init(sinew_ik *ik, const sinew_robot_chain *chain) {
    *ik = (sinew_ik){*chain, {chain->step_count, chain->dof_count, size_of(chain)}, &sinew_ik_kernels_baseline};
#ifdef __x86_64__
    if (sinew_kernels_best() == &sinew_kernels_avx2)
        ik->kernels = &sinew_ik_kernels_avx2;
#endif
    sinew_ik_arm *arm = &ik->arm;
    sinew_rigid back = SINEW_RIGID_IDENTITY; /* undoes the turn that made the last axis Z */
    int dofs_met = 0;
    for (int i = 0; i < chain->step_count; i++) {
        const sinew_chain_step *step = &chain->steps[i];
        sinew_rigid onto_axis = {.rotation = sinew_quat_between(SINEW_Z, step->axis)};
        bool slides = step->type == SINEW_JOINT_PRISMATIC;
        double unit = slides ? arm->size : 1;
        arm->joints[i] = (sinew_ik_joint){
            .origin = in_units(sinew_rigid_mul(back, sinew_rigid_mul(step->origin, onto_axis)), arm->size),
            .slides = slides,
            .shares_dof = step->dof < dofs_met,
            .dof = step->dof,
            .multiplier = step->multiplier * unit_of(ik, step->dof) / unit,
            .offset = step->offset / unit,
        };
        dofs_met += step->dof == dofs_met;
        back = sinew_rigid_undo(onto_axis);
    }
    arm->end = in_units(sinew_rigid_mul(back, chain->end), arm->size);
    for (int i = 0; i < chain->dof_count; i++) {
        const sinew_dof *dof = &chain->dofs[i];
        arm->ranges[i] = (sinew_ik_range){dof->lower / unit_of(ik, i), dof->upper / unit_of(ik, i), dof->periodic};
    }
}

static void judge(const sinew_ik *ik, const sinew_ik_goal *goal, const double *found, sinew_ik_answer *answer) {
    for (int i = 0; i < ik->chain.dof_count; i++)
        answer->q[i] = sinew_clamp(found[i] * unit_of(ik, i), ik->chain.dofs[i].lower, ik->chain.dofs[i].upper);
    sinew_rigid tip = sinew_robot_chain_pose(&ik->chain, answer->q);
    answer->position_error = sinew_vec_distance(tip.position, goal->pose.position);
    answer->rotation_error =
        goal->position_only ? 0 : sinew_vec_length(sinew_quat_offset(tip.rotation, goal->pose.rotation));
    answer->solved = answer->position_error <= SINEW_IK_TOLERANCE && answer->rotation_error <= SINEW_IK_TOLERANCE;
}

void sinew_ik_solve(const sinew_ik *ik, const sinew_ik_goal *goal, const double *seed, sinew_ik_answer *answer) {
    const sinew_ik_arm *arm = &ik->arm;
    sinew_ik_problem problem = {arm, in_units(goal->pose, arm->size), goal->position_only, aim / arm->size, aim};
    if (goal->position_only)
        problem.goal.rotation = SINEW_NO_TURN;
    for (int i = 0; i < arm->dof_count; i++) {
        const sinew_ik_range *range = &arm->ranges[i];
        double middle = isfinite(range->lower) ? (range->lower + range->upper) / 2 : 0;
        problem.seed[i] = seed ? seed[i] / unit_of(ik, i) : middle;
    }
    double found[SINEW_MAX_DOF];
    if (!ik->kernels->search(&problem, found))
        ik->kernels->approach(&problem, nearest_radian / arm->size, found);
    judge(ik, goal, found, answer);
}
