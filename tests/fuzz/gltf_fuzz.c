/* glTF, GLB and VRM, through to a rig that is posed, skinned and stepped. */
#include <string.h>

#include "server/formats/file.h"
#include "server/formats/gltf.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    ROOM_TO_GROW = 256 /* bytes, for a chunk that is changed */
};

static bool is_binary(sinew_span file) {
    return sinew_starts_with(file.data, file.size, SINEW_GLB_MAGIC);
}

static bool read_gltf(sinew_span file, sinew_rig_source *source, sinew_error *err) {
    sinew_origin origin = {.folder = NULL, .size = file.size};
    bool read = is_binary(file) ? sinew_gltf_read_binary(file, &origin, source, err)
                                : sinew_gltf_read_text(file, &origin, source, err);
    sinew_origin_free(&origin);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_rig_source source = {0};
    sinew_error err = {0};
    fuzz_use_source(read_gltf((sinew_span){(const char *)data, size}, &source, &err), &source, &err);
    return 0;
}

/* Seeds are text, so that people can read them, but bytes are better changed in a GLB than in base64. */
static void pack(sinew_span file, sinew_buffer *glb) {
    sinew_rig_source source = {0};
    sinew_error err;
    if (read_gltf(file, &source, &err) && source.model)
        sinew_buffer_add(glb, source.model->bytes.data, source.model->bytes.size);
    sinew_rig_source_free(&source);
}

/* Changes one chunk, and keeps the lengths around it true. */
static void mutate_chunk(sinew_glb glb, unsigned seed, sinew_buffer *file) {
    bool in_json = seed % 3 > 0 || glb.binary.size == 0;
    sinew_span *chunk = in_json ? &glb.json : &glb.binary;
    sinew_buffer copy = {0};
    sinew_buffer_add(&copy, chunk->data, chunk->size);
    sinew_buffer_extend(&copy, ROOM_TO_GROW);
    uint8_t *bytes = (uint8_t *)copy.data;
    if (in_json)
        chunk->size = fuzz_mutate_json(bytes, chunk->size, copy.size, seed);
    else
        LLVMFuzzerMutate(bytes, chunk->size, chunk->size);
    chunk->data = copy.data;
    sinew_glb_write(&glb, file);
    sinew_buffer_free(&copy);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    sinew_span file = {(const char *)data, size};
    sinew_buffer changed = {0};
    sinew_glb glb;
    sinew_error err;
    if (!is_binary(file) && seed % 8 == 0)
        pack(file, &changed);
    else if (is_binary(file) && seed % 16 > 0 && sinew_glb_split(file, &glb, &err))
        mutate_chunk(glb, seed, &changed);
    if (changed.size > 0 && changed.size <= most) {
        size = changed.size;
        memcpy(data, changed.data, size);
    } else {
        size = fuzz_mutate_json(data, size, most, seed);
    }
    sinew_buffer_free(&changed);
    return size;
}
