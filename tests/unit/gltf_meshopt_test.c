/* EXT_meshopt_compression, on views that meshoptimizer's own encoder makes. */
#include <meshoptimizer.h>
#include <stdio.h>

#include "protocol/memory.h"
#include "server/formats/glb_builder.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/gltf_mutate.h"

#define EXTENSION "bufferViews/5/extensions/EXT_meshopt_compression"

typedef struct coded {
    const char *mode;
    const char *filter;
    size_t count;
    size_t stride;
    unsigned char bytes[sizeof((test_gltf_data){0}.spare)];
    size_t size;
} coded;

static coded encode_attributes(const char *filter, const void *elements, size_t count, size_t stride) {
    coded c = {"ATTRIBUTES", filter, count, stride};
    c.size = meshopt_encodeVertexBuffer(c.bytes, sizeof c.bytes, elements, count, stride);
    return c;
}

/* The sample with a sixth view, which is compressed, and whose own buffer has no bytes. */
static test_gltf model_with(const coded *c) {
    CHECK(c->size > 0, "the encoder had no room");
    test_gltf gltf = test_gltf_make();
    memcpy(gltf.data.spare, c->bytes, c->size);
    char json[400];
    snprintf(json, sizeof json,
             "{'buffer': 1, 'byteLength': %zu, 'extensions': {'EXT_meshopt_compression': {'buffer': 0,"
             " 'byteOffset': %zu, 'byteLength': %zu, 'mode': '%s', 'filter': '%s', 'count': %zu, 'byteStride': %zu}}}",
             c->count * c->stride, offsetof(test_gltf_data, spare), c->size, c->mode, c->filter, c->count, c->stride);
    test_gltf_set(&gltf, "bufferViews/5", json);
    test_gltf_set(&gltf, "buffers/1", "{'byteLength': 1000}");
    test_gltf_set(&gltf, "extensionsUsed", "['EXT_meshopt_compression']");
    test_gltf_set(&gltf, "extensionsRequired", "['EXT_meshopt_compression']");
    return gltf;
}

/* Copies out the view as viewers get it. */
static void decode(const coded *c, void *out) {
    test_gltf gltf = model_with(c);
    sinew_rig_source source = test_gltf_read(&gltf);
    sinew_glb_builder packed;
    sinew_error err;
    sinew_span model = {source.model->bytes.data, source.model->bytes.size};
    CHECK(sinew_glb_start_from(model, &packed, &err), "%s", err.message);
    assert_null(memmem(model.data, model.size, "meshopt", strlen("meshopt")));
    const cJSON *view = cJSON_GetArrayItem(sinew_json_get(packed.json, "bufferViews"), 5);
    memcpy(out, packed.binary.data + sinew_json_get(view, "byteOffset")->valueint, c->count * c->stride);
    sinew_glb_builder_free(&packed);
    sinew_rig_source_free(&source);
}

static const float places[3][3] = {{1, 2, 3}, {-4.5f, 0, 6}, {7, 8.25f, -9}};

TEST(indices_of_both_modes_and_sizes_come_back) {
    static const unsigned indices[6] = {0, 1, 2, 3, 4, 5};
    meshopt_encodeIndexVersion(1);
    coded triangles = {"TRIANGLES", "NONE", 6, 4};
    triangles.size = meshopt_encodeIndexBuffer(triangles.bytes, sizeof triangles.bytes, indices, 6);
    unsigned wide[6];
    decode(&triangles, wide);
    assert_memory_equal(wide, indices, sizeof wide);

    coded sequence = {"INDICES", "NONE", 5, 2};
    sequence.size = meshopt_encodeIndexSequence(sequence.bytes, sizeof sequence.bytes, indices + 1, 5);
    uint16_t narrow[5];
    decode(&sequence, narrow);
    assert_memory_equal(narrow, ((uint16_t[]){1, 2, 3, 4, 5}), sizeof narrow);
}

TEST(each_filter_is_undone) {
    float floats[3][3];
    meshopt_encodeFilterExp(floats, 3, sizeof *floats, 20, places[0]);
    coded c = encode_attributes("EXPONENTIAL", floats, 3, sizeof *floats);
    decode(&c, floats);
    assert_memory_equal(floats, places, sizeof floats);

    const float unit[4] = {0.36f, -0.48f, 0.8f, 0};
    int16_t shorts[4];
    for (int is_rotation = 0; is_rotation < 2; is_rotation++) {
        (is_rotation ? meshopt_encodeFilterQuat : meshopt_encodeFilterOct)(shorts, 1, sizeof shorts, 16, unit);
        c = encode_attributes(is_rotation ? "QUATERNION" : "OCTAHEDRAL", shorts, 1, sizeof shorts);
        decode(&c, shorts);
        for (int i = 0; i < 4; i++)
            CHECK_NEAR(shorts[i] / (double)INT16_MAX, unit[i], 1e-3);
    }
}

/* The hand's keys are compressed. */
static test_gltf make_model(void) {
    coded c = encode_attributes("NONE", places, 3, sizeof *places);
    test_gltf gltf = model_with(&c);
    test_gltf_set(&gltf, "accessors/1/bufferView", "5");
    return gltf;
}

TEST(a_fallback_is_never_read) {
    test_gltf gltf = make_model();
    test_gltf_set(
        &gltf, "buffers/1",
        "{'byteLength': 36, 'uri': 'gone.bin', 'extensions': {'EXT_meshopt_compression': {'fallback': true}}}");
    sinew_rig_source source = test_gltf_read(&gltf);
    assert_memory_equal(source.clips[0].channels[0].values, places, sizeof places);
    sinew_rig_source_free(&source);
}

TEST(sizes_that_cannot_be_are_refused) {
    static const struct {
        const char *path, *value, *cause;
    } faults[] = {
        {EXTENSION "/mode", "'ZIP'", "unknown \"mode\" \"ZIP\""},
        {EXTENSION "/mode", "'TRIANGLES'", "TRIANGLES cannot have 3 elements of 12 bytes"},
        {EXTENSION "/filter", "'COLOR'", "unknown \"filter\" \"COLOR\""},
        {EXTENSION "/filter", "'QUATERNION'", "QUATERNION is not for ATTRIBUTES of 12 bytes"},
        {EXTENSION "/byteStride", "0", "cannot have 3 elements of 0 bytes"},
        {EXTENSION "/byteStride", "260", "cannot have 3 elements of 260 bytes"},
        {EXTENSION "/count", "2147483647", "are not the view's 36"},
        {EXTENSION "/byteLength", "20", "damaged"},
        {EXTENSION "/byteLength", "2000", "past the"},
        {EXTENSION "/buffer", "1", "past the 0 of buffers[1]"},
        {"bufferViews/5/extensions", NULL, "buffers[1]: it has no \"uri\""},
    };
    for (size_t i = 0; i < SINEW_COUNT(faults); i++) {
        test_gltf gltf = make_model();
        test_gltf_set(&gltf, faults[i].path, faults[i].value);
        sinew_error err = test_gltf_refuse(&gltf);
        CHECK_CONTAINS(err.message, faults[i].cause);
    }
}

TEST(a_few_bytes_cannot_demand_much_memory) {
    test_gltf gltf = make_model();
    test_gltf_set(&gltf, EXTENSION "/count", "30000000");
    test_gltf_set(&gltf, "bufferViews/5/byteLength", "360000000");
    sinew_error err = test_gltf_refuse(&gltf);
    CHECK_CONTAINS(err.message, "bytes cannot hold 360000000");
}

TEST(damaged_models_are_refused_or_play) {
    test_gltf gltf = make_model();
    assert_true(test_gltf_mutate(&gltf, 2000) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_of_both_modes_and_sizes_come_back),
        cmocka_unit_test(each_filter_is_undone),
        cmocka_unit_test(a_fallback_is_never_read),
        cmocka_unit_test(sizes_that_cannot_be_are_refused),
        cmocka_unit_test(a_few_bytes_cannot_demand_much_memory),
        cmocka_unit_test(damaged_models_are_refused_or_play),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
