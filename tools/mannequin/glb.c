#include "tools/mannequin/glb.h"

#include <math.h>
#include <stdint.h>

#include "protocol/json_write.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they lie in memory");

glb glb_start(void) {
    glb file = {.json = cJSON_CreateObject()};
    cJSON *asset = cJSON_AddObjectToObject(file.json, "asset");
    cJSON_AddStringToObject(asset, "version", "2.0");
    cJSON_AddStringToObject(asset, "generator", "sinew mannequin");
    return file;
}

cJSON *glb_append(cJSON *parent, const char *key) {
    cJSON *array = cJSON_GetObjectItemCaseSensitive(parent, key);
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(array ? array : cJSON_AddArrayToObject(parent, key), item);
    return item;
}

void glb_add_floats(cJSON *object, const char *key, const float *values, int count) {
    cJSON_AddItemToObject(object, key, cJSON_CreateFloatArray(values, count));
}

static void add_bounds(cJSON *accessor, const sinew_buffer *data, int width) {
    const float *values = (const float *)data->data;
    float low[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    float high[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < data->size / sizeof *values; i++) {
        low[i % width] = fminf(low[i % width], values[i]);
        high[i % width] = fmaxf(high[i % width], values[i]);
    }
    glb_add_floats(accessor, "min", low, width);
    glb_add_floats(accessor, "max", high, width);
}

static void pad(sinew_buffer *data, char filler) {
    while (data->size % 4)
        sinew_buffer_add(data, &filler, 1);
}

int glb_add_accessor(glb *file, sinew_buffer *data, glb_layout layout) {
    static const char *const types[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    int index = cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(file->json, "accessors"));
    size_t component_size = layout.component == GLB_FLOAT ? 4 : layout.component == GLB_SHORT ? 2 : 1;
    size_t count = data->size / (component_size * layout.width);

    cJSON *view = glb_append(file->json, "bufferViews");
    cJSON_AddNumberToObject(view, "buffer", 0);
    cJSON_AddNumberToObject(view, "byteOffset", (double)file->binary.size);
    cJSON_AddNumberToObject(view, "byteLength", (double)data->size);
    if (layout.target)
        cJSON_AddNumberToObject(view, "target", layout.target);
    if (layout.target == GLB_VERTICES) /* required once primitives share the view */
        cJSON_AddNumberToObject(view, "byteStride", (double)(component_size * layout.width));

    cJSON *accessor = glb_append(file->json, "accessors");
    cJSON_AddNumberToObject(accessor, "bufferView", index);
    cJSON_AddNumberToObject(accessor, "componentType", layout.component);
    cJSON_AddNumberToObject(accessor, "count", (double)count);
    cJSON_AddStringToObject(accessor, "type", types[layout.width]);
    if (layout.bounded)
        add_bounds(accessor, data, layout.width);

    sinew_buffer_add(&file->binary, data->data, data->size);
    pad(&file->binary, 0);
    sinew_buffer_free(data);
    return index;
}

static void add_word(sinew_buffer *out, size_t value) {
    uint32_t word = (uint32_t)value;
    sinew_buffer_add(out, &word, sizeof word);
}

static void add_chunk(sinew_buffer *out, const char type[4], const sinew_buffer *data) {
    add_word(out, data->size);
    sinew_buffer_add(out, type, 4);
    sinew_buffer_add(out, data->data, data->size);
}

void glb_finish(glb *file, sinew_buffer *out) {
    enum {
        FILE_HEADER = 12,
        CHUNK_HEADER = 8
    };
    cJSON_AddNumberToObject(glb_append(file->json, "buffers"), "byteLength", (double)file->binary.size);
    sinew_buffer text = {0};
    sinew_json_write(&text, file->json);
    pad(&text, ' ');

    sinew_buffer_add_text(out, "glTF");
    add_word(out, 2);
    add_word(out, FILE_HEADER + CHUNK_HEADER + text.size + CHUNK_HEADER + file->binary.size);
    add_chunk(out, "JSON", &text);
    add_chunk(out, "BIN", &file->binary);

    sinew_buffer_free(&text);
    sinew_buffer_free(&file->binary);
    cJSON_Delete(file->json);
}
