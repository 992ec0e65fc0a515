/* A take, as it is read from its file. All of this blocks, and takes any bytes. */
#pragma once

#include <stdio.h>

#include "server/store/take_format.h"

/* Nothing changes it once it is read, so threads may share one. */
typedef struct sinew_take {
    cJSON *header;
    sinew_take_summary summary; /* of all that comes before any cut or damage */
    uint64_t size;              /* of the file */
    uint64_t sound_size;        /* of that part of it */

    /* Only in one that is read whole. */
    sinew_take_models models;
    sinew_buffer checkpoint;
    sinew_buffer events;
} sinew_take;

typedef enum sinew_take_extent {
    SINEW_READ_HEADER,
    SINEW_READ_SUMMARY, /* from its last record, if it has that, and else by counting */
    SINEW_READ_WHOLE,
} sinew_take_extent;

/* The caller frees the zeroed `take`, whatever the result. One that is cut off or damaged after its checkpoint is no
 * failure. The error of the second starts with the path. */
bool sinew_take_read(sinew_take *take, FILE *file, sinew_take_extent extent, sinew_error *err);
bool sinew_take_read_path(sinew_take *take, const char *path, sinew_take_extent extent, sinew_error *err);

void sinew_take_free(sinew_take *take);

/* Opens a regular file. The error is SINEW_ERROR_NOT_FOUND if there is none. */
FILE *sinew_take_open_file(const char *path, sinew_error *err);

/* By its first bytes. */
bool sinew_path_is_take(const char *path);
