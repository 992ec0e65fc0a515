/* One thread's working memory for one actor at a time. A zeroed one is ready to be reserved. */
#pragma once

#include "server/anim/editor.h"
#include "server/world/tick_times.h"

typedef struct sinew_scratch {
    sinew_editor editor;
    sinew_group *pose; /* room for SINEW_LAYER_SPARES poses */
    sinew_group *unsolved;
    sinew_affine *matrices;
    sinew_stopwatch *stopwatch; /* the room's, on its own thread; NULL on any other */
} sinew_scratch;

/* Each makes it large enough: for `rig`, or for all that `other` is. */
void sinew_scratch_reserve(sinew_scratch *scratch, const sinew_rig *rig);
void sinew_scratch_match(sinew_scratch *scratch, const sinew_scratch *other);

void sinew_scratch_free(sinew_scratch *scratch);
