/* Compiled once for the baseline of the architecture, and on x86-64 once more for AVX2. */
#include "server/anim/kernels.h"

#include <stddef.h>

#include "server/anim/kernels_blend.h"
#include "server/anim/kernels_matrices.h"

/* Where a time falls on a timeline. Most tracks of a clip share theirs, so it is looked up once for a run of them. */
typedef struct cursor {
    const sinew_timeline *timeline;
    ptrdiff_t key; /* the span from this key to the next */
    float span;    /* seconds */
    fraction along;
} cursor;

/* The last key at or before `time`, which is within the timeline and before its end. */
SIMD_INLINE int find_key(const sinew_timeline *timeline, float time) {
    const float *times = timeline->times;
    int low = 0;
    int high = timeline->count - 1;
    if (timeline->per_second > 0) {
        int guess = (int)((time - times[0]) * timeline->per_second);
        if (guess < high && times[guess] <= time && time < times[guess + 1])
            return guess;
    }
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static __attribute__((noinline)) void cursor_seek(cursor *at, const sinew_timeline *timeline, float time) {
    const float *times = timeline->times;
    bool after = time >= times[timeline->count - 1];
    bool within = !after && time >= times[0];
    float t = after ? 1 : 0;
    at->timeline = timeline;
    at->key = after ? timeline->count - 2 : 0;
    if (within)
        at->key = find_key(timeline, time);
    at->span = times[at->key + 1] - times[at->key];
    if (within)
        t = (time - times[at->key]) / at->span;
    fraction_set(&at->along, t);
}

/* `keys` is at the value of the span's first key. */
SIMD_INLINE parts hermite(const float *keys, ptrdiff_t block, const cursor *at, bool rotation) {
    float t = at->along.far[0];
    float rest = 1 - t;
    float of_end = t * t * (3 - 2 * t);
    parts sum = parts_add_scaled((parts){0}, parts_load(keys, rotation), 1 - of_end);
    sum = parts_add_scaled(sum, parts_load(keys + block, rotation), at->span * t * rest * rest);
    sum = parts_add_scaled(sum, parts_load(keys + 2 * block, rotation), -at->span * t * t * rest);
    sum = parts_add_scaled(sum, parts_load(keys + 3 * block, rotation), of_end);
    return rotation ? normalise(sum) : sum;
}

SIMD_INLINE parts sample_track(const sinew_track *track, int lane, float time, cursor *at, bool rotation) {
    const float *keys = track->keys + lane;
    if (!track->timeline)
        return parts_load(keys, rotation);
    if (__builtin_expect(track->timeline != at->timeline, 0))
        cursor_seek(at, track->timeline, time);

    ptrdiff_t block = (rotation ? 4 : 3) * next_part;
    if (__builtin_expect(track->interpolation == SINEW_LINEAR, 1)) {
        keys += at->key * block;
        parts from = parts_load(keys, rotation);
        parts to = parts_load(keys + block, rotation);
        return rotation ? slerp_close(from, to, &at->along) : mix(from, to, &at->along, false);
    }
    if (track->interpolation == SINEW_CUBIC)
        return hermite(keys + (3 * at->key + 1) * block, block, at, rotation);
    bool next = time >= track->timeline->times[at->key + 1];
    return parts_load(keys + (at->key + next) * block, rotation);
}

/* Out of line, as few blocks mix interpolations, and the usual path is quicker without it. */
static __attribute__((noinline)) void sample_mixed(const sinew_track *track, int lane, float time, bool rotation,
                                                   const fraction *by, float *pose) {
    cursor at = {0};
    parts value = sample_track(track, lane, time, &at, rotation);
    while ((track = track->next)) {
        parts other = sample_track(track, lane, time, &at, rotation);
        value = parts_select(*(const wide_bits *)(track->mask + lane), other, value);
    }
    mix_into(pose, value, by, rotation);
}

/* With no `by`, the pose is only written. */
SIMD_INLINE void sample_blocks(const sinew_block *blocks, int count, const sinew_sampling *clip, cursor *at,
                               const fraction *by, sinew_group *pose) {
    const sinew_track *tracks = clip->tracks;
    float time = clip->time;
    for (int i = 0; i < count; i++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            float *to = (float *)pose + blocks[i].offset + lane;
            if (__builtin_expect(tracks[i].next != NULL, 0))
                sample_mixed(&tracks[i], lane, time, blocks[i].rotation, by, to);
            else if (blocks[i].rotation)
                mix_into(to, sample_track(&tracks[i], lane, time, at, true), by, true);
            else
                mix_into(to, sample_track(&tracks[i], lane, time, at, false), by, false);
        }
    }
}

static void sample(const sinew_block *blocks, int count, const sinew_sampling *clips, int clip_count,
                   sinew_group *pose) {
    /* Finding a key is a long wait and little work, so all the clips' first are found side by side. */
    cursor cursors[SINEW_MOST_SAMPLINGS];
    fraction weights[SINEW_MOST_SAMPLINGS];
    bool whole[SINEW_MOST_SAMPLINGS];
    for (int i = 0; i < clip_count && count > 0; i++) {
        cursors[i].timeline = NULL;
        if (clips[i].tracks->timeline)
            cursor_seek(&cursors[i], clips[i].tracks->timeline, clips[i].time);
        whole[i] = clips[i].weight >= 1;
        if (!whole[i])
            fraction_set(&weights[i], clips[i].weight);
    }
    for (int i = 0; i < clip_count && count > 0; i++) {
        if (!whole[i])
            sample_blocks(blocks, count, &clips[i], &cursors[i], &weights[i], pose);
        else
            sample_blocks(blocks, count, &clips[i], &cursors[i], NULL, pose);
    }
}

const sinew_kernels SINEW_KERNEL(sinew_kernels) = {SIMD_NAME, sample,  blend,    blend_lanes, add,
                                                   fade,      compose, multiply, skin};
