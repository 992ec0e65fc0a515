/* Who may do what. Every call, request and upload, through whichever door, is put to sinew_access_check. */
#pragma once

#include "server/api/tokens.h"

typedef struct sinew_server sinew_server;
typedef struct sinew_client sinew_client;

/* With neither source of tokens, everyone is admin. */
typedef struct sinew_access {
    const char *file; /* or NULL */
    char *list;       /* owned: the entries that the environment gave, or NULL */
    bool open;        /* it may listen beyond loopback with no tokens */
    sinew_tokens tokens;
    uv_signal_t hangup;
} sinew_access;

/* What something asks of its caller. */
typedef struct sinew_need {
    const char *what; /* its name, for the refusal */
    sinew_role role;
    const char *room; /* that it is about, or NULL */
    bool all_rooms;   /* it touches or tells of what all rooms share */
    bool token;       /* it is not for those who have none, whatever their role */
} sinew_need;

/* Reads the sources, which the caller has set. */
bool sinew_access_load(sinew_access *access, sinew_error *err);
void sinew_access_free(sinew_access *access);

/* Takes NULL. */
bool sinew_access_has_tokens(const sinew_access *access);

/* Between the two, SIGHUP reads the file again, and closes the connections whose token is gone or allows something
 * else. A failure is logged, and changes nothing. */
void sinew_access_start(sinew_server *server);
void sinew_access_stop(sinew_server *server);

/* What a pass allows, until the next reload; NULL for nothing. */
const sinew_grant *sinew_access_grant(const sinew_server *server, const sinew_pass *pass);

/* `grant` may be NULL. The error is SINEW_ERROR_UNAUTHORIZED if a token is lacking, and else SINEW_ERROR_FORBIDDEN. */
bool sinew_access_check(const sinew_grant *grant, const sinew_need *need, sinew_error *err);

/* Says that the pass is no good, and returns false. */
bool sinew_access_refuse(const sinew_pass *pass, sinew_error *err);

/* The check for a method, before its parameters are read. `params` may be NULL. */
bool sinew_access_check_call(const sinew_grant *grant, const sinew_method *method, const cJSON *params,
                             sinew_error *err);

/* The check for an upload into a room. */
bool sinew_access_check_upload(const sinew_grant *grant, const char *room, sinew_error *err);

/* For net. Its `user` is the server. */
extern const sinew_gate sinew_access_gate;

/* A stranger's message. Returns true if it shows a good token, and else answers it and closes the connection. */
bool sinew_access_meet(sinew_client *client, const char *text, size_t size);
