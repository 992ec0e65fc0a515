/* What the commands that read models share. */
#pragma once

#include "server/cli/command.h"
#include "server/runtime/rig_load.h"

/* The row for --assets. */
#define SINEW_ASSETS_OPTION(help) \
    { "assets", "DIR", help, .repeats = true }
#define SINEW_MODEL_ASSETS_OPTION SINEW_ASSETS_OPTION("A folder, beside its own, that the model may refer to.")

/* Adds the folders of --assets. */
bool sinew_assets_from_options(const sinew_arguments *arguments, sinew_assets *assets, sinew_error *err);

/* Loads the first operand. */
const sinew_rig *sinew_rig_from_operand(const sinew_arguments *arguments, sinew_error *err);

void sinew_log_warnings(const sinew_rig *rig);

/* A bone or clip as an option gives it, or NULL. Digits are an index, unless `find` knows them as a name. */
sinew_ref sinew_ref_from_option(const sinew_rig *rig, const char *text, int (*find)(const sinew_rig *, const char *));
