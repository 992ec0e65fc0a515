/* Showing a token on a WebSocket or on TCP, and asking what it allows. */
#include <string.h>

#include "protocol/json.h"
#include "server/api/exchange.h"
#include "server/base/log.h"

#define AUTHENTICATE "client.authenticate"

typedef struct authenticate_args {
    const char *token;
} authenticate_args;

static const sinew_param authenticate_params[] = {
    {SINEW_FIELD(authenticate_args, token), SINEW_TEXT, SINEW_REQUIRED, "The token. A server that has none takes any."},
    {0},
};

static void send_away(sinew_client *client, const char *id, const sinew_error *err) {
    sinew_log(SINEW_LOG_DEBUG, "client %llu was refused: %s", (unsigned long long)client->id, err->message);
    sinew_blob *text = sinew_blob_new();
    sinew_rpc_write_error(&text->bytes, id ? id : "null", err);
    sinew_connection_answer(client->connection, text);
    sinew_blob_release(text);
    sinew_connection_expel(client->connection);
}

static bool take_token(sinew_client *client, const char *token, sinew_error *err) {
    sinew_pass pass = sinew_pass_of(token);
    const sinew_grant *grant = sinew_access_grant(client->server, &pass);
    if (!grant)
        return sinew_access_refuse(&pass, err);
    client->grant = grant;
    sinew_connection_show(client->connection, &pass);
    return true;
}

bool sinew_access_meet(sinew_client *client, const char *text, size_t size) {
    sinew_error err = {SINEW_ERROR_UNAUTHORIZED, "this server needs a token; call " AUTHENTICATE " first, by itself"};
    if (size > SINEW_STRANGER_MESSAGE) {
        send_away(client, NULL, &err);
        return false;
    }
    sinew_rpc_message message;
    sinew_rpc_read(text, size, &message);
    const sinew_rpc_call *call = &message.calls[0];
    bool shows = !message.batch && call->method && strcmp(call->method, AUTHENTICATE) == 0;
    const char *token = shows ? cJSON_GetStringValue(sinew_json_get(call->params, "token")) : NULL;
    bool met = token && take_token(client, token, &err);
    if (!met)
        send_away(client, message.batch ? NULL : call->id, &err);
    sinew_rpc_message_free(&message);
    return met;
}

static bool describe_client(sinew_call *call, sinew_error *err) {
    (void)err;
    const sinew_grant *grant = call->client->grant;
    call->result = cJSON_CreateObject();
    cJSON_AddNumberToObject(call->result, "client", (double)call->client->id);
    cJSON_AddStringToObject(call->result, "role", sinew_role_name(grant->role));
    cJSON *rooms = grant->rooms.count > 0 ? cJSON_CreateArray() : cJSON_CreateNull();
    for (size_t i = 0; i < grant->rooms.count; i++)
        cJSON_AddItemToArray(rooms, cJSON_CreateString(grant->rooms.items[i]));
    cJSON_AddItemToObject(call->result, "rooms", rooms);
    cJSON_AddBoolToObject(call->result, "guest", !grant->pass.shown);
    return true;
}

/* A stranger's token has been taken already, so only a guest's is new here. */
static bool authenticate(sinew_call *call, sinew_error *err) {
    sinew_client *client = call->client;
    const char *token = ((const authenticate_args *)call->args)->token;
    sinew_pass pass = sinew_pass_of(token);
    if (sinew_access_grant(client->server, &pass) == client->grant)
        return describe_client(call, err);
    if (!sinew_client_can_be_told(client))
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "over HTTP, the token goes in the Authorization header");
    if (client->grant->pass.shown || client->rooms.count > 0 || call->exchange->message.batch)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE,
                          "a connection shows one token, by itself and before it calls a room");
    return take_token(client, token, err) && describe_client(call, err);
}

const sinew_server_method sinew_access_methods[] = {
    {{AUTHENTICATE, "Shows a token, as the first call on a WebSocket or on TCP.", "As `client.describe`",
      .scope = SINEW_SCOPE_CONNECTION, SINEW_TAKES(authenticate)},
     authenticate},
    {{"client.describe",
      "Gives the number by which others see this connection as an owner or a holder, its role, the rooms that it is "
      "confined to or null, and whether it is a guest, with no token.",
      "`{client, role, rooms, guest}`", .scope = SINEW_SCOPE_CONNECTION},
     describe_client},
    {{0}},
};
