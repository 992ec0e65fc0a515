#include "server/world/rig_uses.h"

#include <stdlib.h>

#include "protocol/memory.h"

void sinew_rig_uses_add(sinew_list *uses, const sinew_rig_use *use) {
    sinew_rig_use *held = sinew_alloc(1, sizeof *held);
    *held = sinew_rig_use_retain(use);
    sinew_list_add(uses, held);
}

void sinew_rig_uses_free(sinew_list *uses) {
    for (size_t i = 0; i < uses->count; i++) {
        sinew_rig_use_release(uses->items[i]);
        free(uses->items[i]);
    }
    sinew_list_free(uses);
}
