/* SMD text as people save it, made into what assimp reads rightly. */
#pragma once

#include "server/formats/glb.h"

bool sinew_smd_is_text(sinew_span text);

/* Fills the empty `tidy`, which the caller frees whatever the result. */
bool sinew_smd_tidy(sinew_span text, sinew_buffer *tidy, sinew_error *err);
