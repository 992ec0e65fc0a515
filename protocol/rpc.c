#include "protocol/rpc.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json.h"
#include "protocol/json_scan.h"
#include "protocol/json_write.h"
#include "protocol/memory.h"

/* The text of `member`, cut from `text`, which is that of `object`. */
static char *copy_member_text(const cJSON *object, const cJSON *member, sinew_json_span text) {
    sinew_json_span value = sinew_json_next_value(&text, true);
    for (const cJSON *child = object->child; child != member; child = child->next)
        value = sinew_json_next_value(&text, true);
    size_t size = (size_t)(value.end - value.start);
    return memcpy(sinew_alloc(size + 1, 1), value.start, size);
}

static bool read_request(cJSON *request, sinew_json_span text, sinew_rpc_call *call, sinew_error *err) {
    if (!cJSON_IsObject(request))
        return sinew_fail(err, SINEW_ERROR_BAD_REQUEST, "a request must be an object");

    const cJSON *id = sinew_json_get(request, "id");
    if (id && !cJSON_IsString(id) && !cJSON_IsNumber(id) && !cJSON_IsNull(id))
        return sinew_fail(err, SINEW_ERROR_BAD_REQUEST, "\"id\" must be a string, a number or null");
    if (id)
        call->id = copy_member_text(request, id, text);

    const char *version = cJSON_GetStringValue(sinew_json_get(request, "jsonrpc"));
    if (!version || strcmp(version, "2.0") != 0)
        return sinew_fail(err, SINEW_ERROR_BAD_REQUEST, "a request must have \"jsonrpc\": \"2.0\"");
    const char *method = cJSON_GetStringValue(sinew_json_get(request, "method"));
    if (!method)
        return sinew_fail(err, SINEW_ERROR_BAD_REQUEST, "a request must have a string as its \"method\"");
    cJSON *params = sinew_json_get(request, "params");
    if (params && !cJSON_IsObject(params) && !cJSON_IsArray(params))
        return sinew_fail(err, SINEW_ERROR_BAD_REQUEST, "\"params\" must be an object, or be left out");

    call->method = sinew_copy_text(method);
    if (params)
        call->params = cJSON_DetachItemViaPointer(request, params);
    return true;
}

static void refuse_call(sinew_rpc_call *call, const sinew_error *err) {
    if (!call->id)
        call->id = sinew_copy_text("null");
    call->error = sinew_alloc(1, sizeof *call->error);
    *call->error = *err;
}

static void read_call(cJSON *request, sinew_json_span text, sinew_rpc_call *call) {
    sinew_error err;
    if (!read_request(request, text, call, &err))
        refuse_call(call, &err);
}

static void make_calls(sinew_rpc_message *message, bool batch, size_t count) {
    *message = (sinew_rpc_message){batch, count, sinew_alloc(count, sizeof *message->calls)};
}

static bool read_calls(cJSON *root, sinew_json_span text, int most, sinew_rpc_message *message, sinew_error *err) {
    if (!cJSON_IsArray(root)) {
        make_calls(message, false, 1);
        read_call(root, text, message->calls);
        return true;
    }

    int count = cJSON_GetArraySize(root);
    if (count == 0)
        return sinew_fail(err, SINEW_ERROR_BAD_REQUEST, "a batch must hold at least one request");
    if (count > most)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "a batch may hold %d requests, not %d", most, count);
    make_calls(message, true, (size_t)count);
    sinew_rpc_call *call = message->calls;
    for (cJSON *request = root->child; request; request = request->next)
        read_call(request, sinew_json_next_value(&text, false), call++);
    return true;
}

sinew_rpc_excess sinew_rpc_read_within(const char *text, size_t size, const sinew_rpc_bounds *bounds,
                                       sinew_rpc_message *message) {
    sinew_error err;
    cJSON *root = sinew_json_parse(text, size, &err);
    bool too_deep = (!root || bounds->depth < SINEW_JSON_MAX_DEPTH) && sinew_json_is_deeper(text, size, bounds->depth);
    if (root && too_deep)
        sinew_error_set(&err, SINEW_ERROR_PARSE, "bad JSON: nested deeper than %d levels", bounds->depth);
    bool read = root && !too_deep && read_calls(root, sinew_json_trim(text, size), bounds->batch, message, &err);
    cJSON_Delete(root);
    if (read)
        return SINEW_RPC_WITHIN;
    make_calls(message, false, 1);
    refuse_call(message->calls, &err);
    if (too_deep)
        return SINEW_RPC_TOO_DEEP;
    return err.code == SINEW_ERROR_LIMIT ? SINEW_RPC_TOO_MANY : SINEW_RPC_WITHIN;
}

void sinew_rpc_read(const char *text, size_t size, sinew_rpc_message *message) {
    sinew_rpc_read_within(text, size, &(sinew_rpc_bounds){SINEW_JSON_MAX_DEPTH, SINEW_RPC_MAX_BATCH}, message);
}

void sinew_rpc_message_free(sinew_rpc_message *message) {
    for (size_t i = 0; i < message->count; i++) {
        sinew_rpc_call *call = &message->calls[i];
        free(call->id);
        free(call->method);
        cJSON_Delete(call->params);
        free(call->error);
    }
    free(message->calls);
    *message = (sinew_rpc_message){0};
}

static void begin_answer(sinew_buffer *out, const char *id) {
    sinew_buffer_add_text(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    sinew_buffer_add_text(out, id);
}

void sinew_rpc_write_result(sinew_buffer *out, const char *id, const cJSON *result) {
    begin_answer(out, id);
    sinew_buffer_add_text(out, ",\"result\":");
    sinew_json_write(out, result);
    sinew_buffer_add_text(out, "}");
}

void sinew_rpc_write_error(sinew_buffer *out, const char *id, const sinew_error *error) {
    begin_answer(out, id);
    sinew_buffer_printf(out, ",\"error\":{\"code\":%d,\"message\":", (int)error->code);
    sinew_json_write_string(out, error->message);
    sinew_buffer_add_text(out, "}}");
}

void sinew_rpc_begin_notification(sinew_buffer *out, const char *method) {
    sinew_buffer_add_text(out, "{\"jsonrpc\":\"2.0\",\"method\":");
    sinew_json_write_string(out, method);
    sinew_buffer_add_text(out, ",\"params\":");
}

void sinew_rpc_end_notification(sinew_buffer *out) {
    sinew_buffer_add_text(out, "}");
}

void sinew_rpc_write_notification(sinew_buffer *out, const char *method, const cJSON *params) {
    sinew_rpc_begin_notification(out, method);
    if (params)
        sinew_json_write(out, params);
    else
        sinew_buffer_add_text(out, "{}");
    sinew_rpc_end_notification(out);
}
