/* What the face does: keyed morph weights, and the turns of the head that go with them. */
#pragma once

#include "tools/mannequin/glb.h"

/* `head` is the node that has the morphs. */
void face_add_clips(glb *file, int head);
