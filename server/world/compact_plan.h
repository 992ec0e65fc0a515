/* How the bones of one rig are quantised for a compact stream: the step of each channel, and the channels' order. */
#pragma once

#include "protocol/compact.h"
#include "server/world/selection.h"

/* What a client asked for. */
typedef struct sinew_accuracy {
    double distance; /* metres */
    double angle;    /* radians */
} sinew_accuracy;

/* The share of each that is left for the placement. */
#define SINEW_PLACEMENT_SHARE (1.0 / 9)

/* One block of a pose, of which some lane is sent. */
typedef struct sinew_compact_block {
    float per_step[SINEW_LANES]; /* 0 for a lane that is not sent */
    float most[SINEW_LANES];     /* the square of the longest translation, or largest scale, that the steps allow for */
    uint32_t channel[SINEW_LANES];
    uint8_t size[SINEW_LANES];
    int32_t offset; /* in floats, from the start of a pose */
    sinew_path path;
} __attribute__((aligned(32))) sinew_compact_block;

/* The most that rounding changes one bone's local transform, in its own units and in radians. */
typedef struct sinew_bone_errors {
    double of[SINEW_PATH_COUNT];
} sinew_bone_errors;

typedef struct sinew_compact_plan {
    const sinew_rig *rig; /* borrowed */
    double scale;         /* the likeliest for its actors. A larger one needs finer steps */
    double allowed;       /* the error of a bone's position in one of those, in the rig's units */
    double reach;         /* the furthest that a bone is from the origin, within the blocks' `most` */
    sinew_bone_errors *errors;

    sinew_compact_block *blocks; /* first those that clips move */
    int block_count;
    int sampled_count;
    sinew_compact_channel *channels;
    int channel_count;
} sinew_compact_plan;

/* `bones` is in local space. */
void sinew_compact_plan_init(sinew_compact_plan *plan, const sinew_selection *bones, sinew_accuracy accuracy);
void sinew_compact_plan_free(sinew_compact_plan *plan);

/* Adds the members `rest` and `channels` of a layout's skeleton, after a comma. */
void sinew_compact_plan_write(const sinew_compact_plan *plan, const sinew_selection *bones, sinew_buffer *out);

typedef struct sinew_strain {
    double error; /* the most that the steps would give, as a multiple of what is allowed */
    double reach;
} sinew_strain;

/* For a pose that goes past the blocks' `most`. `scratch` has a matrix for each bone. */
sinew_strain sinew_compact_plan_strain(const sinew_compact_plan *plan, const sinew_pose *pose, sinew_affine *scratch);
