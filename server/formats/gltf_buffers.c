/* Buffers, and the views that cut them up. */
#include "server/formats/gltf_document.h"

static bool read_buffer(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)context;
    sinew_gltf_buffer *buffer = &gltf->buffers[index];
    size_t size = 0;
    if (!sinew_gltf_size(gltf, json, "byteLength", &size))
        return false;

    const char *uri = sinew_gltf_text(json, "uri");
    if (*uri) {
        buffer->resource = sinew_uri_read(gltf->origin, uri, gltf->err);
        if (!buffer->resource)
            return false;
        buffer->bytes = (sinew_span){buffer->resource->bytes.data, buffer->resource->bytes.size};
    } else if (index == 0 && gltf->binary.data) {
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

static bool read_view(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)context;
    sinew_gltf_view *view = &gltf->views[index];
    int buffer = 0;
    size_t offset = 0;
    size_t size = 0;
    if (!sinew_gltf_index(gltf, json, "buffer", gltf->buffer_count, &buffer) ||
        !sinew_gltf_optional_size(gltf, json, "byteOffset", &offset) ||
        !sinew_gltf_size(gltf, json, "byteLength", &size) ||
        !sinew_gltf_optional_size(gltf, json, "byteStride", &view->stride))
        return false;
    sinew_span whole = gltf->buffers[buffer].bytes;
    if (offset + size > whole.size)
        return sinew_gltf_fail(gltf, "it ends at byte %zu, past the %zu of buffers[%d]", offset + size, whole.size,
                               buffer);
    view->bytes = (sinew_span){whole.data + offset, size};
    return true;
}

bool sinew_gltf_read_buffers(sinew_gltf *gltf) {
    gltf->buffer_count = sinew_gltf_count(gltf->json, "buffers");
    gltf->buffers = sinew_arena_alloc(&gltf->scratch, gltf->buffer_count, sizeof *gltf->buffers);
    gltf->view_count = sinew_gltf_count(gltf->json, "bufferViews");
    gltf->views = sinew_arena_alloc(&gltf->scratch, gltf->view_count, sizeof *gltf->views);
    return sinew_gltf_each(gltf, gltf->json, "buffers", read_buffer, NULL) &&
           sinew_gltf_each(gltf, gltf->json, "bufferViews", read_view, NULL);
}
