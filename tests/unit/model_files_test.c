/* Models on disk: how they are saved, what they may refer to, and the GLB that viewers get. */
#include <limits.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/formats/glb.h"
#include "server/formats/limits.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/gltf_sample.h"

static const char png[] = "\x89PNG private picture";
static const sinew_assets no_assets;

/* The sample, with its buffer at `uri`. */
static test_gltf with_uri(const char *uri) {
    test_gltf gltf = test_gltf_make();
    cJSON_AddStringToObject(sinew_json_get(gltf.json, "buffers")->child, "uri", uri);
    return gltf;
}

static void write_data(const char *path) {
    test_gltf gltf = test_gltf_make();
    test_write_file(path, &gltf.data, sizeof gltf.data);
    cJSON_Delete(gltf.json);
}

/* Saves and frees the model, as models/m.gltf. */
static const char *save(test_gltf gltf) {
    sinew_buffer text = test_gltf_text(&gltf);
    test_write_file("models/m.gltf", text.data, text.size);
    sinew_buffer_free(&text);
    cJSON_Delete(gltf.json);
    return "models/m.gltf";
}

static void check_is_sample(const sinew_rig_source *source) {
    assert_string_equal(source->bones[2].name, "arm");
    assert_memory_equal(source->clips[0].channels[0].values, ((float[]){1, 2, 3, 4, 5, 6, 7, 8, 9}), 9 * sizeof(float));
}

/* Checks that the file reads as the sample, and that its packed model does so alone. */
static sinew_rig_source read_sample(const char *path, const sinew_assets *assets) {
    sinew_rig_source source;
    sinew_rig_source packed;
    sinew_error err;
    CHECK(sinew_model_read_file(path, assets, &source, &err), "%s", err.message);
    check_is_sample(&source);
    const sinew_buffer *model = &source.model->bytes;
    CHECK(sinew_model_read_bytes(model->data, model->size, &packed, &err), "packed: %s", err.message);
    check_is_sample(&packed);
    assert_null(memmem(model->data, model->size, "\"uri\"", 5));
    sinew_rig_source_free(&packed);
    return source;
}

static void check_reads(const char *path, const sinew_assets *assets) {
    sinew_rig_source source = read_sample(path, assets);
    sinew_rig_source_free(&source);
}

static void check_refused(const char *path, sinew_error_code code, const char *message) {
    sinew_rig_source source;
    sinew_error err;
    CHECK(!sinew_model_read_file(path, &no_assets, &source, &err), "%s was read, though \"%s\"", path, message);
    CHECK_CONTAINS(err.message, message);
    assert_int_equal(err.code, code);
}

/* Valid until the next call. */
static const char *absolute(const char *path) {
    static char whole[2 * PATH_MAX];
    char here[PATH_MAX];
    assert_non_null(getcwd(here, sizeof here));
    snprintf(whole, sizeof whole, "%s/%s", here, path);
    return whole;
}

TEST(a_buffer_is_found_however_its_name_is_written) {
    static const char *const cases[][2] = {
        {"a%20b%C3%A9.bin", "models/a b\xC3\xA9.bin"},
        {"a b#1.bin", "models/a b#1.bin"},
        {"100%.bin", "models/100%.bin"},
        {".\\data\\w.bin", "models/data/w.bin"},
        {"../models/up.bin", "models/up.bin"},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        write_data(cases[i][1]);
        check_reads(save(with_uri(cases[i][0])), &no_assets);
    }
    assert_int_equal(symlink("data/w.bin", "models/link.bin"), 0);
    check_reads(save(with_uri("link.bin")), &no_assets);
}

TEST(a_data_uri_may_be_wrapped_unpadded_or_percent_encoded) {
    test_gltf gltf = test_gltf_make();
    char base64[2 * sizeof gltf.data];
    EVP_EncodeBlock((unsigned char *)base64, (const unsigned char *)&gltf.data, sizeof gltf.data);
    sinew_buffer uris[3] = {0};
    sinew_buffer_printf(&uris[0], "data:application/octet-stream;base64,%s", base64);
    sinew_buffer_printf(&uris[1], "DATA:;BASE64,%.77s\r\n%.*s", base64, (int)strcspn(base64, "=") - 77, base64 + 77);
    sinew_buffer_add_text(&uris[2], "data:,");
    for (size_t i = 0; i < sizeof gltf.data; i++)
        sinew_buffer_printf(&uris[2], "%%%02x", ((const unsigned char *)&gltf.data)[i]);
    for (size_t i = 0; i < SINEW_COUNT(uris); i++) {
        check_reads(save(with_uri(uris[i].data)), &no_assets);
        sinew_buffer_free(&uris[i]);
    }
    cJSON_Delete(gltf.json);
}

TEST(text_reads_alike_with_a_mark_crlf_or_utf16) {
    static const struct {
        const char *mark;
        size_t unit_size;
        size_t low_byte;
    } encodings[] = {{"", 1, 0}, {"\xEF\xBB\xBF", 1, 0}, {"\xFF\xFE", 2, 0}, {"\xFE\xFF", 2, 1}, {"", 2, 0},
                     {"", 2, 1}};
    write_data("m.bin");
    test_gltf gltf = with_uri("m.bin");
    test_gltf_set(&gltf, "nodes/0/name", "'~'");
    sinew_buffer text = test_gltf_text(&gltf);
    for (size_t e = 0; e < SINEW_COUNT(encodings); e++) {
        sinew_buffer file = {0};
        sinew_buffer_add_text(&file, encodings[e].mark);
        for (const char *at = text.data; *at; at++) {
            const char *units = *at == '\n' ? "\r\n" : (char[]){*at, '\0'};
            if (*at == '~')
                units = encodings[e].unit_size == 1 ? "\xC3\xA9" : "\xE9";
            for (; *units; units++) {
                char unit[2] = {0};
                unit[encodings[e].low_byte] = *units;
                sinew_buffer_add(&file, unit, encodings[e].unit_size);
            }
        }
        test_write_file("m.gltf", file.data, file.size);
        sinew_rig_source source = read_sample("m.gltf", &no_assets);
        assert_string_equal(source.bones[0].name, "\xC3\xA9");
        sinew_rig_source_free(&source);
        sinew_buffer_free(&file);
    }
    sinew_buffer_free(&text);
    cJSON_Delete(gltf.json);
}

TEST(what_is_no_whole_regular_file_is_called_what_it_is) {
    static const char pointer[] = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    test_write_file("models/lfs", pointer, strlen(pointer));
    test_write_file("models/empty", "", 0);
    test_write_file("models/huge", "", 0);
    assert_int_equal(truncate("models/huge", SINEW_MAX_MODEL_BYTES), 0);
    assert_int_equal(mkfifo("models/pipe", 0600), 0);
    assert_int_equal(symlink("loop", "models/loop"), 0);

    check_refused("models/lfs", SINEW_ERROR_BAD_FILE, "Git LFS pointer");
    check_refused("models/empty", SINEW_ERROR_BAD_FILE, "the file is empty");
    check_refused("models/pipe", SINEW_ERROR_BAD_FILE, "not a regular file");
    check_refused("models", SINEW_ERROR_BAD_FILE, "it is a folder");
    check_refused("nowhere/m.glb", SINEW_ERROR_NOT_FOUND, "no such file");
    check_refused(save(with_uri("gone.bin")), SINEW_ERROR_NOT_FOUND, "buffers[0]: \"gone.bin\": no such file");
    check_refused(save(with_uri("lfs")), SINEW_ERROR_BAD_FILE, "\"lfs\": it is a Git LFS pointer");
    check_refused(save(with_uri("empty")), SINEW_ERROR_BAD_FILE, "\"empty\": the data is cut off");
    check_refused(save(with_uri("pipe")), SINEW_ERROR_BAD_FILE, "not a regular file");
    check_refused(save(with_uri("loop")), SINEW_ERROR_BAD_FILE, "loop of links");
    check_refused(save(with_uri("lfs%00.bin")), SINEW_ERROR_BAD_FILE, "holds a NUL");
    check_refused(save(with_uri("huge")), SINEW_ERROR_LIMIT, "512 MiB in all");
}

/* A folder `models`, a sibling `models2` with a buffer and an image, and links from the one to the other. */
static void make_neighbours(void) {
    write_data("models/m.bin");
    write_data("models2/m.bin");
    test_write_file("models2/m.png", png, sizeof png);
    assert_int_equal(symlink("../models2/m.bin", "models/to_file"), 0);
    assert_int_equal(symlink(absolute("models2"), "models/to_folder"), 0);
    assert_int_equal(symlink("../models2/gone", "models/to_nothing"), 0);
}

static const char *const ways_out[] = {
    "../models2/m.bin", "../models2/gone", "gone/../../models2/m.bin", "to_file", "to_folder/m.bin",
    "to_nothing",       "to_folder/..",    "gone/../to_file",
};

TEST(no_uri_leads_out_of_the_folders) {
    make_neighbours();
    for (size_t i = 0; i < SINEW_COUNT(ways_out); i++)
        check_refused(save(with_uri(ways_out[i])), SINEW_ERROR_FORBIDDEN, "outside the model's folder");
    check_refused(save(with_uri("%2e%2e%2fmodels2/m.bin")), SINEW_ERROR_FORBIDDEN, "outside");
    check_refused(save(with_uri("..\\models2\\m.bin")), SINEW_ERROR_FORBIDDEN, "outside");
    check_refused(save(with_uri(absolute("models2/m.bin"))), SINEW_ERROR_FORBIDDEN, "outside");
    check_refused(save(with_uri("file:m.bin")), SINEW_ERROR_FORBIDDEN, "scheme");
    check_refused(save(with_uri("C:\\models\\m.bin")), SINEW_ERROR_FORBIDDEN, "drive");

    test_gltf in_memory = with_uri("models/m.bin");
    assert_int_equal(test_gltf_refuse(&in_memory).code, SINEW_ERROR_FORBIDDEN);

    sinew_assets assets = {0};
    sinew_error err;
    assert_true(sinew_assets_add(&assets, "models2", &err));
    check_reads(save(with_uri("../models2/m.bin")), &assets);
    check_reads(save(with_uri("to_file")), &assets);
    sinew_assets_free(&assets);
}

static void check_found(const sinew_assets *assets, const char *path, const char *wanted) {
    sinew_error err;
    char *found = sinew_assets_find(assets, path, &err);
    CHECK(found, "%s", err.message);
    assert_string_equal(found, absolute(wanted));
    free(found);
}

static void check_not_found(const sinew_assets *assets, const char *path, sinew_error_code code) {
    sinew_error err;
    CHECK(!sinew_assets_find(assets, path, &err), "%s was found", path);
    CHECK(err.code == code, "%s", err.message);
    CHECK_CONTAINS(err.message, "asset folders");
}

TEST(assets_come_from_the_first_folder_that_has_them_and_no_other_place) {
    make_neighbours();
    sinew_assets assets = {0};
    sinew_error err;
    check_not_found(&assets, "models/m.bin", SINEW_ERROR_FORBIDDEN);
    assert_false(sinew_assets_add(&assets, "gone", &err));
    assert_false(sinew_assets_add(&assets, "models/m.bin", &err));
    CHECK_CONTAINS(err.message, "asset folder \"models/m.bin\": it is not a folder");

    assert_true(sinew_assets_add(&assets, "models/", &err));
    for (size_t i = 0; i < SINEW_COUNT(ways_out); i++)
        check_not_found(&assets, ways_out[i], SINEW_ERROR_FORBIDDEN);
    check_not_found(&assets, absolute("models2/m.bin"), SINEW_ERROR_FORBIDDEN);
    check_not_found(&assets, "m.png", SINEW_ERROR_NOT_FOUND);
    check_found(&assets, absolute("models/m.bin"), "models/m.bin");
    char long_path[2 * PATH_MAX] = {0};
    memset(long_path, 'a', sizeof long_path - 1);
    check_not_found(&assets, long_path, SINEW_ERROR_NOT_FOUND);

    assert_true(sinew_assets_add(&assets, "models/to_folder", &err));
    check_found(&assets, "./m.bin", "models/m.bin");
    check_found(&assets, "m.png", "models2/m.png");
    sinew_assets_free(&assets);
}

TEST(a_self_contained_glb_is_kept_byte_for_byte) {
    test_gltf gltf = test_gltf_make();
    sinew_buffer file = test_gltf_binary(&gltf);
    sinew_rig_source source = test_gltf_read(&gltf);
    assert_int_equal(source.model->bytes.size, file.size);
    assert_memory_equal(source.model->bytes.data, file.data, file.size);
    sinew_rig_source_free(&source);
    sinew_buffer_free(&file);
}

/* The JSON of the packed model, for the caller to delete. */
static cJSON *unpack(const sinew_rig_source *source, sinew_glb *glb) {
    sinew_error err;
    CHECK(sinew_glb_split((sinew_span){source->model->bytes.data, source->model->bytes.size}, glb, &err), "%s",
          err.message);
    cJSON *json = sinew_json_parse(glb->json.data, glb->json.size, &err);
    CHECK(json, "%s", err.message);
    return json;
}

TEST(json_padded_with_nuls_is_packed_afresh) {
    test_gltf gltf = test_gltf_make();
    sinew_buffer text = test_gltf_text(&gltf);
    sinew_buffer_add(&text, "\0\0\0", 4 - text.size % 4);
    sinew_buffer file = {0};
    sinew_glb glb = {{text.data, text.size}, {(const char *)&gltf.data, sizeof gltf.data}};
    sinew_glb_write(&glb, &file);
    test_write_file("m.glb", file.data, file.size);
    sinew_rig_source source = read_sample("m.glb", &no_assets);
    cJSON_Delete(unpack(&source, &glb));
    sinew_rig_source_free(&source);
    sinew_buffer_free(&file);
    sinew_buffer_free(&text);
    cJSON_Delete(gltf.json);
}

static void check_member(const cJSON *json, const char *key, const char *wanted) {
    char *printed = cJSON_PrintUnformatted(sinew_json_get(json, key));
    assert_string_equal(printed, wanted);
    cJSON_free(printed);
}

TEST(buffers_and_images_are_packed_into_one) {
    write_data("models/second.bin");
    write_data("models/m.bin");
    test_write_file("models/art/m.jpg", png, sizeof png);
    test_gltf gltf = with_uri("m.bin");
    test_gltf_set(&gltf, "buffers/1", "{'uri': 'data:,odd', 'byteLength': 3}");
    test_gltf_set(&gltf, "buffers/2", "{'uri': 'second.bin', 'byteLength': 48}");
    test_gltf_set(&gltf, "bufferViews/1/buffer", "2");
    test_gltf_set(&gltf, "images", "[{'uri': 'art/m.jpg', 'mimeType': 'image/jpeg'}]");
    sinew_rig_source source = read_sample(save(gltf), &no_assets);
    assert_int_equal(source.warnings.count, 0);

    sinew_glb glb;
    cJSON *json = unpack(&source, &glb);
    check_member(json, "buffers", "[{\"byteLength\":761}]");
    check_member(json, "images", "[{\"bufferView\":5,\"mimeType\":\"image/png\"}]");
    const cJSON *views = sinew_json_get(json, "bufferViews");
    check_member(cJSON_GetArrayItem(views, 1), "byteOffset", "384");
    check_member(cJSON_GetArrayItem(views, 5), "byteOffset", "740");
    assert_memory_equal(glb.binary.data + 740, png, sizeof png);
    cJSON_Delete(json);
    sinew_rig_source_free(&source);
}

TEST(a_file_named_many_times_is_packed_once) {
    write_data("models/m.bin");
    test_write_file("models/m.png", png, sizeof png);
    test_gltf gltf = with_uri("m.bin");
    test_gltf_set(&gltf, "buffers/1", "{'uri': './m.bin', 'byteLength': 48}");
    test_gltf_set(&gltf, "bufferViews/1/buffer", "1");
    test_gltf_set(&gltf, "images", "[{'uri': 'm.png'}, {'uri': 'm%2Epng'}]");
    sinew_rig_source source = read_sample(save(gltf), &no_assets);
    sinew_glb glb;
    cJSON *json = unpack(&source, &glb);
    check_member(json, "buffers", "[{\"byteLength\":389}]");
    cJSON_Delete(json);
    sinew_rig_source_free(&source);
}

TEST(an_image_that_is_missing_or_out_of_bounds_is_left_out) {
    static const char *const cases[][2] = {
        {"[{'uri': 'gone.png'}]", "images[0] is left out: \"gone.png\": no such file"},
        {"[{'uri': '../models2/m.png'}]", "outside the model's folder"},
        {"[{'uri': 'to_folder/m.png'}]", "outside the model's folder"},
        {"[{'uri': 'notes.txt'}]", "it is no image"},
    };
    make_neighbours();
    test_write_file("models/notes.txt", "private notes", 13);
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        test_gltf gltf = with_uri("m.bin");
        test_gltf_set(&gltf, "images", cases[i][0]);
        test_gltf_set(&gltf, "images/1", "{'bufferView': 4, 'mimeType': 'image/png'}");
        test_gltf_set(&gltf, "textures", "[{'source': 1}, {'source': 0}]");
        test_gltf_set(&gltf, "materials",
                      "[{'normalTexture': {'index': 1}, 'emissiveTexture': {'index': 0},"
                      " 'pbrMetallicRoughness': {'baseColorTexture': {'index': 1}}}]");
        sinew_rig_source source = read_sample(save(gltf), &no_assets);
        assert_int_equal(source.warnings.count, 1);
        CHECK_CONTAINS((const char *)source.warnings.items[0], cases[i][1]);
        assert_null(memmem(source.model->bytes.data, source.model->bytes.size, "private", 7));

        sinew_glb glb;
        cJSON *json = unpack(&source, &glb);
        check_member(json, "materials", "[{\"emissiveTexture\":{\"index\":0},\"pbrMetallicRoughness\":{}}]");
        check_member(sinew_json_get(json, "images")->child, "bufferView", "5");
        cJSON_Delete(json);
        sinew_rig_source_free(&source);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_buffer_is_found_however_its_name_is_written),
        TEST_IN_FOLDER(a_data_uri_may_be_wrapped_unpadded_or_percent_encoded),
        TEST_IN_FOLDER(text_reads_alike_with_a_mark_crlf_or_utf16),
        TEST_IN_FOLDER(what_is_no_whole_regular_file_is_called_what_it_is),
        TEST_IN_FOLDER(no_uri_leads_out_of_the_folders),
        TEST_IN_FOLDER(assets_come_from_the_first_folder_that_has_them_and_no_other_place),
        TEST_IN_FOLDER(a_self_contained_glb_is_kept_byte_for_byte),
        TEST_IN_FOLDER(json_padded_with_nuls_is_packed_afresh),
        TEST_IN_FOLDER(buffers_and_images_are_packed_into_one),
        TEST_IN_FOLDER(a_file_named_many_times_is_packed_once),
        TEST_IN_FOLDER(an_image_that_is_missing_or_out_of_bounds_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
