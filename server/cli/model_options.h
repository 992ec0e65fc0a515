/* What the commands that read models share. */
#pragma once

#include "server/cli/command.h"
#include "server/runtime/rig_load.h"

/* The row for --assets. */
#define SINEW_ASSETS_OPTION(help) \
    { "assets", "DIR", help, .repeats = true }
#define SINEW_MODEL_ASSETS_OPTION SINEW_ASSETS_OPTION("A folder, beside its own, that the model may refer to.")

#define SINEW_CLIPS_OPTION \
    { "clips", "FILE", "Add the clips of this file, retargeted to the model.", .repeats = true }

/* Adds the folders of --assets. */
bool sinew_assets_from_options(const sinew_arguments *arguments, sinew_assets *assets, sinew_error *err);

/* Loads the first operand, with the clips of the files in `clip_paths`. */
const sinew_rig *sinew_rig_from_operand(const sinew_arguments *arguments, const sinew_list *clip_paths,
                                        sinew_error *err);

void sinew_log_warnings(const sinew_rig *rig);

/* A bone or clip as an option gives it, or NULL. Digits are an index, unless `find` knows them as a name. */
sinew_ref sinew_ref_from_option(const sinew_rig *rig, const char *text, int (*find)(const sinew_rig *, const char *));
