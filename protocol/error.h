/* Errors that name their cause. */
#pragma once

#include <stdbool.h>

/* The values are the JSON-RPC error codes. They are stable: clients branch on them. */
typedef enum sinew_error_code {
    SINEW_OK = 0,
    SINEW_ERROR_PARSE = -32700,
    SINEW_ERROR_BAD_REQUEST = -32600,
    SINEW_ERROR_UNKNOWN_METHOD = -32601,
    SINEW_ERROR_BAD_PARAMS = -32602,
    SINEW_ERROR_INTERNAL = -32603,
    SINEW_ERROR_NOT_FOUND = -32001,
    SINEW_ERROR_EXISTS = -32002,
    SINEW_ERROR_CLAIMED = -32003,
    SINEW_ERROR_FORBIDDEN = -32004,
    SINEW_ERROR_BAD_FILE = -32005,
    SINEW_ERROR_BAD_STATE = -32006,
    SINEW_ERROR_LIMIT = -32007,
    SINEW_ERROR_STALE = -32008,
    SINEW_ERROR_UNAUTHORIZED = -32009,
} sinew_error_code;

typedef struct sinew_error {
    sinew_error_code code;
    char message[640]; /* for people: which thing, what is wrong, what would do */
} sinew_error;

#define SINEW_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Fills `err`. A long message is cut between characters. */
void sinew_error_set(sinew_error *err, sinew_error_code code, const char *format, ...) SINEW_PRINTF(3);

/* Puts "<format>: " before the message, to say where the error was met. */
void sinew_error_prefix(sinew_error *err, const char *format, ...) SINEW_PRINTF(2);

/* The same two with the value false, so that failing takes one statement. They are macros so that compilers and
 * analysers see the false. */
#define sinew_fail(err, code, ...) (sinew_error_set(err, code, __VA_ARGS__), false)
#define sinew_fail_in(err, ...) (sinew_error_prefix(err, __VA_ARGS__), false)
