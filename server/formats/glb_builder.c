#include "server/formats/glb_builder.h"

#include <math.h>

#include "protocol/json.h"
#include "protocol/json_write.h"

sinew_glb_builder sinew_glb_start(const char *generator) {
    sinew_glb_builder builder = {.json = cJSON_CreateObject()};
    cJSON *asset = cJSON_AddObjectToObject(builder.json, "asset");
    cJSON_AddStringToObject(asset, "version", "2.0");
    cJSON_AddStringToObject(asset, "generator", generator);
    return builder;
}

bool sinew_glb_start_from(sinew_span file, sinew_glb_builder *builder, sinew_error *err) {
    sinew_glb glb;
    if (!sinew_glb_split(file, &glb, err))
        return false;
    *builder = (sinew_glb_builder){.json = sinew_json_parse(glb.json.data, glb.json.size, err)};
    if (!builder->json)
        return false;
    builder->view_count = cJSON_GetArraySize(sinew_json_get(builder->json, "bufferViews"));
    builder->accessor_count = cJSON_GetArraySize(sinew_json_get(builder->json, "accessors"));
    if (glb.binary.data)
        sinew_buffer_add(&builder->binary, glb.binary.data, glb.binary.size);
    return true;
}

cJSON *sinew_glb_append(cJSON *parent, const char *key) {
    cJSON *array = sinew_json_get(parent, key);
    if (!cJSON_IsArray(array)) {
        /* Some exporters write null for what is absent. */
        cJSON_DeleteItemFromObjectCaseSensitive(parent, key);
        array = cJSON_AddArrayToObject(parent, key);
    }
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(array, item);
    return item;
}

void sinew_glb_add_index(cJSON *parent, const char *key, int index) {
    cJSON *array = sinew_json_get(parent, key);
    cJSON_AddItemToArray(array ? array : cJSON_AddArrayToObject(parent, key), cJSON_CreateNumber(index));
}

void sinew_glb_add_floats(cJSON *object, const char *key, const float *values, int count) {
    cJSON_AddItemToObject(object, key, cJSON_CreateFloatArray(values, count));
}

static cJSON *add_view(sinew_glb_builder *builder, sinew_span bytes) {
    sinew_buffer_add(&builder->binary, "\0\0\0", -builder->binary.size % 4);
    cJSON *view = sinew_glb_append(builder->json, "bufferViews");
    cJSON_AddNumberToObject(view, "buffer", 0);
    cJSON_AddNumberToObject(view, "byteOffset", (double)builder->binary.size);
    cJSON_AddNumberToObject(view, "byteLength", (double)bytes.size);
    sinew_buffer_add(&builder->binary, bytes.data, bytes.size);
    builder->view_count++;
    return view;
}

int sinew_glb_add_view(sinew_glb_builder *builder, sinew_span bytes) {
    add_view(builder, bytes);
    return builder->view_count - 1;
}

static void add_bounds(cJSON *accessor, const sinew_buffer *data, int width) {
    const float *values = (const float *)data->data;
    float low[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    float high[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < data->size / sizeof *values; i++) {
        low[i % width] = fminf(low[i % width], values[i]);
        high[i % width] = fmaxf(high[i % width], values[i]);
    }
    sinew_glb_add_floats(accessor, "min", low, width);
    sinew_glb_add_floats(accessor, "max", high, width);
}

int sinew_glb_add_accessor(sinew_glb_builder *builder, sinew_buffer *data, sinew_glb_layout layout) {
    static const char *const types[] = {[1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    size_t component_size = layout.component == SINEW_GLB_BYTE ? 1 : layout.component == SINEW_GLB_SHORT ? 2 : 4;
    size_t count = data->size / (component_size * layout.width);

    cJSON *view = add_view(builder, (sinew_span){data->data, data->size});
    if (layout.target)
        cJSON_AddNumberToObject(view, "target", layout.target);
    if (layout.target == SINEW_GLB_VERTICES) /* required once primitives share the view */
        cJSON_AddNumberToObject(view, "byteStride", (double)(component_size * layout.width));

    cJSON *accessor = sinew_glb_append(builder->json, "accessors");
    cJSON_AddNumberToObject(accessor, "bufferView", builder->view_count - 1);
    cJSON_AddNumberToObject(accessor, "componentType", layout.component);
    cJSON_AddNumberToObject(accessor, "count", (double)count);
    cJSON_AddStringToObject(accessor, "type", types[layout.width]);
    if (layout.bounded)
        add_bounds(accessor, data, layout.width);

    sinew_buffer_free(data);
    return builder->accessor_count++;
}

sinew_glb_animation sinew_glb_add_animation(sinew_glb_builder *builder, const char *name) {
    cJSON *json = sinew_glb_append(builder->json, "animations");
    cJSON_AddStringToObject(json, "name", name);
    return (sinew_glb_animation){json};
}

void sinew_glb_add_channel(sinew_glb_animation *animation, int node, const char *path, int times, int values) {
    cJSON *sampler = sinew_glb_append(animation->json, "samplers");
    cJSON_AddNumberToObject(sampler, "input", times);
    cJSON_AddNumberToObject(sampler, "output", values);

    cJSON *channel = sinew_glb_append(animation->json, "channels");
    cJSON_AddNumberToObject(channel, "sampler", animation->channel_count++);
    cJSON *target = cJSON_AddObjectToObject(channel, "target");
    cJSON_AddNumberToObject(target, "node", node);
    cJSON_AddStringToObject(target, "path", path);
}

/* The binary chunk is the first buffer. Any that follow it hold no bytes: they stand for what is compressed. */
static void describe_buffer(sinew_glb_builder *builder) {
    cJSON *buffer = cJSON_GetArrayItem(sinew_json_get(builder->json, "buffers"), 0);
    if (!buffer)
        buffer = sinew_glb_append(builder->json, "buffers");
    cJSON_DeleteItemFromObjectCaseSensitive(buffer, "byteLength");
    cJSON_AddNumberToObject(buffer, "byteLength", (double)builder->binary.size);
}

void sinew_glb_finish(sinew_glb_builder *builder, sinew_buffer *file) {
    if (builder->binary.size > 0)
        describe_buffer(builder);
    sinew_buffer text = {0};
    sinew_json_write(&text, builder->json);
    sinew_glb glb = {.json = {text.data, text.size}, .binary = {builder->binary.data, builder->binary.size}};
    sinew_glb_write(&glb, file);
    sinew_buffer_free(&text);
    sinew_glb_builder_free(builder);
}

void sinew_glb_builder_free(sinew_glb_builder *builder) {
    sinew_buffer_free(&builder->binary);
    cJSON_Delete(builder->json);
    *builder = (sinew_glb_builder){0};
}
