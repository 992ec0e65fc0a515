/* A rig as the server has it loaded, and the way that a command finds one. */
#pragma once

#include "server/anim/rig.h"

typedef struct sinew_rig_use {
    const sinew_rig *rig;
    double units;       /* its actors' default scale */
    sinew_blob *origin; /* how a scene file would get it, as a JSON object with `path` or `bones`; or NULL */
} sinew_rig_use;

/* A copy that holds the rig and its origin. Releasing one zeroes it, and a zeroed one may be released. */
sinew_rig_use sinew_rig_use_retain(const sinew_rig_use *use);
void sinew_rig_use_release(sinew_rig_use *use);

/* Looks up a rig by name or hash. The result is borrowed. */
typedef struct sinew_rig_finder {
    const sinew_rig_use *(*find)(void *user, const char *name, sinew_error *err);
    void *user;
    /* Optional. Reads a model file, which blocks. `use` then holds its rig. */
    bool (*load)(void *user, const char *path, sinew_rig_use *use, sinew_error *err);
} sinew_rig_finder;

/* Finds `use` by any name, or nothing if that is zeroed. It borrows `use`. */
sinew_rig_finder sinew_rig_finder_of(sinew_rig_use *use);
