/* Reads a skeleton and its motion from BVH. docs/bvh.md says how each part of the format is taken. */
#pragma once

#include "protocol/buffer.h"
#include "server/anim/rig_source.h"

/* Whether the first word of `text`, which has no byte-order mark, is that of a BVH file. */
bool sinew_bvh_is_text(const sinew_buffer *text);

/* The clip is named after `file_name`, which may be a path, or NULL. The caller frees `source` whatever the result. */
bool sinew_bvh_read(const sinew_buffer *text, const char *file_name, sinew_rig_source *source, sinew_error *err);

/* For a clip with no name of its own: the file's, with no folder and no extension. `path` may be NULL. */
const char *sinew_clip_name_of_file(const char *path, sinew_arena *arena);
