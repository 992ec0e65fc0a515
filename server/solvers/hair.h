/* The spring bones of a VRM file, moved as VRMC_springBone describes.
 *
 * That motion depends on the length of its step, and avatars are tuned at 60 Hz. So it takes steps of 1/60 s at any
 * tick rate, each against the placement and pose that are interpolated for its time. A tick that falls between two
 * steps tries the next one against extrapolated motion, and shows a blend of the last and that. So nothing is late, and
 * the blend arrives at the step that is then taken.
 *
 * A step works in model space, which makes it the same at any scale and any distance from the origin. */
#pragma once

#include "server/solvers/solver.h"

/* A bone that a step needs: a joint, a collider's, a center, or one above any of those. */
typedef struct sinew_hair_node {
    int bone;
    int parent;    /* a lower index of a node, or -1 */
    int joint;     /* an index into the avatar's, or -1 */
    bool is_early; /* a collider or a center is on it or below it, so it is placed before any joint moves */
    bool swings;   /* it is a joint, or below one */
} sinew_hair_node;

/* A joint's settings, after the solver's parameters. */
typedef struct sinew_hair_tuning {
    sinew_hair_settings settings;
    bool collides;
    bool moves;
} sinew_hair_tuning;

typedef struct sinew_hair {
    const sinew_avatar *avatar;
    int node_count;
    sinew_hair_node *nodes;
    int *node_of;               /* by bone */
    sinew_hair_tuning *tunings; /* by joint */
    sinew_vec wind;             /* in the room */

    /* In the copy that a solve makes: its workspace. */
    mat4 *models;                   /* by node */
    sinew_transform *incoming;      /* by node */
    sinew_hair_collider *colliders; /* in model space */
    sinew_quat *tried;              /* by joint */
} sinew_hair;

/* Gives every joint the file's settings, and returns the number of doubles of state. */
int sinew_hair_bind(sinew_hair *hair, const sinew_rig *rig, sinew_arena *arena);

/* As those of a sinew_solver_type. */
void sinew_hair_start(double *state, const sinew_placement *placement);
void sinew_hair_carry(const sinew_hair *hair, double *state, const sinew_placement *from, const sinew_placement *to);
void sinew_hair_solve(const sinew_hair *hair, double *state, const sinew_solve *with);
