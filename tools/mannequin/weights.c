/* A point starts as all the hips'. Each limb then takes its share, and hands it on from joint to joint. A limb's share
 * is zero away from its own parts of the body, so no weight leaks across a gap. */
#include "tools/mannequin/weights.h"

typedef struct weighing {
    const body *shape;
    vec3s at; /* on the left side */
    float weights[BONE_FIRST_RIGHT];
} weighing;

/* The point in a bone's rest frame. */
static vec3s seen_from(const weighing *work, int bone) {
    return frame_point(frame_inverse(work->shape->rig->bones[bone].rest), work->at);
}

/* From 0 at `width` before a bone's joint to 1 at `width` after it. */
static float past_joint(const weighing *work, int bone, float width) {
    return ease(-width, width, seen_from(work, bone).y);
}

static float part_distance(const weighing *work, int part) {
    return body_part_distance(work->shape, part, work->at);
}

static void take(weighing *work, int bone, float share) {
    for (int other = 0; other < BONE_FIRST_RIGHT; other++)
        work->weights[other] *= 1 - share;
    work->weights[bone] += share;
}

static void hand_on(weighing *work, int from, int to, float share) {
    work->weights[to] += work->weights[from] * share;
    work->weights[from] *= 1 - share;
}

static void weigh_trunk(weighing *work) {
    work->weights[BONE_HIPS] = 1;
    hand_on(work, BONE_HIPS, BONE_SPINE, past_joint(work, BONE_SPINE, 0.08f));
    hand_on(work, BONE_SPINE, BONE_CHEST, past_joint(work, BONE_CHEST, 0.08f));
    hand_on(work, BONE_CHEST, BONE_UPPER_CHEST, ease(-0.11f, 0.04f, seen_from(work, BONE_UPPER_CHEST).y));

    /* Both borders slope down to the front, so that the throat is the neck's and the chin the head's. */
    vec3s neck = seen_from(work, BONE_NECK);
    vec3s head = seen_from(work, BONE_HEAD);
    hand_on(work, BONE_UPPER_CHEST, BONE_NECK, ease(-0.03f, 0.04f, neck.y + 0.3f * neck.z - 3 * neck.x * neck.x));
    hand_on(work, BONE_NECK, BONE_HEAD, ease(-0.075f, -0.012f, head.y + 0.6f * head.z));
}

static void weigh_tail(weighing *work) {
    float near = ease(0.025f, 0.002f, part_distance(work, PART_TAIL));
    take(work, BONE_TAIL, near * ease(-0.01f, 0.07f, seen_from(work, BONE_TAIL).y));
    /* The last bone only marks the tip. */
    for (int bone = BONE_TAIL + 1; bone < BONE_TAIL + TAIL_BONES - 1; bone++)
        hand_on(work, bone - 1, bone, past_joint(work, bone, 0.075f));
}

static void weigh_leg(weighing *work) {
    /* The border runs up and out along the groin. Behind, it is lower and wider, so the buttock keeps its bulk. */
    vec3s at = work->at;
    vec3s hip = glms_vec3_sub(at, work->shape->rig->bones[BONE_UPPER_LEG].rest.origin);
    float behind = ease(0.06f, -0.10f, hip.z);
    float down = -0.85f * hip.y + glm_lerp(0.5f, 0.25f, behind) * hip.x - 0.012f * behind;
    float width = glm_lerp(0.075f, 0.115f, behind);
    float off_centre = glm_lerp(ease(0, 0.075f, at.x), 1, ease(0.815f, 0.75f, at.y));
    take(work, BONE_UPPER_LEG, ease(-width, width, down) * off_centre);

    float knee_width = glm_lerp(0.045f, 0.06f, ease(-0.04f, 0.04f, seen_from(work, BONE_LOWER_LEG).z));
    hand_on(work, BONE_UPPER_LEG, BONE_LOWER_LEG, past_joint(work, BONE_LOWER_LEG, knee_width));
    hand_on(work, BONE_LOWER_LEG, BONE_FOOT, ease(0.125f, 0.055f, at.y - 0.3f * glm_max(at.z, 0)));
    hand_on(work, BONE_FOOT, BONE_TOES, past_joint(work, BONE_TOES, 0.012f + 0.5f * at.y));
}

static void weigh_fingers(weighing *work) {
    int thumb = finger_bone(FINGER_THUMB, 0);
    float near_thumb = ease(0.014f, 0.001f, part_distance(work, PART_FINGERS + FINGER_THUMB));
    hand_on(work, BONE_HAND, thumb, near_thumb * ease(-0.005f, 0.04f, seen_from(work, thumb).y));

    float nearness[FINGER_COUNT];
    float total = 0;
    for (int finger = FINGER_INDEX; finger < FINGER_COUNT; finger++) {
        /* Falls so steeply that only the webs are shared. */
        float distance = glm_max(part_distance(work, PART_FINGERS + finger), 0);
        nearness[finger] = expf(-distance / 0.0012f) + FLT_MIN;
        total += nearness[finger];
    }
    float palm = work->weights[BONE_HAND];
    for (int finger = FINGER_INDEX; finger < FINGER_COUNT; finger++) {
        int bone = finger_bone(finger, 0);
        work->weights[bone] = palm * nearness[finger] / total * past_joint(work, bone, 0.014f);
        work->weights[BONE_HAND] -= work->weights[bone];
    }
    for (int finger = 0; finger < FINGER_COUNT; finger++) {
        for (int joint = 1; joint < FINGER_BONES; joint++) {
            int bone = finger_bone(finger, joint);
            hand_on(work, bone - 1, bone, past_joint(work, bone, finger == FINGER_THUMB ? 0.012f : 0.009f));
        }
    }
}

static void weigh_arm(weighing *work) {
    vec3s at = work->at;
    float girdle = ease(0.02f, 0.15f, at.x) * ease(1.24f, 1.42f, at.y) * ease(1.53f, 1.48f, at.y);
    take(work, BONE_SHOULDER, 0.9f * girdle);

    /* Past the ribs there is nothing but arm. */
    float near = glm_max(ease(0.10f, -0.01f, part_distance(work, PART_ARM)), ease(0.20f, 0.25f, at.x));
    vec3s shoulder = glms_vec3_sub(at, work->shape->rig->bones[BONE_UPPER_ARM].rest.origin);
    take(work, BONE_UPPER_ARM, near * ease(-0.085f, 0.105f, 0.97f * shoulder.x - 0.2f * shoulder.y));

    hand_on(work, BONE_UPPER_ARM, BONE_LOWER_ARM, past_joint(work, BONE_LOWER_ARM, 0.042f));
    hand_on(work, BONE_LOWER_ARM, BONE_LOWER_ARM_TWIST, past_joint(work, BONE_LOWER_ARM_TWIST, 0.095f));
    hand_on(work, BONE_LOWER_ARM_TWIST, BONE_HAND, ease(-0.035f, 0.02f, seen_from(work, BONE_HAND).y));
    if (work->weights[BONE_HAND] > 0)
        weigh_fingers(work);
}

static int remove_heaviest(weighing *work, float *weight) {
    int heaviest = 0;
    for (int bone = 1; bone < BONE_FIRST_RIGHT; bone++)
        if (work->weights[bone] > work->weights[heaviest])
            heaviest = bone;
    *weight = work->weights[heaviest];
    work->weights[heaviest] = 0;
    return heaviest;
}

static influences keep_heaviest(weighing *work, body_side side) {
    int bones[MAX_INFLUENCES + 1];
    float weights[MAX_INFLUENCES + 1];
    for (int i = 0; i <= MAX_INFLUENCES; i++)
        bones[i] = remove_heaviest(work, &weights[i]);

    /* Less the first that does not fit, a weight fades to nothing before it is dropped, which leaves no seam. */
    float total = 0;
    for (int i = 0; i < MAX_INFLUENCES; i++) {
        weights[i] -= weights[MAX_INFLUENCES];
        total += weights[i];
    }

    /* Whole 1024ths add up exactly. */
    influences kept = {.bones = {bone_on(side, bones[0])}, .weights = {1}};
    for (int i = 1; i < MAX_INFLUENCES; i++) {
        kept.weights[i] = floorf(1024 * weights[i] / total) / 1024;
        kept.bones[i] = kept.weights[i] > 0 ? bone_on(side, bones[i]) : 0;
        kept.weights[0] -= kept.weights[i];
    }
    return kept;
}

influences weights_at(const body *shape, vec3s at) {
    weighing work = {.shape = shape, .at = point(fabsf(at.x), at.y, at.z)};
    weigh_trunk(&work);
    weigh_leg(&work);
    weigh_tail(&work);
    weigh_arm(&work);
    return keep_heaviest(&work, at.x < 0 ? SIDE_RIGHT : SIDE_LEFT);
}
