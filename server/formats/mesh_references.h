/* The kinds of file that a robot's meshes are made of, and the other files that one names. No mesh is parsed here:
 * that is left to whoever draws it. */
#pragma once

#include "protocol/buffer.h"
#include "server/base/arena.h"

typedef struct sinew_mesh_kind {
    const char *extension; /* in lower case, without the dot */
    const char *content_type;
    bool is_mesh; /* and not a library of materials or an image */
} sinew_mesh_kind;

/* By the end of its name, in any case. NULL for a file that is never read or served. */
const sinew_mesh_kind *sinew_mesh_kind_of(const char *path);

/* The kind of mesh that the bytes are, whatever they are called; NULL if they do not show it. */
const sinew_mesh_kind *sinew_mesh_kind_in(const sinew_buffer *bytes);

/* Adds to `paths` the libraries that an OBJ names, or the images that an MTL or a DAE does, up to `most` of them. They
 * are relative, with forward slashes, and `arena` owns them. */
void sinew_mesh_references(const sinew_mesh_kind *kind, const sinew_buffer *bytes, size_t most, sinew_arena *arena,
                           sinew_list *paths);
