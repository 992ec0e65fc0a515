/* How a rig is asked for, in a call or a scene file, and how it remembers that. */
#pragma once

#include "server/api/rig_clips.h"
#include "server/world/rig_use.h"

typedef struct sinew_rig_spec {
    const char *rig;
    const char *path; /* or NULL, with `bones` */
    const cJSON *bones;
    double units;
    const cJSON *roles;
    const cJSON *limits;
    const cJSON *clips;
    sinew_file_finder finder; /* of the files in `clips`; no parameter */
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

/* The same for a model and files of clips that the operator named, wherever they are. */
bool sinew_rig_load_named(const char *path, const sinew_list *clip_paths, const sinew_assets *assets,
                          sinew_rig_use *use, sinew_error *err);

/* The origin that such a rig has if its paths are as a scene would give them. */
sinew_blob *sinew_rig_spec_origin(const sinew_rig_spec *spec);

/* The way to `file` from an asset folder that holds it, or else from the first. With no file it is `given`. For the
 * caller to free. */
char *sinew_path_for_scene(const char *given, const char *file, const sinew_assets *assets);
