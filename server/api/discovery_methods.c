/* The server's description of itself, made from the same tables that check every call. */
#include "server/anim/kernels.h"
#include "server/api/exchange.h"
#include "server/base/limits.h"
#include "server/base/version.h"
#include "server/solvers/solver.h"

static void add_params(cJSON *list, const sinew_param *table) {
    for (const sinew_param *row = table; row && row->key; row++) {
        cJSON *param = cJSON_CreateObject();
        cJSON_AddStringToObject(param, "name", row->key);
        cJSON_AddStringToObject(param, "description", row->doc);
        cJSON_AddBoolToObject(param, "required", row->presence == SINEW_REQUIRED);
        cJSON_AddItemToObject(param, "schema", sinew_param_schema(row));
        cJSON_AddItemToArray(list, param);
    }
}

static cJSON *describe_method(const sinew_method *method) {
    static const char *const scopes[] = {"room", "server", "connection"};
    static const char *const effects[] = {"read", "transient", "durable"};
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", method->name);
    cJSON_AddStringToObject(json, "summary", method->summary);
    cJSON_AddStringToObject(json, "paramStructure", "by-name");
    cJSON *params = cJSON_AddArrayToObject(json, "params");
    add_params(params, method->params);
    if (method->scope == SINEW_SCOPE_ROOM)
        add_params(params, sinew_room_params);

    cJSON *result = cJSON_AddObjectToObject(json, "result");
    cJSON_AddStringToObject(result, "name", "result");
    cJSON_AddStringToObject(result, "description", method->result ? method->result : "`{}`");
    cJSON_AddStringToObject(cJSON_AddObjectToObject(result, "schema"), "type", "object");

    cJSON_AddStringToObject(json, "x-scope", scopes[method->scope]);
    cJSON_AddStringToObject(json, "x-role", sinew_role_name(method->role));
    cJSON_AddStringToObject(json, "x-effect", effects[method->effect]);
    if (method->takes_solver_params)
        cJSON_AddTrueToObject(json, "x-solver-params");
    return json;
}

static void add_methods(cJSON *methods) {
    for (const sinew_server_method *const *table = sinew_server_method_tables; *table; table++) {
        for (const sinew_server_method *method = *table; method->spec.name; method++)
            cJSON_AddItemToArray(methods, describe_method(&method->spec));
    }
    for (const sinew_room_method *const *table = sinew_room_method_tables; *table; table++) {
        for (const sinew_room_method *method = *table; method->spec.name; method++) {
            if (!method->internal)
                cJSON_AddItemToArray(methods, describe_method(&method->spec));
        }
    }
}

static cJSON *describe_solver_type(const sinew_solver_type *type) {
    cJSON *schema = sinew_params_schema(type->params);
    cJSON_AddStringToObject(schema, "description", type->summary);
    cJSON_AddStringToObject(schema, "x-error-unit", type->error_is_angle ? "rad" : "m");
    /* What a robot steps itself is for robots alone, and is either on or off. */
    if (!type->solve)
        cJSON_AddTrueToObject(schema, "x-robot");
    return schema;
}

/* Bytes, seconds or a count. */
static double limit_number(sinew_limit_id id, int64_t value) {
    return (double)value / (sinew_limit_rows[id].unit == SINEW_UNIT_MILLISECONDS ? 1000 : 1);
}

static cJSON *describe_limit(sinew_limit_id id) {
    const sinew_limit_row *row = &sinew_limit_rows[id];
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "description", row->doc);
    cJSON_AddStringToObject(json, "default", sinew_limit_in_words(id, row->fallback).text);
    cJSON_AddStringToObject(json, "least", sinew_limit_in_words(id, row->least).text);
    cJSON_AddStringToObject(json, "most", sinew_limit_in_words(id, row->most).text);
    return json;
}

static bool discover(sinew_call *call, sinew_error *err) {
    (void)err;
    cJSON *document = call->result = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "openrpc", "1.3.2");
    cJSON *info = cJSON_AddObjectToObject(document, "info");
    cJSON_AddStringToObject(info, "title", "sinew");
    cJSON_AddStringToObject(info, "version", SINEW_VERSION);
    add_methods(cJSON_AddArrayToObject(document, "methods"));

    cJSON *solvers = cJSON_AddObjectToObject(document, "x-solvers");
    for (const sinew_solver_type *const *type = sinew_solver_types; *type; type++)
        cJSON_AddItemToObject(solvers, (*type)->name, describe_solver_type(*type));
    cJSON *limits = cJSON_AddObjectToObject(document, "x-limits");
    for (sinew_limit_id id = 0; id < SINEW_LIMIT_COUNT; id++)
        cJSON_AddItemToObject(limits, sinew_limit_rows[id].name, describe_limit(id));
    return true;
}

static bool describe_server(sinew_call *call, sinew_error *err) {
    (void)err;
    call->result = cJSON_CreateObject();
    cJSON_AddStringToObject(call->result, "version", SINEW_VERSION);
    cJSON_AddStringToObject(call->result, "simd", sinew_kernels_best()->name);
    cJSON *limits = cJSON_AddObjectToObject(call->result, "limits");
    for (sinew_limit_id id = 0; id < SINEW_LIMIT_COUNT; id++)
        cJSON_AddNumberToObject(limits, sinew_limit_rows[id].name, limit_number(id, sinew_limit_value(id)));
    return true;
}

static bool describe_cluster(sinew_call *call, sinew_error *err) {
    (void)err;
    sinew_cluster_hooks *cluster = call->client->server->cluster;
    call->result =
        cluster ? cluster->describe(cluster, call->client->grant) : cJSON_CreateRaw("{\"node\":null,\"nodes\":[]}");
    return true;
}

const sinew_server_method sinew_discovery_methods[] = {
    {{"rpc.discover", "Describes every method, each solver type under `x-solvers`, and each limit under `x-limits`.",
      "An OpenRPC document", SINEW_SCOPE_SERVER},
     discover},
    {{"server.describe",
      "Gives the server's version, the instruction set that it animates with, and its limits in bytes, seconds or "
      "counts.",
      "`{version, simd, limits}`", SINEW_SCOPE_SERVER},
     describe_server},
    {{"cluster.describe", "Gives this node's number, and the nodes of its cluster. A server by itself has none.",
      "`{node, nodes: [{node, name, relay, draining, load, rooms: [{room, fence}]}]}`", SINEW_SCOPE_SERVER},
     describe_cluster},
    {{0}},
};
