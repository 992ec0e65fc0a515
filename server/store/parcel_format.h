/* The JSON at the head of a parcel. */
#pragma once

#include "protocol/params.h"

enum {
    SINEW_PARCEL_HEAD = 1,
    SINEW_PARCEL_FILE = 2,
};

typedef struct sinew_parcel_head {
    const char *hash;
    double units;
    const char *origin;
    const cJSON *warnings;
    const cJSON *model; /* a sinew_parcel_model */
    const cJSON *lent;  /* of the same */
} sinew_parcel_head;

/* It has `content` or `bones`. */
typedef struct sinew_parcel_model {
    int content; /* a file's index, or -1 */
    const cJSON *bones;
    const char *clip_name;
    const cJSON *overrides;
    const cJSON *files;   /* of a robot: from a name to a file's index */
    const cJSON *visuals; /* likewise: for each, the name of its file, or "" */
    const char *name;     /* these two are for one that lends */
    int match;
} sinew_parcel_model;

typedef struct sinew_parcel_bone {
    const char *name;
    int parent;
    const cJSON *rest; /* rotation, translation and scale */
} sinew_parcel_bone;

extern const sinew_param sinew_parcel_head_params[], sinew_parcel_model_params[], sinew_parcel_bone_params[];
