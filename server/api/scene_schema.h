/* The JSON Schema of a scene file, made from the tables that read one. */
#pragma once

#include "protocol/buffer.h"

/* Draft 7, which editors know best. */
void sinew_scene_schema_write(sinew_buffer *out);
