/* Standing, walking and running at any speed, from clips that play in place. How fast each clip goes is measured from
 * its feet, and the clips are played at the rate that keeps a planted foot still.
 *
 * All is in model space and the rig's own units, with +Y up. A cycle is one step of every foot. */
#pragma once

#include "server/anim/pose.h"

enum {
    SINEW_IDLE,
    SINEW_WALK,
    SINEW_RUN,
    SINEW_GAIT_KINDS,

    SINEW_MAX_GAITS = 2,
    SINEW_GAITS_KNOWN = 8,
    SINEW_GAIT_SPANS = 4, /* from one gait to the next, at whose ends the blend is measured */
};

/* What to make gaits of. */
typedef struct sinew_gait_choice {
    int clips[SINEW_GAIT_KINDS];     /* -1 to find one by its name */
    double speeds[SINEW_GAIT_KINDS]; /* units a second; 0 to measure it */
} sinew_gait_choice;

typedef struct sinew_gait {
    int clip;
    int cycles;     /* in the clip */
    double speed;   /* units a second, as the clip was made */
    double offset;  /* cycles that put its footfalls on the first gait's */
    float drift[3]; /* how far the clip carries `root`, in that bone's local space, if it is not in place */
} sinew_gait;

/* A plain value. */
typedef struct sinew_gaits {
    int idle;          /* a clip, or -1 */
    double open_phase; /* at which the first gait has its feet lowest */
    int count;
    sinew_gait gaits[SINEW_MAX_GAITS];                      /* slowest first */
    double strides[SINEW_MAX_GAITS * SINEW_GAIT_SPANS + 1]; /* units a cycle, at even steps of the blend */
    int root;                                               /* a bone, or -1 */
    double facing;                                          /* radians about +Y from +Z: the way that they go */
    double size;                                            /* the longest side of the skeleton's box, at rest */
} sinew_gaits;

/* A place in the gaits. */
typedef struct sinew_gait_place {
    double blend;     /* 0 stands, 1 is the first gait and 2 the second */
    double phase;     /* cycles */
    double idle_time; /* seconds */
} sinew_gait_place;

/* The gaits that were last measured, so that a crowd is measured once. Zeroed, it has none. */
typedef struct sinew_gait_memo {
    struct sinew_known_gaits {
        sinew_digest rig;
        sinew_gait_choice choice;
        sinew_gaits gaits;
    } known[SINEW_GAITS_KNOWN];
    int oldest;
} sinew_gait_memo;

/* Fails if a clip was chosen whose speed is not given and cannot be measured. One that was only found is left out. */
bool sinew_gaits_measure(sinew_gait_memo *memo, const sinew_rig *rig, const sinew_gait_choice *choice,
                         sinew_gaits *gaits, sinew_error *err);

/* Moves on by `dt` seconds at `speed` units a second. */
void sinew_gaits_advance(const sinew_gaits *gaits, const sinew_rig *rig, double speed, double dt,
                         sinew_gait_place *footing);

/* Writes the blocks of `pose` that clips move. There must be an idle clip or a gait. */
void sinew_gaits_sample(const sinew_gaits *gaits, const sinew_gait_place *footing, sinew_pose *pose);

/* The clip whose name says most plainly that it is of that kind, or the next after one that this gave; else -1. */
int sinew_gait_find_clip(const sinew_rig *rig, int kind, int after);
