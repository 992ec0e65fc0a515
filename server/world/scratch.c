#include "server/world/scratch.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/anim/layers.h"

static void reserve_lanes(sinew_scratch *scratch, int lanes) {
    if (lanes <= scratch->editor.capacity)
        return;
    size_t groups = (size_t)lanes / SINEW_LANES;
    sinew_scratch_free(scratch);
    sinew_editor_reserve(&scratch->editor, lanes);
    scratch->pose = sinew_alloc_aligned(groups * SINEW_LAYER_SPARES, sizeof *scratch->pose);
    scratch->unsolved = sinew_alloc_aligned(groups, sizeof *scratch->unsolved);
    scratch->matrices = sinew_alloc_aligned((size_t)lanes, sizeof *scratch->matrices);
}

void sinew_scratch_reserve(sinew_scratch *scratch, const sinew_rig *rig) {
    reserve_lanes(scratch, rig->group_count * SINEW_LANES); /* morphs have lanes too */
}

void sinew_scratch_match(sinew_scratch *scratch, const sinew_scratch *other) {
    reserve_lanes(scratch, other->editor.capacity);
}

void sinew_scratch_free(sinew_scratch *scratch) {
    sinew_editor_free(&scratch->editor);
    free(scratch->pose);
    free(scratch->unsolved);
    free(scratch->matrices);
    *scratch = (sinew_scratch){.stopwatch = scratch->stopwatch};
}
