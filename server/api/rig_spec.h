/* How a rig is asked for, in a call or a scene file, and how it remembers that. */
#pragma once

#include "server/formats/assets.h"
#include "server/world/rig_use.h"

typedef struct sinew_rig_spec {
    const char *rig;
    const char *path; /* or NULL, with `bones` */
    const cJSON *bones;
    double units;
    const cJSON *roles;
    const cJSON *limits;
} sinew_rig_spec;

/* The parameters of rig.load and of rig.define. */
extern const sinew_param sinew_rig_load_params[];
extern const sinew_param sinew_rig_define_params[];

/* Builds the rig of a spec with `bones`. `use` then holds it. */
bool sinew_rig_spec_define(const sinew_rig_spec *spec, sinew_rig_use *use, sinew_error *err);

/* Loads the model of a spec with a `path`, which blocks. `file` is the real path where it was found, or NULL for one
 * that is built in. */
bool sinew_rig_spec_load(const sinew_rig_spec *spec, const char *file, const sinew_assets *assets, sinew_rig_use *use,
                         sinew_error *err);

/* The origin of such a rig: its overrides, and the way to `file` from an asset folder that holds it, or else from the
 * first. With no file it is the path as it was given. */
sinew_blob *sinew_rig_spec_origin(const sinew_rig_spec *spec, const char *file, const sinew_assets *assets);

/* The same for a path alone. */
sinew_blob *sinew_rig_origin_of_file(const char *given, const char *file, const sinew_assets *assets);
