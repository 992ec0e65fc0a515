/* Lists of sinew_rig_use, in which each is owned and holds its rig. */
#pragma once

#include "server/base/list.h"
#include "server/world/rig_use.h"

void sinew_rig_uses_add(sinew_list *uses, const sinew_rig_use *use);
void sinew_rig_uses_free(sinew_list *uses);
