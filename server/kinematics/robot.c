#include "server/kinematics/robot.h"

#include <string.h>

sinew_quat sinew_rig_upright(const sinew_rig *rig) {
    if (rig->avatar.faces_back)
        return (sinew_quat){SINEW_Y, 0};
    return rig->robot ? (sinew_quat){{-M_SQRT1_2, 0, 0}, M_SQRT1_2} : SINEW_NO_TURN;
}

int sinew_robot_find_joint(const sinew_robot *robot, const char *name) {
    const sinew_joint *joint = sinew_map_get(&robot->joint_names, name);
    return joint ? (int)(joint - robot->joints) : -1;
}

bool sinew_rig_resolve_joint(const sinew_rig *rig, const char *name, int *joint, sinew_error *err) {
    const sinew_robot *robot = rig->robot;
    if (!robot)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND,
                          "no joint is called \"%s\": only a robot, from a URDF, has joints", name);
    *joint = sinew_robot_find_joint(robot, name);
    if (*joint >= 0)
        return true;
    for (int i = 0; i < robot->joint_count && *name; i++) {
        if (strcasestr(robot->joints[i].name, name))
            return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no moving joint is called \"%s\"; did you mean \"%s\"?",
                              name, robot->joints[i].name);
    }
    return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no moving joint is called \"%s\"", name);
}

bool sinew_rig_resolve_leader(const sinew_rig *rig, const char *name, int *joint, sinew_error *err) {
    if (!sinew_rig_resolve_joint(rig, name, joint, err))
        return false;
    int leader = rig->robot->joints[*joint].leader;
    return leader < 0 || sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "joint \"%s\" mimics \"%s\"; give that one instead",
                                    name, rig->robot->joints[leader].name);
}

double sinew_joint_middle(const sinew_joint *joint) {
    return isfinite(joint->lower) ? (joint->lower + joint->upper) / 2 : 0;
}

static double value_of(const sinew_robot *robot, const double *values, int index) {
    const sinew_joint *joint = &robot->joints[index];
    return joint->leader < 0 ? values[index] : joint->multiplier * values[joint->leader] + joint->offset;
}

void sinew_robot_follow(const sinew_robot *robot, double *values) {
    for (int i = 0; i < robot->joint_count; i++)
        values[i] = value_of(robot, values, i);
}

sinew_rigid sinew_robot_local(const sinew_robot *robot, const double *values, int link) {
    const sinew_robot_link *own = &robot->links[link];
    if (own->joint < 0)
        return own->origin;
    const sinew_joint *joint = &robot->joints[own->joint];
    return sinew_joint_move(own->origin, joint->type, joint->axis, value_of(robot, values, own->joint));
}

sinew_rigid sinew_robot_link_pose(const sinew_robot *robot, const double *values, int link) {
    sinew_rigid pose = SINEW_RIGID_IDENTITY;
    for (; link >= 0; link = robot->links[link].parent)
        pose = sinew_rigid_mul(sinew_robot_local(robot, values, link), pose);
    return pose;
}

void sinew_robot_pose(const sinew_robot *robot, const double *values, sinew_rigid *links) {
    for (int link = 0; link < robot->link_count; link++) {
        int parent = robot->links[link].parent;
        sinew_rigid local = sinew_robot_local(robot, values, link);
        links[link] = parent < 0 ? local : sinew_rigid_mul(links[parent], local);
    }
}
