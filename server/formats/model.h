/* Reads a model of any known format, told by its content. It blocks, and may run on any thread. On failure `source` is
 * left empty, and the message gives the cause but not the model's own name, which the caller knows better. */
#pragma once

#include "server/anim/rig_source.h"
#include "server/formats/assets.h"

/* `path` itself is trusted. The files that it refers to must lie under its own folder or in `assets`. */
bool sinew_model_read_file(const char *path, const sinew_assets *assets, sinew_rig_source *source, sinew_error *err);

/* A model in memory, which may refer to no other file. */
bool sinew_model_read_bytes(const void *bytes, size_t size, sinew_rig_source *source, sinew_error *err);

/* The same for one that came under a file's name, after which a BVH's clip is called. That file is not looked for. */
bool sinew_model_read_named_bytes(const void *bytes, size_t size, const char *name, sinew_rig_source *source,
                                  sinew_error *err);

/* Reads the `content` of a rig's makings, which is never for the converter. `clip_name` is theirs too. */
bool sinew_model_read_kept(const sinew_buffer *content, const char *clip_name, sinew_rig_source *source,
                           sinew_error *err);
