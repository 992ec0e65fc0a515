#include "server/net/gate.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/net/lines.h"
#include "server/net/query.h"
#include "server/net/wire.h"

sinew_pass sinew_pass_of(const char *token) {
    return (sinew_pass){true, sinew_digest_of(token, strlen(token))};
}

bool sinew_pass_equals(const sinew_pass *a, const sinew_pass *b) {
    return CRYPTO_memcmp(a->digest.text, b->digest.text, sizeof a->digest.text) == 0;
}

const sinew_pass *sinew_connection_pass(const sinew_connection *connection) {
    return &(connection->outer ? connection->outer : connection)->visitor.pass;
}

static sinew_standing standing_of(const sinew_hub *hub, const sinew_pass *pass) {
    return hub->handlers.gate.standing ? hub->handlers.gate.standing(hub->user, pass) : SINEW_MEMBER;
}

static void free_timer(uv_handle_t *timer) {
    free(timer);
}

void sinew_gate_leave(sinew_connection *connection) {
    if (connection->visitor.patience)
        uv_close((uv_handle_t *)connection->visitor.patience, free_timer);
    connection->visitor.patience = NULL;
}

void sinew_connection_show(sinew_connection *connection, const sinew_pass *pass) {
    connection->visitor.pass = *pass;
    connection->visitor.standing = standing_of(connection->hub, pass);
    if (connection->visitor.standing != SINEW_STRANGER)
        sinew_gate_leave(connection);
}

void sinew_connection_expel(sinew_connection *connection) {
    sinew_connection_dismiss(connection, SINEW_FAREWELL_UNAUTHORIZED);
}

static void send_away(sinew_connection *connection, const char *cause) {
    if (sinew_connection_is_open(connection) && connection->wire->wrap)
        sinew_lines_complain(connection, SINEW_ERROR_UNAUTHORIZED, cause);
    sinew_connection_expel(connection);
}

static void lose_patience(uv_timer_t *timer) {
    send_away(timer->data, "no token was shown in time (--max-handshake-time)");
}

void sinew_gate_enter(sinew_connection *connection, uv_loop_t *loop) {
    sinew_connection_show(connection, &(sinew_pass){0});
    if (connection->visitor.standing != SINEW_STRANGER)
        return;
    uv_timer_t *timer = connection->visitor.patience = sinew_alloc(1, sizeof *timer);
    uv_timer_init(loop, timer);
    timer->data = connection;
    uv_timer_start(timer, lose_patience, (uint64_t)sinew_limit_value(SINEW_LIMIT_HANDSHAKE_TIME), 0);
}

/* Another scheme is for a proxy in front. */
static sinew_pass read_header(const char *authorization) {
    static const char scheme[] = "Bearer ";
    if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return (sinew_pass){0};
    const char *token = authorization + strlen(scheme);
    return sinew_pass_of(token + strspn(token, " "));
}

static sinew_pass read_query(const char *query) {
    sinew_query_pair pair;
    if (!sinew_query_find(query, "token", &pair))
        return (sinew_pass){0};
    /* No token has a space, so that was a plus sign. */
    for (char *space = strchr(pair.value, ' '); space; space = strchr(space, ' '))
        *space = '+';
    return sinew_pass_of(pair.value);
}

bool sinew_gate_admit(sinew_connection *connection, const char *target, const char *authorization, bool brings_file,
                      sinew_error *err) {
    const sinew_net_handlers *handlers = &connection->hub->handlers;
    if (!handlers->gate.admit)
        return true;
    char *path = sinew_copy_text(target);
    const char *query = sinew_query_split(path);
    sinew_pass pass = read_header(authorization);
    /* Proxies log URLs, so a token is taken from one only where clients can give nothing else. */
    if (!pass.shown && handlers->interpreter.path && strcmp(path, handlers->interpreter.path) == 0)
        pass = read_query(query);

    /* A proxy may send the requests of many over one connection. */
    if (!sinew_pass_equals(&pass, &connection->visitor.pass))
        sinew_connection_release_peer(connection);
    sinew_connection_show(connection, &pass);
    bool admitted = handlers->gate.admit(connection->hub->user, &(sinew_knock){path, query, brings_file, &pass}, err);
    free(path);
    return admitted;
}

bool sinew_gate_is_shut(const sinew_connection *connection) {
    return standing_of(connection->hub, &(sinew_pass){0}) == SINEW_STRANGER;
}

bool sinew_gate_check_size(const sinew_connection *connection, uint64_t size, sinew_error *err) {
    if (connection->visitor.standing == SINEW_MEMBER)
        return true;
    unsigned most = connection->visitor.standing == SINEW_GUEST ? SINEW_GUEST_MESSAGE : SINEW_STRANGER_MESSAGE;
    return size <= most ||
           sinew_fail(err, SINEW_ERROR_UNAUTHORIZED, "without a token, a message may be at most %u KiB", most >> 10);
}

bool sinew_gate_lets_in(sinew_connection *connection, uint64_t size) {
    sinew_error err;
    if (sinew_gate_check_size(connection, size, &err))
        return true;
    send_away(connection, err.message);
    return false;
}

void sinew_listener_expel(sinew_listener *listener, bool (*is_void)(void *user, const sinew_pass *pass), void *user) {
    const sinew_hub *hub = (const sinew_hub *)listener;
    for (const sinew_link *link = hub->connections.next; link->item; link = link->next) {
        sinew_connection *connection = link->item;
        if (connection->visitor.standing != SINEW_STRANGER && is_void(user, &connection->visitor.pass))
            send_away(connection, SINEW_WITHDRAWN);
    }
}
