#include "server/kinematics/chain.h"

/* Climbs from the base to the first link that is the tip or above it. `pose` is the base in that link's space. */
static bool find_fork(const sinew_rig *rig, int base, int tip, int *fork, sinew_rigid *pose, sinew_error *err) {
    const sinew_robot *robot = rig->robot;
    *pose = SINEW_RIGID_IDENTITY;
    for (*fork = base; !sinew_rig_is_at_or_below(rig, *fork, tip); *fork = robot->links[*fork].parent) {
        const sinew_robot_link *link = &robot->links[*fork];
        if (link->joint >= 0)
            return sinew_fail(
                err, SINEW_ERROR_BAD_PARAMS,
                "base \"%s\" must be above tip \"%s\", or fixed to a link that is, but joint \"%s\" moves it",
                rig->bones[base].name, rig->bones[tip].name, robot->joints[link->joint].name);
        *pose = sinew_rigid_mul(link->origin, *pose);
    }
    return true;
}

static int count_steps(const sinew_robot *robot, int fork, int tip) {
    int count = 0;
    for (int link = tip; link != fork; link = robot->links[link].parent)
        count += robot->links[link].joint >= 0;
    return count;
}

/* Goes up from the tip, so each fixed origin joins the one below it. */
static void fill_steps(sinew_robot_chain *chain, const sinew_robot *robot, int fork, sinew_rigid base_in_fork) {
    int at = chain->step_count;
    sinew_rigid *below = &chain->end;
    *below = SINEW_RIGID_IDENTITY;
    for (int link = chain->tip; link != fork; link = robot->links[link].parent) {
        int index = robot->links[link].joint;
        if (index >= 0) {
            const sinew_joint *joint = &robot->joints[index];
            chain->steps[--at] = (sinew_chain_step){SINEW_RIGID_IDENTITY, joint->axis,  joint->type, index, -1,
                                                    joint->multiplier,    joint->offset};
            below = &chain->steps[at].origin;
        }
        *below = sinew_rigid_mul(robot->links[link].origin, *below);
    }
    *below = sinew_rigid_mul(sinew_rigid_undo(base_in_fork), *below);
}

static int dof_of(sinew_robot_chain *chain, const sinew_robot *robot, int index) {
    for (int dof = 0; dof < chain->dof_count; dof++) {
        if (chain->dofs[dof].joint == index)
            return dof;
    }
    const sinew_joint *joint = &robot->joints[index];
    bool slides = joint->type == SINEW_JOINT_PRISMATIC;
    chain->dofs[chain->dof_count] = (sinew_dof){index, joint->lower, joint->upper, joint->velocity, slides, !slides};
    return chain->dof_count++;
}

static void assign_dofs(sinew_robot_chain *chain, const sinew_robot *robot) {
    for (int i = 0; i < chain->step_count; i++) {
        sinew_chain_step *step = &chain->steps[i];
        int leader = robot->joints[step->joint].leader;
        step->dof = dof_of(chain, robot, leader < 0 ? step->joint : leader);
        if (step->type == SINEW_JOINT_PRISMATIC || step->multiplier != round(step->multiplier))
            chain->dofs[step->dof].periodic = false;
    }
}

bool sinew_robot_chain_init(sinew_robot_chain *chain, const sinew_rig *rig, int base, int tip, sinew_error *err) {
    if (!rig->robot)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the rig is no robot: only a URDF has joints");
    int fork = 0;
    sinew_rigid base_in_fork;
    if (!find_fork(rig, base, tip, &fork, &base_in_fork, err))
        return false;
    int count = count_steps(rig->robot, fork, tip);
    if (count == 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "no joint moves between base \"%s\" and tip \"%s\"",
                          rig->bones[base].name, rig->bones[tip].name);
    if (count > SINEW_MAX_DOF)
        return sinew_fail(err, SINEW_ERROR_LIMIT,
                          "%d joints move between base \"%s\" and tip \"%s\"; a chain may have %d", count,
                          rig->bones[base].name, rig->bones[tip].name, SINEW_MAX_DOF);
    *chain = (sinew_robot_chain){.base = base, .tip = tip, .step_count = count};
    fill_steps(chain, rig->robot, fork, base_in_fork);
    assign_dofs(chain, rig->robot);
    return true;
}

sinew_rigid sinew_robot_chain_frames(const sinew_robot_chain *chain, const double *q, sinew_rigid *frames) {
    sinew_rigid frame = SINEW_RIGID_IDENTITY;
    for (int i = 0; i < chain->step_count; i++) {
        const sinew_chain_step *step = &chain->steps[i];
        double value = step->multiplier * q[step->dof] + step->offset;
        frame = sinew_joint_move(sinew_rigid_mul(frame, step->origin), step->type, step->axis, value);
        frames[i] = frame;
    }
    return sinew_rigid_mul(frame, chain->end);
}

sinew_rigid sinew_robot_chain_pose(const sinew_robot_chain *chain, const double *q) {
    sinew_rigid frames[SINEW_MAX_DOF];
    return sinew_robot_chain_frames(chain, q, frames);
}

sinew_rigid sinew_robot_chain_jacobian(const sinew_robot_chain *chain, const double *q,
                                       sinew_jacobian_column *columns) {
    sinew_rigid frames[SINEW_MAX_DOF];
    sinew_rigid tip = sinew_robot_chain_frames(chain, q, frames);
    for (int dof = 0; dof < chain->dof_count; dof++)
        columns[dof] = (sinew_jacobian_column){0};
    for (int i = 0; i < chain->step_count; i++) {
        const sinew_chain_step *step = &chain->steps[i];
        sinew_jacobian_column *column = &columns[step->dof];
        sinew_vec axis = sinew_vec_scale(sinew_quat_rotate(frames[i].rotation, step->axis), step->multiplier);
        if (step->type == SINEW_JOINT_PRISMATIC) {
            column->linear = sinew_vec_add(column->linear, axis);
        } else {
            sinew_vec arm = sinew_vec_sub(tip.position, frames[i].position);
            column->linear = sinew_vec_add(column->linear, sinew_vec_cross(axis, arm));
            column->angular = sinew_vec_add(column->angular, axis);
        }
    }
    return tip;
}

void sinew_robot_chain_gather(const sinew_robot_chain *chain, const double *values, double *q) {
    for (int dof = 0; dof < chain->dof_count; dof++)
        q[dof] = values[chain->dofs[dof].joint];
}

void sinew_robot_chain_scatter(const sinew_robot_chain *chain, const double *q, double *values) {
    for (int dof = 0; dof < chain->dof_count; dof++)
        values[chain->dofs[dof].joint] = q[dof];
}
