/* How solvers read and move a body's bones in double precision. All is in model space, where +Y is up. */
#pragma once

#include "server/anim/rest_space.h"
#include "server/solvers/solver.h"

sinew_vec sinew_body_position(sinew_editor *editor, int bone);
sinew_quat sinew_body_rotation(sinew_editor *editor, int bone);
sinew_quat sinew_body_rest_rotation(const sinew_rig *rig, int bone);

/* The one thing here that is in its parent's space. */
static inline sinew_quat sinew_body_local_rotation(const sinew_editor *editor, int bone) {
    return sinew_quat_of_floats(sinew_pose_get(editor->pose, bone).rotation);
}

/* A point of `bone`'s own space. */
sinew_vec sinew_body_point(sinew_editor *editor, int bone, sinew_vec own);

/* The point of `bone`'s own space that is at `model` in the rest pose. The origin if that space is flat. */
sinew_vec sinew_body_pin(const sinew_rig *rig, int bone, sinew_vec model);

void sinew_body_orient(sinew_editor *editor, int bone, sinew_quat rotation);

/* Turns a bone about its own origin. */
void sinew_body_turn(sinew_editor *editor, int bone, sinew_quat turn);

/* Brings a bone back into its range. Returns whether it was out of that. */
bool sinew_body_hold(sinew_editor *editor, int bone, const sinew_range *range);

void sinew_body_shift(sinew_editor *editor, int bone, sinew_vec by);

/* The way that the rest pose faces: +Z, unless a humanoid's hips say that it is another horizontal axis. */
sinew_vec sinew_body_facing(const sinew_rig *rig);

/* Gives the parameter `key` the bone of a role, unless it was given. Fails if the rig has no such role. */
bool sinew_body_default(const sinew_rig *rig, const char *key, sinew_body_part part, sinew_ref *bone, sinew_error *err);

/* The share of a gap that is gone after `dt`, if it closes as 1 - exp(-speed t). */
static inline double sinew_closing(double speed, double dt) {
    return -expm1(-speed * dt);
}

/* Rises smoothly from 0 to 1 as `value` goes from `low` to `high`. */
static inline double sinew_smoothstep(double low, double high, double value) {
    if (value >= high)
        return 1;
    double share = value > low ? (value - low) / (high - low) : 0;
    return share * share * (3 - 2 * share);
}
