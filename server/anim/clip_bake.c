#include "server/anim/clip_bake.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

static const size_t max_baked_bytes = (size_t)2 << 30;

/* The channel on each lane of one block, or NULL. */
typedef struct block_channels {
    const sinew_channel *lanes[SINEW_LANES];
} block_channels;

/* A channel that moves a lane from rest. */
typedef struct lane_channel {
    sinew_channel channel;
    int lane;
} lane_channel;

typedef struct clip_channels {
    lane_channel *items;
    int count;
} clip_channels;

typedef struct baker {
    const sinew_rig_source *source;
    const int *index_of;
    sinew_rig *rig;
    clip_channels *moving;    /* by clip */
    int *block_of;            /* from a slot (a group and a path) to an index into the rig's blocks, or -1 */
    block_channels *channels; /* by block, for the clip at hand */
    const sinew_timeline *last_timeline;
    size_t baked_bytes;
    sinew_arena scratch;
    sinew_error *err;
} baker;

static int slot_of(const baker *b, const lane_channel *item) {
    return (int)item->channel.path * b->rig->group_count + item->lane / SINEW_LANES;
}

static void add_if_moving(const baker *b, const sinew_channel *channel, int lane, clip_channels *moving) {
    sinew_transform rest = sinew_lane_get(b->rig->rest, lane);
    bool of_bone = lane < b->rig->bone_count;
    if (!(of_bone ? sinew_channel_keeps_bone_at_rest(channel, b->source) : sinew_channel_holds_rest(channel, &rest)))
        moving->items[moving->count++] = (lane_channel){*channel, lane};
}

/* The weights that share a lane, from the mesh's target `first` on, as the channel of that lane's translation. */
static sinew_channel as_translation(baker *b, const sinew_morph_channel *from, int first) {
    size_t count = (size_t)from->key_count * (from->interpolation == SINEW_CUBIC ? 3 : 1);
    float(*values)[SINEW_MORPHS_PER_LANE] = sinew_arena_alloc(&b->scratch, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < SINEW_MORPHS_PER_LANE && first + axis < from->morph_count; axis++)
            values[i][axis] = from->values[i * (size_t)from->morph_count + (size_t)(first + axis)];
    }
    return (sinew_channel){-1, SINEW_TRANSLATION, from->interpolation, from->key_count, from->times, (float *)values};
}

static clip_channels find_moving(baker *b, const sinew_clip_source *clip) {
    size_t most = (size_t)clip->channel_count;
    for (int i = 0; i < clip->morph_channel_count; i++)
        most += (size_t)clip->morph_channels[i].morph_count;
    clip_channels moving = {sinew_arena_alloc(&b->scratch, most, sizeof *moving.items)};

    for (int i = 0; i < clip->channel_count; i++)
        add_if_moving(b, &clip->channels[i], b->rig->bones[b->index_of[clip->channels[i].bone]].lane, &moving);
    for (int i = 0; i < clip->morph_channel_count; i++) {
        const sinew_morph_channel *weights = &clip->morph_channels[i];
        for (int first = 0; first < weights->morph_count; first += SINEW_MORPHS_PER_LANE) {
            sinew_channel channel = as_translation(b, weights, first);
            add_if_moving(b, &channel, b->rig->morphs[weights->first_morph + first].lane, &moving);
        }
    }
    return moving;
}

static void find_blocks(baker *b) {
    static const size_t offsets[] = {offsetof(sinew_group, translation), offsetof(sinew_group, rotation),
                                     offsetof(sinew_group, scale)};
    sinew_rig *rig = b->rig;
    int slots = SINEW_PATH_COUNT * rig->group_count;
    bool *moved = sinew_alloc((size_t)slots, sizeof *moved);
    for (int clip = 0; clip < b->source->clip_count; clip++) {
        for (int i = 0; i < b->moving[clip].count; i++)
            moved[slot_of(b, &b->moving[clip].items[i])] = true;
    }

    sinew_block *blocks = sinew_arena_alloc(&rig->arena, (size_t)slots, sizeof *blocks);
    int last = slots;
    for (int slot = 0; slot < slots; slot++) {
        int path = slot / rig->group_count;
        size_t bytes = (size_t)(slot % rig->group_count) * sizeof(sinew_group) + offsets[path];
        b->block_of[slot] = moved[slot] ? rig->block_count : -1;
        int place = moved[slot] ? rig->block_count++ : --last;
        blocks[place] = (sinew_block){(int32_t)(bytes / sizeof(float)), path == SINEW_ROTATION};
    }
    rig->blocks = blocks;
    free(moved);
}

/* Memory in the rig, or NULL once the clips have used all that they may. */
static void *take(baker *b, size_t count, size_t size) {
    b->baked_bytes += count * size;
    if (b->baked_bytes <= max_baked_bytes)
        return sinew_arena_alloc(&b->rig->arena, count, size);
    sinew_error_set(b->err, SINEW_ERROR_LIMIT, "the clips need more than the limit of %zu MiB once baked",
                    max_baked_bytes >> 20);
    return NULL;
}

/* Writes every time at which one of the channels has a key, twice where one jumps. Returns the count. */
static int merge_times(const block_channels *channels, float *times) {
    int next[SINEW_LANES] = {0};
    int count = 0;
    for (;;) {
        float time = INFINITY;
        for (int lane = 0; lane < SINEW_LANES; lane++) {
            const sinew_channel *channel = channels->lanes[lane];
            if (channel && next[lane] < channel->key_count)
                time = fminf(time, channel->times[next[lane]]);
        }
        if (isinf(time))
            return count;

        bool jump = false;
        for (int lane = 0; lane < SINEW_LANES; lane++) {
            const sinew_channel *channel = channels->lanes[lane];
            int first = next[lane];
            while (channel && next[lane] < channel->key_count && channel->times[next[lane]] == time)
                next[lane]++;
            jump = jump || next[lane] > first + 1;
        }
        times[count++] = time;
        if (jump)
            times[count++] = time;
    }
}

static float even_rate(const float *times, int count) {
    double step = ((double)times[count - 1] - times[0]) / (count - 1);
    for (int i = 1; i < count; i++) {
        if (fabs(times[i] - (times[0] + i * step)) > 0.1 * step)
            return 0;
    }
    return step > 1e-9 && step < 1e9 ? (float)(1 / step) : 0;
}

static const sinew_timeline *keep_timeline(baker *b, const float *times, int count) {
    size_t bytes = (size_t)count * sizeof *times;
    const sinew_timeline *last = b->last_timeline;
    if (last && last->count == count && memcmp(last->times, times, bytes) == 0)
        return last;

    sinew_timeline *timeline = take(b, 1, sizeof *timeline + bytes);
    if (!timeline)
        return NULL;
    *timeline = (sinew_timeline){count, even_rate(times, count), memcpy(timeline + 1, times, bytes)};
    b->last_timeline = timeline;
    return timeline;
}

static const sinew_timeline *bake_timeline(baker *b, const block_channels *channels) {
    size_t most = 0;
    for (int lane = 0; lane < SINEW_LANES; lane++)
        most += channels->lanes[lane] ? (size_t)channels->lanes[lane]->key_count : 0;
    float *times = sinew_alloc(most, sizeof *times);
    const sinew_timeline *timeline = keep_timeline(b, times, merge_times(channels, times));
    free(times);
    return timeline;
}

static void put_lane(float *block, int lane, const double *values, int width) {
    for (int i = 0; i < width; i++)
        block[i * SINEW_LANES + lane] = (float)values[i];
}

/* `block` is where the key's value goes. A cubic key's tangents are the blocks on either side. */
static void bake_key(const sinew_channel *channel, const sinew_timeline *timeline, int key, int lane, float *block) {
    int width = sinew_path_width(channel->path);
    float time = timeline->times[key];
    bool before_jump = key + 1 < timeline->count && timeline->times[key + 1] == time;
    sinew_curve_point point =
        before_jump ? sinew_channel_arriving(channel, time) : sinew_channel_leaving(channel, time);
    put_lane(block, lane, point.value, width);
    if (channel->interpolation == SINEW_CUBIC) {
        ptrdiff_t size = (ptrdiff_t)width * SINEW_LANES;
        put_lane(block - size, lane, sinew_channel_arriving(channel, time).slope, width);
        put_lane(block + size, lane, point.slope, width);
    }
}

/* Fills `track`, whose interpolation is set. The lanes with no channel hold `constants`. */
static bool bake_track(baker *b, const block_channels *channels, const float *constants, size_t size,
                       sinew_track *track) {
    size_t per_key = track->interpolation == SINEW_CUBIC ? 3 : 1;
    track->timeline = bake_timeline(b, channels);
    float *keys = track->timeline ? take(b, (size_t)track->timeline->count * per_key, size * sizeof *keys) : NULL;
    int32_t *mask = keys ? take(b, SINEW_LANES, sizeof *mask) : NULL;
    if (!mask)
        return false;

    for (int key = 0; key < track->timeline->count; key++) {
        float *block = keys + ((size_t)key * per_key + per_key / 2) * size;
        memcpy(block, constants, size * sizeof *block);
        for (int lane = 0; lane < SINEW_LANES; lane++) {
            if (channels->lanes[lane])
                bake_key(channels->lanes[lane], track->timeline, key, lane, block);
        }
    }
    for (int lane = 0; lane < SINEW_LANES; lane++)
        mask[lane] = channels->lanes[lane] ? -1 : 0;
    track->keys = keys;
    track->mask = mask;
    return true;
}

static bool bake_block(baker *b, int index, sinew_track *track) {
    const sinew_block *block = &b->rig->blocks[index];
    const float *rest = (const float *)b->rig->rest + block->offset;
    int width = block->rotation ? 4 : 3;
    size_t size = (size_t)width * SINEW_LANES;
    float constants[4 * SINEW_LANES];
    memcpy(constants, rest, size * sizeof *rest);

    block_channels varying[SINEW_INTERPOLATION_COUNT] = {0};
    bool used[SINEW_INTERPOLATION_COUNT] = {0};
    bool at_rest = true;
    for (int lane = 0; lane < SINEW_LANES; lane++) {
        const sinew_channel *channel = b->channels[index].lanes[lane];
        if (channel && sinew_channel_is_constant(channel)) {
            put_lane(constants, lane, sinew_channel_arriving(channel, channel->times[0]).value, width);
            at_rest = false;
        } else if (channel) {
            varying[channel->interpolation].lanes[lane] = channel;
            used[channel->interpolation] = true;
        }
    }

    for (int interpolation = 0; interpolation < SINEW_INTERPOLATION_COUNT; interpolation++) {
        if (!used[interpolation])
            continue;
        if (track->keys) {
            sinew_track *further = sinew_arena_alloc(&b->rig->arena, 1, sizeof *further);
            track->next = further;
            track = further;
        }
        track->interpolation = (sinew_interpolation)interpolation;
        if (!bake_track(b, &varying[interpolation], constants, size, track))
            return false;
    }
    if (track->keys)
        return true;

    float *kept = at_rest ? NULL : take(b, size, sizeof *kept);
    track->keys = kept ? memcpy(kept, constants, size * sizeof *kept) : rest;
    return at_rest || kept;
}

static bool bake_clip(baker *b, int index, sinew_clip *clip) {
    size_t count = (size_t)b->rig->block_count;
    memset(b->channels, 0, count * sizeof *b->channels);
    for (int i = 0; i < b->moving[index].count; i++) {
        const lane_channel *item = &b->moving[index].items[i];
        b->channels[b->block_of[slot_of(b, item)]].lanes[item->lane % SINEW_LANES] = &item->channel;
    }

    sinew_track *tracks = take(b, count, sizeof *tracks);
    clip->tracks = tracks;
    clip->duration = b->source->clips[index].duration;
    bool baked = tracks != NULL;
    for (int block = 0; baked && block < b->rig->block_count; block++)
        baked = bake_block(b, block, &tracks[block]);
    return baked;
}

bool sinew_clips_bake(const sinew_rig_source *source, const int *index_of, sinew_rig *rig, sinew_clip *clips,
                      sinew_error *err) {
    baker b = {.source = source, .index_of = index_of, .rig = rig, .err = err};
    b.moving = sinew_arena_alloc(&b.scratch, (size_t)source->clip_count, sizeof *b.moving);
    for (int clip = 0; clip < source->clip_count; clip++)
        b.moving[clip] = find_moving(&b, &source->clips[clip]);
    b.block_of = sinew_arena_alloc(&b.scratch, (size_t)rig->group_count * SINEW_PATH_COUNT, sizeof *b.block_of);
    find_blocks(&b);
    b.channels = sinew_arena_alloc(&b.scratch, (size_t)rig->block_count, sizeof *b.channels);

    bool baked = true;
    for (int clip = 0; baked && clip < source->clip_count; clip++)
        baked = bake_clip(&b, clip, &clips[clip]);
    sinew_arena_free(&b.scratch);
    return baked;
}
