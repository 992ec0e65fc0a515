#include "tools/mannequin/face_clips.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "tools/mannequin/export.h"
#include "tools/mannequin/face_shape.h"

/* A morph that swells to `weight` and dies away again. Times are seconds. */
typedef struct gesture {
    face_morph morph;
    float weight;
    float start, end;
    float ramp;
} gesture;

typedef struct face_clip {
    const char *name;
    int seconds;
    const gesture *gestures;
    size_t gesture_count;
} face_clip;

#define WINK(morph, start) \
    { morph, 1, start, (start) + 0.26f, 0.1f }
#define BLINK(start) WINK(FACE_LEFT_BLINK, start), WINK(FACE_RIGHT_BLINK, start)
#define SYLLABLE(morph, weight, start) \
    { morph, weight, start, (start) + 0.3f, 0.15f }

static const gesture MOODS[] = {
    {FACE_SMILE, 1, 0.2f, 2.6f, 0.4f},
    {FACE_LEFT_BLINK, 1, 1.2f, 1.9f, 0.15f},
    {FACE_SURPRISED, 1, 2.5f, 4.4f, 0.25f},
    {FACE_SAD, 1, 4.1f, 6.6f, 0.6f},
    BLINK(5.2f),
    {FACE_ANGRY, 1, 6.2f, 9.2f, 0.45f},
    {FACE_PUFF, 1, 7.5f, 9.3f, 0.4f},
    BLINK(9.1f),
    {FACE_SMILE, 1, 9.3f, 12, 0.5f},
    {FACE_OPEN, 0.7f, 9.6f, 11.6f, 0.4f},
};

static const gesture TALK[] = {
    SYLLABLE(FACE_OPEN, 0.8f, 0.1f),      SYLLABLE(FACE_OPEN, 0.4f, 0.38f), SYLLABLE(FACE_SURPRISED, 0.5f, 0.62f),
    SYLLABLE(FACE_OPEN, 1, 0.9f),         SYLLABLE(FACE_OPEN, 0.5f, 1.18f), BLINK(1.5f),
    SYLLABLE(FACE_SURPRISED, 0.6f, 1.8f), SYLLABLE(FACE_OPEN, 0.7f, 2.06f), SYLLABLE(FACE_OPEN, 0.35f, 2.33f),
    SYLLABLE(FACE_OPEN, 0.9f, 2.6f),
};

static const face_clip CLIPS[] = {
    {"moods", 12, MOODS, SINEW_COUNT(MOODS)},
    {"talk", 3, TALK, SINEW_COUNT(TALK)},
};

/* How each morph carries the head: pitch, yaw and roll in degrees. */
static const vec3s BEARING[FACE_MORPHS] = {
    [FACE_SMILE] = {{-5, 0, -7}},    [FACE_SAD] = {{8, 0, 6}},   [FACE_ANGRY] = {{5, 10, 0}},
    [FACE_SURPRISED] = {{-9, 0, 0}}, [FACE_OPEN] = {{-4, 0, 0}},
};

static void weigh(const face_clip *motion, float time, float weights[FACE_MORPHS]) {
    for (size_t i = 0; i < motion->gesture_count; i++) {
        const gesture *g = &motion->gestures[i];
        weights[g->morph] +=
            g->weight * ease(g->start, g->start + g->ramp, time) * ease(g->end, g->end - g->ramp, time);
    }
}

static void add_clip(sinew_glb_builder *file, int head, const face_clip *motion) {
    int count = motion->seconds * CLIP_RATE + 1;
    float(*weights)[FACE_MORPHS] = sinew_alloc(count, sizeof *weights);
    frame *turns = sinew_alloc_aligned(count, sizeof *turns);
    for (int key = 0; key < count; key++) {
        weigh(motion, (float)key / CLIP_RATE, weights[key]);
        vec3s degrees = {0};
        for (int morph = 0; morph < FACE_MORPHS; morph++)
            degrees = moved(degrees, BEARING[morph], weights[key][morph]);
        turns[key].rotation = rotation_from_angles(degrees);
    }
    animation added = export_animation(file, motion->name, count);
    export_weights(&added, head, weights[0], FACE_MORPHS);
    export_rotations(&added, head, turns);
    free(weights);
    free(turns);
}

void face_add_clips(sinew_glb_builder *file, int head) {
    for (size_t i = 0; i < SINEW_COUNT(CLIPS); i++)
        add_clip(file, head, &CLIPS[i]);
}
