#include "server/formats/glb.h"

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF's numbers are copied as they stand");

typedef struct file_header {
    char magic[4];
    uint32_t version;
    uint32_t size;
} file_header;

typedef struct chunk_header {
    uint32_t size;
    char type[4];
} chunk_header;

/* Takes the chunk at `*at` if it is of `type`, and leaves `content` alone if not. */
static bool take_chunk(sinew_span file, size_t *at, const char type[4], sinew_span *content, sinew_error *err) {
    chunk_header header;
    if (file.size - *at < sizeof header)
        return true;
    memcpy(&header, file.data + *at, sizeof header);
    if (memcmp(header.type, type, sizeof header.type) != 0)
        return true;
    *at += sizeof header;
    if (header.size > file.size - *at)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the GLB's %s chunk is cut off: it has %zu of %u bytes", type,
                          file.size - *at, header.size);
    *content = (sinew_span){file.data + *at, header.size};
    *at += header.size;
    return true;
}

bool sinew_glb_split(sinew_span file, sinew_glb *glb, sinew_error *err) {
    file_header header;
    if (file.size < sizeof header)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the GLB is cut off inside its header");
    memcpy(&header, file.data, sizeof header);
    if (header.version != 2)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is glTF %u.0; export or convert it to glTF 2.0",
                          header.version);
    if (header.size > file.size)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the GLB is cut off: it has %zu of %u bytes", file.size,
                          header.size);
    if (header.size < sizeof header)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the GLB's header gives a length of only %u bytes", header.size);

    file.size = header.size;
    size_t at = sizeof header;
    *glb = (sinew_glb){0};
    if (!take_chunk(file, &at, "JSON", &glb->json, err))
        return false;
    if (!glb->json.data)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the GLB does not start with a JSON chunk");
    return take_chunk(file, &at, "BIN", &glb->binary, err);
}

static void write_chunk(sinew_buffer *file, const char type[4], sinew_span content, char padding) {
    size_t padding_size = -content.size % 4;
    chunk_header header = {.size = (uint32_t)(content.size + padding_size)};
    memcpy(header.type, type, sizeof header.type);
    sinew_buffer_add(file, &header, sizeof header);
    sinew_buffer_add(file, content.data, content.size);
    memset(sinew_buffer_extend(file, padding_size), padding, padding_size);
}

void sinew_glb_write(const sinew_glb *glb, sinew_buffer *file) {
    sinew_buffer_extend(file, sizeof(file_header));
    write_chunk(file, "JSON", glb->json, ' ');
    if (glb->binary.size > 0)
        write_chunk(file, "BIN", glb->binary, '\0');
    file_header header = {.magic = SINEW_GLB_MAGIC, .version = 2, .size = (uint32_t)file->size};
    memcpy(file->data, &header, sizeof header);
}
