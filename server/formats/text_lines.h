/* Lines of text from a stream, in the encodings that sinew_file_decode_text reads. A line ends in LF, CRLF or CR. */
#pragma once

#include <stdio.h>

#include "protocol/buffer.h"

enum {
    SINEW_MAX_LINE_BYTES = 1 << 20
};

/* Starts zeroed but for its stream. */
typedef struct sinew_text_lines {
    FILE *stream;
    sinew_buffer line; /* the last that was read, as UTF-8 and without its end; the caller's to free */
    bool ended;        /* no line follows that */

    bool started;
    const char *mark; /* the byte-order mark of its UTF-16, or NULL */
    bool after_return;
} sinew_text_lines;

/* Reads the next line, which may be empty. It never waits for what follows a line that is not, as the writer may want
 * an answer first. */
bool sinew_text_lines_read(sinew_text_lines *lines, sinew_error *err);
