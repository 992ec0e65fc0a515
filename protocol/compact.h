/* The compact frame, as docs/compact.md specifies it, and a reader of it. Nothing here ends the process. */
#pragma once

#include "protocol/frame.h"
#include "protocol/json.h"

enum {
    SINEW_COMPACT_BONE_FLOATS = 10, /* a pose has a sinew_frame_trs for each bone, and then the morphs' weights */
    SINEW_COMPACT_CODE_BITS = 4,    /* of each of a triple's three widths */
    SINEW_COMPACT_HEAD_BITS = 3 * SINEW_COMPACT_CODE_BITS,
    SINEW_COMPACT_MOST_FINENESS = 255,
    SINEW_COMPACT_FINENESS_PER_HALVING = 8,
};

/* How a position or a rotation in the room is given. */
typedef enum sinew_compact_mode {
    SINEW_COMPACT_SAME,
    SINEW_COMPACT_STEPPED,
    SINEW_COMPACT_EXACT,
} sinew_compact_mode;

/* The bits that a number takes, by its code. */
static inline unsigned sinew_compact_width(unsigned code) {
    static const uint8_t widths[] = {0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 18, 24};
    return widths[code];
}

/* The bits that a gap takes, by the two bits before it. */
static inline unsigned sinew_compact_gap_width(unsigned code) {
    return 3U << code;
}

typedef struct sinew_compact_header {
    uint32_t stream;
    uint32_t epoch;
    uint32_t revision;
    uint64_t tick;
    uint64_t age; /* ticks since its key frame; 0 if it is one */
    double time;
    size_t size; /* of the header */
} sinew_compact_header;

/* `size` is that of the whole frame. */
bool sinew_compact_read_header(const void *frame, size_t size, sinew_compact_header *header, sinew_error *err);

typedef struct sinew_compact_channel {
    uint32_t offset; /* of its floats in a pose */
    uint32_t size;   /* 4 for a rotation, else 1 to 3 */
    double step;
} sinew_compact_channel;

typedef struct sinew_compact_skeleton {
    size_t bone_count;
    size_t float_count;
    size_t channel_count;
    float *rest;
    sinew_compact_channel *channels;
} sinew_compact_skeleton;

typedef struct sinew_compact_pose {
    sinew_frame_placement placement;
    uint8_t jumps;
    float *floats;
} sinew_compact_pose;

typedef struct sinew_compact_actor {
    const sinew_compact_skeleton *skeleton;
    sinew_compact_pose now;
    uint64_t tick; /* of the last frame that had it */

    sinew_compact_pose key;
    uint8_t key_fineness;
    int32_t (*key_counts)[3]; /* for each channel */
} sinew_compact_actor;

/* What the frames of one layout have said so far. A zeroed reader has no layout. */
typedef struct sinew_compact_reader {
    uint32_t stream;
    uint32_t revision;
    double position_step;
    double rotation_step;
    size_t skeleton_count;
    size_t actor_count;
    size_t target_count;
    sinew_compact_skeleton *skeletons;
    sinew_compact_actor *actors;
    sinew_frame_target *targets;
    sinew_frame_target *key_targets;
    float *floats; /* behind the actors' */
    int32_t (*counts)[3];

    bool has_key;
    sinew_compact_header header; /* of the last frame */
} sinew_compact_reader;

/* From the `params` of a stream.layout, to which it keeps no pointer. It fails with SINEW_ERROR_LIMIT for want of
 * memory, and is then zeroed. */
bool sinew_compact_reader_init(sinew_compact_reader *reader, const cJSON *layout, sinew_error *err);
void sinew_compact_reader_free(sinew_compact_reader *reader);

/* Brings the actors and targets up to this frame. A frame that is refused changes nothing. Allocates nothing. */
bool sinew_compact_read(sinew_compact_reader *reader, const void *frame, size_t size, sinew_error *err);
