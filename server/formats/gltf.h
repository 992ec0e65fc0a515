/* The glTF 2.0 reader. On failure `source` may be partly filled, and is the caller's to free. */
#pragma once

#include "server/anim/rig_source.h"
#include "server/formats/glb.h"
#include "server/formats/uri.h"

/* A .gltf file, as UTF-8. */
bool sinew_gltf_read_text(sinew_span text, sinew_origin *origin, sinew_rig_source *source, sinew_error *err);

/* A .glb file. */
bool sinew_gltf_read_binary(sinew_span file, sinew_origin *origin, sinew_rig_source *source, sinew_error *err);
