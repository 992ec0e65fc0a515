#include "tests/unit/support/random_rig.h"

#include "protocol/memory.h"
#include "tests/unit/support/check.h"

enum {
    CLIP_COUNT = 3
};

static bool chance(uint64_t *seed, double probability) {
    return test_random(seed, 0, 1) < probability;
}

static int below(uint64_t *seed, int count) {
    return (int)test_random(seed, 0, count);
}

static void random_floats(uint64_t *seed, int count, double size, float *out) {
    for (int i = 0; i < count; i++)
        out[i] = (float)test_random(seed, -size, size);
}

static void random_scale(uint64_t *seed, float *scale) {
    for (int i = 0; i < 3; i++) {
        scale[i] = (float)test_random(seed, 0.5, 1.5) * (chance(seed, 0.1) ? -1.0F : 1.0F);
        if (chance(seed, 0.01))
            scale[i] = 0;
    }
}

/* Turns about any axis by up to `most` radians, and by far less as often. */
static void turn(uint64_t *seed, double most, versor rotation) {
    vec3 axis;
    versor by;
    versor turned;
    random_floats(seed, 3, 1, axis);
    double size = chance(seed, 0.5) ? test_random(seed, 0, 1) : pow(10, test_random(seed, -5, 0));
    glm_quatv(by, (float)(most * size), axis);
    glm_quat_mul(by, rotation, turned);
    glm_quat_normalize_to(turned, rotation);
}

static void random_times(uint64_t *seed, sinew_arena *arena, sinew_channel *channel) {
    channel->key_count = chance(seed, 0.1) ? 1 : 2 + below(seed, 12);
    float *times = sinew_arena_alloc(arena, channel->key_count, sizeof *times);
    bool even = chance(seed, 0.4);
    times[0] = chance(seed, 0.3) ? (float)test_random(seed, -0.2, 1) : 0;
    for (int key = 1; key < channel->key_count; key++) {
        double step = chance(seed, 0.15) ? 0 : test_random(seed, 0.001, 0.4);
        times[key] = even ? times[0] + (float)key / 10 : times[key - 1] + (float)step;
    }
    channel->times = times;
}

static void random_values(uint64_t *seed, sinew_rig_source *source, sinew_channel *channel) {
    bool cubic = channel->interpolation == SINEW_CUBIC;
    int width = sinew_path_width(channel->path);
    int stride = cubic ? 3 * width : width;
    float *values = sinew_arena_alloc(&source->arena, channel->key_count, stride * sizeof *values);
    bool flat = chance(seed, 0.2); /* though a cubic curve still moves between equal keys, by its tangents */
    if (!flat || chance(seed, 0.5))
        random_floats(seed, channel->key_count * stride, 1.5, values);

    sinew_transform now = source->bones[channel->bone].rest;
    const float *const parts[] = {now.translation, now.rotation, now.scale};
    bool from_rest = chance(seed, 0.5);
    for (int key = 0; key < channel->key_count; key++) {
        if (key == 0 ? !from_rest : !flat) {
            random_floats(seed, 3, 1, now.translation);
            random_scale(seed, now.scale);
            turn(seed, 3.1, now.rotation);
        }
        /* A cubic curve from q to -q passes zero, where no two evaluators need agree. */
        if (!cubic && chance(seed, 0.2))
            glm_vec4_negate(now.rotation);
        memcpy(values + (ptrdiff_t)key * stride + (cubic ? width : 0), parts[channel->path], width * sizeof *values);
    }
    channel->values = values;
}

static void random_clip(uint64_t *seed, sinew_rig_source *source, const bool *moves, sinew_clip_source *clip) {
    clip->name = "clip";
    clip->channels = sinew_arena_alloc(&source->arena, source->bone_count, SINEW_PATH_COUNT * sizeof *clip->channels);
    /* Some clips are uniform, as exporters write them, and some differ from channel to channel. */
    double variety = chance(seed, 0.3) ? 0 : test_random(seed, 0, 1);
    sinew_channel channel = {0};
    for (int slot = 0; slot < source->bone_count * SINEW_PATH_COUNT; slot++) {
        channel.bone = slot / SINEW_PATH_COUNT;
        channel.path = slot % SINEW_PATH_COUNT;
        if (!moves[channel.bone] || chance(seed, 0.3))
            continue;
        if (!channel.times || chance(seed, variety))
            channel.interpolation = below(seed, SINEW_INTERPOLATION_COUNT);
        if (!channel.times || chance(seed, variety))
            random_times(seed, &source->arena, &channel);
        random_values(seed, source, &channel);
        clip->duration = fmaxf(clip->duration, channel.times[channel.key_count - 1]);
        clip->channels[clip->channel_count++] = channel;
    }
}

sinew_rig_source test_random_rig(uint64_t *seed, int bone_count) {
    sinew_rig_source source = {.bone_count = bone_count, .clip_count = CLIP_COUNT};
    source.bones = sinew_arena_alloc(&source.arena, bone_count, sizeof *source.bones);
    source.clips = sinew_arena_alloc(&source.arena, CLIP_COUNT, sizeof *source.clips);
    int *order = sinew_alloc(bone_count, sizeof *order); /* parents first */
    bool *moves = sinew_alloc(bone_count, sizeof *moves);
    bool shuffled = chance(seed, 0.7);
    for (int i = 0; i < bone_count; i++) {
        int other = shuffled ? below(seed, i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }

    for (int i = 0; i < bone_count; i++) {
        int parent = i == 0 || chance(seed, 0.05) ? -1 : order[i - 1 - below(seed, i < 8 ? i : 8)];
        sinew_bone_source *bone = &source.bones[order[i]];
        *bone = (sinew_bone_source){"bone", parent, order[i], SINEW_TRANSFORM_IDENTITY};
        random_floats(seed, 3, 1, bone->rest.translation);
        random_scale(seed, bone->rest.scale);
        turn(seed, 2 * M_PI, bone->rest.rotation);
        moves[order[i]] = chance(seed, parent < 0 || moves[parent] ? 0.75 : 0.3);
    }
    for (int clip = 0; clip < CLIP_COUNT; clip++)
        random_clip(seed, &source, moves, &source.clips[clip]);
    free(moves);
    free(order);
    return source;
}
