#include "server/world/script.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/actor.h"
#include "server/world/steering.h"
#include "server/world/target.h"

#define FIELD(name) SINEW_FIELD(sinew_cue_args, name)
const sinew_param sinew_cue_params[] = {
    {FIELD(time), SINEW_NUMBER, SINEW_REQUIRED, "When, on the room's timeline.", "s", .max = 1e9},
    {FIELD(method), SINEW_NAME, SINEW_REQUIRED, "A method that changes actors or a target."},
    {FIELD(params), SINEW_JSON, SINEW_REQUIRED, "Its parameters, without `room`."},
    {0},
};
#undef FIELD

bool sinew_method_can_be_timed(const sinew_room_method *method) {
    const sinew_method *spec = &method->spec;
    bool names_a_thing = sinew_params_find(spec->params, "actor") || sinew_params_find(spec->params, "target");
    return (names_a_thing || method->for_crowd) && spec->effect != SINEW_EFFECT_READ && !method->internal &&
           !method->for_connection;
}

sinew_command *sinew_cue_command(const sinew_cue_args *args, const sinew_rig_finder *finder, sinew_error *err) {
    const sinew_room_method *method = sinew_room_method_find(args->method);
    if (!method || !sinew_method_can_be_timed(method)) {
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS,
                        "parameter \"method\": \"%s\" is no method that changes an actor or a target", args->method);
        return NULL;
    }
    sinew_command *command = sinew_command_for_scene(method, cJSON_Duplicate(args->params, true), finder, err);
    if (command && command->rigs.count > 1) {
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS,
                        "a timed call can name only one rig, so no layer can have \"from\"");
        sinew_command_free(command);
        command = NULL;
    }
    if (!command)
        sinew_error_prefix(err, "%s", args->method);
    return command;
}

/* Puts it after all that are no later, but not before `first`, from which they are in order. */
static void insert_by_time(sinew_list *cues, size_t first, sinew_cue *cue) {
    size_t at = cues->count;
    while (first < at) {
        size_t middle = first + (at - first) / 2;
        if (((const sinew_cue *)cues->items[middle])->time > cue->time)
            at = middle;
        else
            first = middle + 1;
    }
    sinew_list_insert(cues, at, cue);
}

size_t sinew_cue_spawns(const sinew_cue_args *args) {
    if (strcmp(args->method, "actor.spawn") != 0)
        return 0;
    const cJSON *count = sinew_json_get(args->params, "count");
    return (size_t)(cJSON_IsNumber(count) ? count->valueint
                                          : cJSON_GetArraySize(sinew_json_get(args->params, "places")));
}

sinew_cue *sinew_script_add(sinew_script *script, const sinew_cue_args *args, const sinew_rig_use *rig) {
    sinew_cue *cue = sinew_alloc(1, sizeof *cue);
    *cue = (sinew_cue){args->time, sinew_room_method_find(args->method), cJSON_Duplicate(args->params, true),
                       .ordinal = script->cues.count};
    if (rig)
        cue->rig = sinew_rig_use_retain(rig);
    insert_by_time(&script->cues, script->made, cue);
    script->spawns += sinew_cue_spawns(args);
    return cue;
}

void sinew_script_free(sinew_script *script) {
    for (size_t i = 0; i < script->cues.count; i++) {
        sinew_cue *cue = script->cues.items[i];
        cJSON_Delete(cue->params);
        sinew_rig_use_release(&cue->rig);
        free(cue);
    }
    sinew_list_free(&script->cues);
    sinew_undo_free(&script->undo);
    script->made = script->spawns = 0;
}

const sinew_cue *sinew_script_due(const sinew_script *script, double time) {
    const sinew_cue *next = script->made < script->cues.count ? script->cues.items[script->made] : NULL;
    return next && next->time <= time + SINEW_TIME_SLACK ? next : NULL;
}

static bool make(sinew_room *room, sinew_cue *cue, sinew_error *err) {
    sinew_rig_finder finder = sinew_rig_finder_of(&cue->rig);
    sinew_command *command = sinew_command_for_scene(cue->method, cJSON_Duplicate(cue->params, true), &finder, err);
    if (!command)
        return false;
    bool made = sinew_undo_apply(room, command, err);
    sinew_command_free(command);
    return made;
}

/* A seek leaves a target that was set by hand where it is. */
static bool is_spared(const sinew_room *room, const sinew_cue *cue) {
    const sinew_target *target = sinew_target_named_by(&room->stage, cue->method, cue->params);
    return room->seeking && target && target->by_hand;
}

bool sinew_script_make_next(sinew_room *room, sinew_error *err) {
    sinew_stage *stage = &room->stage;
    sinew_cue *cue = stage->script.cues.items[stage->script.made++];
    if (is_spared(room, cue))
        return true;
    sinew_playhead now = stage->playhead;
    stage->playhead = sinew_playhead_at(cue->time, room->rate);
    bool made = make(room, cue, err);
    stage->playhead = now;
    return made;
}

void sinew_script_rewind(sinew_room *room) {
    sinew_script *script = &room->stage.script;
    sinew_undo_take_back(room);
    sinew_steering_rewind(room);
    script->made = 0;
    /* A seek or a new round of a loop changes what every actor remembers, and tells no watcher. */
    for (size_t i = 0; i < room->stage.actors.count; i++)
        ((sinew_actor *)room->stage.actors.items[i])->news.stored = false;

    /* One that was scheduled late was made out of turn. This sorts them in place. */
    size_t count = script->cues.count;
    for (script->cues.count = 0; script->cues.count < count;)
        insert_by_time(&script->cues, 0, script->cues.items[script->cues.count]);
}

cJSON *sinew_cue_describe(const sinew_cue *cue) {
    cJSON *json = cJSON_CreateObject();
    sinew_params_write(sinew_cue_params, &(sinew_cue_args){cue->time, cue->method->spec.name, cue->params}, json);
    return json;
}

cJSON *sinew_script_describe(const sinew_script *script) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < script->cues.count; i++)
        cJSON_AddItemToArray(list, sinew_cue_describe(script->cues.items[i]));
    return list;
}

cJSON *sinew_cue_rig_name(const cJSON *params) {
    return sinew_json_get(params, sinew_params_has(params, "rig") ? "rig" : "from");
}
