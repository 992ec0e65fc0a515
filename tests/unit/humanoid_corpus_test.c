/* Roles on outside models, as they are and with their names, axes and order taken away. */
#include <stdio.h>

#include "protocol/memory.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/skeleton.h"

static test_skeleton skeleton;

static const char *path_of(const char *file) {
    char name[64];
    snprintf(name, sizeof name, "characters/%s", file);
    return test_corpus_path(name);
}

static const sinew_rig *load(const char *file) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(path_of(file), &(sinew_assets){0}, &err);
    CHECK(rig, "%s", err.message);
    return rig;
}

static void check_in_disguise(const char *file) {
    for (uint64_t seed = 1, round = 0; round < 10; round++)
        test_skeleton_check(&skeleton, &seed, file);
}

/* `key` names the bones of the roles from the hips to the head, and then from upper leg to hand on each side. */
static void apply_key(const char *key) {
    for (int i = 0; i < 6 + 2 * 8; i++) {
        int part = i < 6 ? i : sinew_body_part_on(SINEW_LEFT_UPPER_LEG + (i - 6) % 8, (i - 6) / 8);
        char name[64];
        int length = 0;
        CHECK(sscanf(key, "%63s%n", name, &length) == 1, "the key is too short");
        key += length;
        if (strcmp(name, "-") != 0)
            skeleton.joints[test_skeleton_find(&skeleton, name)].role = part;
    }
}

/* Fails unless the skeleton has the key's roles, and besides those only fingers. */
static void check_key(const char *file, const char *key) {
    static test_skeleton found;
    found = skeleton;
    for (int i = 0; i < skeleton.count; i++) {
        int role = skeleton.joints[i].role;
        if (role < 0 || (role >= SINEW_RIGHT_EYE ? role - SINEW_SIDE_STEP : role) <= SINEW_LEFT_HAND)
            skeleton.joints[i].role = -1;
    }
    apply_key(key);
    for (int i = 0; i < skeleton.count; i++)
        CHECK(found.joints[i].role == skeleton.joints[i].role, "%s: %s has the wrong role", file, found.joints[i].name);
}

TEST(models_get_their_roles) {
    const char *const keys[][2] = {
        {"Mannequin.glb",
         "DEF-hips DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-neck DEF-head "
         "DEF-thigh.L DEF-shin.L DEF-foot.L DEF-toe.L DEF-shoulder.L DEF-upper_arm.L DEF-forearm.L DEF-hand.L "
         "DEF-thigh.R DEF-shin.R DEF-foot.R DEF-toe.R DEF-shoulder.R DEF-upper_arm.R DEF-forearm.R DEF-hand.R"},
        /* It faces +X. */
        {"CesiumMan.glb",
         "node_2 node_11 node_12 - node_19 node_20 node_7 node_8 node_9 node_10 - node_16 node_17 node_18 "
         "node_3 node_4 node_5 node_6 - node_13 node_14 node_15"},
        {"RiggedFigure.glb",
         "node_2 node_11 node_12 - node_19 node_20 node_7 node_8 node_9 node_10 - node_16 node_17 node_18 "
         "node_3 node_4 node_5 node_6 - node_13 node_14 node_15"},
        /* Its "Hips" carry no legs, its feet hang from the root, and its "HandL" is a mesh. */
        {"RobotExpressive.glb",
         "Body Abdomen Torso_1 - Neck Head_1 UpperLegL LowerLegL - - ShoulderL UpperArmL LowerArmL - "
         "UpperLegR LowerLegR - - ShoulderR UpperArmR LowerArmR -"},
        {"Fox.glb", "- - - - - - - - - - - - - - - - - - - - - -"},
    };
    for (size_t i = 0; i < SINEW_COUNT(keys); i++) {
        const sinew_rig *rig = load(keys[i][0]);
        assert_int_equal(rig->humanoid, i < 3);
        test_skeleton_of_rig(&skeleton, rig);
        check_key(keys[i][0], keys[i][1]);
        if (strcmp(keys[i][0], "RobotExpressive.glb") != 0)
            check_in_disguise(keys[i][0]);
        sinew_rig_release(rig);
    }
}

TEST(one_figure_has_its_roles_in_the_same_places_under_rigifys_and_mixamos_names) {
    const sinew_rig *rigs[] = {load("Mannequin.glb"), load("Mannequin-cm.glb")};
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        bool of_face = part == SINEW_JAW || part == SINEW_LEFT_EYE || part == SINEW_RIGHT_EYE;
        assert_true((rigs[0]->roles[part] < 0) == of_face && (rigs[1]->roles[part] < 0) == of_face);
        for (int i = 0; i < 3 && !of_face; i++)
            CHECK_NEAR(rigs[0]->rest_model[rigs[0]->roles[part]].rows[i][3],
                       rigs[1]->rest_model[rigs[1]->roles[part]].rows[i][3], 1e-4);
    }
    sinew_rig_release(rigs[0]);
    sinew_rig_release(rigs[1]);
}

static cJSON *read_glb_json(const char *file) {
    FILE *in = fopen(path_of(file), "rb");
    uint32_t header[5];
    CHECK(in && fread(header, sizeof header, 1, in) == 1, "cannot read %s", file);
    char *text = sinew_alloc(header[3] + 1, 1);
    CHECK(fread(text, header[3], 1, in) == 1, "cannot read %s", file);
    cJSON *json = cJSON_Parse(text);
    free(text);
    fclose(in);
    return json;
}

/* Before 1.0 a thumb's joints were proximal, intermediate and distal. */
static int part_in_vrm(const char *name, bool old) {
    if (old && strstr(name, "Thumb") && !strstr(name, "Distal"))
        return sinew_body_part_on(SINEW_LEFT_THUMB_METACARPAL, name[0] == 'r') + (strstr(name, "Intermediate") != NULL);
    return sinew_body_part_find(name);
}

TEST(avatars_get_the_roles_of_their_own_tables) {
    const char *const files[] = {"Godette.vrm", "Godette-vrm1.vrm", "HumanMale.vrm"};
    for (size_t i = 0; i < SINEW_COUNT(files); i++) {
        cJSON *json = read_glb_json(files[i]);
        const cJSON *extensions = sinew_json_get(json, "extensions");
        const cJSON *old = sinew_json_get(extensions, "VRM");
        const cJSON *humanoid = sinew_json_get(old ? old : sinew_json_get(extensions, "VRMC_vrm"), "humanoid");
        const sinew_rig *rig = load(files[i]);
        int unlisted = 0;
        for (int part = 0; part < SINEW_BODY_PART_COUNT; part++)
            unlisted += rig->roles[part] >= 0;
        for (const cJSON *row = sinew_json_get(humanoid, "humanBones")->child; row; row = row->next, unlisted--) {
            const char *name = old ? sinew_json_get(row, "bone")->valuestring : row->string;
            int bone = rig->roles[part_in_vrm(name, old)];
            CHECK(bone >= 0 && rig->bones[bone].node == sinew_json_get(row, "node")->valueint, "%s: wrong %s", files[i],
                  name);
        }
        assert_int_equal(unlisted, 0);
        test_skeleton_of_rig(&skeleton, rig);
        check_in_disguise(files[i]);
        sinew_rig_release(rig);
        cJSON_Delete(json);
    }
}

/* The joints of a BVH file, without its end sites. */
static void read_bvh(const char *file) {
    FILE *in = fopen(path_of(file), "r");
    CHECK(in, "cannot read %s", file);
    char word[64];
    char name[64] = "";
    int parent = -1;
    skeleton.count = 0;
    while (fscanf(in, "%63s", word) == 1 && strcmp(word, "MOTION") != 0) {
        if (strcmp(word, "ROOT") == 0 || strcmp(word, "JOINT") == 0 || strcmp(word, "End") == 0) {
            assert_int_equal(fscanf(in, "%63s", name), 1);
        } else if (strcmp(word, "OFFSET") == 0) {
            vec3 offset;
            for (int i = 0; i < 3; i++)
                offset[i] = fscanf(in, "%63s", word) == 1 ? strtof(word, NULL) : NAN;
            parent = test_skeleton_add(&skeleton, name, parent, -1, offset);
        } else if (strcmp(word, "}") == 0 && parent >= 0) {
            skeleton.count -= strcmp(skeleton.joints[parent].name, "Site") == 0;
            parent = skeleton.joints[parent].parent;
        }
    }
    fclose(in);
}

/* Fingers have Mixamo's names, but for CMU's thumbs. */
static void key_fingers(void) {
    const char *const fingers[] = {"Thumb", "Index", "Middle", "Ring", "Pinky"};
    for (int i = 0; i < skeleton.count; i++) {
        test_joint *joint = &skeleton.joints[i];
        char last = joint->name[strlen(joint->name) - 1];
        for (int finger = 0; finger < 5; finger++) {
            int first = sinew_body_part_on(SINEW_LEFT_THUMB_METACARPAL + 3 * finger, joint->name[0] == 'R');
            if (strstr(joint->name, fingers[finger]) && (last <= '3' || finger == 0))
                joint->role = first + (last <= '3' ? last - '1' : 0);
        }
    }
}

#define LIMBS(side, toes) \
    " " side "UpLeg " side "Leg " side "Foot " toes " " side "Shoulder " side "Arm " side "ForeArm " side "Hand"

TEST(motion_capture_skeletons_get_their_roles) {
    const char *const keys[][2] = {
        {"cmu_12_01_walk.bvh",
         "Hips LowerBack Spine Spine1 Neck Head" LIMBS("Left", "LeftToeBase") LIMBS("Right", "RightToeBase")},
        {"mixed_orders.bvh",
         "Hips Spine Spine2 Spine3 Neck Head" LIMBS("Left", "LeftForeFoot") LIMBS("Right", "RightForeFoot")},
        {"walk01.bvh", "Hips Spine Spine1 - Neck Head" LIMBS("Left", "-") LIMBS("Right", "-")},
    };
    for (size_t i = 0; i < SINEW_COUNT(keys); i++) {
        read_bvh(keys[i][0]);
        apply_key(keys[i][1]);
        key_fingers();
        test_skeleton_check(&skeleton, NULL, keys[i][0]);
        /* CMU's stumps of fingers are known only by name. */
        for (int joint = 0; joint < skeleton.count && i == 0; joint++) {
            if (strstr(skeleton.joints[joint].name, "Thumb") || strstr(skeleton.joints[joint].name, "Index"))
                skeleton.joints[joint].role = -1;
        }
        check_in_disguise(keys[i][0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(models_get_their_roles),
        cmocka_unit_test(one_figure_has_its_roles_in_the_same_places_under_rigifys_and_mixamos_names),
        cmocka_unit_test(avatars_get_the_roles_of_their_own_tables),
        cmocka_unit_test(motion_capture_skeletons_get_their_roles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
