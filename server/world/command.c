#include "server/world/command.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "protocol/rpc.h"
#include "server/world/rig_uses.h"

extern const sinew_room_method sinew_room_methods[], sinew_actor_methods[], sinew_layer_methods[], sinew_pose_methods[],
    sinew_morph_methods[], sinew_solver_methods[], sinew_target_methods[], sinew_stream_methods[],
    sinew_attachment_methods[], sinew_timeline_methods[], sinew_scene_methods[], sinew_steering_methods[],
    sinew_puppet_methods[], sinew_robot_methods[], sinew_clutch_methods[], sinew_people_methods[],
    sinew_insight_methods[], sinew_crowd_methods[], sinew_record_methods[], sinew_revival_methods[],
    sinew_moving_methods[], sinew_winding_down_methods[];

const sinew_room_method *const sinew_room_method_tables[] = {
    sinew_target_methods,
    sinew_clutch_methods,
    sinew_robot_methods,
    sinew_actor_methods,
    sinew_crowd_methods,
    sinew_layer_methods,
    sinew_steering_methods,
    sinew_pose_methods,
    sinew_morph_methods,
    sinew_solver_methods,
    sinew_puppet_methods,
    sinew_attachment_methods,
    sinew_room_methods,
    sinew_people_methods,
    sinew_timeline_methods,
    sinew_scene_methods,
    sinew_stream_methods,
    sinew_insight_methods,
    sinew_record_methods,
    sinew_revival_methods,
    sinew_moving_methods,
    sinew_winding_down_methods,
    NULL,
};

const sinew_param sinew_room_params[] = {
    {"room", 0, SINEW_NAME, SINEW_DEFAULTED, "The room.", .fallback_name = SINEW_MAIN_ROOM},
    {0},
};

const sinew_room_method *sinew_room_method_find(const char *name) {
    for (const sinew_room_method *const *table = sinew_room_method_tables; *table; table++) {
        for (const sinew_room_method *method = *table; method->spec.name; method++) {
            if (strcmp(method->spec.name, name) == 0)
                return method;
        }
    }
    return NULL;
}

sinew_command *sinew_command_new(const sinew_room_method *method, cJSON *params, uint64_t caller,
                                 const sinew_rig_finder *finder, sinew_error *err) {
    sinew_command *command = sinew_alloc(1, sizeof *command);
    command->method = method;
    command->caller = caller;
    command->role = SINEW_ROLE_ADMIN;
    command->params = params;
    command->args = sinew_alloc(1, method->spec.args_size);

    const sinew_param *others = method->spec.takes_solver_params ? sinew_any_params : sinew_room_params;
    if (sinew_params_read(method->spec.params, others, params, command->args, err) &&
        sinew_params_read(sinew_room_params, sinew_any_params, params, &command->room, err) &&
        (!method->find_rigs || method->find_rigs(command, finder, err)))
        return command;
    sinew_command_free(command);
    return NULL;
}

sinew_command *sinew_command_for_scene(const sinew_room_method *method, cJSON *params, const sinew_rig_finder *finder,
                                       sinew_error *err) {
    bool owned = cJSON_IsTrue(sinew_json_get(params, "owned"));
    if (!owned && !sinew_json_get(params, "room"))
        return sinew_command_new(method, params, SINEW_SCENE_CALLER, finder, err);
    sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "parameter \"%s\" is only for a client's own calls",
                    owned ? "owned" : "room");
    cJSON_Delete(params);
    return NULL;
}

bool sinew_command_run_for_scene(sinew_room *room, const char *name, cJSON *params, const sinew_rig_finder *finder,
                                 sinew_error *err) {
    sinew_command *command = sinew_command_for_scene(sinew_room_method_find(name), params, finder, err);
    if (!command)
        return false;
    bool applied = command->method->apply(room, command, err);
    sinew_command_free(command);
    return applied;
}

void sinew_command_free(sinew_command *command) {
    sinew_rig_uses_free(&command->rigs);
    sinew_terrain_release(command->terrain);
    sinew_blob_release(command->membership.greeting);
    cJSON_Delete(command->membership.stream);
    cJSON_Delete(command->result);
    sinew_buffer_free(&command->answer);
    cJSON_Delete(command->params);
    free(command->args);
    free(command);
}

void sinew_command_write_answer(sinew_command *command) {
    if (!command->answer_id || !command->result || command->error.code != SINEW_OK)
        return;
    sinew_rpc_write_result(&command->answer, command->answer_id, command->result);
    cJSON_Delete(command->result);
    command->result = NULL;
}

void sinew_command_drop_trees(sinew_command *command) {
    for (cJSON *value = command->params ? command->params->child : NULL; value; value = value->next) {
        cJSON_Delete(value->child);
        value->child = NULL;
    }
}

bool sinew_command_is(const sinew_command *command, const char *method) {
    return strcmp(command->method->spec.name, method) == 0;
}

bool sinew_command_has(const sinew_command *command, const char *key) {
    return sinew_params_has(command->params, key);
}

bool sinew_command_add_rig(sinew_command *command, const sinew_rig_finder *finder, const char *name, sinew_error *err) {
    const sinew_rig_use *found = finder->find(finder->user, name, err);
    if (!found)
        return false;
    sinew_rig_uses_add(&command->rigs, found);
    return true;
}

size_t sinew_command_count_models(const sinew_command *command) {
    return command->rigs.count + (command->terrain ? (size_t)command->terrain->shape_count : 0);
}

const sinew_rig_use *sinew_command_model(const sinew_command *command, size_t index) {
    return index < command->rigs.count ? command->rigs.items[index]
                                       : &command->terrain->models[index - command->rigs.count];
}

bool sinew_command_needs_terrain(const sinew_command *command) {
    return !command->terrain && command->method->terrain_order && command->method->terrain_order(command).ground;
}

bool sinew_command_build_terrain(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err) {
    if (!sinew_command_needs_terrain(command))
        return true;
    command->terrain = sinew_terrain_build(command->method->terrain_order(command), finder, err);
    return command->terrain != NULL;
}

void sinew_command_answer_with(sinew_command *command, const char *key, cJSON *value) {
    command->result = cJSON_CreateObject();
    cJSON_AddItemToObject(command->result, key, value);
}

void sinew_command_queue_add(sinew_command_queue *queue, sinew_command *command) {
    command->next = NULL;
    sinew_command_queue_join(queue, &(sinew_command_queue){command, command});
}

void sinew_command_queue_join(sinew_command_queue *queue, sinew_command_queue *more) {
    if (!more->first)
        return;
    if (queue->first)
        queue->last->next = more->first;
    else
        queue->first = more->first;
    queue->last = more->last;
    *more = (sinew_command_queue){0};
}

sinew_command *sinew_command_queue_take(sinew_command_queue *queue) {
    sinew_command *command = queue->first;
    if (command)
        queue->first = command->next;
    return command;
}
