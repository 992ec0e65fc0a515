/* What the face does: keyed morph weights, and the turns of the head that go with them. */
#pragma once

#include "server/formats/glb_builder.h"

/* `head` is the node that has the morphs. */
void face_add_clips(sinew_glb_builder *file, int head);
