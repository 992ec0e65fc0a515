/* A call's way to its method: it is looked up and checked, and then run on the loop or handed to a room. */
#include <string.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/api/exchange.h"
#include "server/api/ground_load.h"
#include "server/api/upload.h"
#include "server/base/metrics.h"

extern const sinew_server_method sinew_connection_methods[], sinew_access_methods[], sinew_rig_methods[],
    sinew_rig_solve_methods[], sinew_room_list_methods[], sinew_scene_file_methods[], sinew_take_methods[],
    sinew_discovery_methods[];

const sinew_server_method *const sinew_server_method_tables[] = {
    sinew_connection_methods, sinew_access_methods,    sinew_rig_methods,
    sinew_rig_solve_methods,  sinew_room_list_methods, sinew_scene_file_methods,
    sinew_take_methods,       sinew_discovery_methods, NULL,
};

static const sinew_server_method *find_server_method(const char *name) {
    for (const sinew_server_method *const *table = sinew_server_method_tables; *table; table++) {
        for (const sinew_server_method *method = *table; method->spec.name; method++) {
            if (strcmp(method->spec.name, name) == 0)
                return method;
        }
    }
    return NULL;
}

bool sinew_call_forward(sinew_call *call, const sinew_room_method *method, cJSON *params, sinew_error *err) {
    sinew_server *server = call->client->server;
    sinew_rig_finder finder = sinew_client_rig_finder(call->client);
    sinew_command *command = sinew_command_new(method, params, call->client->id, &finder, err);
    if (!command)
        return false;
    if (!sinew_rooms_find(server, command->room, err)) {
        sinew_command_free(command);
        return false;
    }
    if (sinew_command_needs_terrain(command))
        sinew_call_send_with_ground(call, command);
    else
        sinew_call_send(call, command);
    return true;
}

void sinew_call_send(sinew_call *call, sinew_command *command) {
    command->ticket = call;
    command->role = call->role;
    command->answer_id = call->request->id;
    command->unused_id = command->method->spec.subscribes ? sinew_server_take_topic_id(call->client->server) : 0;
    sinew_rooms_note_rigs(call->client->server, command);
    sinew_command_queue_add(&call->exchange->commands, command);
    call->deferred = true;
}

/* An empty array is how some libraries say that there are none. */
static bool check_params_are_named(sinew_rpc_call *request, sinew_error *err) {
    if (!cJSON_IsArray(request->params))
        return true;
    if (request->params->child)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameters go by name, in an object, and not in an array");
    cJSON_Delete(request->params);
    request->params = NULL;
    return true;
}

bool sinew_call_start(sinew_call *call, sinew_error *err) {
    sinew_rpc_call *request = call->request;
    call->role = call->client->grant ? call->client->grant->role : SINEW_ROLE_VIEW;
    if (!sinew_client_spend_call(call->client, request->method, err))
        return false;
    if (call->exchange->upload)
        return sinew_upload_start(call, err);
    if (!request->method) {
        *err = *request->error;
        return false;
    }
    const sinew_server_method *here = find_server_method(request->method);
    const sinew_room_method *in_room = here ? NULL : sinew_room_method_find(request->method);
    if (!here && (!in_room || in_room->internal))
        return sinew_fail(err, SINEW_ERROR_UNKNOWN_METHOD, "unknown method \"%.200s\"; rpc.discover lists them",
                          request->method);
    const sinew_method *spec = here ? &here->spec : &in_room->spec;
    sinew_metric_add_for(SINEW_METRIC_CALLS, spec->name, 1);
    if (!check_params_are_named(request, err) || !sinew_server_is_running(call->client->server, err))
        return false;
    if (!sinew_access_check_call(call->client->grant, spec, request->params, err))
        return false;
    if (!sinew_server_admit(call->client->server, spec, err))
        return false;
    call->is_durable = spec->effect == SINEW_EFFECT_DURABLE;
    if (call->exchange->answer_bytes > SINEW_MAX_BATCH_OUTPUT)
        return sinew_fail(err, SINEW_ERROR_LIMIT, SINEW_TOO_MUCH_OUTPUT);

    if (here) {
        call->args = sinew_alloc(1, here->spec.args_size);
        return sinew_params_read(here->spec.params, NULL, request->params, call->args, err) && here->run(call, err);
    }
    if (in_room->spec.subscribes && !sinew_client_can_be_told(call->client))
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "%s needs a WebSocket or TCP connection", request->method);
    cJSON *params = request->params;
    request->params = NULL;
    return sinew_call_forward(call, in_room, params, err);
}
