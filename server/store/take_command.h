/* A command as an event of a take. */
#pragma once

#include "server/store/take_models.h"

/* Whether a frame can depend on it. A room.step is not kept, as its ticks are. */
bool sinew_take_keeps(const sinew_command *command);

/* The first is for a command that is about to be applied, and the second for what came of it. */
void sinew_take_write_command(const sinew_room *room, sinew_command *command, sinew_take_models *models,
                              sinew_buffer *out);
void sinew_take_write_outcome(const sinew_command *command, sinew_buffer *out);

/* NULL if this build can make no such command. `outcome` is the one that it had. Changes nothing in `models`. */
sinew_command *sinew_take_read_command(sinew_packer *p, sinew_take_models *models, sinew_error_code *outcome,
                                       sinew_error *err);

/* A command that was checked once, made again from its method's name, which may be NULL, and its parameters, which it
 * takes. `kept` has its caller, role, models and the like, and is left for the caller to free. */
sinew_command *sinew_command_remake(const char *name, cJSON *params, sinew_command *kept, sinew_error *err);
