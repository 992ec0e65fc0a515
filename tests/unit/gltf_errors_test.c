/* A bad or greedy model is refused with its cause and place, and never harms the reader. */
#include "protocol/memory.h"
#include "server/formats/limits.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/gltf_mutate.h"

#define SPARSE(count, index_type, view)                                                             \
    "{'count': " #count ", 'indices': {'bufferView': " #view ", 'componentType': " #index_type "}," \
    " 'values': {'bufferView': 1}}"

static const struct {
    const char *path;
    const char *value;
    const char *message;
} faults[] = {
    {"asset", NULL, "it is JSON but not glTF"},
    {"asset/version", "'1.0'", "it is glTF 1.0"},
    {"asset/version", "'3.0'", "this is version 3.0"},
    {"asset/minVersion", "'2.1'", "asset.minVersion is 2.1"},
    {"extensionsRequired", "['KHR_mesh_quantization', 'KHR_meshopt_compression']", "extension KHR_meshopt_compression"},
    {"extensionsRequired", "['ACME_unknown']", "extension ACME_unknown"},
    {"extensionsRequired", "[1]", "\"extensionsRequired\" must hold names"},

    {"buffers/0/byteLength", "400", "buffers[0]: the data is cut off: it has 368 of 400 bytes"},
    {"buffers/0/byteLength", NULL, "buffers[0]: \"byteLength\" is missing"},
    {"buffers/1", "{'byteLength': 4}", "buffers[1]: it has no \"uri\""},
    {"buffers/0/uri", "'data:;base64,AA*A'", "buffers[0]: character 3 of the data URI's data is not base64"},
    {"buffers/0/uri", "'data:;base64'", "buffers[0]: the data URI has no comma"},
    {"buffers/0/uri", "'data:;base64,AAA='", "buffers[0]: the data is cut off: it has 2 of 368"},
    {"bufferViews/1/buffer", "1", "bufferViews[1]: \"buffer\" has the index 1, but there are 1"},
    {"bufferViews/1/byteOffset", "333", "bufferViews[1]: it ends at byte 369, past the 368 of buffers[0]"},
    {"bufferViews/1/byteOffset", "-4", "bufferViews[1]: \"byteOffset\" takes a whole number"},
    {"bufferViews/1/byteLength", "1e30", "bufferViews[1]: \"byteLength\" takes a whole number"},
    {"bufferViews/1/byteStride", "8", "accessors[1]: its elements take 12 bytes"},
    {"bufferViews/1/byteStride", "2147483647", "accessors[1]: it ends at byte 4294967306"},

    {"accessors/1/bufferView", "5", "accessors[1]: \"bufferView\" has the index 5"},
    {"accessors/1/byteOffset", "1", "accessors[1]: it ends at byte 37, past the 36 of bufferViews[1]"},
    {"accessors/1/componentType", "5124", "accessors[1]: unknown \"componentType\" 5124"},
    {"accessors/1/type", "'VEC5'", "accessors[1]: unknown \"type\" \"VEC5\""},
    {"accessors/1/type", "'VEC2'", "channels[0]: accessors[1]: its elements have 2 components, where 3"},
    {"accessors/1/count", "2", "channels[0]: 3 LINEAR keys need 3 values, but accessors[1] has 2"},
    {"accessors/0/count", "0", "accessors[0]: it has no elements"},
    {"accessors/1/sparse", SPARSE(4, 5121, 4), "accessors[1]: sparse: it replaces 4 of only 3"},
    {"accessors/1/sparse", SPARSE(1, 5126, 4), "sparse: its indices must be unsigned"},
    {"accessors/1/sparse", SPARSE(1, 5125, 1), "accessors[1]: sparse index 1065353216 is past its 3 elements"},
    {"accessors/1/sparse", "{'count': 1}", "sparse: indices: \"componentType\" is missing"},
    {"accessors/2/bufferView", NULL, "channels[1]: accessors[2]: key 0 is a zero quaternion"},

    {"nodes", NULL, "it has no nodes"},
    {"nodes", "7", "\"nodes\" must be an array"},
    {"nodes/0", "7", "nodes[0] must be an object"},
    {"nodes/0/children", "[1]", "the nodes form a cycle: nodes[0] \"hand\" is its own ancestor"},
    {"nodes/3", "{'children': [3]}", "the nodes form a cycle: nodes[3]"},
    {"nodes/1/children", "[2, 0]", "nodes[2] \"arm\": its child nodes[0] has two parents"},
    {"nodes/1/children", "[2, 2]", "nodes[1] \"root\": \"children\" has nodes[2] twice"},
    {"nodes/1/children", "[3]", "\"children\" has the index 3, but there are 3"},
    {"nodes/1/children", "[1.5]", "\"children\" takes a whole number"},
    {"nodes/0/mesh", "0", "nodes[0] \"hand\": \"mesh\" has the index 0, but there are 0"},
    {"nodes/0/skin", "1", "\"skin\" has the index 1"},
    {"nodes/0/translation", "[0, 1e999, 0]", "nodes[0] \"hand\": translation[1] must be a finite number"},
    {"nodes/0/scale", "[-1e39, 1, 1]", "scale[0] must be a finite number that fits a 32-bit float"},
    {"nodes/0/scale", "[1, 1, null]", "scale[2] must be a finite number"},
    {"nodes/0/rotation", "[0, 0, 1]", "\"rotation\" must be 4 numbers"},
    {"nodes/0/rotation", "[0, 0, 0, 0]", "nodes[0] \"hand\": \"rotation\" is a zero quaternion"},
    {"nodes/0/matrix", "[3e38, 3e38, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]",
     "the scale of \"matrix\" does not fit"},
    {"scene", "1", "\"scene\" has the index 1"},
    {"scenes/0/nodes", "[9]", "scenes[0]: \"nodes\" has the index 9"},

    {"skins/0/joints", "[]", "skins[0]: it has no \"joints\""},
    {"skins/0/joints", "[0, 3]", "skins[0]: \"joints\" has the index 3"},
    {"skins/0/joints", "[0, 1, 2]", "skins[0]: it has 3 joints but 2 inverse bind matrices"},
    {"skins/0/inverseBindMatrices", "2", "skins[0]: accessors[2]: its elements have 4 components, where 16"},

    {"animations/0/samplers/0/input", "5", "animations[0] \"wave\": samplers[0]: \"input\" has the index 5"},
    {"animations/0/samplers/0/output", NULL, "samplers[0]: \"output\" is missing"},
    {"animations/0/samplers/0/interpolation", "'SMOOTH'", "must be STEP, LINEAR or CUBICSPLINE, not \"SMOOTH\""},
    {"animations/0/samplers/0/interpolation", "'CUBICSPLINE'", "3 CUBICSPLINE keys need 9 values"},
    {"animations/0/channels/1/sampler", "2", "channels[1]: \"sampler\" has the index 2"},
    {"animations/0/channels/1/target", NULL, "channels[1]: it has no \"target\""},
    {"animations/0/channels/1/target/node", "3", "channels[1]: \"node\" has the index 3"},
};

TEST(each_fault_in_the_json_is_named_with_its_place) {
    for (size_t i = 0; i < SINEW_COUNT(faults); i++) {
        test_gltf gltf = test_gltf_make();
        test_gltf_set(&gltf, faults[i].path, faults[i].value);
        sinew_error err = test_gltf_refuse(&gltf);
        CHECK_CONTAINS(err.message, faults[i].message);
        assert_int_equal(err.code, SINEW_ERROR_BAD_FILE);
    }
}

TEST(each_fault_in_the_numbers_is_named_with_its_place) {
    static const struct {
        size_t offset;
        float value;
        const char *message;
    } cases[] = {
        {offsetof(test_gltf_data, times[2]), 0.25F, "accessors[0]: key times fall from 0.5 to 0.25 at key 2"},
        {offsetof(test_gltf_data, times[2]), INFINITY, "accessors[0]: element 2 is not finite"},
        {offsetof(test_gltf_data, translations[1][2]), NAN, "channels[0]: accessors[1]: element 1 is not finite"},
        {offsetof(test_gltf_data, rotations[1][1]), 0, "accessors[2]: key 1 is a zero quaternion"},
        {offsetof(test_gltf_data, binds[1][0]), NAN, "skins[0]: accessors[3]: element 1 is not finite"},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        test_gltf gltf = test_gltf_make();
        memcpy((char *)&gltf.data + cases[i].offset, &cases[i].value, sizeof(float));
        sinew_error err = test_gltf_refuse(&gltf);
        CHECK_CONTAINS(err.message, cases[i].message);
    }
}

static void check_refused(const void *bytes, size_t size, sinew_error_code code, const char *message) {
    sinew_rig_source source;
    sinew_error err;
    CHECK(!test_read_exactly(bytes, size, &source, &err), "%zu bytes were read, though \"%s\"", size, message);
    CHECK_CONTAINS(err.message, message);
    assert_int_equal(err.code, code);
}

#define CHECK_REFUSED(literal, message) check_refused(literal, sizeof(literal) - 1, SINEW_ERROR_BAD_FILE, message)

TEST(what_is_no_model_is_called_what_it_is) {
    CHECK_REFUSED("", "the file is empty");
    CHECK_REFUSED("\xEF\xBB\xBF \r\n", "the file is empty");
    CHECK_REFUSED("hello", "not a glTF 2.0, GLB, VRM, BVH, FBX, COLLADA, SMD or URDF file");
    CHECK_REFUSED("Kaydara FBX Binary  \0", "cannot convert the FBX");
    CHECK_REFUSED("\n<!DOCTYPE html>", "a web page");
    CHECK_REFUSED("{\n\"asset\": }", "line 2");
    CHECK_REFUSED("{\"nodes\": {\"root\": {}}}", "glTF 1.0");
    CHECK_REFUSED("\xFF\xFE{\0\"", "the UTF-16 text is broken");
    CHECK_REFUSED("glTF\1\0\0\0\x0C\0\0\0", "glTF 1.0");
    CHECK_REFUSED("glTF\2\0\0\0\4\0\0\0", "a length of only 4 bytes");
    CHECK_REFUSED("glTF\2\0\0\0\x14\0\0\0\0\0\0\0BIN\0", "does not start with a JSON chunk");
    CHECK_REFUSED("glTF\2\0\0\0\x14\0\0\0\xFF\xFF\xFF\xFFJSON", "JSON chunk is cut off");
}

TEST(a_model_cut_off_at_any_length_is_refused) {
    test_gltf gltf = test_gltf_make();
    sinew_buffer file = test_gltf_binary(&gltf);
    sinew_buffer text = test_gltf_text(&gltf);
    for (size_t size = 1; size < text.size; size++)
        check_refused(text.data, size, SINEW_ERROR_BAD_FILE, "line ");
    for (size_t size = 4; size < file.size; size++)
        check_refused(file.data, size, SINEW_ERROR_BAD_FILE, "cut off");
    /* And with a header that agrees, so that the chunks' own checks are reached. */
    for (uint32_t size = 12; size < file.size; size++) {
        memcpy(file.data + 8, &size, sizeof size);
        check_refused(file.data, size, SINEW_ERROR_BAD_FILE, "chunk");
    }
    sinew_buffer_free(&text);
    sinew_buffer_free(&file);
    cJSON_Delete(gltf.json);
}

TEST(a_mutated_model_is_usable_or_refused) {
    test_gltf gltf = test_gltf_make();
    test_gltf_set(&gltf, "accessors/1/sparse", SPARSE(1, 5121, 4));
    test_gltf_set(&gltf, "images", "[{'uri': 'data:image/gif;base64,R0lGODlh'}]");
    assert_in_range(test_gltf_mutate(&gltf, 4000), 200, 3800);
}

/* A model of one chain of nodes, each the child of the next, and empty clips. */
static sinew_buffer chain(int nodes, int clips) {
    sinew_buffer text = {0};
    sinew_buffer_add_text(&text, "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{}");
    for (int i = 1; i < nodes; i++)
        sinew_buffer_printf(&text, ",{\"children\":[%d]}", i - 1);
    sinew_buffer_add_text(&text, "], \"animations\": [{}");
    for (int i = 1; i < clips; i++)
        sinew_buffer_add_text(&text, ",{}");
    sinew_buffer_add_text(&text, "]}");
    return text;
}

TEST(the_deepest_chain_is_read) {
    sinew_buffer text = chain(SINEW_MAX_BONES, 1);
    sinew_rig_source source;
    sinew_error err;
    CHECK(test_read_exactly(text.data, text.size, &source, &err), "%s", err.message);
    assert_int_equal(source.bones[0].parent, 1);
    assert_int_equal(source.bones[SINEW_MAX_BONES - 1].parent, -1);
    sinew_rig_source_free(&source);
    sinew_buffer_free(&text);
}

static void check_past_limit(sinew_buffer file, const char *message) {
    check_refused(file.data, file.size, SINEW_ERROR_LIMIT, message);
    sinew_buffer_free(&file);
}

TEST(counts_are_limited) {
    check_past_limit(chain(SINEW_MAX_BONES + 1, 1), "it has 65536 bones; the limit is 65535");
    check_past_limit(chain(1, SINEW_MAX_CLIPS + 1), "it has 10001 animations; the limit is 10000");
    check_past_limit(chain(1000, 1000), "the limit for a model of this size");

    sinew_buffer images = {0};
    sinew_buffer_add_text(&images, "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{}], \"images\": [{}");
    for (int i = 0; i < SINEW_MAX_PACKED_IMAGES; i++)
        sinew_buffer_add_text(&images, ",{}");
    sinew_buffer_add_text(&images, "]}");
    check_past_limit(images, "it has 10001 images; the limit is 10000");

    sinew_buffer commas = {0};
    sinew_buffer_add_text(&commas, "{");
    memset(sinew_buffer_extend(&commas, SINEW_MAX_JSON_VALUES), ',', SINEW_MAX_JSON_VALUES);
    check_past_limit(commas, "the limit of 8000000 values");
}

TEST(an_accessor_with_no_view_cannot_demand_memory) {
    test_gltf gltf = test_gltf_make();
    test_gltf_set(&gltf, "accessors/3", "{'componentType': 5126, 'type': 'MAT4', 'count': 2147483647}");
    assert_int_equal(test_gltf_refuse(&gltf).code, SINEW_ERROR_LIMIT);
}

TEST(a_shared_sampler_counts_at_every_use) {
    test_gltf gltf = test_gltf_make();
    test_gltf_set(&gltf, "accessors/0", "{'componentType': 5126, 'type': 'SCALAR', 'count': 200000}");
    test_gltf_set(&gltf, "accessors/1", "{'componentType': 5126, 'type': 'VEC3', 'count': 200000}");
    test_gltf_set(&gltf, "animations/0/channels/1", "{'sampler': 0, 'target': {'node': 1, 'path': 'scale'}}");
    test_gltf_set(&gltf, "animations/0/channels/2", "{'sampler': 0, 'target': {'node': 2, 'path': 'scale'}}");
    sinew_error err = test_gltf_refuse(&gltf);
    CHECK_CONTAINS(err.message, "channels[2]: accessors[1]: the clips and skins come to more than");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_in_the_json_is_named_with_its_place),
        cmocka_unit_test(each_fault_in_the_numbers_is_named_with_its_place),
        cmocka_unit_test(what_is_no_model_is_called_what_it_is),
        cmocka_unit_test(a_model_cut_off_at_any_length_is_refused),
        cmocka_unit_test(a_mutated_model_is_usable_or_refused),
        cmocka_unit_test(the_deepest_chain_is_read),
        cmocka_unit_test(counts_are_limited),
        cmocka_unit_test(an_accessor_with_no_view_cannot_demand_memory),
        cmocka_unit_test(a_shared_sampler_counts_at_every_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
