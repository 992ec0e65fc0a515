/* From a scene's JSON to the state of a room. */
#include "protocol/memory.h"
#include "server/api/ground_load.h"
#include "server/world/scene_build.h"
#include "server/world/state.h"
#include "server/world/timeline.h"
#include "server/world/work.h"

typedef struct builder {
    const sinew_json_file *file;
    sinew_scene *scene;
    sinew_room *room;
    sinew_error *err;
} builder;

static bool blame(const builder *b, const cJSON *place) {
    return sinew_json_blame(b->file, place, b->err);
}

static bool add_scenery(const builder *b, const sinew_scene_outline *outline) {
    sinew_scenery *scenery = &b->room->stage.scenery;
    if (outline->ground && !sinew_scene_build_ground(b->scene, outline->ground, b->err))
        return blame(b, b->file->root);
    sinew_scenery_set_terrain(scenery, b->scene->terrain);
    return sinew_scenery_set_colliders(scenery, outline->colliders, b->err) || blame(b, b->file->root);
}

static bool call_each(const sinew_scene_builder *b, const char *method, const cJSON *list) {
    bool made = true;
    for (const cJSON *item = list ? list->child : NULL; item && made; item = item->next)
        made = sinew_scene_call(b, method, cJSON_Duplicate(item, true), item);
    return made;
}

/* Each thing comes before any part, so that the order in the file does not matter. */
static bool fill_room(const builder *reader, const sinew_scene_outline *outline) {
    const sinew_scene_builder *b =
        &(sinew_scene_builder){reader->file, reader->room, sinew_scene_finder(reader->scene), reader->err};
    if (!sinew_scene_add_things(b, &sinew_scene_actor, outline->actors) ||
        !sinew_scene_add_things(b, &sinew_scene_target, outline->targets) ||
        !sinew_scene_add_parts(b, &sinew_scene_actor, outline->actors, false) ||
        !sinew_scene_add_parts(b, &sinew_scene_target, outline->targets, false))
        return false;
    sinew_timeline_seek(b->room, 0, 0);
    return sinew_scene_add_parts(b, &sinew_scene_actor, outline->actors, true) &&
           call_each(b, "actor.spawn", outline->spawn) && call_each(b, "room.schedule", outline->calls);
}

/* A call that will fail is better heard of now than when its time comes. */
static bool rehearse(const builder *b, const cJSON *calls) {
    for (const sinew_cue *cue = NULL; (cue = sinew_script_due(&b->room->stage.script, INFINITY));) {
        if (!sinew_script_make_next(b->room, b->err))
            return blame(b, sinew_json_get(cJSON_GetArrayItem(calls, (int)cue->ordinal), "params"));
    }
    return true;
}

static bool read_outline(const builder *b, sinew_scene_outline *outline) {
    const cJSON *root = b->file->root;
    const cJSON *version = sinew_json_get(root, "version");
    if (cJSON_IsNumber(version) && version->valuedouble > SINEW_SCENE_VERSION) {
        sinew_error_set(b->err, SINEW_ERROR_BAD_FILE, "it has format version %g, and this server reads version %d",
                        version->valuedouble, SINEW_SCENE_VERSION);
        return blame(b, version);
    }
    if (!sinew_params_read(sinew_scene_params, NULL, root, outline, b->err))
        return blame(b, root);
    sinew_scene *scene = b->scene;
    if (sinew_params_has(root, "rate"))
        scene->rate = outline->rate;
    if (sinew_params_has(root, "clock"))
        scene->manual = outline->clock == SINEW_CLOCK_MANUAL;
    scene->description = outline->description ? sinew_copy_text(outline->description) : NULL;
    scene->time = outline->time;
    scene->paused = outline->paused;
    scene->rests = outline->rests;
    return true;
}

bool sinew_scene_read_json(sinew_scene *scene, const sinew_json_file *file, sinew_error *err) {
    builder b = {file, scene, NULL, err};
    sinew_scene_outline outline = {0};
    if (!read_outline(&b, &outline))
        return false;
    for (const cJSON *rig = outline.rigs ? outline.rigs->child : NULL; rig; rig = rig->next) {
        if (!sinew_scene_add_rig(scene, rig, err))
            return blame(&b, rig);
    }
    b.room = sinew_room_new(SINEW_MAIN_ROOM, scene->rate, true);
    b.room->stage.loop = outline.loop;
    b.room->stage.paused = outline.paused;
    if (add_scenery(&b, &outline) && fill_room(&b, &outline) &&
        (sinew_work_check_seek(b.room, scene->time, 0, err) || blame(&b, file->root)))
        scene->state = sinew_state_save_unposed(b.room);
    bool read = scene->state && rehearse(&b, outline.calls);
    sinew_room_free(b.room);
    return read;
}
