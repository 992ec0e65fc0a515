/* What `sinew bake` is asked to do. */
#pragma once

#include "server/cli/command.h"

typedef enum sinew_bake_format {
    SINEW_BAKE_GLB,
    SINEW_BAKE_BVH,
    SINEW_BAKE_CSV,
} sinew_bake_format;

typedef struct sinew_bake_request {
    const char *output;
    sinew_bake_format format;
    const char *actor; /* or NULL */
    const char *name;
    double from; /* these three are NAN if they were not given */
    double to;
    double fps;
    double preroll;
    double scale;
    bool loop;
    bool in_place;
    bool overwrite_input;
} sinew_bake_request;

extern const sinew_option sinew_bake_options[];

/* Returns the exit status, having said what is wrong. */
int sinew_bake_request_read(const sinew_arguments *arguments, sinew_bake_request *request);
