/* What an arm keeps out of, and how near it is. Lengths are the robot's own metres, unless they are the room's. */
#pragma once

#include "server/anim/placement.h"
#include "server/geometry/collider.h"
#include "server/kinematics/chain.h"

/* Zeroed, it keeps out of nothing. */
typedef struct sinew_keep_out {
    bool has_workspace;
    sinew_vec workspace_min, workspace_max; /* a box in the base's space, which the tip stays in */

    sinew_placement base; /* the chain's base in the room; needed for the floor and for colliders */
    bool has_floor;
    sinew_collider floor;            /* in the room */
    const sinew_collider *colliders; /* in the room; borrowed */
    int collider_count;

    double tip_radius;
    double link_radius; /* above 0, capsules between the joints' origins keep off the floor, colliders and each other */
} sinew_keep_out;

typedef enum sinew_barrier {
    SINEW_BARRIER_NONE,
    SINEW_BARRIER_WORKSPACE, /* `index` is a face: min x, max x, min y and so on */
    SINEW_BARRIER_FLOOR,
    SINEW_BARRIER_COLLIDER, /* `index` is into `colliders` */
    SINEW_BARRIER_SELF,     /* `index` is another part */
} sinew_barrier;

/* A part of the arm and something that it must not touch. Part i is the capsule from the origin of the chain's step i
 * to that of the next, or to the tip. Part `step_count` is the tip. */
typedef struct sinew_pairing {
    int part;
    sinew_barrier barrier;
    int index;
} sinew_pairing;

typedef struct sinew_clearance {
    sinew_pairing pairing;
    double gap;       /* below 0 inside */
    double radius;    /* of the two together: how sharply the gap can curve. INFINITY at a plane */
    sinew_vec point;  /* on the part's axis, in the base's space */
    sinew_vec normal; /* the way in which that point widens the gap */
} sinew_clearance;

/* A chain at some joint values, in the base's space. */
typedef struct sinew_arm_shape {
    sinew_rigid frames[SINEW_MAX_DOF + 1]; /* of each step, and then the tip */
} sinew_arm_shape;

void sinew_arm_shape_at(const sinew_robot_chain *chain, const double *q, sinew_arm_shape *shape);

bool sinew_keep_out_is_empty(const sinew_keep_out *keep_out);

typedef void sinew_clearance_visitor(void *context, const sinew_clearance *clearance);

/* Calls `visit` for each pairing whose gap is less than `within`. */
void sinew_keep_out_visit(const sinew_keep_out *keep_out, const sinew_robot_chain *chain, const sinew_arm_shape *shape,
                          double within, sinew_clearance_visitor *visit, void *context);

/* Fills `slopes`, of dof_count, with how fast each joint widens the gap. */
void sinew_clearance_slopes(const sinew_clearance *clearance, const sinew_robot_chain *chain,
                            const sinew_arm_shape *shape, double *slopes);

/* Such as `the tip is at collider "table"`. `collider_name` is for a pairing with one; NULL gives its index. */
void sinew_pairing_describe(sinew_pairing pairing, const sinew_rig *rig, const sinew_robot_chain *chain,
                            const char *collider_name, char *text, size_t size);
