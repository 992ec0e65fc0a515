/* A leg of two or three segments, from its hip to its foot. All is in model space. */
#pragma once

#include "server/solvers/body.h"
#include "server/solvers/limb_pose.h"

typedef struct sinew_leg {
    int hip, foot;
    sinew_limb_shape knee; /* hip, knee and foot */
    sinew_limb_shape hock; /* knee, hock and foot */
    bool has_hock;
    double length; /* of its segments together, at rest */
} sinew_leg;

/* The leg that ends in `foot` and hangs somewhere below the bone `body`. False if it has no two segments. */
bool sinew_leg_find(const sinew_rig *rig, int body, int foot, sinew_leg *leg);

/* How far the foot may go from the hip: a little short of straight, where a knee snaps, unless it is further now. */
double sinew_leg_reach(const sinew_leg *leg, sinew_editor *editor);

/* Brings the foot as near to `position` as the leg allows, and gives it `rotation`. Joints bend the way that they came.
 */
void sinew_leg_place(const sinew_leg *leg, sinew_editor *editor, sinew_vec position, sinew_quat rotation);
