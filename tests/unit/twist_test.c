#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/room.h"

static const double degree = M_PI / 180;

enum {
    TOP,
    ELBOW,
    FIRST_TWIST,
    TWISTS = 3,
    HAND = FIRST_TWIST + TWISTS,
    BONES,
};

static const char *const names[BONES] = {"top", "elbow", "t0", "t1", "t2", "hand"};

/* The parents of the twist bones and the hand. */
typedef struct layout {
    int parents[TWISTS + 1];
} layout;

static const layout layouts[] = {
    {{ELBOW, ELBOW, ELBOW, ELBOW}},                           /* beside the hand */
    {{ELBOW, FIRST_TWIST, FIRST_TWIST + 1, FIRST_TWIST + 2}}, /* in the chain above it */
    {{ELBOW, FIRST_TWIST, FIRST_TWIST + 1, ELBOW}},           /* a chain beside it */
    {{ELBOW, FIRST_TWIST, ELBOW, FIRST_TWIST}},               /* some of each */
};

/* A straight forearm in any direction, whose bones have any axes, under a top that is scaled and may be mirrored.
 * Directions and rotations are in the top's space, at rest. */
typedef struct arm {
    test_room t;
    int parents[BONES];
    versor rotations[BONES];
    vec3 along, across, third;
} arm;

static void random_direction(uint64_t *seed, vec3 out) {
    test_point direction = test_random_direction(seed);
    for (int i = 0; i < 3; i++)
        out[i] = (float)direction.at[i];
}

static void random_rotation(uint64_t *seed, versor out) {
    vec3 axis;
    random_direction(seed, axis);
    glm_quatv(out, (float)test_random(seed, 0, 2 * M_PI), axis);
}

static void into_bone(arm *a, int bone, vec3 direction, vec3 out) {
    versor undo;
    glm_quat_conjugate(a->rotations[bone], undo);
    glm_quat_rotatev(undo, direction, out);
}

/* The local rotation of a bone that is turned from rest by `turn`. */
static void local_rotation(arm *a, int bone, versor turn, versor out) {
    versor undo;
    versor turned;
    glm_quat_conjugate(a->rotations[a->parents[bone]], undo);
    glm_quat_mul(turn, a->rotations[bone], turned);
    glm_quat_mul(undo, turned, out);
}

static arm open_arm(uint64_t *seed, const layout *shape) {
    arm a = {.t = test_room_open(60), .parents = {-1, TOP}, .rotations = {{0, 0, 0, 1}}};
    memcpy(&a.parents[FIRST_TWIST], shape->parents, sizeof shape->parents);
    random_direction(seed, a.along);
    sinew_perpendicular(a.along, a.across);
    glm_vec3_cross(a.along, a.across, a.third);

    sinew_bone_source bones[BONES];
    for (int bone = 0; bone < BONES; bone++) {
        bones[bone] = (sinew_bone_source){names[bone], a.parents[bone], -1, SINEW_TRANSFORM_IDENTITY};
        if (bone == TOP)
            continue;
        vec3 step;
        random_rotation(seed, a.rotations[bone]);
        local_rotation(&a, bone, GLM_QUAT_IDENTITY, bones[bone].rest.rotation);
        glm_vec3_scale(a.along, 0.06F * (float)(bone - a.parents[bone]), step);
        into_bone(&a, a.parents[bone], step, bones[bone].rest.translation);
    }
    sinew_transform *top = &bones[TOP].rest;
    random_rotation(seed, top->rotation);
    glm_vec3_fill(top->scale, (float)pow(10, test_random(seed, -2, 2)));
    top->scale[1] *= test_random(seed, 0, 1) < 0.3 ? -1 : 1;
    test_add_source(&a.t, "a", &(sinew_rig_source){.bone_count = BONES, .bones = bones});
    test_place_randomly(&a.t, "a", seed);
    return a;
}

static void hold_rotation(test_room *t, const char *bone, versor rotation) {
    test_call(t, "bone.set", "{'actor':'a','bone':'%s','rotation':[%.9g,%.9g,%.9g,%.9g]}", bone, rotation[0],
              rotation[1], rotation[2], rotation[3]);
}

/* Rolls a bone about the arm, and then bends it toward the side that is `around` from `across`. */
static void turn_bone(arm *a, int bone, double roll, double bend, double around) {
    vec3 hinge;
    versor rolled;
    versor bent;
    versor turn;
    versor local;
    glm_vec3_copy(a->third, hinge);
    glm_vec3_rotate(hinge, (float)around, a->along);
    glm_quatv(rolled, (float)roll, a->along);
    glm_quatv(bent, (float)bend, hinge);
    glm_quat_mul(bent, rolled, turn);
    local_rotation(a, bone, turn, local);
    hold_rotation(&a->t, names[bone], local);
}

/* A direction of a bone's own space, in the room. */
static test_point carried(const test_room *t, const char *bone, const float own[3]) {
    test_point end = test_carry(t, "a", bone, (test_point){{own[0], own[1], own[2]}});
    return test_unit(test_add_scaled(end, test_position(t, "a", bone), -1));
}

static test_point direction_now(arm *a, int bone, vec3 at_rest) {
    vec3 own;
    into_bone(a, bone, at_rest, own);
    return carried(&a->t, names[bone], own);
}

/* How far a bone has rolled against another, as their matrices show it. It must still lie along that one. */
static double roll_against(arm *a, int bone, int other) {
    CHECK_NEAR(test_distance(direction_now(a, bone, a->along), direction_now(a, other, a->along)), 0, 1e-4);
    test_point across = direction_now(a, bone, a->across);
    return atan2(test_dot(across, direction_now(a, other, a->third)),
                 test_dot(across, direction_now(a, other, a->across)));
}

static const double shares[TWISTS] = {0.3, 0.5, 0.8};

/* Out of order, and with the default share. */
static void add_twist(arm *a) {
    test_call(&a->t, "solver.add",
              "{'actor':'a','solver':'twist','type':'twist','source':'hand',"
              "'bones':[{'bone':'t2','share':0.8},{'bone':'t0','share':0.3},{'bone':'t1'}]}");
}

static void check_shares(arm *a, double roll) {
    test_step(&a->t, 1);
    for (int i = 0; i < TWISTS; i++)
        CHECK_NEAR(roll_against(a, FIRST_TWIST + i, ELBOW), shares[i] * roll, 1e-4);
}

/* Runs `check` on random arms of every layout, with the solver added and the elbow turned anyhow. */
static void on_random_arms(void (*check)(arm *a, uint64_t *seed)) {
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        arm a = open_arm(&seed, &layouts[round % 4]);
        versor elbow;
        random_rotation(&seed, elbow);
        hold_rotation(&a.t, "elbow", elbow);
        add_twist(&a);
        check(&a, &seed);
        test_room_close(&a.t);
    }
}

static void check_stated_figures(arm *a, uint64_t *seed) {
    turn_bone(a, HAND, 90 * degree, test_random(seed, 0, 1), 0);
    test_step(&a->t, 1);
    CHECK_NEAR(roll_against(a, FIRST_TWIST, ELBOW) / degree, 27, 0.005);
    CHECK_NEAR(roll_against(a, FIRST_TWIST + 1, ELBOW) / degree, 45, 0.005);
    turn_bone(a, HAND, 350 * degree, 0, 0);
    check_shares(a, -10 * degree);
}

TEST(a_roll_of_90_gives_45_and_27_and_350_counts_as_minus_10) {
    on_random_arms(check_stated_figures);
}

static void check_bends(arm *a, uint64_t *seed) {
    double bend = test_random(seed, 0, 150 * degree);
    double around = test_random(seed, 0, 2 * M_PI);
    double roll = test_random(seed, -179 * degree, 179 * degree);
    turn_bone(a, HAND, 0, bend, around);
    check_shares(a, 0);
    turn_bone(a, HAND, roll, bend, around);
    check_shares(a, roll);
    turn_bone(a, HAND, 0, M_PI, around);
    check_shares(a, 0);
}

TEST(a_bend_adds_no_twist_even_folded_right_back) {
    on_random_arms(check_bends);
}

typedef struct frame {
    test_point corners[4];
} frame;

static frame frame_of(const test_room *t, const char *bone, double size) {
    frame f;
    for (int i = 0; i < 4; i++)
        f.corners[i] = test_carry(t, "a", bone, (test_point){{size * (i == 1), size * (i == 2), size * (i == 3)}});
    return f;
}

/* Steps with the solver off and then at `weight`. The bone's origin and axes must be the same in the room. */
static void check_kept(test_room *t, const char *bone, double weight) {
    test_call(t, "solver.set", "{'actor':'a','solver':'twist','weight':0}");
    test_step(t, 1);
    frame before = frame_of(t, bone, 1);
    test_call(t, "solver.set", "{'actor':'a','solver':'twist','weight':%.17g}", weight);
    test_step(t, 1);
    frame after = frame_of(t, bone, 1);
    double unit = test_distance(before.corners[0], before.corners[1]);
    for (int i = 0; i < 4; i++)
        CHECK_NEAR(test_distance(before.corners[i], after.corners[i]) / unit, 0, 2e-5);
}

static void check_source_is_kept(arm *a, uint64_t *seed) {
    for (int bone = FIRST_TWIST; bone <= HAND; bone++) {
        versor any;
        random_rotation(seed, any);
        hold_rotation(&a->t, names[bone], any);
    }
    test_call(&a->t, "bone.set", "{'actor':'a','bone':'hand','translation':[0.02,-0.05,%g]}",
              test_random(seed, 0, 0.1));
    check_kept(&a->t, "hand", 1);
    check_kept(&a->t, "hand", test_random(seed, 0.1, 0.9));
}

TEST(the_source_stays_as_it_is_in_the_room_in_any_pose_and_at_any_weight) {
    on_random_arms(check_source_is_kept);
}

TEST(a_stretched_twist_bone_keeps_the_source_and_a_flattened_one_keeps_its_position) {
    sinew_transform locals[] = {test_link(0, 0), test_link(0.1F, 0), test_link(0.1F, 0)};
    const vec3 scales[] = {{2, 0.5F, 0.5F}, {-1, 1, 1}, {1, -3, 3}, {1, 2, 0.5F}};
    for (int i = 0; i < 4; i++) {
        test_room t = test_room_open(60);
        memcpy(locals[1].scale, scales[i], sizeof *scales);
        test_add_chain(&t, "a", locals, 3);
        test_call(&t, "bone.set", "{'actor':'a','bone':'b2','rotation':[3,1,1,3],'translation':[0.1,0.03,0.02]}");
        test_step(&t, 1);
        test_point before = test_position(&t, "a", "b2");
        test_call(&t, "solver.add",
                  "{'actor':'a','solver':'twist','type':'twist','source':'b2','bones':[{'bone':'b1'}]}");
        test_step(&t, 1);
        /* A mirror across the axis shows the roll reversed. */
        CHECK_NEAR(test_local(&t, "a", "b1").rotation[0], copysign(sin(22.5 * degree), scales[i][1]), 1e-5);
        CHECK_NEAR(test_distance(test_position(&t, "a", "b2"), before), 0, 1e-6);
        if (fabsf(scales[i][1]) == scales[i][2])
            check_kept(&t, "b2", 1);
        test_room_close(&t);
    }
}

static void check_keyed_twist(arm *a, uint64_t *seed) {
    double keyed = test_random(seed, -1, 1);
    double roll = test_random(seed, -2, 2);
    bool inherited = a->parents[HAND] != ELBOW;
    turn_bone(a, FIRST_TWIST, keyed, 0, 0);
    turn_bone(a, HAND, inherited ? roll - keyed : roll, 0, 0);
    check_shares(a, roll);

    test_call(&a->t, "solver.set", "{'actor':'a','solver':'twist','weight':0.25}");
    test_step(&a->t, 1);
    CHECK_NEAR(roll_against(a, FIRST_TWIST, ELBOW), 0.75 * keyed + 0.25 * shares[0] * roll, 1e-4);
}

TEST(a_twist_that_is_already_keyed_is_replaced_as_far_as_the_weight_says) {
    on_random_arms(check_keyed_twist);
}

TEST(twist_bones_below_the_source_turn_back_to_their_share) {
    for (uint64_t round = 1; round <= 100; round++) {
        uint64_t seed = round;
        arm a = open_arm(&seed, &layouts[round % 4]);
        test_call(&a.t, "solver.add",
                  "{'actor':'a','solver':'twist','type':'twist','source':'elbow',"
                  "'bones':[{'bone':'t0','share':0.3},{'bone':'t1'},{'bone':'t2','share':0.8}]}");
        double roll = test_random(&seed, -3, 3);
        turn_bone(&a, ELBOW, roll, test_random(&seed, 0, 2), test_random(&seed, 0, 2 * M_PI));
        check_kept(&a.t, "elbow", 1);
        for (int i = 0; i < TWISTS; i++)
            CHECK_NEAR(roll_against(&a, FIRST_TWIST + i, ELBOW), (shares[i] - 1) * roll, 1e-4);
        test_room_close(&a.t);
    }
}

/* The most that the middle twist bone turns for one degree of the hand, through a whole turn. */
static double largest_step(arm *a) {
    double largest = 0;
    double last = 0;
    for (int degrees = 0; degrees <= 360; degrees++) {
        turn_bone(a, HAND, degrees * degree, 0, 0);
        test_step(&a->t, 1);
        double roll = roll_against(a, FIRST_TWIST + 1, ELBOW);
        largest = fmax(largest, fabs(roll - last));
        last = roll;
    }
    return largest;
}

TEST(soften_takes_out_the_jump_at_a_half_turn_and_leaves_the_rest) {
    uint64_t seed = 1;
    arm a = open_arm(&seed, &layouts[1]);
    add_twist(&a);
    CHECK_NEAR(largest_step(&a) / degree, 179.5, 0.1);
    test_call(&a.t, "solver.set", "{'actor':'a','solver':'twist','soften':0.7}");
    CHECK_NEAR(largest_step(&a) / degree, 0, 3.5);
    turn_bone(&a, HAND, M_PI - 0.7, 0, 0);
    check_shares(&a, M_PI - 0.7);
    test_room_close(&a.t);
}

/* Rolls a real hand by 90 degrees about the line from its elbow. */
static void check_model(const char *path, const char *elbow, const char *hand, const char *twist) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", path);
    /* A VRM's own constraint would roll the same bone. */
    if (strstr(path, ".vrm"))
        test_call(&t, "solver.remove", "{'actor':'a','solver':'vrm_constraints'}");
    test_call(&t, "solver.add", "{'actor':'a','solver':'twist','type':'twist','source':'%s','bones':[{'bone':'%s'}]}",
              hand, twist);
    test_step(&t, 1);
    test_point along = test_unit(test_add_scaled(test_position(&t, "a", hand), test_position(&t, "a", elbow), -1));
    frame before = frame_of(&t, twist, 1);

    sinew_transform local = test_local(&t, "a", hand);
    versor roll;
    glm_quatv(roll, GLM_PI_2f, local.translation);
    sinew_transform_turn(&local, roll);
    hold_rotation(&t, hand, local.rotation);
    check_kept(&t, hand, 1);

    /* Each axis keeps its part along the arm, and the rest of it turns by 45 degrees toward along × axis. */
    frame after = frame_of(&t, twist, 1);
    for (int i = 1; i < 4; i++) {
        test_point was = test_unit(test_add_scaled(before.corners[i], before.corners[0], -1));
        test_point expected = test_add_scaled((test_point){0}, along, test_dot(along, was) * (1 - M_SQRT1_2));
        for (int k = 0; k < 3; k++) {
            double cross = along.at[(k + 1) % 3] * was.at[(k + 2) % 3] - along.at[(k + 2) % 3] * was.at[(k + 1) % 3];
            expected.at[k] += M_SQRT1_2 * (was.at[k] + cross);
        }
        test_point now = test_unit(test_add_scaled(after.corners[i], after.corners[0], -1));
        CHECK_NEAR(test_distance(now, expected), 0, 1e-4);
    }
    test_room_close(&t);
}

TEST(turns_the_mannequins_twist_bones) {
    check_model(SINEW_BUILTIN_MANNEQUIN, "leftLowerArm", "leftHand", "leftLowerArmTwist");
    check_model(SINEW_BUILTIN_MANNEQUIN, "rightLowerArm", "rightHand", "rightLowerArmTwist");
}

TEST(turns_a_twist_bone_or_the_forearm_itself_on_real_rigs) {
    check_model(test_corpus_path("characters/Godette-vrm1.vrm"), "lowerarm.r_Armature", "hand.r_Armature",
                "rightAddedForearmTwist");
    check_model(test_corpus_path("characters/Mannequin.glb"), "DEF-forearm.L", "DEF-hand.L", "DEF-forearm.L");
    check_model(test_corpus_path("characters/Mannequin-cm.glb"), "mixamorig:RightForeArm", "mixamorig:RightHand",
                "mixamorig:RightForeArm");
}

TEST(keeps_a_real_hand_through_all_its_clips) {
    const char *path = test_corpus_path("characters/Mannequin.glb");
    test_room t = test_room_open(60);
    test_add_model(&t, "a", path);
    test_call(&t, "solver.add",
              "{'actor':'a','solver':'twist','type':'twist','source':'DEF-hand.R',"
              "'bones':[{'bone':'DEF-forearm.R'},{'bone':'DEF-upper_arm.R','share':0.2}]}");
    for (int clip = 0; clip < test_actor(&t, "a")->pose.rig->clip_count; clip++) {
        test_call(&t, "actor.play", "{'actor':'a','clip':%d,'time':0.4,'speed':0}", clip);
        check_kept(&t, "DEF-hand.R", 1);
    }
    test_room_close(&t);
}

static sinew_error refuse_twist(test_room *t, const char *actor, const char *source, const char *bones) {
    return test_refuse(
        t, "solver.add",
        test_json("{'actor':'%s','solver':'twist','type':'twist','source':'%s','bones':%s}", actor, source, bones));
}

TEST(bones_that_cannot_twist_are_refused_by_name) {
    const char *cases[][3] = {
        {"leftHand", "[]", "at least 1 item"},
        {"leftHand", "[{'bone':'leftLowerArmTwist'},{'bone':'ulna'}]", "ulna"},
        {"leftHand", "[{'share':0.5}]", "\"bone\""},
        {"leftHand", "[{'bone':'leftLowerArmTwist','share':1.5}]", "\"share\""},
        {"leftHand", "[{'bone':'leftHand'}]", "\"leftHand\" is the source itself"},
        {"leftHand", "[{'bone':'leftLowerArmTwist'},{'bone':'leftLowerArmTwist'}]", "listed twice"},
        {"leftHand", "[{'bone':'rightLowerArmTwist'}]", "\"rightLowerArmTwist\" is on another limb"},
        {"leftLowerArm", "[{'bone':'leftUpperArm'},{'bone':'leftLowerArmTwist'}]", "other side of the source"},
    };
    test_room t = test_room_open(60);
    test_add_model(&t, "a", SINEW_BUILTIN_MANNEQUIN);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sinew_error err = refuse_twist(&t, "a", cases[i][0], cases[i][1]);
        CHECK_CONTAINS(err.message, cases[i][2]);
    }
    test_add_chain(&t, "dot", (sinew_transform[]){test_link(0, 0), test_link(0, 0)}, 2);
    sinew_error err = refuse_twist(&t, "dot", "b1", "[{'bone':'b0'}]");
    CHECK_CONTAINS(err.message, "no length");
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_roll_of_90_gives_45_and_27_and_350_counts_as_minus_10),
        cmocka_unit_test(a_bend_adds_no_twist_even_folded_right_back),
        cmocka_unit_test(the_source_stays_as_it_is_in_the_room_in_any_pose_and_at_any_weight),
        cmocka_unit_test(a_stretched_twist_bone_keeps_the_source_and_a_flattened_one_keeps_its_position),
        cmocka_unit_test(a_twist_that_is_already_keyed_is_replaced_as_far_as_the_weight_says),
        cmocka_unit_test(twist_bones_below_the_source_turn_back_to_their_share),
        cmocka_unit_test(soften_takes_out_the_jump_at_a_half_turn_and_leaves_the_rest),
        cmocka_unit_test(turns_the_mannequins_twist_bones),
        cmocka_unit_test(turns_a_twist_bone_or_the_forearm_itself_on_real_rigs),
        cmocka_unit_test(keeps_a_real_hand_through_all_its_clips),
        cmocka_unit_test(bones_that_cannot_twist_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
