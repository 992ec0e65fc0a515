#include <stdio.h>
#include <time.h>

#include "protocol/memory.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/random_rig.h"
#include "tests/unit/support/skeleton.h"

static test_skeleton skeleton;

/* In a name, # is the side, @ the finger, and $ a finger's joint. */
typedef struct convention {
    const char *prefix;
    const char *sides[2];
    const char *trunk[6];
    const char *limbs[8]; /* from the upper leg to the toes, and from the shoulder to the hand */
    const char *finger;
    const char *fingers[5];
    const char *joints[3];
    const char *eye, *jaw;
} convention;

// clang-format off
#define MIXAMO(prefix) \
    {prefix, {"Left", "Right"}, {"Hips", "Spine", "Spine1", "Spine2", "Neck", "Head"}, \
     {"#UpLeg", "#Leg", "#Foot", "#ToeBase", "#Shoulder", "#Arm", "#ForeArm", "#Hand"}, \
     "#Hand@$", {"Thumb", "Index", "Middle", "Ring", "Pinky"}, {"1", "2", "3"}, "#Eye", "Jaw"}
#define BIPED(prefix, gap) \
    {prefix, {"L" gap, "R" gap}, {"Pelvis", "Spine", "Spine1", "Spine2", "Neck1", "Head1"}, \
     {"#Thigh", "#Calf", "#Foot", "#Toe0", "#Clavicle", "#UpperArm", "#Forearm", "#Hand"}, \
     "#Finger@$", {"0", "1", "2", "3", "4"}, {"", "1", "2"}, "#Eye", "Jaw"}
static const convention conventions[] = {
    MIXAMO(""), MIXAMO("mixamorig:"), MIXAMO("mixamorig"), MIXAMO("mixamorig7_"), MIXAMO("Character1_"),
    MIXAMO("scene:Left_Arm_Bot:"), BIPED("Bip01 ", " "), BIPED("ValveBiped.Bip01_", "_"),
    {"", {"l", "r"}, {"pelvis", "spine_01", "spine_02", "spine_03", "neck_01", "head"},
     {"thigh_#", "calf_#", "foot_#", "ball_#", "clavicle_#", "upperarm_#", "lowerarm_#", "hand_#"},
     "@_0$_#", {"thumb", "index", "middle", "ring", "pinky"}, {"1", "2", "3"}, "eye_#", "jaw"},
    {"DEF-", {"L", "R"}, {"spine", "spine.001", "spine.002", "spine.003", "neck", "head"},
     {"thigh.#", "shin.#", "foot.#", "toe.#", "shoulder.#", "upper_arm.#", "forearm.#", "hand.#"},
     "@.0$.#", {"thumb", "f_index", "f_middle", "f_ring", "f_pinky"}, {"1", "2", "3"}, "eye.#", "jaw"},
    {"", {"Left", "Right"}, {"Hips", "Spine", "Chest", "UpperChest", "Neck", "Head"},
     {"#UpperLeg", "#LowerLeg", "#Foot", "#Toes", "#Shoulder", "#UpperArm", "#LowerArm", "#Hand"},
     "# @ $", {"Thumb", "Index", "Middle", "Ring", "Little"}, {"Proximal", "Intermediate", "Distal"}, "#Eye", "Jaw"},
    {"", {"left", "right"}, {"hips", "spine", "chest", "upperChest", "neck", "head"},
     {"#UpperLeg", "#LowerLeg", "#Foot", "#Toes", "#Shoulder", "#UpperArm", "#LowerArm", "#Hand"},
     "#@$", {"Thumb", "Index", "Middle", "Ring", "Little"}, {"Proximal", "Intermediate", "Distal"}, "#Eye", "jaw"},
    {"J_Bip_", {"L", "R"}, {"C_Hips", "C_Spine", "C_Chest", "C_UpperChest", "C_Neck", "C_Head"},
     {"#_UpperLeg", "#_LowerLeg", "#_Foot", "#_ToeBase", "#_Shoulder", "#_UpperArm", "#_LowerArm", "#_Hand"},
     "#_@$", {"Thumb", "Index", "Middle", "Ring", "Little"}, {"1", "2", "3"}, "#_FaceEye", "C_Jaw"},
};
// clang-format on

static const char *pattern_of(const convention *names, int left_part) {
    if (left_part <= SINEW_HEAD)
        return names->trunk[left_part];
    if (left_part <= SINEW_LEFT_EYE)
        return left_part == SINEW_JAW ? names->jaw : names->eye;
    return left_part <= SINEW_LEFT_HAND ? names->limbs[left_part - SINEW_LEFT_UPPER_LEG] : names->finger;
}

static void name_joint(test_joint *joint, const convention *names) {
    int side = joint->role >= SINEW_RIGHT_EYE;
    int left_part = joint->role - side * SINEW_SIDE_STEP;
    int finger = left_part - SINEW_LEFT_THUMB_METACARPAL;
    char *out = stpcpy(joint->name, names->prefix);
    for (const char *at = pattern_of(names, left_part); *at; at++) {
        if (*at == '#')
            out = stpcpy(out, names->sides[side]);
        else if (finger >= 0 && (*at == '@' || *at == '$'))
            out = stpcpy(out, *at == '@' ? names->fingers[finger / 3] : names->joints[finger % 3]);
        else
            out = stpcpy(out, (char[]){*at, 0});
    }
}

static void add_face(void) {
    int head = test_skeleton_find(&skeleton, "head");
    test_skeleton_add(&skeleton, "", head, SINEW_JAW, (vec3){0, 0, 0.03F});
    test_skeleton_add(&skeleton, "", head, SINEW_LEFT_EYE, (vec3){0.03F, 0.07F, 0.08F});
    test_skeleton_add(&skeleton, "", head, SINEW_RIGHT_EYE, (vec3){-0.03F, 0.07F, 0.08F});
}

static void name_all(const convention *names) {
    for (int i = 0; i < skeleton.count; i++) {
        if (skeleton.joints[i].role >= 0)
            name_joint(&skeleton.joints[i], names);
    }
}

static void take_shape_away(void) {
    for (int i = 0; i < skeleton.count; i++)
        glm_vec3_zero(skeleton.joints[i].position);
}

TEST(each_convention_is_known_by_its_names_alone) {
    for (size_t i = 0; i < SINEW_COUNT(conventions); i++) {
        test_skeleton_human(&skeleton, NULL);
        add_face();
        name_all(&conventions[i]);
        take_shape_away();
        test_skeleton_check(&skeleton, NULL, skeleton.joints[1].name);
    }
}

TEST(names_hold_among_twist_bones_and_trimmings) {
    for (uint64_t round = 0; round < 20 * SINEW_COUNT(conventions); round++) {
        uint64_t seed = round;
        test_skeleton_human(&skeleton, &seed);
        name_all(&conventions[round % SINEW_COUNT(conventions)]);
        test_skeleton_check(&skeleton, NULL, skeleton.joints[1].name);
    }
}

TEST(controls_meshes_and_markers_with_a_parts_name_are_passed_by) {
    const char *const decoys[][2] = {
        {"Head", "extra"},        {"Hips", "extra"},        {"ik_hand_l", "extra"},
        {"foot_l", "extra"},      {"HeadTop_End", "head"},  {"HairBall_L", "head"},
        {"EyeBrow_L", "head"},    {"ear_ring_l", "head"},   {"upperarm_twist_01_l", "leftUpperArm"},
        {"Bip01 L Head", "head"}, {"DEF-pelvis.L", "hips"}, {"LeftHandSocket", "leftHand"},
    };
    test_skeleton_human(&skeleton, NULL);
    for (size_t i = 0; i < SINEW_COUNT(decoys); i++)
        test_skeleton_add(&skeleton, decoys[i][0], test_skeleton_find(&skeleton, decoys[i][1]), -1, GLM_VEC3_ZERO);
    name_all(&conventions[2]);
    take_shape_away();
    test_skeleton_check(&skeleton, NULL, "decoys");
}

TEST(rigifys_numbered_spine_and_bipeds_hierarchy_are_understood) {
    convention rigify = conventions[9];
    rigify.trunk[SINEW_NECK] = "spine.004";
    rigify.trunk[SINEW_HEAD] = "spine.006";
    test_skeleton_human(&skeleton, NULL);
    name_all(&rigify);
    test_skeleton_check(&skeleton, NULL, "Rigify");

    test_skeleton_human(&skeleton, NULL);
    for (int i = 0; i < skeleton.count; i++) {
        const char *name = skeleton.joints[i].name;
        if (strstr(name, "UpperLeg") || strstr(name, "Shoulder"))
            skeleton.joints[i].parent = test_skeleton_find(&skeleton, strstr(name, "Leg") ? "spine" : "neck");
    }
    name_all(&conventions[6]);
    test_skeleton_check(&skeleton, NULL, "Biped");
}

TEST(shape_alone_finds_every_role_of_a_random_human) {
    for (uint64_t round = 1; round <= 1000; round++) {
        uint64_t seed = round;
        char what[32];
        snprintf(what, sizeof what, "seed %d", (int)round);
        test_skeleton_human(&skeleton, &seed);
        test_skeleton_check(&skeleton, &seed, what);
    }
}

TEST(the_mannequin_has_the_roles_that_its_bones_are_called_even_in_disguise) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(SINEW_BUILTIN_MANNEQUIN, &(sinew_assets){0}, &err);
    assert_true(rig->humanoid);
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++)
        assert_int_equal(rig->roles[part], sinew_rig_find_bone(rig, sinew_body_part_names[part]));
    test_skeleton_of_rig(&skeleton, rig);
    for (uint64_t seed = 1, round = 0; round < 20; round++)
        test_skeleton_check(&skeleton, &seed, "mannequin");
    sinew_rig_release(rig);
}

static const sinew_rig *build(sinew_rig_source *source) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_build(source, &err);
    CHECK(rig, "%s", err.message);
    sinew_rig_source_free(source);
    return rig;
}

TEST(any_names_on_any_tree_make_only_true_chains) {
    int given = 0;
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        sinew_rig_source source = test_random_rig(&seed, 80);
        for (int i = 0; i < source.bone_count; i++)
            source.bones[i].name = sinew_body_part_names[(int)test_random(&seed, 0, SINEW_BODY_PART_COUNT)];
        const sinew_rig *rig = build(&source);
        for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
            if (rig->roles[part] < 0)
                continue;
            given++;
            assert_int_equal(sinew_rig_role_of(rig, rig->roles[part]), part);
            for (int above = sinew_body_part_parent(part); above >= 0; above = sinew_body_part_parent(above))
                assert_true(rig->roles[above] < 0 || sinew_rig_is_ancestor(rig, rig->roles[above], rig->roles[part]));
        }
        sinew_rig_release(rig);
    }
    assert_true(given > 1000);
}

/* Each bone has `fan` children, all as far from it, so that all its chains look alike. */
static sinew_rig_source tree_source(int count, int fan) {
    sinew_rig_source source = {.bone_count = count};
    source.bones = sinew_arena_alloc(&source.arena, (size_t)count, sizeof *source.bones);
    for (int i = 0; i < count; i++) {
        source.bones[i] =
            (sinew_bone_source){i % 2 ? "LeftHand" : "bone", i ? (i - 1) / fan : -1, i, SINEW_TRANSFORM_IDENTITY};
        source.bones[i].rest.translation[0] = i % 2 ? 1 : -1;
        source.bones[i].rest.translation[1] = 1;
    }
    return source;
}

TEST(a_file_that_states_roles_gets_those_that_fit_and_no_others) {
    sinew_rig_source source = tree_source(7, 2);
    sinew_role_source stated[] = {{SINEW_HIPS, 0}, {SINEW_SPINE, 2}, {SINEW_HEAD, 4}, {SINEW_CHEST, 6}};
    source.roles = stated;
    source.role_count = SINEW_COUNT(stated);
    const sinew_rig *rig = build(&source);
    const int expected[] = {SINEW_HIPS, -1, SINEW_SPINE, -1, -1, -1, SINEW_CHEST};
    for (int bone = 0; bone < 7; bone++)
        assert_int_equal(sinew_rig_role_of(rig, bone), expected[bone]);
    assert_int_equal(rig->warnings.count, 1);
    CHECK_CONTAINS((const char *)rig->warnings.items[0], "no bone is the head: bone \"bone_3\" must descend from");
    sinew_rig_release(rig);
}

static double seconds_to_build(int count, int fan) {
    sinew_rig_source source = tree_source(count, fan);
    clock_t start = clock();
    sinew_rig_release(build(&source));
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

TEST(the_time_grows_with_the_count_of_bones_and_not_its_square) {
    const int fans[] = {1, 2, 8, SINEW_MAX_BONES};
    for (size_t i = 0; i < SINEW_COUNT(fans); i++) {
        double small = seconds_to_build(SINEW_MAX_BONES / 16, fans[i]);
        double large = seconds_to_build(SINEW_MAX_BONES, fans[i]);
        CHECK(large < 64 * small, "with %d children each, 16 times the bones take %g times as long", fans[i],
              large / small);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_convention_is_known_by_its_names_alone),
        cmocka_unit_test(names_hold_among_twist_bones_and_trimmings),
        cmocka_unit_test(controls_meshes_and_markers_with_a_parts_name_are_passed_by),
        cmocka_unit_test(rigifys_numbered_spine_and_bipeds_hierarchy_are_understood),
        cmocka_unit_test(shape_alone_finds_every_role_of_a_random_human),
        cmocka_unit_test(the_mannequin_has_the_roles_that_its_bones_are_called_even_in_disguise),
        cmocka_unit_test(any_names_on_any_tree_make_only_true_chains),
        cmocka_unit_test(a_file_that_states_roles_gets_those_that_fit_and_no_others),
        cmocka_unit_test(the_time_grows_with_the_count_of_bones_and_not_its_square),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
