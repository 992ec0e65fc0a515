#include "server/api/call_log.h"

#include <inttypes.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/base/metrics.h"

static const struct kind {
    sinew_error_code code;
    const char *name;
} kinds[] = {
    {SINEW_ERROR_PARSE, "parse"},
    {SINEW_ERROR_BAD_REQUEST, "bad_request"},
    {SINEW_ERROR_UNKNOWN_METHOD, "unknown_method"},
    {SINEW_ERROR_BAD_PARAMS, "bad_params"},
    {SINEW_ERROR_NOT_FOUND, "not_found"},
    {SINEW_ERROR_EXISTS, "exists"},
    {SINEW_ERROR_CLAIMED, "claimed"},
    {SINEW_ERROR_UNAUTHORIZED, "unauthorized"},
    {SINEW_ERROR_FORBIDDEN, "forbidden"},
    {SINEW_ERROR_BAD_FILE, "bad_file"},
    {SINEW_ERROR_BAD_STATE, "bad_state"},
    {SINEW_ERROR_LIMIT, "limit"},
    {SINEW_ERROR_STALE, "stale"},
    {SINEW_ERROR_INTERNAL, "internal"},
};

static const char *kind_of(sinew_error_code code) {
    for (size_t i = 0; i < SINEW_COUNT(kinds); i++) {
        if (kinds[i].code == code)
            return kinds[i].name;
    }
    return "other";
}

void sinew_call_log_failure(const sinew_call *call, const sinew_error *err) {
    sinew_metric_add_for(SINEW_METRIC_CALL_ERRORS, kind_of(err->code), 1);
    /* The message may quote what the client sent, which could be a token in the wrong place. */
    uint64_t client = call->client->id;
    if (err->code == SINEW_ERROR_INTERNAL)
        sinew_log(SINEW_LOG_ERROR, "a call of client %" PRIu64 " failed: %s", client, err->message);
    else
        sinew_log(SINEW_LOG_DEBUG, "a call of client %" PRIu64 " was refused: %s", client, kind_of(err->code));
}
