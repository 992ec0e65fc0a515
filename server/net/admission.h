/* Whether a connection is served at all, whoever is behind it. One that is not stays for long enough to be told why,
 * on its own wire. */
#pragma once

#include "server/net/connection.h"
#include "server/net/sources.h"

typedef struct sinew_hub sinew_hub;

/* A hub's. */
typedef struct sinew_admission {
    sinew_sources sources;
    int64_t admitted;
    sinew_link turned_away; /* oldest first */
    int turned_away_count;
    int most_turned_away; /* fewer while descriptors are short */
} sinew_admission;

/* Why a connection is past a limit. */
typedef struct sinew_refusal {
    sinew_link in_turned_away;
    uint64_t since; /* the loop's time */
    int http_status;
    sinew_error err;
} sinew_refusal;

void sinew_admission_init(sinew_admission *admission);

/* Before an accept. False if that must wait, as those that were turned away still need their descriptors. */
bool sinew_admission_make_room(sinew_hub *hub);

/* The first gives a new connection its `source` or else a `refusal`, and the second takes that back. */
void sinew_admission_enter(sinew_connection *connection);
void sinew_admission_leave(sinew_connection *connection);

/* Fails for a connection without TLS that should have it. */
bool sinew_admission_check_tls(const sinew_connection *connection, sinew_error *err);
