/* The SIMD kernels for a VRM's spring bones. A lane is a joint, and a tuft is up to eight joints of which none is above
 * another. All is in model space. They keep no state and allocate nothing. */
#pragma once

#include "server/anim/lanes.h"

/* A collider that some of a tuft's joints keep clear of. */
typedef struct sinew_hair_contact {
    uint16_t collider;
    uint8_t lanes; /* a bit for each */
} sinew_hair_contact;

/* What never changes. A lane that has no joint does not move. */
typedef struct sinew_tuft {
    int32_t parents[SINEW_LANES]; /* slots: indices of the matrices */
    int32_t moves[SINEW_LANES];   /* -1 or 0 */
    float aim[3][SINEW_LANES];    /* the unit vector toward its tail, in the joint's own space */
    float across[3][SINEW_LANES]; /* one at right angles to that */
    float reach[SINEW_LANES];     /* the distance to its tail there */
    float pull[3][SINEW_LANES];   /* gravity and wind, as a distance for a step, along the room's axes */
    float stiffness[SINEW_LANES]; /* a distance for a step */
    float momentum[SINEW_LANES];  /* the share of its speed that a tail keeps */
    float radius[SINEW_LANES];
    const sinew_hair_contact *contacts; /* in the order in which they push */
    int contact_count;
    int center;   /* the slot in whose space it has inertia; -1 for the room */
    bool carries; /* something needs its matrices */
} __attribute__((aligned(32))) sinew_tuft;

/* A tuft's tails after a step. Each is kept as an offset from its joint, which floats hold more finely. */
typedef struct sinew_tails {
    float joint[3][SINEW_LANES];
    float offset[3][SINEW_LANES];
    float stride[3][SINEW_LANES]; /* how far it went in that step */
    float turn[4][SINEW_LANES];   /* of its joint from the incoming pose, in the joint's own space */
    float shown[4][SINEW_LANES];  /* the same, in the last tick */
} __attribute__((aligned(32))) sinew_tails;

/* A collider, placed. */
typedef struct sinew_hair_shape {
    float start[3];
    float axis[3];  /* to a capsule's other end, or a plane's normal */
    float per_axis; /* 1 over the square of a capsule's; 0 for a sphere */
    float radius;
    bool is_plane, keeps_inside;
} sinew_hair_shape;

/* What a tuft meets in one step. */
typedef struct sinew_hair_setting {
    /* What is added to a point that has stood still in its center's space since the last step, as a function of it. */
    sinew_affine drift;
    float from_room[3][3]; /* by row */
    const sinew_hair_shape *shapes;
} sinew_hair_setting;

typedef struct sinew_hair_kernels {
    /* One step, but for `shown`. It reads the parents' matrices from `models`, and if the tuft `carries`, writes its
     * own eight to `own`. `after` may be `before`. */
    void (*swing)(const sinew_tuft *tuft, const sinew_hair_setting *setting, const sinew_group *locals,
                  const sinew_affine *models, sinew_affine *own, const sinew_tails *before, sinew_tails *after);

    /* Sets `shown` to the turns that are a `share` of the way from those of `tails` to those of `next`. */
    void (*foresee)(sinew_tails *tails, const sinew_tails *next, float share);

    /* Turns each of `locals` in its own space. */
    void (*turn)(sinew_group *locals, const float turns[4][SINEW_LANES]);

    bool (*is_finite)(const sinew_tails *tails);

    /* The first `lanes` lanes of each of `rows` rows, to doubles that follow each other, and back with zeros in the
     * rest. */
    void (*pack)(const float *from, int rows, int lanes, double *to);
    void (*unpack)(const double *from, int rows, int lanes, float *to);
} sinew_hair_kernels;

extern const sinew_hair_kernels sinew_hair_kernels_baseline;
/* On x86-64 only. */
extern const sinew_hair_kernels sinew_hair_kernels_avx2;
