/* A file that a command writes. It has a temporary name until it is whole, so a failure or a signal leaves what was
 * there. Only one may be open at a time. */
#pragma once

#include <stdio.h>

#include "protocol/error.h"

typedef struct sinew_output_file {
    FILE *stream;
    const char *name; /* borrowed */
    char *path;       /* real; NULL if it is written directly, as a pipe or a device is */
} sinew_output_file;

/* `-` is standard output. On failure there is nothing to close. */
bool sinew_output_file_open(sinew_output_file *output, const char *name, sinew_error *err);

/* One of these two closes it. */
bool sinew_output_file_keep(sinew_output_file *output, sinew_error *err);
void sinew_output_file_drop(sinew_output_file *output);
