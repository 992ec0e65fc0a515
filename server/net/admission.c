#include "server/net/admission.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/base/log.h"
#include "server/net/wire.h"

enum {
    MAX_TURNED_AWAY = 256,
    /* No served client gets one of the last descriptors. Half are for refusals, and half for the server's files. */
    SPARE_DESCRIPTORS = 64,
    TIME_TO_ASK_MS = 250, /* that a refused client has before it must make room for the next */
};

void sinew_admission_init(sinew_admission *admission) {
    *admission = (sinew_admission){.most_turned_away = MAX_TURNED_AWAY};
    sinew_sources_init(&admission->sources);
    sinew_link_init(&admission->turned_away, NULL);
}

static void strike_off(sinew_admission *admission, sinew_refusal *refusal) {
    admission->turned_away_count--;
    sinew_link_remove(&refusal->in_turned_away);
}

bool sinew_admission_make_room(sinew_hub *hub) {
    sinew_admission *admission = &hub->admission;
    while (admission->turned_away_count >= admission->most_turned_away) {
        sinew_connection *oldest = admission->turned_away.next->item;
        bool was_told = oldest->phase == SINEW_CONNECTION_LINGERING;
        /* With descriptors to spare, a flood of refused clients must keep no other waiting. */
        bool may_wait = admission->most_turned_away < MAX_TURNED_AWAY;
        if (may_wait && !was_told && uv_now(hub->loop) - oldest->refusal->since < TIME_TO_ASK_MS)
            return false;
        strike_off(admission, oldest->refusal);
        sinew_socket_close(&oldest->socket);
    }
    return true;
}

/* A new descriptor is the lowest that is free, so its number tells how many are left. */
static bool check_descriptors(sinew_admission *admission, int descriptor, sinew_error *err) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return true;
    rlim_t spare = limit.rlim_cur / 4 < SPARE_DESCRIPTORS ? limit.rlim_cur / 4 : SPARE_DESCRIPTORS;
    bool is_spare = (rlim_t)descriptor >= limit.rlim_cur - spare;
    admission->most_turned_away = is_spare ? (int)spare / 2 + 1 : MAX_TURNED_AWAY;
    return !is_spare ||
           sinew_fail(err, SINEW_ERROR_LIMIT, "the server is at its limit of %llu file descriptors (ulimit -n)",
                      (unsigned long long)limit.rlim_cur);
}

/* The HTTP status of its refusal, or 0. */
static int judge(const sinew_connection *connection, sinew_error *err) {
    sinew_admission *admission = &connection->hub->admission;
    if (!check_descriptors(admission, connection->socket.descriptor, err))
        return 503;
    if (connection->source->connections > sinew_limit_value(SINEW_LIMIT_ADDRESS_CONNECTIONS)) {
        sinew_limit_refuse(err, SINEW_LIMIT_ADDRESS_CONNECTIONS, "one address may have", "connections");
        return 429;
    }
    if (admission->admitted >= sinew_limit_value(SINEW_LIMIT_CONNECTIONS)) {
        sinew_limit_refuse(err, SINEW_LIMIT_CONNECTIONS, "the server is at its limit of", "connections");
        return 503;
    }
    return 0;
}

void sinew_admission_enter(sinew_connection *connection) {
    sinew_admission *admission = &connection->hub->admission;
    uint64_t now = uv_now(connection->hub->loop);
    connection->source = sinew_sources_join(&admission->sources, &connection->ip, now);
    sinew_error err;
    int status = judge(connection, &err);
    if (status == 0) {
        admission->admitted++;
        return;
    }
    sinew_log(SINEW_LOG_WARNING, "refusing a client at %s: %s", sinew_ip_write(&connection->ip).text, err.message);
    sinew_sources_leave(&admission->sources, connection->source);
    connection->source = NULL;
    sinew_refusal *refusal = connection->refusal = sinew_alloc(1, sizeof *refusal);
    *refusal = (sinew_refusal){.since = now, status, err};
    sinew_link_init(&refusal->in_turned_away, connection);
    sinew_link_append(&admission->turned_away, &refusal->in_turned_away);
    admission->turned_away_count++;
}

void sinew_admission_leave(sinew_connection *connection) {
    sinew_admission *admission = &connection->hub->admission;
    if (connection->source) {
        admission->admitted--;
        sinew_sources_leave(&admission->sources, connection->source);
    } else if (!sinew_link_is_alone(&connection->refusal->in_turned_away)) {
        strike_off(admission, connection->refusal);
    }
    free(connection->refusal);
    connection->refusal = NULL;
    connection->source = NULL;
}

bool sinew_admission_check_tls(const sinew_connection *connection, sinew_error *err) {
    const sinew_tls *tls = connection->hub->tls;
    return !tls || connection->secure || sinew_tls_allows_plain(tls, &connection->ip) ||
           sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                      "this server needs TLS from %s: connect with https:// or wss://, or start it with --plain-from",
                      sinew_ip_write(&connection->ip).text);
}
