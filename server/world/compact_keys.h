/* What a compact stream's encoder remembers of its key frame. */
#pragma once

#include "server/world/compact_encode.h"
#include "server/world/compact_kernels.h"

enum {
    SINEW_BATCH_ACTORS = 32
};

/* What the key frame gave one actor. */
typedef struct sinew_actor_key {
    sinew_placement placement;
    uint32_t first_block; /* among its batch's */
    uint16_t block_count;
    uint8_t fineness;
    uint8_t jumps;
} sinew_actor_key;

/* Neighbours in the layout, which one thread encodes. */
typedef struct sinew_key_batch {
    sinew_buffer key_blocks;
    sinew_actor_key keys[SINEW_BATCH_ACTORS];
} sinew_key_batch;

typedef struct sinew_compact_keys {
    sinew_key_batch *batches;
    size_t batch_capacity;
    sinew_buffer targets; /* of sinew_frame_target; its size is not kept */

    sinew_blob *frame; /* held; NULL when the next frame must be one */
    uint64_t tick;
    uint32_t epoch;
    size_t actor_count, target_count;
    bool is_unchecked; /* it was read from a file */

    /* Since the key frame, and with it. */
    uint64_t frames;
    uint64_t bytes;
    size_t last_size;
    uint64_t last_tick;
    double last_time;
} sinew_compact_keys;

/* Makes `count` batches, keeping those that it has. */
void sinew_compact_keys_resize(sinew_compact_keys *keys, size_t count);

void sinew_compact_keys_pack(sinew_packer *p, sinew_compact_keys *keys);

/* Whether keys that were read fit the stream's layout, which must be up to date. */
bool sinew_compact_keys_fit(const sinew_compact_keys *keys, const sinew_room *room, const sinew_stream *stream);
