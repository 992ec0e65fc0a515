/* A whole robot's kinematics, in double precision. `rig->robot` is NULL unless the rig is one. `values` always has a
 * number for each of its joints, mimics too. Model space is the root link's: +Z is up. Nothing here allocates. */
#pragma once

#include "server/anim/rig.h"
#include "server/anim/robot_model.h"

/* The turn from a rig's model space to its actor's own, in which +Y is up. A robot's +Z becomes +Y, its +Y becomes -Z,
 * and +X stays. A VRM 0.x avatar is turned round, to face +Z. Any other rig gets no turn.
 * A placement's rotation is the actor's × this. */
sinew_quat sinew_rig_upright(const sinew_rig *rig);

/* The index of that name, or -1. */
int sinew_robot_find_joint(const sinew_robot *robot, const char *name);

/* The same, but says what the rig has instead. It may be no robot. */
bool sinew_rig_resolve_joint(const sinew_rig *rig, const char *name, int *joint, sinew_error *err);

/* The same for a joint that is to be given a value: refuses a mimic, and names its leader. */
bool sinew_rig_resolve_leader(const sinew_rig *rig, const char *name, int *joint, sinew_error *err);

/* The middle of its range, or 0 if that has no ends. */
double sinew_joint_middle(const sinew_joint *joint);

/* Sets each mimic's value from its leader's. */
void sinew_robot_follow(const sinew_robot *robot, double *values);

/* One link in its parent's space, and in model space. These and the next read no mimic's own value, but its leader's.
 * No value is clamped. */
sinew_rigid sinew_robot_local(const sinew_robot *robot, const double *values, int link);
sinew_rigid sinew_robot_link_pose(const sinew_robot *robot, const double *values, int link);

/* Fills `links`, of link_count, with all of them in model space. */
void sinew_robot_pose(const sinew_robot *robot, const double *values, sinew_rigid *links);

/* `frame`, turned about or slid along `axis`, which is in its own space. */
static inline sinew_rigid sinew_joint_move(sinew_rigid frame, sinew_joint_type type, sinew_vec axis, double value) {
    if (type == SINEW_JOINT_PRISMATIC)
        frame.position = sinew_rigid_point(frame, sinew_vec_scale(axis, value));
    else
        frame.rotation = sinew_quat_mul(frame.rotation, sinew_quat_about(axis, value));
    return frame;
}
