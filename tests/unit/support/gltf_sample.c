#include "tests/unit/support/gltf_sample.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/formats/glb.h"
#include "tests/unit/support/check.h"

static const char sample[] =
    "{'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [1]}],"
    " 'nodes': [{'name': 'hand', 'translation': [4, 0, 0]},"
    "           {'name': 'root', 'children': [2], 'scale': [1, -2, 0]},"
    "           {'name': 'arm', 'children': [0], 'rotation': [0, 0, 3, 4]}],"
    " 'skins': [{'joints': [2, 0], 'inverseBindMatrices': 3}],"
    " 'animations': [{'name': 'wave',"
    "   'samplers': [{'input': 0, 'output': 1}, {'input': 0, 'output': 2, 'interpolation': 'STEP'}],"
    "   'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}},"
    "                {'sampler': 1, 'target': {'node': 2, 'path': 'rotation'}}]}],"
    " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'type': 'SCALAR', 'count': 3},"
    "               {'bufferView': 1, 'componentType': 5126, 'type': 'VEC3', 'count': 3},"
    "               {'bufferView': 2, 'componentType': 5126, 'type': 'VEC4', 'count': 3},"
    "               {'bufferView': 3, 'componentType': 5126, 'type': 'MAT4', 'count': 2},"
    "               {'bufferView': 4, 'componentType': 5126, 'type': 'SCALAR', 'count': 3}],"
    " 'bufferViews': [{'buffer': 0, 'byteLength': 12}, {'buffer': 0, 'byteOffset': 12, 'byteLength': 36},"
    "                 {'buffer': 0, 'byteOffset': 48, 'byteLength': 48},"
    "                 {'buffer': 0, 'byteOffset': 96, 'byteLength': 128},"
    "                 {'buffer': 0, 'byteOffset': 224, 'byteLength': 144}],"
    " 'buffers': [{'byteLength': 368}]}";

static char *with_double_quotes(const char *text) {
    char *copy = sinew_copy_text(text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

static cJSON *parse(const char *text) {
    char *json = with_double_quotes(text);
    /* cJSON would print an infinity as null, so such a value is kept as text. */
    cJSON *value = strstr(json, "e999") ? cJSON_CreateRaw(json) : cJSON_Parse(json);
    CHECK(value, "the test's own JSON is bad: %s", json);
    free(json);
    return value;
}

test_gltf test_gltf_make(void) {
    return (test_gltf){
        .json = parse(sample),
        .data = {.times = {0, 0.5F, 2},
                 .translations = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}},
                 .rotations = {{0, 0, 0, 1}, {0, 2, 0, 0}, {0.6F, 0, 0, -0.8F}},
                 .binds = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
                           {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -4, 0, 0, 1}}},
    };
}

static cJSON *child_at(cJSON *parent, const char *step) {
    return cJSON_IsArray(parent) ? cJSON_GetArrayItem(parent, (int)strtol(step, NULL, 10))
                                 : sinew_json_get(parent, step);
}

void test_gltf_set(test_gltf *gltf, const char *path, const char *value) {
    char *steps = sinew_copy_text(path);
    char *rest = steps;
    const char *step = strsep(&rest, "/");
    cJSON *parent = gltf->json;
    for (; rest; step = strsep(&rest, "/"))
        parent = child_at(parent, step);
    CHECK(parent, "the sample has no place %s", path);

    cJSON *old = child_at(parent, step);
    if (cJSON_IsArray(parent) && old && value) {
        cJSON_ReplaceItemViaPointer(parent, old, parse(value));
    } else {
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, old));
        if (value && cJSON_IsArray(parent))
            cJSON_AddItemToArray(parent, parse(value));
        else if (value)
            cJSON_AddItemToObject(parent, step, parse(value));
    }
    free(steps);
}

sinew_buffer test_gltf_text(const test_gltf *gltf) {
    sinew_buffer text = {0};
    char *printed = cJSON_Print(gltf->json);
    sinew_buffer_add_text(&text, printed);
    cJSON_free(printed);
    return text;
}

sinew_buffer test_gltf_binary(const test_gltf *gltf) {
    sinew_buffer text = test_gltf_text(gltf);
    sinew_buffer file = {0};
    sinew_glb_write(&(sinew_glb){{text.data, text.size}, {(const char *)&gltf->data, sizeof gltf->data}}, &file);
    sinew_buffer_free(&text);
    return file;
}

static bool read_and_free(test_gltf *gltf, sinew_rig_source *source, sinew_error *err) {
    sinew_buffer file = test_gltf_binary(gltf);
    bool ok = sinew_model_read_bytes(file.data, file.size, source, err);
    sinew_buffer_free(&file);
    cJSON_Delete(gltf->json);
    return ok;
}

sinew_rig_source test_gltf_read(test_gltf *gltf) {
    sinew_rig_source source;
    sinew_error err;
    CHECK(read_and_free(gltf, &source, &err), "%s", err.message);
    return source;
}

sinew_error test_gltf_refuse(test_gltf *gltf) {
    sinew_rig_source source;
    sinew_error err;
    CHECK(!read_and_free(gltf, &source, &err), "a bad model was read");
    CHECK(source.bone_count == 0 && !source.model && source.warnings.count == 0, "a failed read left something");
    return err;
}

static char folder[PATH_MAX];
static char home[PATH_MAX];

int test_folder_enter(void **state) {
    (void)state;
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/sinew-test-XXXXXX", temporary ? temporary : "/tmp");
    return getcwd(home, sizeof home) && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

int test_folder_leave(void **state) {
    (void)state;
    return chdir(home) == 0 ? nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) : -1;
}

void test_write_file(const char *path, const void *bytes, size_t size) {
    char *copy = sinew_copy_text(path);
    for (char *slash = copy; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(copy, 0700);
        *slash = '/';
    }
    free(copy);
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s", path);
}
