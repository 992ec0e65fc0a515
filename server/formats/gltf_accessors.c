/* Accessors: typed arrays within views. All are checked against their views; only those in use are decoded. */
#include <stdint.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/gltf_document.h"

typedef enum component_kind {
    SIGNED,
    UNSIGNED,
    FLOATING,
} component_kind;

typedef struct component_type {
    size_t code;
    component_kind kind;
    size_t size;
    double largest; /* what stands for 1 when normalised */
} component_type;

static const component_type component_types[] = {
    {5120, SIGNED, 1, INT8_MAX},     {5121, UNSIGNED, 1, UINT8_MAX},  {5122, SIGNED, 2, INT16_MAX},
    {5123, UNSIGNED, 2, UINT16_MAX}, {5125, UNSIGNED, 4, UINT32_MAX}, {5126, FLOATING, 4, 1},
};

static const struct {
    const char *name;
    int width;
} element_types[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}};

/* Elements in memory, known to lie within their view. */
typedef struct elements {
    const component_type *type;
    int width;
    size_t count;
    const char *data; /* NULL if they are all zero */
    size_t stride;
} elements;

struct sinew_gltf_accessor {
    elements dense;
    elements sparse_indices; /* which elements are replaced */
    elements sparse_values;
    bool normalised;
    const float *times; /* once it has been read as key times */
};

static bool read_component_type(sinew_gltf *gltf, const cJSON *json, elements *array) {
    size_t code = 0;
    if (!sinew_gltf_size(gltf, json, "componentType", &code))
        return false;
    for (size_t i = 0; i < SINEW_COUNT(component_types); i++) {
        array->type = &component_types[i];
        if (array->type->code == code)
            return true;
    }
    return sinew_gltf_fail(gltf, "unknown \"componentType\" %zu", code);
}

static bool read_width(sinew_gltf *gltf, const cJSON *json, elements *array) {
    const char *name = sinew_gltf_text(json, "type");
    for (size_t i = 0; i < SINEW_COUNT(element_types); i++) {
        array->width = element_types[i].width;
        if (strcmp(name, element_types[i].name) == 0)
            return true;
    }
    return sinew_gltf_fail(gltf, "unknown \"type\" \"%s\"", name);
}

/* Finds the data of `array`, whose type, width and count are set. */
static bool locate(sinew_gltf *gltf, const cJSON *json, elements *array) {
    int index = 0;
    size_t offset = 0;
    if (!sinew_gltf_index(gltf, json, "bufferView", gltf->view_count, &index) ||
        !sinew_gltf_optional_size(gltf, json, "byteOffset", &offset))
        return false;
    const sinew_gltf_view *view = &gltf->views[index];
    size_t size = array->type->size * (size_t)array->width;
    array->stride = view->stride > 0 ? view->stride : size;
    if (array->stride < size)
        return sinew_gltf_fail(gltf, "its elements take %zu bytes, but the \"byteStride\" of bufferViews[%d] is %zu",
                               size, index, array->stride);
    uint64_t end = offset + (array->count > 0 ? (uint64_t)(array->count - 1) * array->stride + size : 0);
    if (end > view->bytes.size)
        return sinew_gltf_fail(gltf, "it ends at byte %ju, past the %zu of bufferViews[%d]", (uintmax_t)end,
                               view->bytes.size, index);
    array->data = view->bytes.data + offset;
    return true;
}

static bool read_sparse(sinew_gltf *gltf, const cJSON *json, sinew_gltf_accessor *accessor) {
    size_t count = 0;
    if (!sinew_gltf_size(gltf, json, "count", &count))
        return false;
    if (count > accessor->dense.count)
        return sinew_gltf_fail(gltf, "it replaces %zu of only %zu elements", count, accessor->dense.count);

    const cJSON *indices = sinew_gltf_get(json, "indices");
    accessor->sparse_indices = (elements){.width = 1, .count = count};
    if (!read_component_type(gltf, indices, &accessor->sparse_indices) ||
        !locate(gltf, indices, &accessor->sparse_indices))
        return sinew_fail_in(gltf->err, "indices");
    if (accessor->sparse_indices.type->kind != UNSIGNED)
        return sinew_gltf_fail(gltf, "its indices must be unsigned integers");

    accessor->sparse_values = (elements){.type = accessor->dense.type, .width = accessor->dense.width, .count = count};
    return locate(gltf, sinew_gltf_get(json, "values"), &accessor->sparse_values) || sinew_fail_in(gltf->err, "values");
}

static bool read_accessor(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)context;
    sinew_gltf_accessor *accessor = &gltf->accessors[index];
    accessor->normalised = cJSON_IsTrue(sinew_gltf_get(json, "normalized"));
    if (!read_component_type(gltf, json, &accessor->dense) || !read_width(gltf, json, &accessor->dense) ||
        !sinew_gltf_size(gltf, json, "count", &accessor->dense.count))
        return false;
    if (sinew_gltf_get(json, "bufferView") && !locate(gltf, json, &accessor->dense))
        return false;
    const cJSON *sparse = sinew_gltf_get(json, "sparse");
    return !sparse || read_sparse(gltf, sparse, accessor) || sinew_fail_in(gltf->err, "sparse");
}

bool sinew_gltf_read_accessors(sinew_gltf *gltf) {
    gltf->accessor_count = sinew_gltf_count(gltf->json, "accessors");
    gltf->accessors = sinew_arena_alloc(&gltf->scratch, gltf->accessor_count, sizeof *gltf->accessors);
    return sinew_gltf_each(gltf, gltf->json, "accessors", read_accessor, NULL);
}

static double component_at(const elements *array, size_t element, int component) {
    const component_type *type = array->type;
    const char *bytes = array->data + element * array->stride + (size_t)component * type->size;
    if (type->kind == FLOATING) {
        float value = 0;
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    uint32_t bits = 0;
    memcpy(&bits, bytes, type->size);
    bool negative = type->kind == SIGNED && bits > type->largest;
    return negative ? bits - 2 * (type->largest + 1) : bits;
}

static void decode_element(const elements *array, size_t element, bool normalised, float *out) {
    for (int i = 0; i < array->width; i++) {
        double value = component_at(array, element, i);
        if (normalised && array->type->kind != FLOATING)
            value = fmax(value / array->type->largest, -1);
        out[i] = (float)value;
    }
}

static bool decode(sinew_gltf *gltf, const sinew_gltf_accessor *accessor, size_t width, float **result) {
    const elements *dense = &accessor->dense;
    if ((size_t)dense->width != width)
        return sinew_gltf_fail(gltf, "its elements have %d components, where %zu are needed", dense->width, width);
    if (dense->count == 0)
        return sinew_gltf_fail(gltf, "it has no elements");
    if (!sinew_gltf_spend(gltf, dense->count * width))
        return false;

    float *floats = sinew_arena_alloc(&gltf->source->arena, dense->count, width * sizeof *floats);
    for (size_t i = 0; dense->data && i < dense->count; i++)
        decode_element(dense, i, accessor->normalised, floats + i * width);
    for (size_t i = 0; i < accessor->sparse_indices.count; i++) {
        size_t element = (size_t)component_at(&accessor->sparse_indices, i, 0);
        if (element >= dense->count)
            return sinew_gltf_fail(gltf, "sparse index %zu is past its %zu elements", element, dense->count);
        decode_element(&accessor->sparse_values, i, accessor->normalised, floats + element * width);
    }
    for (size_t i = 0; i < dense->count * width; i++)
        if (!isfinite(floats[i]))
            return sinew_gltf_fail(gltf, "element %zu is not finite", i / width);
    *result = floats;
    return true;
}

float *sinew_gltf_floats(sinew_gltf *gltf, int accessor, int width, int *count) {
    float *floats = NULL;
    if (!decode(gltf, &gltf->accessors[accessor], (size_t)width, &floats))
        sinew_error_prefix(gltf->err, "accessors[%d]", accessor);
    *count = (int)gltf->accessors[accessor].dense.count;
    return floats;
}

const float *sinew_gltf_times(sinew_gltf *gltf, int accessor, int *count) {
    sinew_gltf_accessor *shared = &gltf->accessors[accessor];
    *count = (int)shared->dense.count;
    if (shared->times)
        return shared->times;
    const float *times = sinew_gltf_floats(gltf, accessor, 1, count);
    for (int key = 1; times && key < *count; key++) {
        if (times[key] < times[key - 1]) {
            sinew_error_set(gltf->err, SINEW_ERROR_BAD_FILE, "accessors[%d]: key times fall from %g to %g at key %d",
                            accessor, times[key - 1], times[key], key);
            return NULL;
        }
    }
    shared->times = times;
    return times;
}

/* Reads no more than the file stores: a target that moves a few vertices of many is usually sparse, with no view. */
static bool read_offsets(sinew_gltf *gltf, const sinew_gltf_accessor *accessor, int count, sinew_offsets *result) {
    if (accessor->dense.count != (size_t)count)
        return sinew_gltf_fail(gltf, "it has %zu elements, for %d vertices", accessor->dense.count, count);
    bool listed = !accessor->dense.data;
    if (listed && accessor->sparse_values.count == 0)
        return true;
    sinew_gltf_accessor values = {.dense = accessor->sparse_values, .normalised = accessor->normalised};
    float *floats = NULL;
    if (!decode(gltf, listed ? &values : accessor, 3, &floats))
        return false;

    size_t stored = listed ? values.dense.count : (size_t)count;
    float(*offsets)[3] = (float(*)[3])floats;
    int *vertices = sinew_arena_alloc(&gltf->source->arena, stored, sizeof *vertices);
    *result = (sinew_offsets){0, vertices, offsets};
    double last = -1;
    for (size_t i = 0; i < stored; i++) {
        double vertex = listed ? component_at(&accessor->sparse_indices, i, 0) : (double)i;
        if (vertex >= count || vertex <= last)
            return sinew_gltf_fail(gltf, "sparse index %.0f is out of order, or past its %d elements", vertex, count);
        last = vertex;
        if (offsets[i][0] == 0 && offsets[i][1] == 0 && offsets[i][2] == 0)
            continue;
        memmove(offsets[result->count], offsets[i], sizeof offsets[i]);
        vertices[result->count++] = (int)vertex;
    }
    return true;
}

bool sinew_gltf_offsets(sinew_gltf *gltf, int accessor, int count, sinew_offsets *offsets) {
    *offsets = (sinew_offsets){0};
    return read_offsets(gltf, &gltf->accessors[accessor], count, offsets) ||
           sinew_fail_in(gltf->err, "accessors[%d]", accessor);
}

bool sinew_gltf_is_stored(const sinew_gltf *gltf, int accessor) {
    return gltf->accessors[accessor].dense.data != NULL;
}
