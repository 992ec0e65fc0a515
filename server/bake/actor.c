#include "server/bake/actor.h"

#include <string.h>

#include "server/world/drive.h"

enum {
    MOST_LISTED = 20
};

const sinew_actor *sinew_bake_find_actor(const sinew_stage *stage, const char *name) {
    if (!name && stage->actors.count == 1)
        name = ((const sinew_actor *)stage->actors.items[0])->name;
    return name ? sinew_map_get(&stage->actor_names, name) : NULL;
}

bool sinew_bake_fail_to_choose(const sinew_stage *stage, const char *name, double time, sinew_error *err) {
    const sinew_list *actors = &stage->actors;
    if (actors->count == 0)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "the scene has no actor at %g s", time);
    sinew_buffer names = {0};
    for (size_t i = 0; i < actors->count && i < MOST_LISTED; i++)
        sinew_buffer_printf(&names, "%s\"%s\"", i > 0 ? ", " : "", ((const sinew_actor *)actors->items[i])->name);
    if (actors->count > MOST_LISTED)
        sinew_buffer_printf(&names, " and %zu more", actors->count - MOST_LISTED);
    if (name)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no actor is called \"%s\" at %g s; the scene has %s", name, time,
                        names.data);
    else
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "choose an actor with --actor; the scene has %s", names.data);
    sinew_buffer_free(&names);
    return false;
}

void sinew_bake_capture(const sinew_reel *ends, const sinew_actor *actor) {
    const sinew_rig *rig = ends->rig;
    sinew_reel_blend(ends, 0, ends, 1);
    memcpy(sinew_reel_pose(ends, 1).groups, actor->pose.groups, (size_t)rig->group_count * sizeof(sinew_group));
    ends->placements[1] = actor->shown;
    if (actor->drive)
        memcpy(sinew_reel_joints(ends, 1), actor->drive->values, (size_t)rig->robot->joint_count * sizeof(double));
}
