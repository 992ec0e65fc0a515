/* Reads a robot from URDF. docs/urdf.md says how each part of the format is taken. */
#pragma once

#include "server/anim/rig_source.h"
#include "server/formats/uri.h"

/* `text` has no byte-order mark. The caller frees `source` whatever the result. */
bool sinew_urdf_read(const sinew_buffer *text, sinew_origin *origin, sinew_rig_source *source, sinew_error *err);
