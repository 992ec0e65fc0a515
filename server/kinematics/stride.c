#include "server/kinematics/stride.h"

#include <string.h>

/* In shares of the arm's reach. */
static const double TURN_LENGTH = 0.3;
static const double LEAST_DAMPING = 1e-6;
static const double SINGULAR = 0.006; /* a singular value at which dexterity is rounded off */

/* Damping for each metre of motion and of reach. It must outweigh the curvature of the tip's path. */
static const double DAMPING = 0.5;
static const double AMENDING_DAMPING = 0.05;
/* The reluctance from which a joint is not waited for. */
static const double SLOW = 4;
/* How much more a position counts where it comes first. */
static const double PRIORITY = 30;

static double reach_of(const sinew_arm *arm) {
    const sinew_robot_chain *chain = arm->chain;
    double reach = sinew_vec_length(chain->end.position);
    for (int i = 0; i < chain->step_count; i++) {
        const sinew_chain_step *step = &chain->steps[i];
        const sinew_dof *dof = &chain->dofs[step->dof];
        if (i > 0)
            reach += sinew_vec_length(step->origin.position);
        if (step->type == SINEW_JOINT_PRISMATIC) {
            double furthest = fmin(fmax(fabs(dof->lower), fabs(dof->upper)), 100);
            reach += fabs(step->multiplier) * furthest + fabs(step->offset);
        }
    }
    return fmax(reach, 0.01);
}

sinew_build sinew_build_of(const sinew_arm *arm, bool has_rotation) {
    sinew_build build = {arm, reach_of(arm)};
    int own = 0;
    double fastest = 0;
    for (int dof = 0; dof < arm->chain->dof_count; dof++) {
        if (sinew_arm_moves(arm, dof)) {
            own++;
            fastest = fmax(fastest, sinew_arm_limits(arm, dof)->velocity);
        }
    }
    build.turn_length = has_rotation ? TURN_LENGTH * fmin(build.reach, 2) : 0;
    build.position_first = has_rotation && own < 6;
    build.has_spare_joints = own > (has_rotation ? 6 : 3);
    for (int dof = 0; dof < arm->chain->dof_count; dof++) {
        build.lower[dof] = sinew_arm_limits(arm, dof)->lower;
        build.upper[dof] = sinew_arm_limits(arm, dof)->upper;
        double slowness = fastest / sinew_arm_limits(arm, dof)->velocity;
        build.reluctance[dof] = build.has_spare_joints ? sinew_clamp(slowness * slowness / 4, 1, 1e4) : 1;
    }
    return build;
}

static void keep_nearest(void *context, const sinew_clearance *clearance) {
    sinew_stride *stride = context;
    if (stride->contact_count < SINEW_MAX_CONTACTS) {
        stride->contacts[stride->contact_count++] = *clearance;
        return;
    }
    sinew_clearance *furthest = stride->contacts;
    for (int i = 1; i < SINEW_MAX_CONTACTS; i++) {
        if (stride->contacts[i].gap > furthest->gap)
            furthest = &stride->contacts[i];
    }
    if (clearance->gap < furthest->gap)
        *furthest = *clearance;
}

/* Keeps the contacts that the arm's own joints can do something about. */
static void find_contacts(sinew_stride *stride, double within) {
    const sinew_arm *arm = stride->build->arm;
    sinew_arm_shape shape;
    sinew_arm_shape_at(arm->chain, stride->q, &shape);
    sinew_keep_out_visit(arm->keep_out, arm->chain, &shape, within, keep_nearest, stride);
    int kept = 0;
    for (int i = 0; i < stride->contact_count; i++) {
        sinew_bound *bound = &stride->bounds[kept];
        sinew_clearance_slopes(&stride->contacts[i], arm->chain, &shape, bound->slopes);
        double steepest = 0;
        for (int dof = 0; dof < arm->chain->dof_count; dof++) {
            if (!sinew_arm_moves(arm, dof))
                bound->slopes[dof] = 0;
            steepest = fmax(steepest, fabs(bound->slopes[dof]));
        }
        bound->dof = -1;
        bound->holds = false;
        if (steepest > 1e-6)
            stride->contacts[kept++] = stride->contacts[i];
    }
    stride->contact_count = kept;
}

static void set_rows(sinew_stride *stride, double position_weight, double turn_length) {
    const sinew_arm *arm = stride->build->arm;
    sinew_fit *fit = &stride->fit;
    fit->size = arm->chain->dof_count;
    fit->row_count = turn_length > 0 ? 6 : 3;
    for (int dof = 0; dof < fit->size; dof++) {
        double own = sinew_arm_moves(arm, dof);
        double column[6];
        sinew_vec_store(sinew_vec_scale(stride->columns[dof].linear, own * position_weight), column);
        sinew_vec_store(sinew_vec_scale(stride->columns[dof].angular, own * turn_length), column + 3);
        for (int row = 0; row < 6; row++)
            fit->rows[row][dof] = column[row];
    }
}

void sinew_stride_prepare(sinew_stride *stride, const sinew_build *build, const double *q, double within) {
    const sinew_arm *arm = build->arm;
    stride->build = build;
    memcpy(stride->q, q, (size_t)arm->chain->dof_count * sizeof *q);
    stride->tip = sinew_robot_chain_jacobian(arm->chain, q, stride->columns);
    stride->contact_count = 0;
    if (arm->keep_out && !sinew_keep_out_is_empty(arm->keep_out))
        find_contacts(stride, within);
    stride->bound_count = stride->contact_count;
    for (int dof = 0; dof < arm->chain->dof_count; dof++) {
        for (int side = -1; side <= 1 && sinew_arm_moves(arm, dof); side += 2) {
            double room = side > 0 ? q[dof] - build->lower[dof] : build->upper[dof] - q[dof];
            if (isinf(room) && build->reluctance[dof] < SLOW)
                continue;
            sinew_bound *bound = &stride->bounds[stride->bound_count++];
            bound->dof = dof;
            bound->slopes[dof] = side;
            bound->holds = room <= 0;
        }
    }
}

static double room_to_limit(const sinew_stride *stride, const sinew_bound *bound) {
    double q = stride->q[bound->dof];
    return bound->slopes[bound->dof] > 0 ? q - stride->build->lower[bound->dof] : stride->build->upper[bound->dof] - q;
}

static void set_bounds(sinew_stride *stride, sinew_allowance allowance) {
    double share = allowance.share;
    for (int i = 0; i < stride->bound_count; i++) {
        sinew_bound *bound = &stride->bounds[i];
        if (bound->dof >= 0) {
            double velocity = sinew_arm_limits(stride->build->arm, bound->dof)->velocity;
            bound->least = -share * room_to_limit(stride, bound);
            if (stride->build->reluctance[bound->dof] >= SLOW)
                bound->least = fmax(bound->least, -0.8 * velocity * allowance.time);
            continue;
        }
        /* A part that can hardly be moved out is not forced to. */
        double steepest = 0;
        for (int dof = 0; dof < stride->build->arm->chain->dof_count; dof++)
            steepest = fmax(steepest, fabs(bound->slopes[dof]));
        double leverage = fmin(1, 10 * steepest / stride->build->reach);
        double missing = SINEW_KEEP_OUT_MARGIN - stride->contacts[i].gap;
        bound->least = missing > 0 ? leverage * leverage * fmin(share * missing, allowance.retreat) : share * missing;
    }
}

static void solve_weighted(sinew_stride *stride, sinew_screw motion, double position_weight, double turn_length,
                           double damping, double *x) {
    const sinew_build *build = stride->build;
    sinew_fit *fit = &stride->fit;
    set_rows(stride, position_weight, turn_length);
    sinew_vec_store(sinew_vec_scale(motion.linear, position_weight), fit->wanted);
    sinew_vec_store(sinew_vec_scale(motion.angular, turn_length), fit->wanted + 3);
    double size = position_weight * position_weight * sinew_vec_length(motion.linear) +
                  turn_length * sinew_vec_length(motion.angular);
    for (int dof = 0; dof < fit->size; dof++)
        fit->damping[dof] = build->reach * (damping * size + LEAST_DAMPING * build->reach) * build->reluctance[dof];
    sinew_fit_solve(fit, stride->bounds, stride->bound_count, x);
}

void sinew_stride_solve(sinew_stride *stride, sinew_screw motion, const double *preferred, sinew_allowance allowance,
                        double *x) {
    const sinew_build *build = stride->build;
    int count = build->arm->chain->dof_count;
    set_bounds(stride, allowance);
    for (int dof = 0; dof < count; dof++)
        stride->fit.preferred[dof] = sinew_arm_moves(build->arm, dof) ? preferred[dof] : 0;
    if (!build->position_first) {
        solve_weighted(stride, motion, 1, build->turn_length, DAMPING, x);
        return;
    }
    /* First the best turn that leaves the tip in place, and then the position, from as near to that as can be. */
    solve_weighted(stride, (sinew_screw){.angular = motion.angular}, PRIORITY, build->turn_length, DAMPING, x);
    memcpy(stride->fit.preferred, x, (size_t)count * sizeof *x);
    solve_weighted(stride, motion, 1, 0, DAMPING, x);
}

void sinew_stride_amend(sinew_stride *stride, sinew_screw motion, sinew_allowance allowance, double *x) {
    const sinew_build *build = stride->build;
    set_bounds(stride, allowance);
    memcpy(stride->fit.preferred, x, (size_t)build->arm->chain->dof_count * sizeof *x);
    solve_weighted(stride, motion, 1, build->position_first ? 0 : build->turn_length, AMENDING_DAMPING, x);
}

sinew_arm_reason sinew_stride_hindrance(const sinew_stride *stride) {
    for (int i = 0; i < stride->bound_count; i++) {
        const sinew_bound *bound = &stride->bounds[i];
        if (!bound->holds)
            continue;
        if (bound->dof < 0)
            return (sinew_arm_reason){SINEW_CAUSE_KEEP_OUT, .pairing = stride->contacts[i].pairing};
        sinew_arm_cause cause = bound->slopes[bound->dof] > 0 ? SINEW_CAUSE_LOWER_LIMIT : SINEW_CAUSE_UPPER_LIMIT;
        if (room_to_limit(stride, bound) > -bound->least)
            cause = SINEW_CAUSE_VELOCITY;
        return (sinew_arm_reason){cause, stride->build->arm->chain->dofs[bound->dof].joint};
    }
    return (sinew_arm_reason){SINEW_CAUSE_NONE};
}

sinew_screw sinew_stride_effect(const sinew_stride *stride, const double *x) {
    sinew_screw effect = {0};
    for (int dof = 0; dof < stride->build->arm->chain->dof_count; dof++) {
        effect.linear = sinew_vec_step(effect.linear, stride->columns[dof].linear, x[dof]);
        effect.angular = sinew_vec_step(effect.angular, stride->columns[dof].angular, x[dof]);
    }
    return effect;
}

/* The slope for joint i is the sum over all j of inverse column j · ∂(column j)/∂(joint i). A joint turns the columns
 * after it, and moves the tip under those up to its own. */
void sinew_stride_dexterity(sinew_stride *stride, double *slopes) {
    const sinew_build *build = stride->build;
    double turn_length = build->position_first ? 0 : build->turn_length;
    double inverse[6][SINEW_MAX_DOF] = {0};
    set_rows(stride, 1, turn_length);
    sinew_fit_invert(&stride->fit, pow(SINGULAR * build->reach, 2), inverse);

    int count = stride->fit.size;
    sinew_vec earlier = {0};
    for (int dof = 0; dof < count; dof++) {
        sinew_vec linear = {inverse[0][dof], inverse[1][dof], inverse[2][dof]};
        earlier = sinew_vec_add(earlier, sinew_vec_cross(linear, stride->columns[dof].angular));
        slopes[dof] = sinew_vec_dot(stride->columns[dof].linear, earlier);
    }
    sinew_vec later = {0};
    for (int dof = count - 1; dof >= 0; dof--) {
        const sinew_jacobian_column *column = &stride->columns[dof];
        sinew_vec linear = {inverse[0][dof], inverse[1][dof], inverse[2][dof]};
        sinew_vec angular = {inverse[3][dof], inverse[4][dof], inverse[5][dof]};
        slopes[dof] += sinew_vec_dot(column->angular, later);
        later = sinew_vec_add(later, sinew_vec_cross(column->linear, linear));
        later = sinew_vec_step(later, sinew_vec_cross(column->angular, angular), turn_length);
    }
}
