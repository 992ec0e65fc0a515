#include "server/api/scene_of_robot.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/kinematics/robot_arms.h"

static void bend(const sinew_rig *rig, const sinew_guessed_arm *arm, double *values) {
    sinew_robot_chain chain;
    sinew_error unused;
    double q[SINEW_MAX_DOF];
    if (!sinew_robot_chain_init(&chain, rig, arm->base, arm->tip, &unused))
        return;
    sinew_robot_chain_bend(&chain, sinew_robot_link_pose(rig->robot, values, arm->base), arm->kind, q);
    /* To numbers that read well in an exported scene. */
    for (int i = 0; i < chain.dof_count; i++)
        q[i] = sinew_clamp(round(q[i] * 1000) / 1000, chain.dofs[i].lower, chain.dofs[i].upper);
    sinew_robot_chain_scatter(&chain, q, values);
}

/* The only arm is "arm" and follows "hand". One of several, and its target, are called as its tip is. */
static cJSON *solver_of(const sinew_rig *rig, const sinew_guessed_arm *arm, bool is_only, const char *prefix) {
    const char *tip = rig->bones[arm->tip].name;
    sinew_buffer target = {0};
    if (prefix)
        sinew_buffer_printf(&target, "%s_", prefix);
    bool fits = target.size + strlen(tip) <= SINEW_MAX_NAME;
    if (is_only || fits)
        sinew_buffer_add_text(&target, is_only ? "hand" : tip);
    else
        sinew_buffer_printf(&target, "%d", arm->tip);
    cJSON *solver = cJSON_CreateObject();
    cJSON_AddStringToObject(solver, "solver", is_only ? "arm" : tip);
    cJSON_AddStringToObject(solver, "type", "arm");
    cJSON_AddStringToObject(solver, "base", rig->bones[arm->base].name);
    cJSON_AddStringToObject(solver, "tip", tip);
    cJSON_AddStringToObject(solver, "target", target.data);
    sinew_buffer_free(&target);
    return solver;
}

static double depth_under_root(const sinew_robot *robot, const double *values) {
    sinew_rigid *links = sinew_alloc((size_t)robot->link_count, sizeof *links);
    sinew_robot_pose(robot, values, links);
    double depth = 0;
    for (int i = 0; i < robot->link_count; i++)
        depth = fmax(depth, -links[i].position.z);
    free(links);
    return fmin(round(depth * 1000) / 1000, 1e6);
}

double sinew_scene_equip_robot(cJSON *actor, const sinew_rig *rig, const char *prefix) {
    const sinew_robot *robot = rig->robot;
    double *values = sinew_alloc((size_t)robot->joint_count + 1, sizeof *values);
    for (int i = 0; i < robot->joint_count; i++)
        values[i] = sinew_clamp(0, robot->joints[i].lower, robot->joints[i].upper);

    sinew_guessed_arm arms[SINEW_MAX_GUESSED_ARMS];
    int count = sinew_robot_guess_arms(rig, arms);
    cJSON *joints = cJSON_AddObjectToObject(actor, "joints");
    cJSON *solvers = cJSON_AddArrayToObject(actor, "solvers");
    for (int i = 0; i < count; i++) {
        bend(rig, &arms[i], values);
        cJSON_AddItemToArray(solvers, solver_of(rig, &arms[i], count == 1, prefix));
    }
    for (int i = 0; i < robot->joint_count; i++) {
        if (robot->joints[i].leader < 0 && values[i] != 0)
            cJSON_AddNumberToObject(joints, robot->joints[i].name, values[i]);
    }
    double depth = depth_under_root(robot, values);
    free(values);
    return depth;
}
