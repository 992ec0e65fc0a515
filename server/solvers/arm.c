#include "server/solvers/arm.h"

#include <string.h>

#include "server/solvers/marks.h"

#define FIELD(name) SINEW_FIELD(sinew_arm_tool, name)
static const sinew_param tool_params[] = {
    {FIELD(position), SINEW_VEC3, SINEW_DEFAULTED, "In the tip link.", "m", .min = -1000, .max = 1000},
    {FIELD(rotation), SINEW_QUAT, SINEW_DEFAULTED, "In the tip link."},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_arm_box, name)
static const sinew_param workspace_params[] = {
    {FIELD(min), SINEW_VEC3, SINEW_REQUIRED, "Its lowest corner.", "m"},
    {FIELD(max), SINEW_VEC3, SINEW_REQUIRED, "Its highest.", "m"},
    {0},
};
#undef FIELD

static const sinew_param any_number = {.type = SINEW_NUMBER};

#define FIELD(name) SINEW_FIELD(sinew_arm_params, name)
#define SECONDS "s", SINEW_USUAL_TIMEOUT, .min = 0.001, .max = 1e6
static const sinew_param params[] = {
    {FIELD(base), SINEW_BONE, SINEW_OPTIONAL, "The link where the chain starts. By default the root."},
    {FIELD(tip), SINEW_BONE, SINEW_REQUIRED, "The link where it ends."},
    {FIELD(target), SINEW_TARGET, SINEW_REQUIRED, "What the tool follows."},
    {FIELD(tool), SINEW_OBJECT, SINEW_OPTIONAL, "Where the tool is. By default at the tip.", .inner = tool_params},
    {FIELD(max_velocity), SINEW_NUMBER, SINEW_DEFAULTED, "Of each joint, or the robot's own if that is lower.", "rad/s",
     SINEW_USUAL_VELOCITY, .min = 1e-3, .max = 1e3},
    {FIELD(max_acceleration), SINEW_NUMBER, SINEW_DEFAULTED, "Of each joint.", "rad/s²", SINEW_USUAL_ACCELERATION,
     .min = 1e-2, .max = 1e5},
    {FIELD(max_jerk), SINEW_NUMBER, SINEW_DEFAULTED, "Of each joint.", "rad/s³", SINEW_USUAL_JERK, .min = 0.1,
     .max = 1e8},
    {FIELD(limits), SINEW_MAP, SINEW_OPTIONAL, "By joint, limits in place of the arm's.",
     .inner = &sinew_arm_limit_item, .names = "joint"},
    {FIELD(max_tip_speed), SINEW_NUMBER, SINEW_OPTIONAL, "Of the tool.", "m/s", .min = 1e-4, .max = 1e3},
    {FIELD(rest), SINEW_MAP, SINEW_OPTIONAL, "By joint, the posture that spare joints tend to.", .inner = &any_number,
     .names = "joint"},
    {FIELD(workspace), SINEW_OBJECT, SINEW_OPTIONAL, "A box that the tool stays in, in the base link's own axes.",
     .inner = workspace_params},
    {FIELD(floor), SINEW_NUMBER, SINEW_OPTIONAL,
     "A height in the room to stay above. By default the floor is the ground's plane, if it has one.", "m"},
    {FIELD(tool_radius), SINEW_NUMBER, SINEW_DEFAULTED, "How far the tool keeps from the floor and colliders.", "m",
     .max = 10},
    {FIELD(link_radius), SINEW_NUMBER, SINEW_DEFAULTED,
     "Above 0, capsules between the joints keep off the floor, colliders and each other.", "m", .max = 10},
    {FIELD(timeout), SINEW_NUMBER, SINEW_DEFAULTED, "Brake after this long without an update.", SECONDS},
    {FIELD(max_age), SINEW_NUMBER, SINEW_DEFAULTED, "Drop a call that was `sent` longer ago.", SECONDS},
    {FIELD(feedback), SINEW_BOOL, SINEW_DEFAULTED, "Require joint.report. Turn it on for real hardware."},
    {FIELD(report_timeout), SINEW_NUMBER, SINEW_DEFAULTED, "With `feedback`, brake after this long without a report.",
     SECONDS},
    {FIELD(max_lag), SINEW_NUMBER, SINEW_DEFAULTED,
     "With `feedback`, stop when a joint is further from its command. A sliding one gets a tenth, in metres.", "rad",
     0.3, .min = 1e-6, .max = 1e3},
    {0},
};
#undef SECONDS
#undef FIELD

static sinew_rigid tool_of(const sinew_arm_params *arm) {
    return (sinew_rigid){sinew_vec_of(arm->tool.position), sinew_quat_of(arm->tool.rotation)};
}

static int dof_of(const sinew_robot_chain *chain, int joint) {
    for (int dof = 0; dof < chain->dof_count; dof++) {
        if (chain->dofs[dof].joint == joint)
            return dof;
    }
    return -1;
}

static bool bind_rest(sinew_arm_params *arm, const sinew_rig *rig, sinew_error *err) {
    for (int dof = 0; dof < arm->chain.dof_count; dof++)
        arm->rest_posture[dof] = sinew_joint_middle(&rig->robot->joints[arm->chain.dofs[dof].joint]);
    for (const cJSON *item = arm->rest ? arm->rest->child : NULL; item; item = item->next) {
        int joint = 0;
        if (!sinew_rig_resolve_leader(rig, item->string, &joint, err))
            return sinew_fail_in(err, "parameter \"rest\"");
        int dof = dof_of(&arm->chain, joint);
        if (dof < 0)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                              "parameter \"rest\": joint \"%s\" is not between the base and the tip", item->string);
        arm->rest_posture[dof] = item->valuedouble;
    }
    return true;
}

static bool check_workspace(const sinew_arm_params *arm, sinew_error *err) {
    for (int i = 0; arm->has_workspace && i < 3; i++) {
        if (arm->workspace.min[i] >= arm->workspace.max[i])
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                              "parameter \"workspace\": \"min\" must be below \"max\" along %c", "xyz"[i]);
    }
    return true;
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    sinew_arm_params *arm = values;
    const sinew_rig *rig = binding->rig;
    if (!sinew_ref_given(&arm->base))
        arm->base = (sinew_ref){rig->bones[0].name, 0};
    if (!sinew_robot_chain_init(&arm->chain, rig, arm->base.index, arm->tip.index, err))
        return -1;
    arm->chain.end = sinew_rigid_mul(arm->chain.end, tool_of(arm));
    arm->has_workspace = sinew_params_has(binding->settings, "workspace");
    arm->has_floor = sinew_params_has(binding->settings, "floor");
    if (!check_workspace(arm, err) || !bind_rest(arm, rig, err) || !sinew_arm_bind_joints(arm, binding, err))
        return -1;
    return sizeof(sinew_arm_memory) / sizeof(double);
}

static bool must_restart(const void *first, const void *second) {
    const sinew_arm_params *before = first;
    const sinew_arm_params *after = second;
    bool same = before->feedback == after->feedback && strcmp(before->target.name, after->target.name) == 0;
    for (int i = 0; i < 3; i++)
        same = same && before->tool.position[i] == after->tool.position[i];
    for (int i = 0; i < 4; i++)
        same = same && before->tool.rotation[i] == after->tool.rotation[i];
    return !same;
}

/* The jump of the base would look like a motion of the target. */
static void carry(const void *values, double *state, const sinew_placement *from, const sinew_placement *to) {
    (void)values;
    sinew_arm_memory *memory = (sinew_arm_memory *)state;
    if (sinew_distance(from->position, to->position) > 0 ||
        sinew_vec_length(sinew_quat_offset(sinew_quat_of(from->rotation), sinew_quat_of(to->rotation))) > 1e-12)
        memory->tracker = (sinew_tracker){0};
}

/* The parts of keep_out.h. */
static void mark(const void *values, const double *state, const sinew_solve *with, sinew_marks *marks) {
    (void)state;
    const sinew_arm_params *arm = values;
    const sinew_joint *joints = with->editor->pose->rig->robot->joints;
    double scale = with->placement->scale;
    sinew_spot end = {arm->tip.index, sinew_vec_of(arm->tool.position)};
    sinew_mark_capsule(marks, SINEW_MARK_CLEARANCE, end, end, arm->tool_radius * scale);
    for (int step = arm->chain.step_count - 1; step >= 0 && arm->link_radius > 0; step--) {
        sinew_spot start = {joints[arm->chain.steps[step].joint].bone};
        sinew_mark_capsule(marks, SINEW_MARK_CLEARANCE, start, end, arm->link_radius * scale);
        end = start;
    }
    if (arm->has_floor) {
        const double *position = with->placement->position;
        sinew_mark_plane(marks, (sinew_spot){-1, {position[0], arm->floor, position[2]}}, SINEW_Y);
    }
}

const sinew_solver_type sinew_arm_solver = {
    .name = "arm",
    .summary = "Drives a robot's joints so that its tool follows a target, within limits.",
    .params = params,
    .params_size = sizeof(sinew_arm_params),
    .omits_absent = true,
    .bind = bind,
    .must_restart = must_restart,
    .carry = carry,
    .mark = mark,
};
