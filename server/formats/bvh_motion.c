#include <string.h>

#include "server/anim/doubles.h"
#include "server/formats/bvh_document.h"
#include "server/formats/limits.h"

/* Where the keys of one joint go: for each path, NULL if no column moves it. */
typedef struct joint_keys {
    float *values[SINEW_PATH_COUNT];
} joint_keys;

typedef struct motion {
    int frame_count;
    int count_line;    /* where that was declared */
    double frame_time; /* seconds */
    joint_keys *keys;  /* for each of the moved joints */
} motion;

static bool moves(const sinew_bvh_joint *joint, sinew_path path) {
    for (int i = 0; i < joint->column_count; i++) {
        if (joint->columns[i].path == path)
            return true;
    }
    return false;
}

static size_t floats_in_frame(const sinew_bvh *bvh) {
    size_t count = 0;
    for (size_t i = 0; i < bvh->moved.count; i++) {
        for (sinew_path path = 0; path < SINEW_PATH_COUNT; path++)
            count += moves(bvh->moved.items[i], path) ? (size_t)sinew_path_width(path) : 0;
    }
    return count;
}

static bool read_frame_count(sinew_bvh *bvh, motion *m) {
    sinew_bvh_text *text = &bvh->text;
    double count;
    if (!sinew_bvh_take(text, "Frames:"))
        return sinew_bvh_expected(text, "\"Frames:\"");
    if (!sinew_bvh_take_number(text, "the count of frames", &count))
        return false;
    if (count < 0 || count != floor(count))
        return sinew_bvh_fail(text, SINEW_ERROR_BAD_FILE, "the count of frames is %g, not a whole number from 0",
                              count);
    if (count > SINEW_MAX_BVH_FRAMES)
        return sinew_bvh_fail(text, SINEW_ERROR_LIMIT, "it declares %.0f frames, and a BVH file may have %d", count,
                              SINEW_MAX_BVH_FRAMES);
    double numbers = count * (double)floats_in_frame(bvh);
    if (numbers > SINEW_MAX_BVH_NUMBERS)
        return sinew_bvh_fail(text, SINEW_ERROR_LIMIT,
                              "%.0f frames of these joints make keys of %.0f numbers, and the limit is %d", count,
                              numbers, SINEW_MAX_BVH_NUMBERS);
    m->frame_count = (int)count;
    m->count_line = text->line;
    return true;
}

static bool read_frame_time(sinew_bvh_text *text, motion *m) {
    if (m->frame_count == 0 && !sinew_bvh_find_word(text))
        return true;
    if (!sinew_bvh_take(text, "FrameTime:") && !(sinew_bvh_take(text, "Frame") && sinew_bvh_take(text, "Time:")))
        return sinew_bvh_expected(text, "\"Frame Time:\"");
    if (!sinew_bvh_take_number(text, "the seconds between frames", &m->frame_time))
        return false;
    if (m->frame_count > 1 && m->frame_time < 1e-6)
        return sinew_bvh_fail(text, SINEW_ERROR_BAD_FILE, "the Frame Time is %g; it must be a microsecond or more",
                              m->frame_time);
    return true;
}

static bool fail_for_width(const sinew_bvh *bvh, sinew_bvh_text *line_end, const char *start, size_t words) {
    sinew_bvh_text rest = *line_end;
    const char *cause = "";
    if (memchr(start, ',', (size_t)(line_end->at - start)))
        cause = "; write decimals with a point, not a comma, and put blanks between numbers";
    else if (words < bvh->column_count && !sinew_bvh_find_word(&rest))
        cause = "; the file may be cut off";
    return sinew_bvh_fail(line_end, SINEW_ERROR_BAD_FILE,
                          "the frame has %zu numbers, but the joints have %zu channels%s", words, bvh->column_count,
                          cause);
}

/* Looks ahead, so that no memory is taken for frames that are not there. */
static bool has_declared_frames(const sinew_bvh *bvh, const motion *m) {
    sinew_bvh_text text = bvh->text;
    int found = 0;
    for (; sinew_bvh_find_word(&text); found++) {
        const char *start = text.at;
        size_t words = sinew_bvh_skip_line(&text);
        if (words != bvh->column_count)
            return fail_for_width(bvh, &text, start, words);
    }
    if (found == m->frame_count || bvh->column_count == 0)
        return true;
    text.line = m->count_line;
    return sinew_bvh_fail(
        &text, SINEW_ERROR_BAD_FILE, "it declares %d frames, but has %d; %s \"Frames: %d\"", m->frame_count, found,
        found < m->frame_count ? "it may be cut off, or should say" : "to use them all, write", found);
}

static void add_clip(sinew_bvh *bvh, motion *m, const char *name) {
    sinew_arena *arena = &bvh->source->arena;
    size_t frames = (size_t)m->frame_count;
    float *times = sinew_arena_alloc(arena, frames, sizeof *times);
    for (size_t i = 0; i < frames; i++)
        times[i] = (float)((double)i * m->frame_time);

    sinew_clip_source *clip = sinew_arena_alloc(arena, 1, sizeof *clip);
    *clip = (sinew_clip_source){.name = name, .duration = times[frames - 1]};
    clip->channels = sinew_arena_alloc(arena, bvh->moved.count * SINEW_PATH_COUNT, sizeof *clip->channels);
    m->keys = sinew_arena_alloc(&bvh->scratch, bvh->moved.count, sizeof *m->keys);
    for (size_t i = 0; i < bvh->moved.count; i++) {
        const sinew_bvh_joint *joint = bvh->moved.items[i];
        for (sinew_path path = 0; path < SINEW_PATH_COUNT; path++) {
            if (!moves(joint, path))
                continue;
            float *values = sinew_arena_alloc(arena, frames * (size_t)sinew_path_width(path), sizeof *values);
            m->keys[i].values[path] = values;
            clip->channels[clip->channel_count++] =
                (sinew_channel){joint->bone.node, path, SINEW_LINEAR, m->frame_count, times, values};
        }
    }
    bvh->source->clips = clip;
    bvh->source->clip_count = 1;
}

/* Rotations multiply in the order of their columns. Any other column replaces one number of the rest pose. */
static bool read_key(sinew_bvh_text *text, const sinew_bvh_joint *joint, const joint_keys *keys, size_t frame) {
    const sinew_vec axes[] = {SINEW_X, SINEW_Y, SINEW_Z};
    sinew_transform key = joint->bone.rest;
    sinew_quat turn = SINEW_NO_TURN;
    for (int i = 0; i < joint->column_count; i++) {
        sinew_bvh_column column = joint->columns[i];
        double value;
        if (!sinew_bvh_take_number(text, "a channel's value", &value))
            return false;
        if (column.path == SINEW_ROTATION)
            turn = sinew_quat_mul(turn, sinew_quat_about(axes[column.axis], value * (GLM_PI / 180)));
        else if (column.path == SINEW_TRANSLATION)
            key.translation[column.axis] = (float)value;
        else
            key.scale[column.axis] = (float)value;
    }
    if (keys->values[SINEW_TRANSLATION])
        memcpy(keys->values[SINEW_TRANSLATION] + 3 * frame, key.translation, 3 * sizeof(float));
    if (keys->values[SINEW_ROTATION])
        sinew_quat_store_floats(turn, keys->values[SINEW_ROTATION] + 4 * frame);
    if (keys->values[SINEW_SCALE])
        memcpy(keys->values[SINEW_SCALE] + 3 * frame, key.scale, 3 * sizeof(float));
    return true;
}

bool sinew_bvh_read_motion(sinew_bvh *bvh, const char *clip_name) {
    motion m = {0};
    if (!sinew_bvh_find_word(&bvh->text))
        return true;
    if (!read_frame_count(bvh, &m) || !read_frame_time(&bvh->text, &m) || !has_declared_frames(bvh, &m))
        return false;
    if (m.frame_count == 0)
        return true;
    add_clip(bvh, &m, clip_name);
    for (size_t frame = 0; frame < (size_t)m.frame_count; frame++) {
        for (size_t i = 0; i < bvh->moved.count; i++) {
            if (!read_key(&bvh->text, bvh->moved.items[i], &m.keys[i], frame))
                return false;
        }
    }
    return !sinew_bvh_find_word(&bvh->text) || sinew_bvh_expected(&bvh->text, "the end of the file");
}
