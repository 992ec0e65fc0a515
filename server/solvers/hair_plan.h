/* How a VRM's spring bones are laid out for the kernels.
 *
 * Each bone that a step needs has a slot: a joint, a collider's, a center, or one above any of those. Eight slots make
 * a group. The first groups hold the bones that do not swing, parents first. Each of the others is a tuft. */
#pragma once

#include "server/anim/rig.h"
#include "server/solvers/hair_kernels.h"

enum {
    SINEW_HAIR_RATE = 60 /* Hz */
};

/* A joint's settings, after the solver's parameters. */
typedef struct sinew_hair_tuning {
    sinew_hair_settings settings;
    bool collides;
    bool moves;
} sinew_hair_tuning;

typedef struct sinew_hair_group {
    int count; /* of its slots that are in use, which come first */
    int bones[SINEW_LANES];
    int32_t offsets[SINEW_LANES]; /* of each one's translation in a pose, in floats */
    unsigned joints;              /* a bit for each that is a joint */
} sinew_hair_group;

/* A collider, in the space of its slot. */
typedef struct sinew_hair_mount {
    sinew_hair_shape shape;
    int slot;
} sinew_hair_mount;

typedef struct sinew_hair {
    const sinew_rig *rig;
    const sinew_hair_kernels *kernels;
    int group_count;
    int tuft_count;  /* of those, the last */
    int body_count;  /* slots in use before the first tuft */
    int early_count; /* tufts up to the last on which a collider or a center hangs */
    const sinew_hair_group *groups;
    const sinew_tuft *tufts;
    const sinew_lane *lanes;        /* by slot: it and its parent's. The slot after the last is model space */
    const sinew_hair_mount *mounts; /* by collider */
    bool moves_still_bones;         /* as the rig counts them */
} sinew_hair;

/* `tunings` is by joint, and `wind` is in the room. All that the result refers to is the rig's, or in `arena`. */
sinew_hair sinew_hair_plan(const sinew_rig *rig, const sinew_hair_tuning *tunings, sinew_vec wind, sinew_arena *arena);

static inline int sinew_hair_first_tuft(const sinew_hair *hair) {
    return hair->group_count - hair->tuft_count;
}
