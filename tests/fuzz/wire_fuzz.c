/* Whatever arrives on a socket, and above all TCP lines and rosbridge. */
#include <string.h>

#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/wire/server_side.h"

/* Each line after a blank one, as a WebSocket's text message. So a seed can be read, and a message can change length
 * without spoiling its frame. */
static void frame_lines(const char *bytes, size_t size, sinew_buffer *framed) {
    const char *end = bytes + size;
    const char *blank = memmem(bytes, size, "\r\n\r\n{", 5);
    if (!blank)
        return;
    sinew_buffer_add(framed, bytes, (size_t)(blank + 4 - bytes));
    for (const char *line = blank + 4; line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((newline ? newline + 1 : end) - line);
        const uint8_t short_header[] = {0x81, 0x80 | (uint8_t)length, 0, 0, 0, 0};
        const uint8_t long_header[] = {0x81, 0xFE, (uint8_t)(length >> 8), (uint8_t)length, 0, 0, 0, 0};
        if (length < 126)
            sinew_buffer_add(framed, short_header, sizeof short_header);
        else
            sinew_buffer_add(framed, long_header, sizeof long_header);
        sinew_buffer_add(framed, line, length);
        line += length;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *bytes = (const char *)data;
    fuzz_server_side(bytes, size, false);
    fuzz_server_side(bytes, size, true);
    sinew_buffer framed = {0};
    frame_lines(bytes, size, &framed);
    if (framed.size > 0)
        fuzz_server_side(framed.data, framed.size, false);
    sinew_buffer_free(&framed);
    return 0;
}
