/* The SIMD kernels. They keep no state and allocate nothing. */
#pragma once

#include "server/anim/lanes.h"

enum {
    SINEW_MOST_SAMPLINGS = 4
};

/* A clip at a time, and how far it moves a pose. */
typedef struct sinew_sampling {
    const sinew_track *tracks; /* one for each block */
    float time;
    float weight;
} sinew_sampling;

typedef struct sinew_kernels {
    const char *name;

    /* Moves the listed blocks of `pose` toward each of up to SINEW_MOST_SAMPLINGS clips in turn. At a weight of 1 the
     * pose is not read. A time outside a track's keys holds the nearest. */
    void (*sample)(const sinew_block *blocks, int count, const sinew_sampling *clips, int clip_count,
                   sinew_group *pose);

    /* Moves the listed blocks of `pose` toward those of `other`, by `weight`. At 1 the pose is not read. */
    void (*blend)(const sinew_block *blocks, int count, const sinew_group *other, float weight, sinew_group *pose);

    /* The same, with each lane's weight also scaled by its own in `lane_weights`. At 0 a lane keeps its bits. */
    void (*blend_lanes)(const sinew_block *blocks, int count, const sinew_group *other, float weight,
                        const float *lane_weights, sinew_group *pose);

    /* Adds that weight of the change from `reference` to `other`; `lane_weights` may be NULL. A translation is added, a
     * scale multiplied, and a rotation turned about the bone's own axes: pose × reference⁻¹ × other. */
    void (*add)(const sinew_block *blocks, int count, const sinew_group *other, const sinew_group *reference,
                float weight, const float *lane_weights, sinew_group *pose);

    /* `blend` for a weight that is on its way from 0 to 1, and with no jump where two rotations pass half a circle
     * apart. The rotations of `guides` are pose⁻¹ × other as it will be at weight 0.5; NULL stands for no turns.
     * `lead` is below 0 before that moment and above 0 after it, and between -1 and 1 only close to it. */
    void (*fade)(const sinew_block *blocks, int count, const sinew_group *other, const sinew_group *guides,
                 float weight, float lead, sinew_group *pose);

    /* For the lanes from `first` to before `end`: out[bone] = out[parent] × local, with `root` above the roots. */
    void (*compose)(const sinew_lane *lanes, int first, int end, const sinew_group *pose, const sinew_affine *root,
                    sinew_affine *out);

    /* *out = *a × *b. `out` may be either. */
    void (*multiply)(const sinew_affine *a, const sinew_affine *b, sinew_affine *out);

    /* out[i] = models[bones[i]] × inverse_binds[i] */
    void (*skin)(const sinew_affine *models, const int *bones, const sinew_affine *inverse_binds, int count,
                 sinew_affine *out);
} sinew_kernels;

/* SSE2, NEON or plain C. */
extern const sinew_kernels sinew_kernels_baseline;
/* On x86-64 only. */
extern const sinew_kernels sinew_kernels_avx2;

/* The fastest set that this CPU runs. */
const sinew_kernels *sinew_kernels_best(void);

/* For a kernel that is one function: its name in the build at hand, and the build of it that goes with a rig's other
 * kernels. */
#ifdef SINEW_KERNELS_AVX2
#define SINEW_KERNEL(name) name##_avx2
#else
#define SINEW_KERNEL(name) name##_baseline
#endif
#ifdef __x86_64__
#define SINEW_KERNEL_FOR(rig, name) ((rig)->kernels == &sinew_kernels_avx2 ? name##_avx2 : name##_baseline)
#else
#define SINEW_KERNEL_FOR(rig, name) name##_baseline
#endif
