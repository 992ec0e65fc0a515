/* From a scene's JSON to the state of a room. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/ground_load.h"
#include "server/world/scene_format.h"
#include "server/world/state.h"
#include "server/world/timeline.h"

typedef struct builder {
    const sinew_json_file *file;
    sinew_scene *scene;
    sinew_room *room;
    sinew_error *err;
} builder;

static bool blame(const builder *b, const cJSON *place) {
    return sinew_json_blame(b->file, place, b->err);
}

/* Takes `params`, which stand at `place` in the file. */
static bool call(const builder *b, const char *name, cJSON *params, const cJSON *place) {
    sinew_rig_finder finder = sinew_scene_finder(b->scene);
    return sinew_command_run_for_scene(b->room, name, params, &finder, b->err) || blame(b, place);
}

static bool add_thing(const builder *b, const sinew_scene_kind *kind, const cJSON *thing) {
    sinew_param parts[SINEW_MAX_SCENE_PARTS + 1] = {0};
    for (int i = 0; kind->parts[i].key; i++)
        parts[i] = (sinew_param){kind->parts[i].key, .type = SINEW_JSON, .presence = SINEW_OPTIONAL};
    const sinew_param *own = sinew_room_method_find(kind->method)->spec.params;
    if (!sinew_params_read(own, parts, thing, NULL, b->err) || !sinew_params_read(parts, own, thing, NULL, b->err))
        return blame(b, thing);
    cJSON *params = cJSON_Duplicate(thing, true);
    for (const sinew_param *part = parts; part->key; part++)
        cJSON_DeleteItemFromObjectCaseSensitive(params, part->key);
    return call(b, kind->method, params, thing);
}

/* `name` is the member of the thing that names it. */
static bool call_on(const builder *b, const cJSON *name, const sinew_scene_part *part, const cJSON *given) {
    if (!cJSON_IsObject(given)) {
        sinew_error_set(b->err, SINEW_ERROR_BAD_PARAMS, "must be an object, with the parameters of %s", part->method);
        return blame(b, given);
    }
    if (sinew_json_get(given, name->string)) {
        sinew_error_set(b->err, SINEW_ERROR_BAD_PARAMS, "parameter \"%s\" is not given here, as it is \"%s\"",
                        name->string, name->valuestring);
        return blame(b, given);
    }
    cJSON *params = cJSON_Duplicate(given, true);
    cJSON_AddStringToObject(params, name->string, name->valuestring);
    return call(b, part->method, params, given);
}

static bool add_part(const builder *b, const cJSON *thing, const cJSON *name, const sinew_scene_part *part) {
    const cJSON *given = sinew_json_get(thing, part->key);
    if (part->shape == SINEW_PART_VALUE) {
        cJSON *params = cJSON_CreateObject();
        cJSON_AddStringToObject(params, name->string, name->valuestring);
        cJSON_AddItemToObject(params, part->key, cJSON_Duplicate(given, true));
        return call(b, part->method, params, thing);
    }
    if (part->shape == SINEW_PART_CALLS && !cJSON_IsArray(given)) {
        sinew_error_set(b->err, SINEW_ERROR_BAD_PARAMS, "must be an array, with an object for each %s", part->method);
        return blame(b, given);
    }
    if (part->shape == SINEW_PART_CALL || !cJSON_IsArray(given))
        return call_on(b, name, part, given);
    for (const cJSON *item = given->child; item; item = item->next) {
        if (!call_on(b, name, part, item))
            return false;
        if (part->check_item && !part->check_item(given, item, b->err))
            return blame(b, item);
    }
    return true;
}

static const cJSON *first_of(const cJSON *list) {
    return list ? list->child : NULL;
}

static bool add_things(const builder *b, const sinew_scene_kind *kind, const cJSON *things) {
    bool added = true;
    for (const cJSON *thing = first_of(things); thing && added; thing = thing->next)
        added = add_thing(b, kind, thing);
    return added;
}

static bool add_parts(const builder *b, const sinew_scene_kind *kind, const cJSON *things, bool after_posing) {
    for (const sinew_scene_part *part = kind->parts; part->key; part++) {
        for (const cJSON *thing = first_of(things); thing && part->after_posing == after_posing; thing = thing->next) {
            if (sinew_params_has(thing, part->key) && !add_part(b, thing, sinew_json_get(thing, kind->name_key), part))
                return false;
        }
    }
    return true;
}

static bool add_scenery(const builder *b, const sinew_scene_outline *outline) {
    sinew_scenery *scenery = &b->room->stage.scenery;
    if (outline->ground && !sinew_scene_build_ground(b->scene, outline->ground, b->err))
        return blame(b, b->file->root);
    sinew_scenery_set_terrain(scenery, b->scene->terrain);
    return sinew_scenery_set_colliders(scenery, outline->colliders, b->err) || blame(b, b->file->root);
}

/* Each thing comes before any part, so that the order in the file does not matter. */
static bool fill_room(const builder *b, const sinew_scene_outline *outline) {
    if (!add_things(b, &sinew_scene_actor, outline->actors) || !add_things(b, &sinew_scene_target, outline->targets) ||
        !add_parts(b, &sinew_scene_actor, outline->actors, false) ||
        !add_parts(b, &sinew_scene_target, outline->targets, false))
        return false;
    sinew_timeline_seek(b->room, 0, 0);
    bool filled = add_parts(b, &sinew_scene_actor, outline->actors, true);
    for (const cJSON *item = first_of(outline->calls); item && filled; item = item->next)
        filled = call(b, "room.schedule", cJSON_Duplicate(item, true), item);
    return filled;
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
    return true;
}

bool sinew_scene_read_json(sinew_scene *scene, const sinew_json_file *file, sinew_error *err) {
    builder b = {file, scene, NULL, err};
    sinew_scene_outline outline = {0};
    if (!read_outline(&b, &outline))
        return false;
    for (const cJSON *rig = first_of(outline.rigs); rig; rig = rig->next) {
        if (!sinew_scene_add_rig(scene, rig, err))
            return blame(&b, rig);
    }
    b.room = sinew_room_new(SINEW_MAIN_ROOM, scene->rate, true);
    b.room->stage.loop = outline.loop;
    b.room->stage.paused = outline.paused;
    if (add_scenery(&b, &outline) && fill_room(&b, &outline))
        scene->state = sinew_state_save_brief(b.room);
    bool read = scene->state && rehearse(&b, outline.calls);
    sinew_room_free(b.room);
    return read;
}
