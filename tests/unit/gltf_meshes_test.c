/* Meshes and morphs, from a file's bytes to weights and vertices. */
#include <stdio.h>

#include "protocol/memory.h"
#include "server/anim/skinning.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/gltf_mutate.h"

/* The sample's spare bytes. Accessors 5 to 11 read them, in this order. */
typedef struct mesh_data {
    float positions[2][3];
    uint8_t joints[2][2][4]; /* by set, then vertex */
    uint8_t weights[2][2][4];
    float offset[3];
    uint32_t moved;
    float keys[18];
} mesh_data;
_Static_assert(sizeof(mesh_data) <= sizeof((test_gltf_data){0}.spare), "the mesh fits");

static void add_accessor(test_gltf *gltf, int index, int component, const char *type, int count, size_t offset) {
    char path[32];
    char json[160];
    snprintf(path, sizeof path, "accessors/%d", index);
    snprintf(json, sizeof json, "{'bufferView': 4, 'componentType': %d, 'type': '%s', 'count': %d, 'byteOffset': %zu}",
             component, type, count, offset);
    test_gltf_set(gltf, path, json);
}

/* The root has a skinned mesh of two vertices, and two morphs: "bulge" moves the second vertex, and the other nothing.
 * The first vertex is the arm's by 1 part in 4, and the hand's by 3 parts, given in the second set. */
static test_gltf make_model(void) {
    static const mesh_data data = {
        .positions = {{1, 0, 0}, {5, 0, 0}},
        .joints = {{{0, 9, 9, 9}, {1, 0, 0, 0}}, {{9, 9, 1, 1}, {0}}},
        .weights = {{{10, 0, 0, 0}, {0}}, {{0, 0, 20, 10}, {0}}},
        .offset = {0, 0, 2},
        .moved = 1,
        .keys = {0, 1, 1, 0, 4, 0},
    };
    test_gltf gltf = test_gltf_make();
    memcpy(gltf.data.spare, &data, sizeof data);
    add_accessor(&gltf, 5, 5126, "VEC3", 2, offsetof(mesh_data, positions));
    for (int i = 0; i < 4; i++)
        add_accessor(&gltf, 6 + i, 5121, "VEC4", 2, offsetof(mesh_data, joints) + 8 * (size_t)i);
    test_gltf_set(&gltf, "accessors/10",
                  "{'componentType': 5126, 'type': 'VEC3', 'count': 2, 'sparse': {'count': 1,"
                  " 'indices': {'bufferView': 4, 'byteOffset': 68, 'componentType': 5125},"
                  " 'values': {'bufferView': 4, 'byteOffset': 56}}}");
    add_accessor(&gltf, 11, 5126, "SCALAR", 6, offsetof(mesh_data, keys));
    test_gltf_set(&gltf, "meshes",
                  "[{'weights': [0.5, 0.25], 'extras': {'targetNames': ['bulge']}, 'primitives': [{"
                  "  'attributes': {'POSITION': 5, 'JOINTS_0': 6, 'JOINTS_1': 7, 'WEIGHTS_0': 8, 'WEIGHTS_1': 9},"
                  "  'targets': [{'POSITION': 10}, {}]}]}]");
    test_gltf_set(&gltf, "nodes/1", "{'name': 'root', 'children': [2], 'mesh': 0, 'skin': 0}");
    test_gltf_set(&gltf, "nodes/2/rotation", NULL);
    test_gltf_set(&gltf, "nodes/0/translation", "[4, 8, 0]");
    test_gltf_set(&gltf, "animations/0/samplers/2", "{'input': 0, 'output': 11}");
    test_gltf_set(&gltf, "animations/0/channels/2", "{'sampler': 2, 'target': {'node': 1, 'path': 'weights'}}");
    return gltf;
}

static mesh_data *data_of(test_gltf *gltf) {
    return (mesh_data *)gltf->data.spare;
}

/* Frees the source. */
static sinew_pose pose_of(sinew_rig_source source) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_build(&source, &err);
    CHECK(rig, "%s", err.message);
    sinew_rig_source_free(&source);
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    return pose;
}

static void free_pose(sinew_pose *pose) {
    sinew_rig_release(pose->rig);
    sinew_pose_free(pose);
}

static float weight_of(const sinew_pose *pose, const char *name) {
    int morph = sinew_rig_find_morph(pose->rig, name);
    CHECK(morph >= 0, "no morph is called %s", name);
    return sinew_morph_get(pose->groups, &pose->rig->morphs[morph]);
}

static void check_vertex(const sinew_pose *pose, int part, int vertex, vec3 wanted) {
    sinew_skinner skinner;
    sinew_skinner_init(&skinner, pose, SINEW_SKINNING_LINEAR);
    vec3 found;
    sinew_shape_point(&pose->rig->shapes[pose->rig->parts[part].shape],
                      sinew_skinner_run(&skinner, &pose->rig->parts[part]), vertex, found);
    CHECK_NEAR(glm_vec3_distance(found, wanted), 0, 1e-5);
    sinew_skinner_free(&skinner);
}

TEST(eight_weights_of_any_sum_and_a_sparse_morph_move_the_vertices) {
    test_gltf gltf = make_model();
    sinew_pose pose = pose_of(test_gltf_read(&gltf));
    assert_int_equal(pose.rig->warnings.count, 0);
    check_vertex(&pose, 0, 0, (vec3){1, 6, 0});
    /* It has no weight at all, so it follows its first joint. */
    check_vertex(&pose, 0, 1, (vec3){5, 8, 1});
    free_pose(&pose);
}

TEST(each_node_with_a_mesh_has_its_own_morphs_and_shares_its_vertices) {
    test_gltf gltf = make_model();
    test_gltf_set(&gltf, "nodes/3", "{'mesh': 0, 'weights': [2, 3], 'translation': [0, 0, 10]}");
    test_gltf_set(&gltf, "scenes/0/nodes/1", "3");
    sinew_pose pose = pose_of(test_gltf_read(&gltf));
    const sinew_rig *rig = pose.rig;
    const char *const names[] = {"bulge", "morph_1", "bulge_2", "morph_3"};
    for (int i = 0; i < 4; i++) {
        CHECK_NEAR(weight_of(&pose, names[i]), ((float[]){0.5F, 0.25F, 2, 3})[i], 0);
        assert_int_equal(rig->morphs[i].leader, i == 2 ? 0 : -1);
        assert_int_equal(rig->bones[rig->lane_bones[rig->morphs[i].lane]].node, i < 2 ? 1 : 3);
    }
    assert_int_equal(rig->parts[0].shape, rig->parts[1].shape);
    /* With no skin it follows its node. */
    check_vertex(&pose, 1, 1, (vec3){5, 0, 14});
    free_pose(&pose);
}

/* The glTF text's own formula, for morph `which` of `count`. */
static double key_curve(const float *times, const float *keys, int count, int which, const char *kind, double time) {
    int key = time >= times[1] ? 1 : 0;
    double span = times[key + 1] - times[key];
    double t = fmin(fmax((time - times[key]) / span, 0), 1);
    if (strcmp(kind, "CUBICSPLINE") != 0) {
        double share = strcmp(kind, "STEP") == 0 ? floor(t) : t;
        return (1 - share) * keys[key * count + which] + share * keys[(key + 1) * count + which];
    }
    double basis[] = {2 * t * t * t - 3 * t * t + 1, span * (t * t * t - 2 * t * t + t), span * (t * t * t - t * t),
                      3 * t * t - 2 * t * t * t};
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += basis[i] * keys[(3 * key + 1 + i) * count + which];
    return sum;
}

static void check_sampling(const char *kind, int count, uint64_t seed) {
    test_gltf gltf = make_model();
    float *keys = data_of(&gltf)->keys;
    for (int i = 0; i < 18; i++)
        keys[i] = (float)test_random(&seed, -1, 2);
    for (int i = 2; i < count; i++)
        test_gltf_set(&gltf, "meshes/0/primitives/0/targets/99", "{}");
    test_gltf_set(&gltf, "meshes/0/weights", NULL);
    add_accessor(&gltf, 11, 5126, "SCALAR", count * (kind[0] == 'C' ? 9 : 3), offsetof(mesh_data, keys));
    cJSON *animation = sinew_json_get(gltf.json, "animations")->child;
    cJSON_AddStringToObject(cJSON_GetArrayItem(sinew_json_get(animation, "samplers"), 2), "interpolation", kind);

    sinew_pose pose = pose_of(test_gltf_read(&gltf));
    assert_int_equal(pose.rig->morph_count, count);
    for (int round = 0; round < 50; round++) {
        float time = (float)test_random(&seed, -0.2, 2.2);
        float blend = round % 2 ? 1 : (float)test_random(&seed, 0, 1);
        sinew_pose_reset(&pose);
        sinew_pose_sample(&pose, 0, time, blend);
        for (int i = 0; i < count; i++) {
            double wanted = blend * key_curve(gltf.data.times, keys, count, i, kind, time);
            CHECK_NEAR(sinew_morph_get(pose.groups, &pose.rig->morphs[i]), wanted, 1e-5);
        }
    }
    free_pose(&pose);
}

TEST(weights_are_sampled_and_blended_by_each_interpolation) {
    for (int count = 2; count <= 6; count++) {
        check_sampling("STEP", count, (uint64_t)count);
        check_sampling("LINEAR", count, (uint64_t)count);
        check_sampling("CUBICSPLINE", 2, (uint64_t)count);
    }
}

#define PRIMITIVE "meshes/0/primitives/0"

static void check_unskinnable(test_gltf *gltf, const char *cause) {
    sinew_pose pose = pose_of(test_gltf_read(gltf));
    CHECK(pose.rig->mesh_fault && pose.rig->part_count == 0, "the vertices were read, though \"%s\"", cause);
    CHECK_CONTAINS(pose.rig->mesh_fault, cause);
    CHECK_CONTAINS((const char *)pose.rig->warnings.items[0], cause);
    sinew_pose_sample(&pose, 0, 2, 1);
    CHECK_NEAR(weight_of(&pose, "bulge"), 4, 0);
    free_pose(&pose);
}

TEST(a_model_whose_vertices_cannot_be_read_still_animates_and_says_why) {
    static const char *const faults[][3] = {
        {PRIMITIVE "/attributes/POSITION", "12", "meshes[0]: primitives[0]: \"POSITION\" has the index 12"},
        {PRIMITIVE "/attributes/POSITION", "6", "accessors[6]: its elements have 4 components, where 3 are needed"},
        {PRIMITIVE "/attributes/WEIGHTS_1", NULL, "\"WEIGHTS_1\" is missing"},
        {PRIMITIVE "/targets/1/POSITION", "1", "targets[1]: accessors[1]: it has 3 elements, for 2 vertices"},
        {"accessors/8/count", "1", "accessors[8]: it has 1 elements, for 2 vertices"},
        {"accessors/6/normalized", "true", "which is no index"},
        {"accessors/10/sparse/indices/byteOffset", "0", "is out of order, or past its 2 elements"},
        {"skins/0/joints", "[2]", "it uses joint 1, but skins[0] has 1"},
        {"accessors/5", "{'componentType': 5126, 'type': 'VEC3', 'count': 2147483647}", "the meshes come to more"},
    };
    for (size_t i = 0; i < SINEW_COUNT(faults); i++) {
        test_gltf gltf = make_model();
        test_gltf_set(&gltf, faults[i][0], faults[i][1]);
        check_unskinnable(&gltf, faults[i][2]);
    }

    test_gltf gltf = make_model();
    data_of(&gltf)->positions[1][2] = NAN;
    check_unskinnable(&gltf, "accessors[5]: element 1 is not finite");

    gltf = make_model();
    data_of(&gltf)->weights[0][1][0] = 255;
    test_gltf_set(&gltf, "accessors/8/componentType", "5120");
    check_unskinnable(&gltf, "vertex 1 has the weight -1, below 0");

    gltf = make_model();
    test_gltf_set(&gltf, "accessors/5/bufferView", NULL);
    test_gltf_set(&gltf, PRIMITIVE "/extensions", "{'KHR_draco_mesh_compression': {'bufferView': 4}}");
    check_unskinnable(&gltf, "compressed with KHR_draco_mesh_compression");
}

TEST(odd_weights_are_warned_of_and_bad_ones_refused) {
    test_gltf gltf = make_model();
    test_gltf_set(&gltf, "nodes/1/weights", "[1]");
    test_gltf_set(&gltf, PRIMITIVE "/attributes/JOINTS_2", "6");
    sinew_pose pose = pose_of(test_gltf_read(&gltf));
    assert_int_equal(pose.rig->warnings.count, 2);
    CHECK_CONTAINS((const char *)pose.rig->warnings.items[0],
                   "nodes[1]: \"weights\" is ignored: it has 1 numbers, for 2");
    CHECK_CONTAINS((const char *)pose.rig->warnings.items[1], "only the first 8 joints");
    CHECK_NEAR(weight_of(&pose, "bulge"), 0.5, 0);
    free_pose(&pose);

    static const char *const faults[][3] = {
        {"meshes/0/weights/1", "1e999", "meshes[0]: weights[1] must be a finite number"},
        {"accessors/11/count", "5", "channels[2]: 3 LINEAR keys need 6 values, but accessors[11] has 5"},
        {"meshes/0/primitives", "{}", "meshes[0]: \"primitives\" must be an array"},
    };
    for (size_t i = 0; i < SINEW_COUNT(faults); i++) {
        gltf = make_model();
        test_gltf_set(&gltf, faults[i][0], faults[i][1]);
        sinew_error err = test_gltf_refuse(&gltf);
        CHECK_CONTAINS(err.message, faults[i][2]);
    }
}

TEST(morphs_are_limited_however_many_nodes_share_them) {
    test_gltf gltf = make_model();
    for (int i = 0; i < 256; i++) {
        test_gltf_set(&gltf, PRIMITIVE "/targets/999", "{}");
        test_gltf_set(&gltf, "nodes/999", "{'mesh': 0}");
    }
    test_gltf_set(&gltf, "scenes", NULL);
    sinew_error err = test_gltf_refuse(&gltf);
    CHECK_CONTAINS(err.message, "more than the limit of 65535 morph targets");
}

TEST(a_mutated_mesh_is_usable_or_refused) {
    test_gltf gltf = make_model();
    test_gltf_set(&gltf, "nodes/0/mesh", "0");
    assert_in_range(test_gltf_mutate(&gltf, 8000), 400, 7600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_weights_of_any_sum_and_a_sparse_morph_move_the_vertices),
        cmocka_unit_test(each_node_with_a_mesh_has_its_own_morphs_and_shares_its_vertices),
        cmocka_unit_test(weights_are_sampled_and_blended_by_each_interpolation),
        cmocka_unit_test(a_model_whose_vertices_cannot_be_read_still_animates_and_says_why),
        cmocka_unit_test(odd_weights_are_warned_of_and_bad_ones_refused),
        cmocka_unit_test(morphs_are_limited_however_many_nodes_share_them),
        cmocka_unit_test(a_mutated_mesh_is_usable_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
