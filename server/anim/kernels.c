/* Compiled once for the baseline of the architecture, and on x86-64 once more for AVX2. */
#include "server/anim/kernels.h"

#include <stddef.h>

#include "server/anim/kernels_blend.h"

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

SIMD_INLINE void cursor_seek(cursor *at, const sinew_timeline *timeline, float time) {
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
    at->along = fraction_of(t);
}

/* `keys` is at the value of the span's first key. */
SIMD_INLINE parts hermite(const float *keys, ptrdiff_t block, const cursor *at, bool rotation) {
    float t = at->along.t;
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
    if (track->timeline != at->timeline)
        cursor_seek(at, track->timeline, time);

    ptrdiff_t block = (rotation ? 4 : 3) * next_part;
    if (track->interpolation == SINEW_LINEAR) {
        keys += at->key * block;
        return mix(parts_load(keys, rotation), parts_load(keys + block, rotation), &at->along, rotation);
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

static void sample(const sinew_block *blocks, const sinew_track *tracks, int count, float time, float weight,
                   sinew_group *pose) {
    fraction by = fraction_of(weight);
    cursor at = {0};
    for (int i = 0; i < count; i++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            float *to = (float *)pose + blocks[i].offset + lane;
            if (tracks[i].next)
                sample_mixed(&tracks[i], lane, time, blocks[i].rotation, &by, to);
            else if (blocks[i].rotation)
                mix_into(to, sample_track(&tracks[i], lane, time, &at, true), &by, true);
            else
                mix_into(to, sample_track(&tracks[i], lane, time, &at, false), &by, false);
        }
    }
}

/* T·R·S for SIMD_WIDTH lanes, as the three rows of each in wide_transpose's order. */
SIMD_INLINE void local_matrices(const sinew_group *group, int lane, wide rows[3][4]) {
    parts t = parts_load(&group->translation[0][0] + lane, false);
    parts q = parts_load(&group->rotation[0][0] + lane, true);
    parts s = parts_load(&group->scale[0][0] + lane, false);
    wide x2 = q.x + q.x;
    wide y2 = q.y + q.y;
    wide z2 = q.z + q.z;
    wide wx = q.w * x2;
    wide wy = q.w * y2;
    wide wz = q.w * z2;
    wide not_xx = 1.0F - q.x * x2;
    wide not_yy = 1.0F - q.y * y2;
    wide_transpose((not_yy - q.z * z2) * s.x, (q.x * y2 - wz) * s.y, (q.x * z2 + wy) * s.z, t.x, rows[0]);
    wide_transpose((q.x * y2 + wz) * s.x, (not_xx - q.z * z2) * s.y, (q.y * z2 - wx) * s.z, t.y, rows[1]);
    wide_transpose((q.x * z2 - wy) * s.x, (q.y * z2 + wx) * s.y, (not_xx - q.y * y2) * s.z, t.z, rows[2]);
}

SIMD_INLINE row row_times(const float *a, row b0, row b1, row b2) {
    row translation = (row)((row_bits) * (const row *)a & (row_bits){0, 0, 0, -1});
    return translation + a[0] * b0 + a[1] * b1 + a[2] * b2;
}

SIMD_INLINE void multiply_rows(const sinew_affine *a, row b0, row b1, row b2, sinew_affine *out) {
    row first = row_times(a->rows[0], b0, b1, b2);
    row second = row_times(a->rows[1], b0, b1, b2);
    row third = row_times(a->rows[2], b0, b1, b2);
    *(row *)out->rows[0] = first;
    *(row *)out->rows[1] = second;
    *(row *)out->rows[2] = third;
}

static void multiply(const sinew_affine *a, const sinew_affine *b, sinew_affine *out) {
    multiply_rows(a, *(const row *)b->rows[0], *(const row *)b->rows[1], *(const row *)b->rows[2], out);
}

static void compose(const sinew_lane *lanes, int first, int end, const sinew_group *pose, const sinew_affine *root,
                    sinew_affine *out) {
    for (int start = first - first % SIMD_WIDTH; start < end; start += SIMD_WIDTH) {
        wide local[3][4];
        local_matrices(&pose[start / SINEW_LANES], start % SINEW_LANES, local);
#pragma GCC unroll 8
        for (int i = 0; i < SIMD_WIDTH; i++) {
            if (start + i < first || start + i >= end)
                continue;
            sinew_lane lane = lanes[start + i];
            multiply_rows(lane.parent < 0 ? root : &out[lane.parent], ((const row *)&local[0][i % 4])[i / 4],
                          ((const row *)&local[1][i % 4])[i / 4], ((const row *)&local[2][i % 4])[i / 4],
                          &out[lane.bone]);
        }
    }
}

#ifdef SINEW_KERNELS_AVX2
const sinew_kernels sinew_kernels_avx2 = {SIMD_NAME, sample, blend, blend_lanes, add, fade, compose, multiply};
#else
const sinew_kernels sinew_kernels_baseline = {SIMD_NAME, sample, blend, blend_lanes, add, fade, compose, multiply};
#endif
