/* A file that only grows, by checksummed records, so that a reader can tell where a crash or a full disk cut it off.
 *
 * It starts with eight bytes that say what it is, and a little-endian u32 version. Each record is then a u32 size, a
 * u32 kind, eight bytes of the SHA-256 of those two and the payload, and the payload. */
#pragma once

#include <stdint.h>

#include "protocol/buffer.h"

enum {
    SINEW_LOG_HEAD_SIZE = 12,
    SINEW_RECORD_HEAD_SIZE = 16,
};

typedef struct sinew_log_format {
    char magic[9];
    uint32_t version; /* that is written; earlier ones are read too */
    const char *what; /* for errors: "a take" */
} sinew_log_format;

/* Writing, into memory. */

void sinew_log_file_start(sinew_buffer *out, const sinew_log_format *format);

/* Add the payload, of less than 4 GiB, to `out` between these two. The second takes what the first returns. */
size_t sinew_record_begin(sinew_buffer *out, uint32_t kind);
void sinew_record_end(sinew_buffer *out, size_t start);

void sinew_record_add(sinew_buffer *out, uint32_t kind, const void *payload, size_t size);

/* Reading, from memory. */

typedef struct sinew_record {
    uint32_t kind;
    const char *payload; /* points into the file's bytes, and ends in no NUL */
    size_t size;
} sinew_record;

typedef enum sinew_record_status {
    SINEW_RECORD_WHOLE,
    SINEW_RECORD_END,     /* the file ends here */
    SINEW_RECORD_CUT,     /* it ends inside this record */
    SINEW_RECORD_DAMAGED, /* the checksum differs */
} sinew_record_status;

typedef struct sinew_log_reader {
    const char *bytes;
    size_t size;
    size_t at; /* of the next record; it never passes one that is not whole */
    uint32_t version;
} sinew_log_reader;

bool sinew_log_file_is(const char *bytes, size_t size, const sinew_log_format *format);

/* Fails on another kind of file, or a later version. */
bool sinew_log_file_open(sinew_log_reader *reader, const char *bytes, size_t size, const sinew_log_format *format,
                         sinew_error *err);

sinew_record_status sinew_record_next(sinew_log_reader *reader, sinew_record *record);
