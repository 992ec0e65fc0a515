/* A pose's vertices, as JSON. */
#pragma once

#include "server/anim/skinning.h"
#include "server/world/selection.h"

enum {
    SINEW_MAX_POSED_VERTICES = 1000000 /* so that the text fits in what a client may leave unread */
};

/* Adds the member "vertices" to a JSON pose, with a comma before it. They are in the room if `space` is world, and
 * otherwise in model space. Writes nothing if it fails. */
bool sinew_vertices_write(const sinew_posed *posed, sinew_skinning method, sinew_space space, sinew_buffer *out,
                          sinew_error *err);
