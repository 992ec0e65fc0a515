#include "server/formats/image.h"

#include "protocol/memory.h"
#include "server/formats/file.h"

static const struct {
    size_t offset;
    const char *mark;
    const char *mime_type;
} image_formats[] = {
    {0, "\x89PNG", "image/png"}, {0, "\xFF\xD8\xFF", "image/jpeg"}, {8, "WEBP", "image/webp"},
    {1, "KTX 20", "image/ktx2"}, {4, "ftypavi", "image/avif"},      {0, "GIF8", "image/gif"},
    {0, "BM", "image/bmp"},
};

const char *sinew_image_type(sinew_span bytes) {
    for (size_t i = 0; i < SINEW_COUNT(image_formats); i++) {
        size_t offset = image_formats[i].offset;
        if (bytes.size > offset && sinew_starts_with(bytes.data + offset, bytes.size - offset, image_formats[i].mark))
            return image_formats[i].mime_type;
    }
    return NULL;
}
