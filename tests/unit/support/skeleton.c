#include "tests/unit/support/skeleton.h"

#include <stdio.h>

#include "tests/unit/support/check.h"

int test_skeleton_add(test_skeleton *skeleton, const char *name, int parent, int role, vec3 offset) {
    CHECK(skeleton->count < TEST_MOST_JOINTS, "too many joints");
    test_joint *joint = &skeleton->joints[skeleton->count];
    *joint = (test_joint){.parent = parent, .role = role};
    snprintf(joint->name, sizeof joint->name, "%s", name);
    glm_vec3_add(parent < 0 ? GLM_VEC3_ZERO : skeleton->joints[parent].position, offset, joint->position);
    return skeleton->count++;
}

int test_skeleton_find(const test_skeleton *skeleton, const char *name) {
    int found = 0;
    while (found < skeleton->count && strcmp(skeleton->joints[found].name, name) != 0)
        found++;
    CHECK(found < skeleton->count, "no joint is called %s", name);
    return found;
}

void test_skeleton_of_rig(test_skeleton *skeleton, const sinew_rig *rig) {
    skeleton->count = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        test_skeleton_add(skeleton, rig->bones[bone].name, rig->bones[bone].parent, sinew_rig_role_of(rig, bone),
                          GLM_VEC3_ZERO);
        for (int i = 0; i < 3; i++)
            skeleton->joints[bone].position[i] = rig->rest_model[bone].rows[i][3];
    }
}

/* What both sides share. */
typedef struct build {
    test_skeleton *skeleton;
    uint64_t *seed;
    float thigh, shin, upper_arm, forearm, droop;
    int twists; /* in each segment's chain */
    bool side_twists, metacarpals, ends, fingers, toes, shoulders;
} build;

static float vary(const build *b, float usual, float share) {
    return b->seed ? usual * (float)test_random(b->seed, 1 - share, 1 + share) : usual;
}

static bool maybe(const build *b) {
    return b->seed && test_random(b->seed, 0, 1) < 0.5;
}

static int add(const build *b, int parent, int role, float x, float y, float z) {
    return test_skeleton_add(b->skeleton, role < 0 ? "extra" : sinew_body_part_names[role], parent, role,
                             (vec3){x, y, z});
}

static void add_strand(const build *b, int parent, int links, float x, float y, float z) {
    for (int i = 0; i < links; i++)
        parent = add(b, parent, -1, x, y, z);
}

/* The joint at the end of a limb's segment. */
static int add_segment(const build *b, int parent, int role, float x, float y, float z) {
    float share = 1 / (float)(b->twists + 1);
    if (b->side_twists)
        add(b, parent, -1, x / 2, y / 2, z / 2);
    for (int i = 0; i < b->twists; i++)
        parent = add(b, parent, -1, x * share, y * share, z * share);
    return add(b, parent, role, x * share, y * share, z * share);
}

static void add_leg(const build *b, int hips, int side) {
    float out = side ? -1 : 1;
    int bone = add(b, hips, sinew_body_part_on(SINEW_LEFT_UPPER_LEG, side), 0.09F * out, -0.05F, 0);
    bone = add_segment(b, bone, sinew_body_part_on(SINEW_LEFT_LOWER_LEG, side), 0.01F * out, -b->thigh, 0.015F);
    bone = add_segment(b, bone, sinew_body_part_on(SINEW_LEFT_FOOT, side), 0.01F * out, -b->shin, -0.03F);
    if (b->toes)
        add_strand(b, add(b, bone, sinew_body_part_on(SINEW_LEFT_TOES, side), 0, -0.07F, 0.13F), b->ends, 0, 0, 0.07F);
}

/* `x` and `y` are the arm's direction. */
static void add_fingers(const build *b, int hand, int side, float x, float y) {
    int role = sinew_body_part_on(SINEW_LEFT_THUMB_METACARPAL, side);
    for (int finger = 0; finger < 5; finger++) {
        float knuckle = finger == 0 ? 0.025F : 0.09F;
        float link = finger == 0 || finger == 4 ? 0.023F : 0.03F;
        float z = finger == 0 ? 0.025F : 0.05F - 0.02F * (float)finger;
        int bone = hand;
        if (finger > 0 && b->metacarpals) {
            bone = add(b, bone, -1, 0.03F * x, 0.03F * y, 0);
            knuckle -= 0.03F;
        }
        bone = add(b, bone, role++, knuckle * x, knuckle * y, z);
        for (int i = 1; i < 3 + b->ends; i++)
            bone = add(b, bone, i < 3 ? role++ : -1, link * x, link * y, finger == 0 ? 0.02F : 0);
    }
}

static int add_arm(const build *b, int chest, int side) {
    float out = side ? -1 : 1;
    float x = cosf(b->droop) * out;
    float y = -sinf(b->droop);
    int upper = sinew_body_part_on(SINEW_LEFT_UPPER_ARM, side);
    int bone = b->shoulders ? add(b, add(b, chest, upper - 1, 0.03F * out, 0.12F, 0), upper, 0.14F * out, 0, 0)
                            : add(b, chest, upper, 0.17F * out, 0.12F, 0);
    bone = add_segment(b, bone, upper + 1, b->upper_arm * x, b->upper_arm * y, 0);
    bone = add_segment(b, bone, upper + 2, b->forearm * x, b->forearm * y, 0);
    if (b->fingers)
        add_fingers(b, bone, side, x, y);
    return bone;
}

static void add_trimmings(const build *b, int hips, int chest, int head, int hand) {
    if (maybe(b))
        add_strand(b, hips, 8, 0, -0.08F, -0.12F);
    if (maybe(b))
        add_strand(b, hand, 1, 0, 0, 0.9F);
    if (maybe(b))
        add_strand(b, add(b, chest, -1, 0, 0.1F, -0.12F), 4, 0, -0.25F, -0.03F);
    bool hair = maybe(b);
    bool targets = maybe(b);
    for (int side = 0; side < 2; side++) {
        float out = side ? -1 : 1;
        if (hair)
            add_strand(b, add(b, head, -1, 0.1F * out, 0.17F, -0.05F), 6, 0.03F * out, -0.13F, -0.02F);
        if (targets)
            add_strand(b, add(b, 0, -1, 0.1F * out, 0.08F, 0), 1, 0, 0.4F, 0.5F);
    }
    for (int strand = maybe(b) ? 10 : 0; strand > 0; strand--) {
        float x = sinf(((float)strand + 0.5F) * GLM_PIf / 5);
        float z = cosf(((float)strand + 0.5F) * GLM_PIf / 5);
        add_strand(b, add(b, hips, -1, 0.14F * x, 0, 0.12F * z), 4, 0.03F * x, -0.14F, 0.03F * z);
    }
}

void test_skeleton_human(test_skeleton *skeleton, uint64_t *seed) {
    build b = {skeleton};
    b.seed = seed;
    b.thigh = vary(&b, 0.42F, 0.15F);
    b.shin = vary(&b, b.thigh, 0.1F);
    b.upper_arm = vary(&b, 0.28F, 0.15F);
    b.forearm = vary(&b, 0.92F * b.upper_arm, 0.1F);
    b.droop = maybe(&b) ? vary(&b, 0.8F, 0.5F) : 0;
    b.twists = maybe(&b) ? 1 + maybe(&b) : 0;
    b.side_twists = maybe(&b);
    b.metacarpals = maybe(&b);
    b.ends = maybe(&b);
    b.fingers = !maybe(&b);
    b.toes = !maybe(&b);
    b.shoulders = !maybe(&b);

    skeleton->count = 0;
    int hips = add(&b, add(&b, -1, -1, 0, 0, 0), SINEW_HIPS, 0, b.thigh + b.shin + 0.13F, 0);
    int chest = hips;
    for (int role = SINEW_SPINE; role <= SINEW_UPPER_CHEST; role++)
        chest = add(&b, chest, role, 0, vary(&b, 0.115F, 0.2F), 0);
    int neck = add(&b, chest, SINEW_NECK, 0, vary(&b, 0.17F, 0.1F), -0.01F);
    int head = add(&b, neck, SINEW_HEAD, 0, vary(&b, 0.1F, 0.3F), 0.02F);
    add_strand(&b, head, b.ends, 0, 0.2F, 0);
    int hand = -1;
    for (int side = 0; side < 2; side++) {
        add_leg(&b, hips, side);
        hand = add_arm(&b, chest, side);
    }
    add_trimmings(&b, hips, chest, head, hand);
}

static void random_turn(uint64_t *seed, versor turn) {
    for (int i = 0; i < 4; i++)
        turn[i] = seed ? (float)test_random(seed, -1, 1) : (float)(i == 3);
    glm_quat_normalize(turn);
}

/* Fills `places` with where each joint is among the source's bones. */
static void shuffle(int *places, int count, uint64_t *seed) {
    for (int i = 0; i < count; i++) {
        int other = seed ? (int)test_random(seed, 0, i + 1) : i;
        places[i] = i;
        places[i] = places[other];
        places[other] = i;
    }
}

sinew_rig_source test_skeleton_source(const test_skeleton *skeleton, uint64_t *seed, versor whole, float scale) {
    static versor axes[TEST_MOST_JOINTS];
    int places[TEST_MOST_JOINTS];
    sinew_rig_source source = {.bone_count = skeleton->count};
    source.bones = sinew_arena_alloc(&source.arena, (size_t)skeleton->count, sizeof *source.bones);
    shuffle(places, skeleton->count, seed);
    for (int i = 0; i < skeleton->count; i++) {
        test_joint joint = skeleton->joints[i];
        sinew_bone_source *bone = &source.bones[places[i]];
        *bone =
            (sinew_bone_source){seed ? sinew_arena_printf(&source.arena, "b%d", places[i]) : skeleton->joints[i].name,
                                joint.parent < 0 ? -1 : places[joint.parent], i, SINEW_TRANSFORM_IDENTITY};
        versor back = GLM_QUAT_IDENTITY_INIT;
        if (joint.parent >= 0) {
            glm_quat_conjugate(axes[joint.parent], back);
            test_joint parent = skeleton->joints[joint.parent];
            glm_vec3_sub(joint.position, parent.position, joint.position);
        }
        random_turn(seed, axes[i]);
        glm_quat_mul(back, axes[i], bone->rest.rotation);
        glm_vec3_scale(joint.position, scale, joint.position);
        glm_quat_rotatev(whole, joint.position, joint.position);
        glm_quat_rotatev(back, joint.position, bone->rest.translation);
    }
    return source;
}

static const sinew_rig *build_rig(const test_skeleton *skeleton, uint64_t *seed) {
    versor whole;
    random_turn(seed, whole);
    float scale = seed ? powf(10, (float)test_random(seed, -2, 2)) : 1;
    sinew_rig_source source = test_skeleton_source(skeleton, seed, whole, scale);
    sinew_error err;
    const sinew_rig *rig = sinew_rig_build(&source, &err);
    CHECK(rig, "%s", err.message);
    sinew_rig_source_free(&source);
    return rig;
}

static const char *role_name(int role) {
    return role < 0 ? "nothing" : sinew_body_part_names[role];
}

void test_skeleton_check(const test_skeleton *skeleton, uint64_t *seed, const char *what) {
    const sinew_rig *rig = build_rig(skeleton, seed);
    for (int bone = 0; bone < rig->bone_count; bone++) {
        const test_joint *joint = &skeleton->joints[rig->bones[bone].node];
        int role = sinew_rig_role_of(rig, bone);
        CHECK(role == joint->role, "%s: %s is taken for %s, not %s", what, joint->name, role_name(role),
              role_name(joint->role));
    }
    sinew_rig_release(rig);
}
