/* Makes the actors and targets of a scene, by the calls that they stand for. An error says where in the file it is. */
#pragma once

#include "server/base/json_place.h"
#include "server/world/scene_format.h"

typedef struct sinew_scene_builder {
    const sinew_json_file *file;
    sinew_room *room;
    sinew_rig_finder finder;
    sinew_error *err;
} sinew_scene_builder;

/* Takes `params`, which stand at `place` in the file. */
bool sinew_scene_call(const sinew_scene_builder *b, const char *method, cJSON *params, const cJSON *place);

/* `things` is an array, or NULL. The first adds them without their parts. The second adds those parts that come before
 * the room is posed, or those that come after. */
bool sinew_scene_add_things(const sinew_scene_builder *b, const sinew_scene_kind *kind, const cJSON *things);
bool sinew_scene_add_parts(const sinew_scene_builder *b, const sinew_scene_kind *kind, const cJSON *things,
                           bool after_posing);
