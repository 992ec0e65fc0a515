/* One request, and the writing of its response. */
#pragma once

#include <llhttp.h>

#include "server/net/wire.h"

/* The headers that matter here. */
typedef enum sinew_http_header {
    SINEW_HEADER_HOST,
    SINEW_HEADER_ORIGIN,
    SINEW_HEADER_AUTHORIZATION,
    SINEW_HEADER_EXPECT,
    SINEW_HEADER_UPGRADE,
    SINEW_HEADER_WEBSOCKET_KEY,
    SINEW_HEADER_WEBSOCKET_VERSION,
    SINEW_HEADER_COUNT,
} sinew_http_header;

typedef struct sinew_http_request {
    sinew_connection *connection;
    llhttp_method_t method;
    sinew_buffer target;
    sinew_buffer headers[SINEW_HEADER_COUNT]; /* `data` is NULL if absent; repeats are joined by commas */
    sinew_buffer body;
    sinew_upload *upload;       /* owned; if set, the body goes there instead */
    bool legacy;                /* older than HTTP/1.1 */
    bool upgrade;               /* has both Upgrade and Connection: upgrade */
    bool keep_alive;            /* otherwise the response closes the connection */
    const sinew_origin *shared; /* the other site that may read the response, or NULL */
    bool answered;
    bool is_outsider; /* its Host or Origin would be refused on any path but the probe's */
} sinew_http_request;

typedef struct sinew_http_response {
    int status;
    const char *headers;      /* further lines, each ending in CRLF; may be NULL */
    const char *content_type; /* goes with `body` */
    sinew_blob *body;         /* NULL for none; not sent in answer to HEAD */
} sinew_http_response;

/* Queues text as it is, for the responses that have no common headers: 100 and 101. */
void sinew_http_write(sinew_http_request *request, const char *text);

void sinew_http_respond(sinew_http_request *request, const sinew_http_response *response);

/* Responds with `cause` as a line of plain text. */
void sinew_http_refuse(sinew_http_request *request, int status, const char *headers, const char *cause);

/* The status for an upload that fails so. */
int sinew_http_status_of(sinew_error_code code);

/* Frees what the request holds, and readies it for the next on its connection. */
void sinew_http_request_reset(sinew_http_request *request);
