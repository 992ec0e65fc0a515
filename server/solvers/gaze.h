/* What look_at works with, in its plain version and in its kernel. All is in model space.
 *
 * A gaze is a yaw about the vertical and a pitch, counted from where the incoming pose looks. So it adds no roll. */
#pragma once

#include "server/solvers/oscillator.h"
#include "server/solvers/solver.h"
#include "server/solvers/trunk.h"

/* How far a target goes on past straight behind, before the head comes round to its other side. Radians. */
#define SINEW_GAZE_STICKINESS 0.45

/* Yaw spins as a target passes straight above or below, so it fades out over this last angle. */
#define SINEW_GAZE_POLAR_CAP 0.4

/* A target that moves slower than this share of `speed` is followed exactly. The rest of a move is eased. */
#define SINEW_GAZE_EXACT_SHARE 0.4

enum {
    SINEW_GAZE_PASSES = 32,
    SINEW_GAZE_KERNEL_BONES = 8, /* the longest chain that the kernel takes */
};

typedef struct sinew_gazer {
    sinew_ref root, tip, target;
    double max_angle;
    double max_pitch;
    double speed;
    double forward[3];
    bool limits;

    sinew_trunk trunk;
    double *shares;        /* for each bone of the trunk: how much of the turn it has, with what it inherits */
    sinew_vec face, crown; /* unit vectors that the tip's rotation takes to the face's direction, and to its up */
    sinew_vec eyes;        /* the tip's own space */
    double size;           /* from the chain's root to the eyes, or more */
    sinew_oscillator ease;
    bool suits_kernel;
} sinew_gazer;

typedef struct sinew_gaze {
    double yaw, pitch;
} sinew_gaze;

typedef struct sinew_gaze_memory {
    double running;
    sinew_gaze wanted; /* in the last tick, */
    sinew_vec heading; /* and what it was counted from */
    double pitch;
    double lag[3]; /* of yaw, of pitch, and of taking out the roll */
    double lag_rate[3];
} sinew_gaze_memory;

/* As a solver's `solve_many`, for a short chain that bears no legs and has no limits but cones. */
unsigned sinew_gazes_solve_baseline(const sinew_gazer *gazer, const sinew_batch *batch);
unsigned sinew_gazes_solve_avx2(const sinew_gazer *gazer, const sinew_batch *batch);
