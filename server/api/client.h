/* One connection's side of the conversation. It outlives its socket until every call that it made has come back. */
#pragma once

#include "server/api/server.h"
#include "server/net/feed.h"

typedef struct sinew_exchange sinew_exchange;

typedef struct sinew_client {
    sinew_server *server;
    uint64_t id;
    sinew_connection *connection; /* NULL once closed */
    const sinew_grant *grant;     /* NULL until it has shown a good token, and once that is withdrawn */
    sinew_feed *last_feed;        /* that it acknowledged, or NULL; this spares a walk through cold memory */
    uint64_t last_stream;
    bool ended;    /* no more messages will come */
    bool fleeting; /* it calls over HTTP, so its end says nothing of its health */
    bool watches_rooms;
    bool paused;
    bool advancing; /* sinew_client_advance is on the stack */
    bool waiting;   /* for a call on the pool, or for its next turn; its later calls must wait too */

    sinew_exchange *first_waiting; /* messages with calls that have not been started */
    sinew_exchange *last_waiting;
    size_t parsing;    /* long messages on the pool; its socket is not read meanwhile */
    size_t open_calls; /* in messages that have not been answered */
    size_t open_bytes; /* of those messages */

    sinew_list held;          /* of sinew_exchange, oldest first; see held_answers.h */
    sinew_list rooms;         /* of sinew_room_handle: those that must hear when it leaves */
    sinew_list subscriptions; /* of sinew_subscription */
} sinew_client;

/* net's handlers. `user` is the server, and `peer` the client. */
void *sinew_client_opened(void *user, sinew_connection *connection);
void sinew_client_message(void *peer, const char *text, size_t size);
void sinew_client_upload(void *peer, sinew_upload *upload);
void sinew_client_ended(void *peer);
void sinew_client_closed(void *peer);
bool sinew_client_awaits(void *peer);

/* Counts a call against --max-calls-per-second. `method` may be NULL. */
bool sinew_client_spend_call(sinew_client *client, const char *method, sinew_error *err);

/* Starts what calls can be started, and tidies up after those that have ended. It may free the client. */
void sinew_client_advance(sinew_client *client);

/* After a call: if this turn of the loop has been long, the client's next calls wait for the next. */
void sinew_client_yield_if_late(sinew_client *client);

/* Gives those clients their turn. */
void sinew_clients_resume(sinew_server *server);

/* Whether notifications can reach it. */
bool sinew_client_can_be_told(const sinew_client *client);

/* Takes `params`. */
void sinew_client_notify(sinew_client *client, const char *method, cJSON *params);
