#include "server/world/describe.h"

#include <stdio.h>
#include <string.h>

#include "protocol/json_write.h"
#include "server/world/condition.h"
#include "server/world/layer.h"
#include "server/world/people.h"
#include "server/world/steering.h"

const sinew_param sinew_list_params[] = {
    {SINEW_FIELD(sinew_list_args, skip), SINEW_INT, SINEW_DEFAULTED,
     "How many to pass over, for a list that broke off.", .max = 1e9},
    {0},
};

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
    cJSON_AddItemToObject(json, "owner", sinew_client_or_null(target->owner));
    cJSON_AddItemToObject(json, "holder", sinew_client_or_null(target->holder));
    return json;
}

static cJSON *add_solver_params(const sinew_solver *solver, cJSON *json) {
    const sinew_solver_type *type = solver->type;
    sinew_solver_params_write(type, solver->plan->params, json);
    for (const sinew_param *row = type->params; type->omits_absent && row->key; row++) {
        if (row->presence == SINEW_OPTIONAL && row->type != SINEW_BONE &&
            !sinew_params_has(solver->plan->settings, row->key))
            cJSON_DeleteItemFromObjectCaseSensitive(json, row->key);
    }
    return sinew_solver_name_targets(solver, json);
}

cJSON *sinew_solver_describe(const sinew_solver *solver) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "solver", sinew_solver_name(solver));
    cJSON_AddStringToObject(json, "type", solver->type->name);
    cJSON_AddNumberToObject(json, "weight", solver->weight.to);
    return add_solver_params(solver, json);
}

static bool has_its_plans_targets(const sinew_solver *solver) {
    for (int i = 0; i < solver->target_count; i++) {
        if (strcmp(sinew_solver_targets(solver)[i]->name,
                   ((const sinew_ref *)solver->plan->refs.targets.items[i])->name) != 0)
            return false;
    }
    return true;
}

/* The same as text. Most of a crowd's description is these parameters, so their text is kept. */
static void write_solver(sinew_buffer *out, const sinew_solver *solver) {
    sinew_buffer own = {0};
    sinew_buffer *params = has_its_plans_targets(solver) ? &solver->plan->description : &own;
    if (params->size == 0) {
        cJSON *json = add_solver_params(solver, cJSON_CreateObject());
        sinew_json_write(params, json);
        cJSON_Delete(json);
    }
    sinew_buffer_add_text(out, "{\"solver\":");
    sinew_json_write_string(out, sinew_solver_name(solver));
    sinew_buffer_add_text(out, ",\"type\":");
    sinew_json_write_string(out, solver->type->name);
    sinew_buffer_add_text(out, ",\"weight\":");
    sinew_json_write_double(out, solver->weight.to);
    sinew_buffer_add_text(out, params->size > strlen("{}") ? "," : "");
    sinew_buffer_add(out, params->data + 1, params->size - 1);
    sinew_buffer_free(&own);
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

cJSON *sinew_room_describe_outline(const sinew_room *room) {
    const cJSON *colliders = room->stage.scenery.colliders_given;
    cJSON *json = sinew_room_describe_settings(room);
    cJSON_AddNumberToObject(json, "epoch", room->epoch);
    cJSON_AddNumberToObject(json, "lost_time", room->lost_time);
    cJSON_AddBoolToObject(json, "overloaded", room->overloaded);
    cJSON_AddNumberToObject(json, "resets", (double)room->resets);
    cJSON_AddItemToObject(json, "people", sinew_people_describe(room));
    cJSON_AddItemToObject(json, "colliders", colliders ? cJSON_Duplicate(colliders, true) : cJSON_CreateArray());
    sinew_recording_describe(room, json);
    return json;
}

void sinew_room_add_ground(const sinew_room *room, cJSON *json) {
    const sinew_terrain *terrain = room->stage.scenery.terrain;
    cJSON_AddItemToObject(json, "ground", terrain ? cJSON_CreateRaw(terrain->description.data) : cJSON_CreateNull());
}

static cJSON *describe_actor_at(const sinew_room *room, size_t index) {
    return sinew_actor_describe(room, room->stage.actors.items[index]);
}

static cJSON *describe_target_at(const sinew_room *room, size_t index) {
    return sinew_target_describe(room, room->stage.targets.items[index]);
}

/* Each becomes text at once, as a tree of a whole crowd would take ten times the memory. */
size_t sinew_room_add_list(const sinew_room *room, sinew_listed kind, size_t first, size_t most, cJSON *json) {
    bool of_actors = kind == SINEW_LISTED_ACTORS;
    size_t count = of_actors ? room->stage.actors.count : room->stage.targets.count;
    sinew_buffer text = {0};
    sinew_buffer_add_text(&text, "[");
    size_t end = first;
    for (; end < count && text.size < most; end++) {
        cJSON *thing = (of_actors ? describe_actor_at : describe_target_at)(room, end);
        sinew_buffer_add_text(&text, end > first ? "," : "");
        sinew_json_write(&text, thing);
        cJSON_Delete(thing);
    }
    sinew_buffer_add_text(&text, "]");
    cJSON_AddRawToObject(json, of_actors ? "actors" : "targets", text.data);
    sinew_buffer_free(&text);
    if (end < count)
        cJSON_AddNumberToObject(json, of_actors ? "more_actors" : "more_targets", (double)(count - end));
    return end;
}

cJSON *sinew_room_describe(const sinew_room *room) {
    cJSON *json = sinew_room_describe_outline(room);
    sinew_room_add_list(room, SINEW_LISTED_ACTORS, 0, SINEW_LONGEST_LIST, json);
    sinew_room_add_list(room, SINEW_LISTED_TARGETS, 0, SINEW_LONGEST_LIST, json);
    sinew_room_add_ground(room, json);
    return json;
}

cJSON *sinew_solvers_describe(const sinew_actor *actor) {
    sinew_buffer text = {0};
    sinew_buffer_add_text(&text, "[");
    for (size_t i = 0; i < actor->solvers.count; i++) {
        sinew_buffer_add_text(&text, i > 0 ? "," : "");
        write_solver(&text, actor->solvers.items[i]);
    }
    sinew_buffer_add_text(&text, "]");
    cJSON *list = cJSON_CreateRaw(text.data);
    sinew_buffer_free(&text);
    return list;
}
