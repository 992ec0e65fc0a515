#include "server/base/log.h"

#include <stdarg.h>
#include <string.h>

#include "protocol/buffer.h"
#include "protocol/utf8.h"

static void add_plain(sinew_buffer *out, const char *text) {
    const char *end = text + strlen(text);
    while (text < end) {
        const unsigned char *bytes = (const unsigned char *)text;
        size_t length = sinew_utf8_length(text, (size_t)(end - text));
        bool c1_control = length == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0;
        if (length == 0 || bytes[0] < ' ' || bytes[0] == 0x7F || c1_control) {
            sinew_buffer_printf(out, "\\x%02x", bytes[0]);
            length = 1;
        } else {
            sinew_buffer_add(out, text, length);
        }
        text += length;
    }
}

void sinew_print_plain(FILE *file, const char *text) {
    sinew_buffer plain = {0};
    add_plain(&plain, text);
    if (plain.size > 0)
        fwrite(plain.data, 1, plain.size, file);
    sinew_buffer_free(&plain);
}

void sinew_log(sinew_log_level level, const char *format, ...) {
    static const char *const labels[] = {"sinew: ", "sinew: warning: ", "sinew: error: "};
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    /* One write, so that the lines of two threads do not mix. */
    sinew_buffer line = {0};
    sinew_buffer_add_text(&line, labels[level]);
    add_plain(&line, text);
    sinew_buffer_add_text(&line, "\n");
    fwrite(line.data, 1, line.size, stderr);
    sinew_buffer_free(&line);
}
