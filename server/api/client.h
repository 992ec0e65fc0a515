/* One connection's side of the conversation. It outlives its socket until every call that it made has come back. */
#pragma once

#include "server/api/server.h"

typedef struct sinew_exchange sinew_exchange;

/* Told how a message of the server's own went: `err` is that of its first failed call, or NULL. */
typedef void (*sinew_done_handler)(void *user, const sinew_error *err);

typedef struct sinew_client {
    sinew_server *server;
    uint64_t id;
    sinew_connection *connection; /* NULL once closed, and for the server's own calls */
    bool ended;                   /* no more messages will come */
    bool paused;
    bool advancing; /* sinew_client_advance is on the stack */
    bool loading;   /* a call is on the pool, and those after it must wait */

    sinew_exchange *first_waiting; /* messages with calls that have not been started */
    sinew_exchange *last_waiting;
    size_t open_calls; /* in messages that have not been answered */
    size_t open_bytes; /* of those messages */

    sinew_list rooms;         /* of sinew_room_handle: those that must hear when it leaves */
    sinew_list subscriptions; /* of sinew_subscription */

    sinew_done_handler done; /* for the server's own calls */
    void *done_user;
    sinew_error first_error;
} sinew_client;

/* net's handlers. `user` is the server, and `peer` the client. */
void *sinew_client_opened(void *user, sinew_connection *connection);
void sinew_client_message(void *peer, const char *text, size_t size);
void sinew_client_ended(void *peer);
void sinew_client_closed(void *peer);

/* Sends a JSON-RPC message through the same door as a client's, on the server's own behalf. */
void sinew_client_call_locally(sinew_server *server, const char *text, size_t size, sinew_done_handler done,
                               void *user);

/* Starts what calls can be started, and tidies up after those that have ended. It may free the client. */
void sinew_client_advance(sinew_client *client);

/* Whether notifications can reach it. */
bool sinew_client_can_be_told(const sinew_client *client);

/* Takes `params`. */
void sinew_client_notify(sinew_client *client, const char *method, cJSON *params);
