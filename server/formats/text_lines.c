#include "server/formats/text_lines.h"

#include <errno.h>
#include <string.h>

#include "server/formats/file.h"

static const char little_endian[] = "\xFF\xFE";
static const char big_endian[] = "\xFE\xFF";

/* Takes the stream's first byte, and looks at its second. */
static int first_byte(sinew_text_lines *lines) {
    int first = getc(lines->stream);
    int second = first == EOF ? EOF : ungetc(getc(lines->stream), lines->stream);
    if ((first == 0xFF && second == 0xFE) || (first > 0 && second == 0))
        lines->mark = little_endian;
    else if ((first == 0xFE && second == 0xFF) || (first == 0 && second > 0))
        lines->mark = big_endian;
    lines->started = true;
    return first;
}

/* Adds a byte, or the two of a unit of UTF-16, to `bytes`. Returns its value, or EOF. */
static int read_unit(sinew_text_lines *lines, sinew_buffer *bytes) {
    int first = lines->started ? getc(lines->stream) : first_byte(lines);
    if (first == EOF)
        return EOF;
    *(char *)sinew_buffer_extend(bytes, 1) = (char)first;
    if (!lines->mark)
        return first;
    int second = getc(lines->stream);
    if (second == EOF)
        return EOF;
    *(char *)sinew_buffer_extend(bytes, 1) = (char)second;
    return lines->mark == little_endian ? second << 8 | first : first << 8 | second;
}

static bool read_bytes(sinew_text_lines *lines, sinew_buffer *bytes, sinew_error *err) {
    for (;;) {
        size_t before = bytes->size;
        int unit = read_unit(lines, bytes);
        bool ends_last_line = unit == '\n' && lines->after_return;
        lines->after_return = unit == '\r';
        lines->ended = unit == EOF;
        if (lines->ended)
            return !ferror(lines->stream) ||
                   sinew_fail(err, SINEW_ERROR_BAD_FILE, "cannot read it: %s", strerror(errno));
        if (unit == '\n' || unit == '\r')
            bytes->size = before;
        if (bytes->size == before && !ends_last_line)
            return true;
        if (bytes->size > SINEW_MAX_LINE_BYTES)
            return sinew_fail(err, SINEW_ERROR_LIMIT, "a line may hold %d MiB", SINEW_MAX_LINE_BYTES >> 20);
    }
}

bool sinew_text_lines_read(sinew_text_lines *lines, sinew_error *err) {
    sinew_buffer bytes = {0};
    sinew_buffer marked = {0};
    bool read = read_bytes(lines, &bytes, err);
    bool lacks_mark = lines->mark && !sinew_starts_with(bytes.data, bytes.size, lines->mark);
    sinew_buffer_add_text(&marked, lacks_mark ? lines->mark : "");
    sinew_buffer_add(&marked, bytes.data, bytes.size);
    sinew_buffer_clear(&lines->line);
    read = read && sinew_file_decode_text(marked.data, marked.size, &lines->line, err);
    sinew_buffer_free(&marked);
    sinew_buffer_free(&bytes);
    return read;
}
