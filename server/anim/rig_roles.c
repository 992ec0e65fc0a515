#include "server/anim/rig_roles.h"

bool sinew_roles_assign(const sinew_rig_source *source, const int *index_of, sinew_rig *rig, sinew_error *err) {
    (void)source;
    (void)index_of;
    (void)err;
    rig->humanoid = true;
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        rig->roles[part] = sinew_rig_find_bone(rig, sinew_body_part_names[part]);
        rig->humanoid = rig->humanoid && (rig->roles[part] >= 0 || !sinew_body_part_is_required(part));
    }
    return true;
}
