/* The converter's process, as the server sees it. It is this same program, started afresh under another name. It reads
 * the file on standard input, and writes the GLB to standard output and its warnings or its error to standard error. */
#pragma once

#include "server/formats/glb.h"

typedef enum sinew_convert_format {
    SINEW_CONVERT_NONE,
    SINEW_CONVERT_FBX,
    SINEW_CONVERT_COLLADA,
    SINEW_CONVERT_SMD
} sinew_convert_format;

typedef struct sinew_convert_caps {
    int seconds;
    int mebibytes;
} sinew_convert_caps;

typedef struct sinew_converted {
    sinew_buffer glb;
    sinew_buffer remarks; /* warnings, one to a line */
} sinew_converted;

/* Blocks until the process is gone; any thread may call it. Fills the zeroed `converted`, which the caller frees
 * whatever the result. */
bool sinew_convert_run(sinew_span file, sinew_convert_format format, sinew_convert_caps caps,
                       sinew_converted *converted, sinew_error *err);

void sinew_converted_free(sinew_converted *converted);

/* Ends every conversion, now and from now on, for a program that is stopping. */
void sinew_convert_stop_all(void);
