/* Buffers, and the views that cut them up. */
#include "server/formats/gltf_document.h"

static const cJSON *meshopt_of(const cJSON *json) {
    return sinew_gltf_extension(json, SINEW_GLTF_MESHOPT);
}

static bool read_buffer(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    const bool *is_compressed = context;
    sinew_gltf_buffer *buffer = &gltf->buffers[index];
    size_t size = 0;
    if (!sinew_gltf_size(gltf, json, "byteLength", &size))
        return false;

    const char *uri = sinew_gltf_text(json, "uri");
    bool is_chunk = !*uri && index == 0 && gltf->binary.data;
    /* A fallback is for readers that cannot decompress. It may have no bytes, and then need not be marked. */
    if (cJSON_IsTrue(sinew_gltf_get(meshopt_of(json), "fallback")) || (*is_compressed && !*uri && !is_chunk)) {
        buffer->bytes.data = "";
        return true;
    }
    if (*uri) {
        buffer->resource = sinew_uri_read(gltf->origin, uri, gltf->err);
        if (!buffer->resource)
            return false;
        buffer->bytes = (sinew_span){buffer->resource->bytes.data, buffer->resource->bytes.size};
    } else if (is_chunk) {
        buffer->bytes = gltf->binary;
    } else if (size == 0) {
        buffer->bytes.data = "";
    } else {
        return sinew_gltf_fail(gltf, "it has no \"uri\", and there is no GLB binary chunk for it");
    }

    if (buffer->bytes.size < size) {
        sinew_error_set(gltf->err, SINEW_ERROR_BAD_FILE, "the data is cut off: it has %zu of %zu bytes",
                        buffer->bytes.size, size);
        if (buffer->resource && buffer->resource->path)
            sinew_error_prefix(gltf->err, "\"%s\"", uri);
        return false;
    }
    buffer->bytes.size = size;
    return true;
}

static bool read_range(sinew_gltf *gltf, const cJSON *json, sinew_span *bytes) {
    int buffer = 0;
    size_t offset = 0;
    size_t size = 0;
    if (!sinew_gltf_index(gltf, json, "buffer", gltf->buffer_count, &buffer) ||
        !sinew_gltf_optional_size(gltf, json, "byteOffset", &offset) ||
        !sinew_gltf_size(gltf, json, "byteLength", &size))
        return false;
    sinew_span whole = gltf->buffers[buffer].bytes;
    if (offset + size > whole.size)
        return sinew_gltf_fail(gltf, "it ends at byte %zu, past the %zu of buffers[%d]", offset + size, whole.size,
                               buffer);
    *bytes = (sinew_span){whole.data + offset, size};
    return true;
}

static bool read_view(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)context;
    sinew_gltf_view *view = &gltf->views[index];
    if (!sinew_gltf_optional_size(gltf, json, "byteStride", &view->stride))
        return false;
    const cJSON *extension = meshopt_of(json);
    if (!extension)
        return read_range(gltf, json, &view->bytes);
    sinew_span compressed;
    if (!sinew_gltf_size(gltf, json, "byteLength", &view->bytes.size))
        return false;
    return (read_range(gltf, extension, &compressed) && sinew_gltf_decode_view(gltf, extension, compressed, view)) ||
           sinew_fail_in(gltf->err, SINEW_GLTF_MESHOPT);
}

static bool has_compressed_view(const sinew_gltf *gltf) {
    const cJSON *views = sinew_gltf_get(gltf->json, "bufferViews");
    const cJSON *view = NULL;
    cJSON_ArrayForEach(view, views) {
        if (meshopt_of(view))
            return true;
    }
    return false;
}

bool sinew_gltf_read_buffers(sinew_gltf *gltf) {
    gltf->buffer_count = sinew_gltf_count(gltf->json, "buffers");
    gltf->buffers = sinew_arena_alloc(&gltf->scratch, gltf->buffer_count, sizeof *gltf->buffers);
    gltf->view_count = sinew_gltf_count(gltf->json, "bufferViews");
    gltf->views = sinew_arena_alloc(&gltf->scratch, gltf->view_count, sizeof *gltf->views);
    bool is_compressed = has_compressed_view(gltf);
    return sinew_gltf_each(gltf, gltf->json, "buffers", read_buffer, &is_compressed) &&
           sinew_gltf_each(gltf, gltf->json, "bufferViews", read_view, NULL);
}
