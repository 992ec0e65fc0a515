#include "server/world/compact_keys.h"

#include "protocol/memory.h"

void sinew_compact_keys_resize(sinew_compact_keys *keys, size_t count) {
    for (size_t i = count; i < keys->batch_capacity; i++)
        sinew_buffer_free(&keys->batches[i].key_blocks);
    keys->batches = sinew_resize(keys->batches, count, sizeof *keys->batches);
    for (size_t i = keys->batch_capacity; i < count; i++)
        keys->batches[i] = (sinew_key_batch){0};
    keys->batch_capacity = count;
}

static void pack_actor(sinew_packer *p, sinew_actor_key *key) {
    sinew_pack_doubles(p, key->placement.position, 3);
    sinew_pack_doubles(p, key->placement.rotation, 4);
    sinew_pack_doubles(p, &key->placement.scale, 1);
    key->first_block = (uint32_t)sinew_pack_whole(p, key->first_block, UINT32_MAX);
    key->block_count = (uint16_t)sinew_pack_whole(p, key->block_count, UINT16_MAX);
    key->fineness = (uint8_t)sinew_pack_whole(p, key->fineness, SINEW_COMPACT_MOST_FINENESS);
    key->jumps = (uint8_t)sinew_pack_whole(p, key->jumps, UINT8_MAX);
}

static void pack_things(sinew_packer *p, sinew_compact_keys *keys) {
    keys->actor_count = sinew_pack_count(p, keys->actor_count);
    if (!p->out)
        sinew_compact_keys_resize(keys, (keys->actor_count + SINEW_BATCH_ACTORS - 1) / SINEW_BATCH_ACTORS);
    for (size_t i = 0; i < keys->actor_count; i++) {
        sinew_key_batch *batch = &keys->batches[i / SINEW_BATCH_ACTORS];
        if (i % SINEW_BATCH_ACTORS == 0)
            sinew_pack_buffer(p, &batch->key_blocks);
        pack_actor(p, &batch->keys[i % SINEW_BATCH_ACTORS]);
    }

    keys->target_count = sinew_pack_count(p, keys->target_count);
    size_t size = keys->target_count * sizeof(sinew_frame_target);
    if (!p->out) {
        sinew_buffer_extend(&keys->targets, size);
        keys->targets.size = 0;
    }
    sinew_pack_doubles(p, (double *)keys->targets.data, size / sizeof(double));
}

void sinew_compact_keys_pack(sinew_packer *p, sinew_compact_keys *keys) {
    if (!sinew_pack_bool(p, keys->frame != NULL))
        return;
    if (!p->out) {
        keys->frame = sinew_blob_new();
        keys->is_unchecked = true;
    }
    sinew_pack_buffer(p, &keys->frame->bytes);
    keys->tick = sinew_pack_whole(p, keys->tick, UINT64_MAX);
    keys->epoch = (uint32_t)sinew_pack_whole(p, keys->epoch, UINT32_MAX);
    keys->frames = sinew_pack_whole(p, keys->frames, UINT64_MAX);
    keys->bytes = sinew_pack_whole(p, keys->bytes, UINT64_MAX);
    keys->last_size = (size_t)sinew_pack_whole(p, keys->last_size, SIZE_MAX);
    keys->last_tick = sinew_pack_whole(p, keys->last_tick, UINT64_MAX);
    sinew_pack_doubles(p, &keys->last_time, 1);
    pack_things(p, keys);
}

/* The kernel walks an actor's blocks beside the plan's, and trusts them to be in its order. */
static bool blocks_fit(const sinew_key_batch *batch, const sinew_actor_key *key, const sinew_compact_plan *plan) {
    size_t end = (size_t)key->first_block + key->block_count;
    if (end > batch->key_blocks.size / sizeof(sinew_key_block))
        return false;
    const sinew_key_block *blocks = (const sinew_key_block *)batch->key_blocks.data;
    size_t at = key->first_block;
    for (int before = -1; at < end; at += 1 + (size_t)blocks[at].has_second) {
        if (blocks[at].block <= before || blocks[at].block >= plan->block_count)
            return false;
        before = blocks[at].block;
    }
    return at == end;
}

bool sinew_compact_keys_fit(const sinew_compact_keys *keys, const sinew_room *room, const sinew_stream *stream) {
    bool fit = keys->actor_count == stream->actor_count && keys->target_count == room->stage.targets.count;
    for (size_t i = 0; fit && i < keys->actor_count; i++) {
        const sinew_key_batch *batch = &keys->batches[i / SINEW_BATCH_ACTORS];
        fit = blocks_fit(batch, &batch->keys[i % SINEW_BATCH_ACTORS], stream->actors[i].plan);
    }
    return fit;
}
