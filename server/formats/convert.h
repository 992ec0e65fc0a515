/* FBX, COLLADA and SMD, which assimp turns into a GLB in a process of its own. */
#pragma once

#include "server/anim/rig_source.h"
#include "server/formats/convert_process.h"
#include "server/formats/uri.h"

#define SINEW_FBX_MAGIC "Kaydara FBX Binary"

/* In the GLB, the name of a clip that the file gives none worth keeping. */
#define SINEW_NAMELESS_CLIP "motion"

/* Told by the content of a binary file, or of text as UTF-8. */
sinew_convert_format sinew_convert_format_of(sinew_span file);

/* Reads a file that has such a format. On failure `source` may be partly filled, and is the caller's to free. */
bool sinew_convert_read(sinew_span file, sinew_origin *origin, sinew_rig_source *source, sinew_error *err);
