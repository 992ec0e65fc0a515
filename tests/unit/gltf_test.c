/* What the glTF reader makes of a good model. */
#include <stdio.h>

#include "protocol/memory.h"
#include "server/formats/limits.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/gltf_sample.h"

#define CHECK_FLOATS(actual, ...)                        \
    do {                                                 \
        const double wanted[] = {__VA_ARGS__};           \
        for (size_t i = 0; i < SINEW_COUNT(wanted); i++) \
            CHECK_NEAR((actual)[i], wanted[i], 1e-6);    \
    } while (0)

static const char *only_warning(const sinew_rig_source *source) {
    assert_int_equal(source->warnings.count, 1);
    return source->warnings.items[0];
}

TEST(nodes_skins_and_clips_are_read_in_the_file_order) {
    test_gltf gltf = test_gltf_make();
    sinew_rig_source source = test_gltf_read(&gltf);
    assert_int_equal(source.warnings.count, 0);
    assert_int_equal(source.bone_count, 3);
    assert_string_equal(source.bones[0].name, "hand");
    assert_int_equal(source.bones[0].parent, 2);
    assert_int_equal(source.bones[1].parent, -1);
    assert_int_equal(source.bones[2].parent, 1);
    CHECK_FLOATS(source.bones[0].rest.translation, 4, 0, 0);
    CHECK_FLOATS(source.bones[0].rest.scale, 1, 1, 1);
    CHECK_FLOATS(source.bones[1].rest.scale, 1, -2, 0);
    CHECK_FLOATS(source.bones[2].rest.rotation, 0, 0, 0.6, 0.8);

    assert_int_equal(source.skin_count, 1);
    assert_int_equal(source.skins[0].bone_count, 2);
    assert_memory_equal(source.skins[0].bones, ((int[]){2, 0}), 2 * sizeof(int));
    assert_memory_equal(source.skins[0].inverse_binds, gltf.data.binds, sizeof gltf.data.binds);

    const sinew_clip_source *clip = &source.clips[0];
    assert_string_equal(clip->name, "wave");
    CHECK_NEAR(clip->duration, 2, 0);
    assert_int_equal(clip->channel_count, 2);
    assert_int_equal(clip->channels[0].interpolation, SINEW_LINEAR);
    assert_int_equal(clip->channels[1].interpolation, SINEW_STEP);
    assert_int_equal(clip->channels[1].path, SINEW_ROTATION);
    assert_int_equal(clip->channels[1].bone, 2);
    assert_int_equal(clip->channels[1].key_count, 3);
    CHECK_FLOATS(clip->channels[0].times, 0, 0.5, 2);
    CHECK_FLOATS(clip->channels[0].values, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    CHECK_FLOATS(clip->channels[1].values, 0, 0, 0, 1, 0, 1, 0, 0, 0.6, 0, 0, -0.8);
    sinew_rig_source_free(&source);
}

TEST(missing_names_come_from_indices) {
    test_gltf gltf = test_gltf_make();
    test_gltf_set(&gltf, "nodes/0/name", NULL);
    test_gltf_set(&gltf, "nodes/1/name", "''");
    test_gltf_set(&gltf, "nodes/2/name", "null");
    test_gltf_set(&gltf, "animations/0/name", NULL);
    sinew_rig_source source = test_gltf_read(&gltf);
    assert_string_equal(source.bones[0].name, "node_0");
    assert_string_equal(source.bones[1].name, "node_1");
    assert_string_equal(source.bones[2].name, "node_2");
    assert_string_equal(source.clips[0].name, "clip_0");
    sinew_rig_source_free(&source);
}

TEST(a_matrix_is_split_and_shear_is_a_warning) {
    test_gltf gltf = test_gltf_make();
    test_gltf_set(&gltf, "nodes/0", "{'matrix': [0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1]}");
    test_gltf_set(&gltf, "nodes/1/matrix", "[1, 0, 0, 0, 0, -100, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]");
    test_gltf_set(&gltf, "nodes/2/matrix", "[1, 0, 0, 0, 0.1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]");
    sinew_rig_source source = test_gltf_read(&gltf);
    CHECK_FLOATS(source.bones[0].rest.translation, 5, 6, 7);
    CHECK_FLOATS(source.bones[0].rest.rotation, 0, 0, M_SQRT1_2, M_SQRT1_2);
    CHECK_FLOATS(source.bones[0].rest.scale, 2, 3, 4);
    CHECK_CONTAINS(only_warning(&source), "nodes[2]: its matrix has shear");
    sinew_rig_source_free(&source);
}

TEST(bones_are_the_default_scene_and_the_joints_outside_it) {
    test_gltf gltf = test_gltf_make();
    test_gltf_set(&gltf, "nodes/3", "{'name': 'elsewhere'}");
    test_gltf_set(&gltf, "nodes/4", "{'name': 'joint'}");
    test_gltf_set(&gltf, "nodes/5", "{'name': 'above', 'children': [6, 4]}");
    test_gltf_set(&gltf, "nodes/6", "{'name': 'beside'}");
    test_gltf_set(&gltf, "scenes", "[{'nodes': [3]}, {'nodes': [1]}]");
    test_gltf_set(&gltf, "scene", "1");
    test_gltf_set(&gltf, "skins/0", "{'joints': [4]}");
    test_gltf_set(&gltf, "animations/0/channels/0/target/node", "3");
    sinew_rig_source source = test_gltf_read(&gltf);
    assert_int_equal(source.bone_count, 5);
    assert_int_equal(source.bones[3].node, 4);
    assert_int_equal(source.bones[3].parent, 4);
    assert_int_equal(source.bones[4].node, 5);
    assert_int_equal(source.skins[0].bones[0], 3);
    CHECK_FLOATS(source.skins[0].inverse_binds[0], 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    assert_int_equal(source.clips[0].channel_count, 1);
    CHECK_CONTAINS(only_warning(&source), "channels[0] is ignored: its node is not in the scene");
    sinew_rig_source_free(&source);
}

TEST(with_no_scene_every_node_is_a_bone) {
    test_gltf gltf = test_gltf_make();
    test_gltf_set(&gltf, "nodes/3", "{}");
    test_gltf_set(&gltf, "scenes", NULL);
    sinew_rig_source source = test_gltf_read(&gltf);
    assert_int_equal(source.bone_count, 4);
    sinew_rig_source_free(&source);
}

/* The hand's translation keys, from `accessor`, with `bytes` in view 4. */
static sinew_rig_source read_translations(const char *accessor, const char *stride, const void *bytes, size_t size) {
    test_gltf gltf = test_gltf_make();
    memcpy(gltf.data.spare, bytes, size);
    test_gltf_set(&gltf, "bufferViews/4/byteStride", stride);
    test_gltf_set(&gltf, "accessors/1", accessor);
    test_gltf_set(&gltf, "accessors/1/type", "'VEC3'");
    test_gltf_set(&gltf, "accessors/1/count", "3");
    test_gltf_set(&gltf, "accessors/4", NULL);
    return test_gltf_read(&gltf);
}

TEST(integers_are_normalised_only_when_marked) {
    static const uint8_t bytes[] = {0x00, 0x80, 0xFF, 0x7F, 0xFF, 0xFF};
    static const struct {
        const char *accessor;
        double key[3];
    } cases[] = {
        {"{'bufferView': 4, 'byteOffset': 1, 'componentType': 5120, 'normalized': true}", {-1, -1 / 127.0, 1}},
        {"{'bufferView': 4, 'componentType': 5121, 'normalized': true}", {0, 128 / 255.0, 1}},
        {"{'bufferView': 4, 'componentType': 5122, 'normalized': true}", {-1, 1, -1 / 32767.0}},
        {"{'bufferView': 4, 'componentType': 5123, 'normalized': true}", {32768 / 65535.0, 32767 / 65535.0, 1}},
        {"{'bufferView': 4, 'componentType': 5122}", {-32768, 32767, -1}},
    };
    for (size_t c = 0; c < SINEW_COUNT(cases); c++) {
        sinew_rig_source source = read_translations(cases[c].accessor, NULL, bytes, sizeof bytes);
        CHECK_FLOATS(source.clips[0].channels[0].values, cases[c].key[0], cases[c].key[1], cases[c].key[2]);
        sinew_rig_source_free(&source);
    }
}

TEST(a_stride_steps_over_other_data) {
    const float mixed[] = {NAN, 1, 2, 3, NAN, NAN, 4, 5, 6, NAN, NAN, 7, 8, 9};
    sinew_rig_source source =
        read_translations("{'bufferView': 4, 'byteOffset': 4, 'componentType': 5126}", "20", mixed, sizeof mixed);
    CHECK_FLOATS(source.clips[0].channels[0].values, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    sinew_rig_source_free(&source);
}

#define SPARSE                                                                                           \
    "'componentType': 5126, 'sparse': {'count': 2, 'indices': {'bufferView': 4, 'componentType': 5123}," \
    " 'values': {'bufferView': 4, 'byteOffset': 4}}"

TEST(sparse_values_replace_those_of_a_view_or_zeros) {
    const struct {
        uint16_t indices[2];
        float values[6];
    } sparse = {{0, 2}, {-1, -2, -3, -7, -8, -9}};
    sinew_rig_source source = read_translations("{'bufferView': 1, " SPARSE "}", NULL, &sparse, sizeof sparse);
    CHECK_FLOATS(source.clips[0].channels[0].values, -1, -2, -3, 4, 5, 6, -7, -8, -9);
    sinew_rig_source_free(&source);
    source = read_translations("{" SPARSE "}", NULL, &sparse, sizeof sparse);
    CHECK_FLOATS(source.clips[0].channels[0].values, -1, -2, -3, 0, 0, 0, -7, -8, -9);
    sinew_rig_source_free(&source);
}

TEST(cubic_rotations_are_normalised_but_not_their_tangents) {
    test_gltf gltf = test_gltf_make();
    memcpy(gltf.data.rotations, (float[]){0, 0, 0, 0, 0, 2, 0, 0, 5, 0, 0, 0}, sizeof gltf.data.rotations);
    test_gltf_set(&gltf, "accessors/4/count", "1");
    test_gltf_set(&gltf, "animations/0/samplers/1", "{'input': 4, 'output': 2, 'interpolation': 'CUBICSPLINE'}");
    sinew_rig_source source = test_gltf_read(&gltf);
    assert_int_equal(source.clips[0].channels[1].interpolation, SINEW_CUBIC);
    assert_int_equal(source.clips[0].channels[1].key_count, 1);
    CHECK_FLOATS(source.clips[0].channels[1].values, 0, 0, 0, 0, 0, 1, 0, 0, 5, 0, 0, 0);
    sinew_rig_source_free(&source);
}

TEST(weights_for_a_node_with_no_morphs_only_count_toward_the_duration) {
    test_gltf gltf = test_gltf_make();
    memcpy(gltf.data.spare, (float[]){1, 1, 7}, 3 * sizeof(float));
    test_gltf_set(&gltf, "animations/0/samplers/2", "{'input': 4, 'output': 4}");
    test_gltf_set(&gltf, "animations/0/channels/2", "{'sampler': 2, 'target': {'node': 0, 'path': 'weights'}}");
    sinew_rig_source source = test_gltf_read(&gltf);
    CHECK_NEAR(source.clips[0].duration, 7, 0);
    assert_int_equal(source.clips[0].channel_count, 2);
    assert_int_equal(source.warnings.count, 1);
    CHECK_CONTAINS((const char *)source.warnings.items[0], "channels[2] is ignored: its node has no morph targets");
    sinew_rig_source_free(&source);
}

TEST(a_channel_that_cannot_play_is_a_warning) {
    static const char *const cases[][2] = {
        {"{'path': 'pointer'}", "it targets no node"},
        {"{'node': 0, 'path': 'colour'}", "its path is unknown"},
        {"{'node': 0, 'path': 'translation'}", "an earlier channel has the same node and path"},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        test_gltf gltf = test_gltf_make();
        test_gltf_set(&gltf, "animations/0/channels/1/target", cases[i][0]);
        sinew_rig_source source = test_gltf_read(&gltf);
        assert_int_equal(source.clips[0].channel_count, 1);
        CHECK_CONTAINS(only_warning(&source), cases[i][1]);
        sinew_rig_source_free(&source);
    }
}

TEST(keys_before_zero_are_a_warning) {
    test_gltf gltf = test_gltf_make();
    memcpy(gltf.data.times, (float[]){-3, -2, -1}, sizeof gltf.data.times);
    sinew_rig_source source = test_gltf_read(&gltf);
    CHECK_NEAR(source.clips[0].duration, 0, 0);
    CHECK_CONTAINS(only_warning(&source), "keys before time 0");
    sinew_rig_source_free(&source);
}

TEST(warnings_are_bounded) {
    test_gltf gltf = test_gltf_make();
    for (int i = 0; i < 3 * SINEW_MAX_WARNINGS; i++)
        test_gltf_set(&gltf, "animations/0/channels/9999", "{'sampler': 0, 'target': {}}");
    sinew_rig_source source = test_gltf_read(&gltf);
    assert_int_equal(source.warnings.count, SINEW_MAX_WARNINGS + 1);
    assert_string_equal(source.warnings.items[SINEW_MAX_WARNINGS], "further warnings are left out");
    sinew_rig_source_free(&source);
}

TEST(extensions_for_meshes_and_materials_may_be_required) {
    test_gltf gltf = test_gltf_make();
    test_gltf_set(&gltf, "extensionsRequired",
                  "['KHR_draco_mesh_compression', 'KHR_mesh_quantization', 'KHR_materials_unlit', 'EXT_texture_webp']");
    sinew_rig_source source = test_gltf_read(&gltf);
    assert_int_equal(source.bone_count, 3);
    sinew_rig_source_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_skins_and_clips_are_read_in_the_file_order),
        cmocka_unit_test(missing_names_come_from_indices),
        cmocka_unit_test(a_matrix_is_split_and_shear_is_a_warning),
        cmocka_unit_test(bones_are_the_default_scene_and_the_joints_outside_it),
        cmocka_unit_test(with_no_scene_every_node_is_a_bone),
        cmocka_unit_test(integers_are_normalised_only_when_marked),
        cmocka_unit_test(a_stride_steps_over_other_data),
        cmocka_unit_test(sparse_values_replace_those_of_a_view_or_zeros),
        cmocka_unit_test(cubic_rotations_are_normalised_but_not_their_tangents),
        cmocka_unit_test(weights_for_a_node_with_no_morphs_only_count_toward_the_duration),
        cmocka_unit_test(a_channel_that_cannot_play_is_a_warning),
        cmocka_unit_test(keys_before_zero_are_a_warning),
        cmocka_unit_test(warnings_are_bounded),
        cmocka_unit_test(extensions_for_meshes_and_materials_may_be_required),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
