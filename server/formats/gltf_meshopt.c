/* Views that are compressed with EXT_meshopt_compression. */
#include <meshoptimizer.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/file.h"
#include "server/formats/gltf_document.h"
#include "server/formats/limits.h"

enum {
    MOST_GAIN = 64, /* the codecs spend at least 2 bits on 16 bytes */
    MAX_STRIDE = 256,
};

/* The library asserts on sizes that it does not take, so each codec and filter says which it does. */
static bool fits_attributes(size_t count, size_t stride) {
    (void)count;
    return stride > 0 && stride <= MAX_STRIDE && stride % 4 == 0;
}

static bool fits_indices(size_t count, size_t stride) {
    (void)count;
    return stride == 2 || stride == 4;
}

static bool fits_triangles(size_t count, size_t stride) {
    return fits_indices(count, stride) && count % 3 == 0;
}

static const struct mode {
    const char *name;
    int (*decode)(void *out, size_t count, size_t stride, const unsigned char *bytes, size_t size);
    bool (*fits)(size_t count, size_t stride);
} modes[] = {
    {"ATTRIBUTES", meshopt_decodeVertexBuffer, fits_attributes},
    {"TRIANGLES", meshopt_decodeIndexBuffer, fits_triangles},
    {"INDICES", meshopt_decodeIndexSequence, fits_indices},
};

static const struct filter {
    const char *name;
    void (*undo)(void *elements, size_t count, size_t stride);
    size_t least_stride, most_stride;
} filters[] = {
    {"NONE", NULL, 0, MAX_STRIDE},
    {"OCTAHEDRAL", meshopt_decodeFilterOct, 4, 8},
    {"QUATERNION", meshopt_decodeFilterQuat, 8, 8},
    {"EXPONENTIAL", meshopt_decodeFilterExp, 4, MAX_STRIDE},
};

typedef struct coding {
    const struct mode *mode;
    const struct filter *filter;
    size_t count;
    size_t stride;
} coding;

static bool read_coding(sinew_gltf *gltf, const cJSON *json, coding *c) {
    const char *mode = sinew_gltf_text(json, "mode");
    const char *filter = sinew_gltf_get(json, "filter") ? sinew_gltf_text(json, "filter") : "NONE";
    for (size_t i = 0; i < SINEW_COUNT(modes); i++)
        c->mode = strcmp(mode, modes[i].name) == 0 ? &modes[i] : c->mode;
    for (size_t i = 0; i < SINEW_COUNT(filters); i++)
        c->filter = strcmp(filter, filters[i].name) == 0 ? &filters[i] : c->filter;
    if (!c->mode)
        return sinew_gltf_fail(gltf, "unknown \"mode\" \"%s\"", mode);
    if (!c->filter)
        return sinew_gltf_fail(gltf, "unknown \"filter\" \"%s\"", filter);
    if (!sinew_gltf_size(gltf, json, "count", &c->count) || !sinew_gltf_size(gltf, json, "byteStride", &c->stride))
        return false;
    if (c->count == 0 || !c->mode->fits(c->count, c->stride))
        return sinew_gltf_fail(gltf, "the mode %s cannot have %zu elements of %zu bytes", mode, c->count, c->stride);
    bool is_attributes = c->mode == &modes[0];
    if ((c->filter->undo && !is_attributes) || c->stride < c->filter->least_stride ||
        c->stride > c->filter->most_stride)
        return sinew_gltf_fail(gltf, "the filter %s is not for %s of %zu bytes", filter, mode, c->stride);
    return true;
}

/* Views may share their compressed bytes, so the sum is bounded too. */
static bool make_room(sinew_gltf *gltf, size_t size, size_t compressed_size) {
    size_t stored = gltf->origin->size - gltf->decoded_size;
    if (size / MOST_GAIN > compressed_size)
        return sinew_gltf_fail(gltf, "%zu bytes cannot hold %zu", compressed_size, size);
    if (size > SINEW_MAX_MODEL_BYTES - gltf->origin->size)
        return sinew_file_too_large(gltf->err);
    if ((gltf->decoded_size + size) / MOST_GAIN > stored)
        return sinew_fail(gltf->err, SINEW_ERROR_LIMIT, "the views come to more than %d times the size of the model",
                          MOST_GAIN);
    gltf->decoded_size += size;
    gltf->origin->size += size;
    return true;
}

bool sinew_gltf_decode_view(sinew_gltf *gltf, const cJSON *extension, sinew_span compressed, sinew_gltf_view *view) {
    coding c = {0};
    if (!read_coding(gltf, extension, &c))
        return false;
    if (c.count * c.stride != view->bytes.size)
        return sinew_gltf_fail(gltf, "%zu elements of %zu bytes are not the view's %zu", c.count, c.stride,
                               view->bytes.size);
    if (!make_room(gltf, view->bytes.size, compressed.size))
        return false;
    char *bytes = sinew_arena_alloc(&gltf->scratch, c.count, c.stride);
    if (c.mode->decode(bytes, c.count, c.stride, (const unsigned char *)compressed.data, compressed.size) != 0)
        return sinew_gltf_fail(gltf, "the compressed data is damaged");
    if (c.filter->undo)
        c.filter->undo(bytes, c.count, c.stride);
    view->bytes.data = bytes;
    view->is_decoded = true;
    return true;
}
