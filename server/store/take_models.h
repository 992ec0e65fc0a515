/* The rigs and grounds that a take or a checkpoint holds. Commands and rooms name them by their place here. */
#pragma once

#include "server/base/packer.h"
#include "server/world/command.h"

/* Zeroed, it has none. */
typedef struct sinew_take_models {
    sinew_list uses;    /* of sinew_rig_use, each owned and holding its rig */
    sinew_list grounds; /* of sinew_terrain, held */
} sinew_take_models;

/* A command's `rigs` and `terrain`, as places. A writer adds those that are new. A reader gives the command its own
 * holds, and changes nothing in `models`. */
void sinew_take_pack_models(sinew_packer *p, sinew_take_models *models, sinew_command *command);

/* The payload of the record for one of them. It may name those that come before it. */
void sinew_take_write_use(const sinew_take_models *models, size_t place, sinew_buffer *out);
void sinew_take_write_ground(const sinew_take_models *models, size_t place, sinew_buffer *out);

/* Each adds the one that such a payload holds, which blocks. */
bool sinew_take_read_use(sinew_take_models *models, const char *bytes, size_t size, sinew_error *err);
bool sinew_take_read_ground(sinew_take_models *models, const char *bytes, size_t size, sinew_error *err);

/* Gives `copy` those that `models` has gained since the last time. */
void sinew_take_models_catch_up(sinew_take_models *copy, const sinew_take_models *models);

void sinew_take_models_free(sinew_take_models *models);
