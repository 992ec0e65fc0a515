#include "server/world/describe.h"

#include <stdio.h>

#include "server/world/condition.h"
#include "server/world/layer.h"
#include "server/world/people.h"
#include "server/world/steering.h"

cJSON *sinew_index_or_null(int index) {
    return index >= 0 ? cJSON_CreateNumber(index) : cJSON_CreateNull();
}

cJSON *sinew_text_or_null(const char *text) {
    return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

cJSON *sinew_client_or_null(uint64_t client) {
    return client != 0 ? cJSON_CreateNumber((double)client) : cJSON_CreateNull();
}

sinew_url_path sinew_rig_path(const sinew_rig *rig) {
    sinew_url_path path;
    snprintf(path.text, sizeof path.text, "/rigs/%s.glb", rig->hash.text);
    return path;
}

cJSON *sinew_rig_url(const sinew_rig *rig) {
    return rig->model ? cJSON_CreateString(sinew_rig_path(rig).text) : cJSON_CreateNull();
}

cJSON *sinew_rig_describe_morphs(const sinew_rig *rig) {
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < rig->morph_count; i++) {
        const sinew_morph *morph = &rig->morphs[i];
        cJSON *json = cJSON_CreateObject();
        cJSON_AddItemToArray(list, json);
        cJSON_AddStringToObject(json, "name", morph->name);
        cJSON_AddItemToObject(json, "node", sinew_index_or_null(morph->bone < 0 ? -1 : rig->bones[morph->bone].node));
        cJSON_AddNumberToObject(json, "target", morph->target);
        cJSON_AddItemToObject(json, "leader", sinew_index_or_null(morph->leader));
    }
    return list;
}

static void add_doubles(cJSON *object, const char *key, const double *values, int count) {
    cJSON_AddItemToObject(object, key, cJSON_CreateDoubleArray(values, count));
}

static void add_goal(cJSON *object, const sinew_goal *goal) {
    add_doubles(object, "position", goal->position, 3);
    if (goal->has_rotation)
        add_doubles(object, "rotation", goal->rotation, 4);
    else
        cJSON_AddNullToObject(object, "rotation");
}

static void add_placement(cJSON *object, const sinew_placement *placement) {
    add_doubles(object, "position", placement->position, 3);
    add_doubles(object, "rotation", placement->rotation, 4);
    cJSON_AddNumberToObject(object, "scale", placement->scale);
}

cJSON *sinew_target_describe(const sinew_room *room, const sinew_target *target) {
    sinew_goal world = sinew_target_in_room(room, target);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "target", target->name);
    add_goal(json, &target->place);
    cJSON_AddItemToObject(json, "frame", sinew_anchor_describe(target->frame));
    add_goal(cJSON_AddObjectToObject(json, "world"), &world);
    cJSON_AddItemToObject(json, "tweens", sinew_tweens_describe(&target->tweens));
    cJSON_AddItemToObject(json, "holder", sinew_client_or_null(target->holder));
    return json;
}

cJSON *sinew_solver_describe(const sinew_solver *solver) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "solver", solver->name);
    cJSON_AddStringToObject(json, "type", solver->type->name);
    cJSON_AddNumberToObject(json, "weight", solver->weight.to);
    sinew_solver_params_write(solver->type, solver->params, json);
    for (const sinew_param *row = solver->type->params; solver->type->omits_absent && row->key; row++) {
        if (row->presence == SINEW_OPTIONAL && row->type != SINEW_BONE &&
            !sinew_params_has(solver->plan->settings, row->key))
            cJSON_DeleteItemFromObjectCaseSensitive(json, row->key);
    }
    return sinew_solver_name_targets(solver, json);
}

cJSON *sinew_holds_describe(const sinew_actor *actor) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < actor->holds.count; i++) {
        const sinew_hold *hold = actor->holds.items[i];
        cJSON *json = cJSON_CreateObject();
        cJSON_AddItemToArray(list, json);
        cJSON_AddStringToObject(json, "bone", actor->pose.rig->bones[hold->bone].name);
        if (hold->has_translation)
            add_doubles(json, "translation", hold->values.translation, 3);
        if (hold->has_rotation)
            add_doubles(json, "rotation", hold->values.rotation, 4);
        if (hold->has_scale)
            add_doubles(json, "scale", hold->values.scale, 3);
    }
    return list;
}

cJSON *sinew_actor_describe(const sinew_room *room, const sinew_actor *actor) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "actor", actor->name);
    cJSON_AddStringToObject(json, "rig", actor->rig_name);
    cJSON_AddStringToObject(json, "rig_hash", actor->pose.rig->hash.text);
    add_placement(json, &actor->placement);
    add_doubles(json, "velocity", actor->velocity, 3);
    cJSON_AddStringToObject(json, "skinning", sinew_skinning_names[actor->skinning]);
    cJSON_AddItemToObject(json, "attach", sinew_attachment_describe(actor));
    cJSON_AddItemToObject(json, "owner", sinew_client_or_null(actor->owner));
    cJSON_AddItemToObject(json, "data", actor->data ? cJSON_Duplicate(actor->data, true) : cJSON_CreateNull());

    cJSON_AddItemToObject(json, "layers", sinew_layers_describe(actor, sinew_room_time(room)));
    cJSON_AddItemToObject(json, "steer", sinew_steering_describe(actor, sinew_room_time(room)));
    cJSON_AddItemToObject(json, "robot", sinew_robot_describe(room, actor));
    cJSON_AddItemToObject(json, "held_bones", sinew_holds_describe(actor));
    cJSON_AddItemToObject(json, "morphs", sinew_morphs_describe(&actor->morphs, actor->pose.rig));
    cJSON_AddItemToObject(json, "solvers", sinew_solvers_describe(actor));
    return json;
}

cJSON *sinew_room_describe_time(const sinew_room *room) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "tick", (double)room->tick);
    cJSON_AddNumberToObject(json, "time", sinew_room_time(room));
    return json;
}

cJSON *sinew_room_describe_settings(const sinew_room *room) {
    const sinew_stage *stage = &room->stage;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "room", room->name);
    cJSON_AddItemToObject(json, "description", sinew_text_or_null(room->description));
    cJSON_AddNumberToObject(json, "rate", room->rate);
    cJSON_AddStringToObject(json, "clock", sinew_clock_names[room->manual]);
    cJSON_AddBoolToObject(json, "rests", room->rests);
    cJSON_AddNumberToObject(json, "tick", (double)room->tick);
    cJSON_AddNumberToObject(json, "time", sinew_room_time(room));
    cJSON_AddBoolToObject(json, "paused", stage->paused);
    cJSON_AddItemToObject(json, "loop", stage->loop > 0 ? cJSON_CreateNumber(stage->loop) : cJSON_CreateNull());
    return json;
}

cJSON *sinew_room_describe_without_ground(const sinew_room *room) {
    const cJSON *colliders = room->stage.scenery.colliders_given;
    cJSON *json = sinew_room_describe_settings(room);
    cJSON_AddNumberToObject(json, "epoch", room->epoch);
    cJSON_AddNumberToObject(json, "lost_time", room->lost_time);
    cJSON_AddBoolToObject(json, "overloaded", room->overloaded);
    cJSON_AddNumberToObject(json, "resets", (double)room->resets);
    cJSON_AddItemToObject(json, "actors", sinew_actors_describe(room));
    cJSON_AddItemToObject(json, "targets", sinew_targets_describe(room));
    cJSON_AddItemToObject(json, "people", sinew_people_describe(room));
    cJSON_AddItemToObject(json, "colliders", colliders ? cJSON_Duplicate(colliders, true) : cJSON_CreateArray());
    return json;
}

cJSON *sinew_room_describe(const sinew_room *room) {
    const sinew_terrain *terrain = room->stage.scenery.terrain;
    cJSON *json = sinew_room_describe_without_ground(room);
    cJSON_AddItemToObject(json, "ground", terrain ? cJSON_CreateRaw(terrain->description.data) : cJSON_CreateNull());
    return json;
}

cJSON *sinew_actors_describe(const sinew_room *room) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < room->stage.actors.count; i++)
        cJSON_AddItemToArray(list, sinew_actor_describe(room, room->stage.actors.items[i]));
    return list;
}

cJSON *sinew_solvers_describe(const sinew_actor *actor) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < actor->solvers.count; i++)
        cJSON_AddItemToArray(list, sinew_solver_describe(actor->solvers.items[i]));
    return list;
}

cJSON *sinew_targets_describe(const sinew_room *room) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < room->stage.targets.count; i++)
        cJSON_AddItemToArray(list, sinew_target_describe(room, room->stage.targets.items[i]));
    return list;
}
