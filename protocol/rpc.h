/* The JSON-RPC 2.0 envelope. */
#pragma once

#include <cjson/cJSON.h>

#include "protocol/buffer.h"
#include "protocol/error.h"

enum {
    SINEW_RPC_MAX_BATCH = 10000
};

typedef struct sinew_rpc_call {
    char *id;           /* the id's own text, so that it goes back exactly; NULL for a notification */
    char *method;       /* NULL if this is no valid request: answer it with `error`; `id` is then never NULL */
    cJSON *params;      /* an object, an array or NULL. To keep it, take it and leave NULL. */
    sinew_error *error; /* only where `method` is NULL */
} sinew_rpc_call;

typedef struct sinew_rpc_message {
    bool batch; /* the answers go back in an array */
    size_t count;
    sinew_rpc_call *calls;
} sinew_rpc_message;

/* Never fails: bad JSON, an empty batch and the like come out as one call with an error and the id "null". */
void sinew_rpc_read(const char *text, size_t size, sinew_rpc_message *message);

typedef struct sinew_rpc_bounds {
    int depth; /* at most SINEW_JSON_MAX_DEPTH */
    int batch;
} sinew_rpc_bounds;

typedef enum sinew_rpc_excess {
    SINEW_RPC_WITHIN,
    SINEW_RPC_TOO_DEEP,
    SINEW_RPC_TOO_MANY,
} sinew_rpc_excess;

/* The same with other bounds than the usual. Returns which of them the message passed, if that is its error. */
sinew_rpc_excess sinew_rpc_read_within(const char *text, size_t size, const sinew_rpc_bounds *bounds,
                                       sinew_rpc_message *message);

void sinew_rpc_message_free(sinew_rpc_message *message);

void sinew_rpc_write_result(sinew_buffer *out, const char *id, const cJSON *result);
void sinew_rpc_write_error(sinew_buffer *out, const char *id, const sinew_error *error);
void sinew_rpc_write_notification(sinew_buffer *out, const char *method, const cJSON *params);

/* For params that the caller writes itself, between the two. */
void sinew_rpc_begin_notification(sinew_buffer *out, const char *method);
void sinew_rpc_end_notification(sinew_buffer *out);
