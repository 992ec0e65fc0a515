#include "server/api/access.h"

#include <stdlib.h>

#include "protocol/json.h"
#include "server/api/client.h"
#include "server/base/log.h"

bool sinew_access_has_tokens(const sinew_access *access) {
    return access && (access->file || access->list);
}

static bool read_sources(const sinew_access *access, sinew_tokens *tokens, sinew_error *err) {
    if (access->list && !sinew_tokens_add_text(tokens, access->list, err))
        return sinew_fail_in(err, SINEW_TOKEN_LIST);
    return !access->file || sinew_tokens_add_file(tokens, access->file, err);
}

bool sinew_access_load(sinew_access *access, sinew_error *err) {
    if (!read_sources(access, &access->tokens, err))
        return false;
    if (sinew_access_has_tokens(access) && access->tokens.grants.count == 0)
        sinew_log(SINEW_LOG_WARNING, "no token is listed, so no one can get in; sinew token makes one");
    return true;
}

void sinew_access_free(sinew_access *access) {
    sinew_tokens_free(&access->tokens);
    free(access->list);
}

typedef struct change {
    const sinew_tokens *before;
    const sinew_tokens *after;
} change;

static bool is_void(void *user, const sinew_pass *pass) {
    const change *tokens = user;
    return !sinew_grant_equals(sinew_tokens_find(tokens->before, pass), sinew_tokens_find(tokens->after, pass));
}

static void reload(uv_signal_t *hangup, int number) {
    (void)number;
    sinew_server *server = hangup->data;
    sinew_access *access = server->access;
    sinew_tokens fresh = {0};
    sinew_error err;
    if (!read_sources(access, &fresh, &err)) {
        sinew_log(SINEW_LOG_ERROR, "the tokens stay as they were: %s", err.message);
        sinew_tokens_free(&fresh);
        return;
    }
    sinew_listener_expel(server->listener, is_void, &(change){&access->tokens, &fresh});
    /* Calls that wait their turn are judged by these. */
    for (size_t i = 0; i < server->clients.count; i++) {
        sinew_client *client = server->clients.items[i];
        const sinew_grant *now = client->grant ? sinew_tokens_find(&fresh, &client->grant->pass) : NULL;
        client->grant = sinew_grant_equals(client->grant, now) ? now : NULL;
    }
    sinew_tokens_free(&access->tokens);
    access->tokens = fresh;
    sinew_log(SINEW_LOG_INFO, "the tokens were read again: %zu in all", fresh.grants.count);
}

void sinew_access_start(sinew_server *server) {
    if (!server->access || !server->access->file)
        return;
    uv_signal_init(server->loop, &server->access->hangup);
    server->access->hangup.data = server;
    uv_signal_start(&server->access->hangup, reload, SIGHUP);
}

void sinew_access_stop(sinew_server *server) {
    if (server->access && server->access->hangup.data)
        uv_close((uv_handle_t *)&server->access->hangup, NULL);
}

const sinew_grant *sinew_access_grant(const sinew_server *server, const sinew_pass *pass) {
    static const sinew_grant everything = {.pass.shown = true, .role = SINEW_ROLE_ADMIN};
    return sinew_access_has_tokens(server->access) ? sinew_tokens_find(&server->access->tokens, pass) : &everything;
}

bool sinew_access_refuse(const sinew_pass *pass, sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_UNAUTHORIZED, "%s",
                      pass->shown ? "the token is wrong, or was withdrawn" : "this server needs a token");
}

bool sinew_access_check(const sinew_grant *grant, const sinew_need *need, sinew_error *err) {
    if (!grant)
        return sinew_fail(err, SINEW_ERROR_UNAUTHORIZED, SINEW_WITHDRAWN);
    const char *who = grant->pass.shown ? "this token" : "a visitor with no token";
    if (need->token && !grant->pass.shown)
        return sinew_fail(err, SINEW_ERROR_UNAUTHORIZED, "%s needs a token", need->what);
    if (grant->role < need->role)
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN, "%s needs the role %s, and %s has %s", need->what,
                          sinew_role_name(need->role), who, sinew_role_name(grant->role));
    if (need->all_rooms && grant->rooms.count > 0)
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN, "%s is about all rooms, and %s is confined to some", need->what,
                          who);
    if (need->room && !sinew_grant_has_room(grant, need->room))
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                          "the room \"%.255s\" is not open to %s; room.list gives those that are", need->room, who);
    return true;
}

/* A method of the server's that takes a `room` is about that room. One that changes something and takes none is about
 * all of them. */
bool sinew_access_check_call(const sinew_grant *grant, const sinew_method *method, const cJSON *params,
                             sinew_error *err) {
    sinew_need need = {method->name, method->role};
    if (grant && grant->rooms.count > 0) {
        const sinew_param *table = method->scope == SINEW_SCOPE_ROOM ? sinew_room_params : method->params;
        const sinew_param *row = table ? sinew_params_find(table, "room") : NULL;
        const char *named = row ? cJSON_GetStringValue(sinew_json_get(params, "room")) : NULL;
        need.room = named || !row ? named : row->fallback_name;
        need.all_rooms = !row && method->scope == SINEW_SCOPE_SERVER && method->effect != SINEW_EFFECT_READ;
    }
    return sinew_access_check(grant, &need, err);
}
