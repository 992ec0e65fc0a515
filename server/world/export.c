#include "server/world/export.h"

#include <stdio.h>
#include <string.h>

#include "server/world/describe.h"
#include "server/world/drive_state.h"
#include "server/world/layer.h"
#include "server/world/lenders.h"
#include "server/world/scene_format.h"
#include "server/world/state.h"
#include "server/world/steering.h"

/* Takes `json`, and gives it as the method's parameters, tidied. */
static cJSON *as_params(const char *method, cJSON *json) {
    cJSON *tidy = sinew_params_tidy(sinew_room_method_find(method)->spec.params, json);
    cJSON_Delete(json);
    return tidy;
}

/* Takes `value`, which may be NULL. */
static void add_unless_empty(cJSON *object, const char *key, cJSON *value) {
    if (value && value->child)
        cJSON_AddItemToObject(object, key, value);
    else
        cJSON_Delete(value);
}

/* Moves the members of `more`, and frees it. */
static void add_members(cJSON *object, cJSON *more) {
    while (more->child) {
        cJSON *member = cJSON_DetachItemViaPointer(more, more->child);
        cJSON_AddItemToArray(object, member); /* it keeps its key */
    }
    cJSON_Delete(more);
}

static void drop(cJSON *object, const char *key) {
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
}

static bool is_zero(const double vector[3]) {
    return vector[0] == 0 && vector[1] == 0 && vector[2] == 0;
}

static cJSON *export_rig(const char *name, const sinew_rig_use *use) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "rig", name);
    if (use->origin)
        add_members(json, cJSON_Parse(use->origin->bytes.data));
    if (use->units != 1)
        cJSON_AddNumberToObject(json, "units", use->units);
    return json;
}

typedef struct rig_list {
    cJSON *json;
    sinew_map by_name; /* to a sinew_rig_use in the arena, which holds nothing */
    sinew_arena arena;
} rig_list;

/* Lists the rig that `given` names, if it is new. One name can have stood for several rigs; later ones get a suffix. */
static void list_rig(rig_list *rigs, cJSON *given, const sinew_rig_use *use) {
    char name[SINEW_MAX_NAME + 1];
    snprintf(name, sizeof name, "%s", given->valuestring);
    const sinew_rig_use *listed = sinew_map_get(&rigs->by_name, name);
    for (int suffix = 2; listed && (listed->rig != use->rig || listed->units != use->units); suffix++) {
        bool has_room = strlen(given->valuestring) < 240;
        snprintf(name, sizeof name, "%.240s_%d", has_room ? given->valuestring : "rig", suffix);
        listed = sinew_map_get(&rigs->by_name, name);
    }
    cJSON_SetValuestring(given, name);
    if (listed)
        return;
    cJSON *json = export_rig(name, use);
    cJSON_AddItemToArray(rigs->json, json);
    sinew_rig_use *kept = sinew_arena_alloc(&rigs->arena, 1, sizeof *kept);
    *kept = *use;
    sinew_map_put(&rigs->by_name, json->child->valuestring, kept);
}

/* `previous` is the one that runs before it, or NULL. */
static cJSON *export_solver(const sinew_solver *solver, const sinew_solver *previous) {
    cJSON *json = as_params("solver.add", sinew_solver_describe(solver));
    if (previous && previous->type->lateness > solver->type->lateness)
        cJSON_AddStringToObject(json, "after", sinew_solver_name(previous));
    add_members(json, sinew_solver_settings(solver));
    return json;
}

static cJSON *export_layers(const sinew_layers *layers, double time, rig_list *rigs) {
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < layers->count; i++) {
        cJSON *play = sinew_layer_export(&layers->items[i], time);
        if (!play)
            continue;
        const sinew_lender *lender = sinew_layer_current(&layers->items[i], time).play->motion->loan.lender;
        if (lender)
            list_rig(rigs, sinew_json_get(play, "from"), sinew_lender_use(lender));
        cJSON_AddItemToArray(list, play);
    }
    return list;
}

static cJSON *export_actor(const sinew_room *room, const sinew_actor *actor, rig_list *rigs) {
    cJSON *json = as_params("actor.add", sinew_actor_describe(room, actor));
    list_rig(rigs, sinew_json_get(json, "rig"), &actor->source);
    if (actor->placement.scale == actor->source.units)
        drop(json, "scale");
    if (sinew_rig_has_solvers(actor->pose.rig))
        cJSON_AddFalseToObject(json, "rig_solvers"); /* those that it still has are listed */
    if (actor->attachment.frame.actor) {
        drop(json, "position");
        drop(json, "rotation");
        cJSON_AddItemToObject(json, "attach", as_params("actor.attach", sinew_attachment_describe(actor)));
    } else if (!is_zero(actor->velocity)) {
        cJSON_AddItemToObject(json, "velocity", cJSON_CreateDoubleArray(actor->velocity, 3));
    }
    if (actor->steering)
        cJSON_AddItemToObject(json, "steer", sinew_steering_export(actor));
    cJSON *solvers = cJSON_CreateArray();
    for (size_t i = 0; i < actor->solvers.count; i++)
        cJSON_AddItemToArray(solvers,
                             export_solver(actor->solvers.items[i], i > 0 ? actor->solvers.items[i - 1] : NULL));
    add_unless_empty(json, "layers", export_layers(&actor->layers, sinew_room_time(room), rigs));
    add_unless_empty(json, "bones", sinew_holds_describe(actor));
    add_unless_empty(json, "joints", actor->drive ? sinew_drive_export(actor->drive) : NULL);
    add_unless_empty(json, "morphs", sinew_morphs_describe(&actor->morphs, actor->pose.rig));
    add_unless_empty(json, "solvers", solvers);
    return json;
}

static cJSON *export_target(const sinew_room *room, const sinew_target *target) {
    cJSON *json = as_params("target.add", sinew_target_describe(room, target));
    const sinew_tween *first = target->tweens.count > 0 ? target->tweens.items[0] : NULL;
    if (first || is_zero(target->place.position))
        drop(json, "position");
    if (first && first->turns)
        drop(json, "rotation");

    cJSON *tweens = sinew_tweens_describe(&target->tweens);
    if (first && first->start == 0)
        drop(tweens->child, "start");
    if (target->tweens.count == 1)
        cJSON_AddItemToObject(json, "tween", cJSON_DetachItemFromArray(tweens, 0));
    add_unless_empty(json, "tween", tweens);
    return json;
}

/* In a call that changes something, a null or a default can be the change. So only true defaults are dropped. */
static void add_in_order(cJSON *object, const sinew_param *table, const cJSON *params, bool keep_defaults) {
    cJSON *tidy = sinew_params_tidy(table, params);
    for (const sinew_param *row = table; row->key; row++) {
        cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(tidy, row->key);
        if (!value && (keep_defaults || row->presence == SINEW_OPTIONAL))
            value = cJSON_Duplicate(sinew_json_get(params, row->key), true);
        if (value)
            cJSON_AddItemToObject(object, row->key, value);
    }
    cJSON_Delete(tidy);
}

/* The call has just been made, so the solver that it names is there. */
static cJSON *export_call_params(const sinew_room *copy, const sinew_cue *cue) {
    const sinew_method *method = &cue->method->spec;
    cJSON *params = cJSON_CreateObject();
    add_in_order(params, method->params, cue->params, cue->method->amends && !method->takes_solver_params);
    if (method->takes_solver_params) {
        const sinew_actor *actor =
            sinew_map_get(&copy->stage.actor_names, sinew_json_get(params, "actor")->valuestring);
        int index = sinew_solver_index(actor, sinew_json_get(params, "solver")->valuestring);
        const sinew_solver *solver = actor->solvers.items[index];
        add_in_order(params, solver->type->params, cue->params, cue->method->amends);
    }
    return params;
}

static const sinew_rig_use *find_listed(void *rigs, const char *name, sinew_error *err) {
    (void)err; /* every name in the file is listed */
    return sinew_map_get(&((const rig_list *)rigs)->by_name, name);
}

/* Gives the copy the layers that the file will give, which have no history. */
static void play_as_exported(sinew_room *copy, const cJSON *actors, rig_list *rigs) {
    sinew_lenders_note(&copy->stage); /* the list holds none of them */
    copy->stage.playhead = (sinew_playhead){0};
    const cJSON *json = actors->child;
    for (size_t i = 0; i < copy->stage.actors.count; i++, json = json->next) {
        sinew_actor *actor = copy->stage.actors.items[i];
        sinew_layers_free(&actor->layers);
        const cJSON *layers = sinew_json_get(json, "layers");
        for (const cJSON *layer = layers ? layers->child : NULL; layer; layer = layer->next) {
            cJSON *params = cJSON_Duplicate(layer, true);
            cJSON_AddStringToObject(params, "actor", actor->name);
            sinew_error played_before;
            sinew_command_run_for_scene(copy, "actor.play", params, &(sinew_rig_finder){find_listed, rigs},
                                        &played_before);
        }
    }
}

/* Makes the calls, to find those that work. */
static cJSON *export_calls(sinew_room *copy, rig_list *rigs) {
    cJSON *list = cJSON_CreateArray();
    for (const sinew_cue *cue = NULL; (cue = sinew_script_due(&copy->stage.script, INFINITY));) {
        sinew_error left_out;
        if (!sinew_script_make_next(copy, &left_out))
            continue;
        cJSON *json = sinew_cue_describe(cue);
        cJSON_ReplaceItemInObjectCaseSensitive(json, "params", export_call_params(copy, cue));
        if (cue->rig.rig)
            list_rig(rigs, sinew_cue_rig_name(sinew_json_get(json, "params")), &cue->rig);
        cJSON_AddItemToArray(list, json);
    }
    return list;
}

/* The ground can name rigs too. */
static void export_rigs_and_scenery(const sinew_scenery *scenery, rig_list *rigs, cJSON *scene) {
    const sinew_terrain *terrain = scenery->terrain;
    cJSON *ground = terrain ? cJSON_Duplicate(terrain->json, true) : NULL;
    for (int i = 0; terrain && i < terrain->shape_count; i++) {
        cJSON *shape = sinew_terrain_shape(ground, i);
        if (sinew_params_has(shape, "rig"))
            list_rig(rigs, sinew_json_get(shape, "rig"), &terrain->models[i]);
    }
    add_unless_empty(scene, "rigs", rigs->json);
    add_unless_empty(scene, "ground", ground);
    add_unless_empty(scene, "colliders", cJSON_Duplicate(scenery->colliders_given, true));
}

/* A playing room's time would make every export differ. */
static cJSON *export_outline(const sinew_room *room) {
    cJSON *settings = sinew_room_describe_settings(room);
    cJSON_AddNumberToObject(settings, "version", SINEW_SCENE_VERSION);
    if (!room->manual && !room->stage.paused)
        drop(settings, "time");
    if (!room->rests)
        drop(settings, "rests");
    cJSON *scene = sinew_params_tidy(sinew_scene_params, settings);
    cJSON_Delete(settings);
    return scene;
}

/* The room with none of its calls made, and nothing owned or claimed. */
static sinew_room *rewound_copy(const sinew_room *room, sinew_error *err) {
    sinew_room *copy = sinew_state_copy_room(room, err);
    if (copy)
        sinew_script_rewind(copy);
    return copy;
}

cJSON *sinew_room_export(const sinew_room *room, sinew_error *err) {
    bool has_calls = room->stage.script.cues.count > 0;
    sinew_room *copy = has_calls ? rewound_copy(room, err) : NULL;
    if (has_calls && !copy)
        return NULL;
    const sinew_room *start = copy ? copy : room;
    rig_list rigs = {cJSON_CreateArray()};
    cJSON *actors = cJSON_CreateArray();
    for (size_t i = 0; i < start->stage.actors.count; i++)
        cJSON_AddItemToArray(actors, export_actor(start, start->stage.actors.items[i], &rigs));
    cJSON *targets = cJSON_CreateArray();
    for (size_t i = 0; i < start->stage.targets.count; i++)
        cJSON_AddItemToArray(targets, export_target(start, start->stage.targets.items[i]));
    if (copy)
        play_as_exported(copy, actors, &rigs);
    cJSON *calls = copy ? export_calls(copy, &rigs) : NULL;

    cJSON *scene = export_outline(room);
    export_rigs_and_scenery(&room->stage.scenery, &rigs, scene);
    add_unless_empty(scene, "actors", actors);
    add_unless_empty(scene, "targets", targets);
    add_unless_empty(scene, "calls", calls);
    sinew_map_free(&rigs.by_name);
    sinew_arena_free(&rigs.arena);
    if (copy)
        sinew_room_free(copy);
    return scene;
}
