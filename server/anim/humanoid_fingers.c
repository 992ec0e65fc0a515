/* The fingers of one hand: by their names, and then by how they lie. */
#include "server/anim/humanoid_casting.h"

enum {
    FINGERS = 5,
    MOST_FINGER_BONES = SINEW_FINGER_PARTS + 1, /* with a metacarpal or a tip */
};

typedef struct finger {
    int bones[MOST_FINGER_BONES];
    int count;
    vec3 end; /* from the wrist to its last bone */
} finger;

/* From `bone` down, while the bones have its label if `named`. */
static finger trace_finger(const sinew_casting *casting, int wrist, int bone, bool named) {
    finger traced = {{bone}, 1};
    while (traced.count < MOST_FINGER_BONES) {
        const sinew_candidate *last = &casting->bones[bone];
        int i = 0;
        while (named && i < last->branch_count && casting->bones[last->branches[i]].label.part != last->label.part)
            i++;
        if (i == last->branch_count)
            break;
        bone = last->branches[i];
        traced.bones[traced.count++] = bone;
    }
    glm_vec3_sub(casting->bones[bone].position, casting->bones[wrist].position, traced.end);
    return traced;
}

/* `which` counts from the thumb. Only the thumb's metacarpal is a part: it is the bone that starts near the wrist. */
static void cast_finger(sinew_casting *casting, int side, int which, int wrist, const finger *found) {
    int first = sinew_body_part_on(SINEW_LEFT_THUMB_METACARPAL, side) + which * SINEW_FINGER_PARTS;
    const int *bones = found->bones;
    bool metacarpal =
        which > 0 && found->count > 1 &&
        sinew_casting_distance(casting, wrist, bones[0]) < sinew_casting_distance(casting, bones[0], bones[1]);
    for (int i = 0; i < SINEW_FINGER_PARTS && i + metacarpal < found->count; i++) {
        if (!sinew_casting_offer(casting, first + i, bones[i + metacarpal]) && casting->roles[first + i] < 0)
            break;
    }
}

static void cast_named_fingers(sinew_casting *casting, int side, int wrist) {
    for (int which = 0; which < FINGERS; which++) {
        int label = SINEW_LEFT_THUMB_METACARPAL + which * SINEW_FINGER_PARTS;
        int part = sinew_body_part_on(label, side);
        int bone = casting->roles[part] < 0 ? sinew_casting_find_named(casting, label, side, part) : -1;
        if (bone < 0)
            continue;
        finger found = trace_finger(casting, wrist, bone, true);
        cast_finger(casting, side, which, wrist, &found);
    }
}

/* Chains of two bones or more. A palm bone may carry several. */
static void gather(const sinew_casting *casting, int wrist, int bone, int depth, finger *fingers, int *count) {
    const sinew_candidate *palm = &casting->bones[bone];
    for (int i = 0; i < palm->branch_count && *count < FINGERS; i++) {
        int branches = casting->bones[palm->branches[i]].branch_count;
        if (branches > 1 && depth < 2)
            gather(casting, wrist, palm->branches[i], depth + 1, fingers, count);
        else if (branches > 0)
            fingers[(*count)++] = trace_finger(casting, wrist, palm->branches[i], false);
    }
}

/* By rising distance along `direction`. */
static void sort_along(finger *fingers, int count, vec3 direction) {
    for (int i = 1; i < count; i++) {
        finger moved = fingers[i];
        int at = i;
        for (; at > 0 && glm_vec3_dot(fingers[at - 1].end, direction) > glm_vec3_dot(moved.end, direction); at--)
            fingers[at] = fingers[at - 1];
        fingers[at] = moved;
    }
}

/* Puts them in order from the thumb, which ends well short of the others. False if none does. */
static bool order_from_thumb(finger *fingers, int count) {
    vec3 ahead = {0};
    for (int i = 0; i < count; i++)
        glm_vec3_add(ahead, fingers[i].end, ahead);
    sinew_normalise(ahead);
    sort_along(fingers, count, ahead);
    float thumb = glm_vec3_dot(fingers[0].end, ahead);
    if (count < FINGERS && !(thumb < 0.75F * glm_vec3_dot(fingers[count - 1].end, ahead)))
        return false;
    vec3 from_thumb;
    glm_vec3_scale(ahead, thumb, from_thumb);
    glm_vec3_sub(from_thumb, fingers[0].end, from_thumb);
    sort_along(fingers + 1, count - 1, from_thumb);
    return true;
}

void sinew_cast_fingers(sinew_casting *casting, int side) {
    int hand = casting->roles[sinew_body_part_on(SINEW_LEFT_HAND, side)];
    int wrist = hand >= 0 ? hand : casting->roles[sinew_body_part_on(SINEW_LEFT_LOWER_ARM, side)];
    if (wrist < 0)
        return;
    cast_named_fingers(casting, side, wrist);

    finger fingers[FINGERS];
    int count = 0;
    if (hand >= 0)
        gather(casting, hand, hand, 0, fingers, &count);
    if (count < 2 || !order_from_thumb(fingers, count))
        return;
    for (int i = 0; i < count; i++) {
        /* A cartoon's hand lacks the ring finger. */
        bool little = count == FINGERS - 1 && i == count - 1;
        cast_finger(casting, side, little ? FINGERS - 1 : i, hand, &fingers[i]);
    }
}
