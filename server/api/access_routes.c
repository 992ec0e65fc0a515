/* What each path asks of a request, before any of its body is read. */
#include <string.h>

#include "protocol/memory.h"
#include "server/api/access.h"
#include "server/api/pages.h"
#include "server/net/query.h"

/* Beside these, the viewer's own files are open to all: a link's fragment, which has the token, is never sent. Any
 * other path is for the role view. */
static const struct route {
    const char *path; /* if it ends in a slash, all that starts so */
    bool open;
    sinew_role role;
    bool all_rooms;
    bool token;
} routes[] = {
    {SINEW_HEALTH_PATH, .open = true},
    {"/metrics", .all_rooms = true, .token = true},
};

static const struct route *find_route(const char *path) {
    static const struct route page = {.open = true};
    static const struct route other = {.role = SINEW_ROLE_VIEW};
    for (const struct route *route = routes; route < routes + SINEW_COUNT(routes); route++) {
        size_t length = strlen(route->path);
        if (strncmp(path, route->path, length) == 0 && (path[length] == '\0' || path[length - 1] == '/'))
            return route;
    }
    return sinew_pages_has(path) ? &page : &other;
}

bool sinew_access_check_upload(const sinew_grant *grant, const char *room, sinew_error *err) {
    return sinew_access_check(grant, &(sinew_need){"an upload", SINEW_ROLE_CONTROL, room, .token = true}, err);
}

static bool admit(void *user, const sinew_knock *knock, sinew_error *err) {
    const sinew_server *server = user;
    if (!sinew_access_has_tokens(server->access))
        return true;
    const struct route *route = find_route(knock->path);
    /* A browser can give a WebSocket no header, so it shows its token in its first message. */
    if (route->open || (strcmp(knock->path, "/ws") == 0 && !knock->pass->shown))
        return true;
    const sinew_grant *grant = sinew_access_grant(server, knock->pass);
    if (!grant)
        return sinew_access_refuse(knock->pass, err);
    if (knock->brings_file) {
        sinew_query_pair room;
        bool named = sinew_query_find(knock->query, "room", &room);
        return sinew_access_check_upload(grant, named ? room.value : SINEW_MAIN_ROOM, err);
    }
    sinew_need need = {route->path, route->role, .all_rooms = route->all_rooms, .token = route->token};
    return sinew_access_check(grant, &need, err);
}

static sinew_standing standing(void *user, const sinew_pass *pass) {
    const sinew_grant *grant = sinew_access_grant(user, pass);
    if (!grant)
        return SINEW_STRANGER;
    return grant->pass.shown ? SINEW_MEMBER : SINEW_GUEST;
}

const sinew_gate sinew_access_gate = {standing, admit};
