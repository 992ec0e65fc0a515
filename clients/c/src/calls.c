/* JSON-RPC: calls, notifications and answers. */
#include <stdlib.h>
#include <string.h>

#include "clients/c/src/client.h"
#include "protocol/json_scan.h"

enum {
    MAX_UNSENT = 64 << 10, /* bytes. Commands that wait behind more would be stale */
    MAX_MESSAGE = 16 << 20,
};

sinew_text *sinew_message_begin(sinew_client *client, const char *method) {
    sinew_text *text = &client->message;
    *text = (sinew_text){text->data, .capacity = text->capacity};
    sinew_text_add(text, "{\"jsonrpc\":\"2.0\",\"method\":");
    sinew_text_add_string(text, method);
    sinew_text_add(text, ",\"params\":{");
    return text;
}

bool sinew_message_queue(sinew_client *client, uint64_t id, sinew_fault *fault) {
    sinew_text *text = &client->message;
    sinew_text_add(text, "}");
    if (id != 0) {
        sinew_text_add_key(text, "id");
        sinew_text_add_number(text, (double)id);
    }
    sinew_text_add(text, "}\n");
    if (text->flaw || text->size > MAX_MESSAGE)
        return sinew_give_up(fault, SINEW_MISUSE, "%s", text->flaw ? text->flaw : "a message may be at most 16 MiB");
    client->output.no_memory = false;
    if (text->no_memory || !sinew_text_reserve(&client->output, text->size))
        return sinew_give_up(fault, SINEW_NO_MEMORY, "out of memory");
    sinew_text_add_bytes(&client->output, text->data, text->size);
    return true;
}

bool sinew_message_send(sinew_client *client, sinew_fault *fault) {
    if (client->output.size > MAX_UNSENT)
        return sinew_pump(client, fault) && sinew_give_up(fault, SINEW_BUSY, "the server is not reading");
    return sinew_message_queue(client, 0, fault) && sinew_pump(client, fault);
}

bool sinew_message_call(sinew_client *client, double deadline, sinew_fault *fault) {
    if (!sinew_message_queue(client, ++client->last_id, fault))
        return false;
    client->awaited = client->last_id;
    bool open = sinew_pump(client, fault);
    while (open && client->awaited && sinew_socket_wait(client->socket, sinew_events(client), deadline))
        open = sinew_pump(client, fault);
    bool answered = client->awaited == 0;
    client->awaited = 0;
    if (answered)
        return client->answer.code == 0 || sinew_pass_on(fault, &client->answer);
    return open && sinew_give_up(fault, SINEW_TIMED_OUT, "the server did not answer in time");
}

bool sinew_call(sinew_client *client, const char *method, const char *params, char **result, double timeout,
                sinew_fault *fault) {
    if (result)
        *result = NULL;
    if (!client)
        return sinew_give_up(fault, SINEW_MISUSE, "the client is NULL");
    sinew_text_add_members(sinew_message_begin(client, method), params);
    if (!sinew_message_call(client, sinew_deadline(timeout), fault))
        return false;
    if (!result)
        return true;
    *result = client->result.no_memory ? NULL : strndup(client->result.data, client->result.size);
    return *result || sinew_give_up(fault, SINEW_NO_MEMORY, "the call was made, but its result does not fit in memory");
}

bool sinew_notify(sinew_client *client, const char *method, const char *params, sinew_fault *fault) {
    if (!client)
        return sinew_give_up(fault, SINEW_MISUSE, "the client is NULL");
    sinew_text_add_members(sinew_message_begin(client, method), params);
    return sinew_message_send(client, fault);
}

static void read_error(const cJSON *error, sinew_fault *fault) {
    const cJSON *code = sinew_json_get(error, "code");
    const char *message = cJSON_GetStringValue(sinew_json_get(error, "message"));
    sinew_fault_set(fault, code && code->valueint < 0 ? code->valueint : SINEW_ERROR_INTERNAL, "%s",
                    message ? message : "the server gave no cause");
}

/* The result keeps its own text, as cJSON would round its numbers in printing them. */
static void take_answer(sinew_client *client, const cJSON *message, sinew_json_span text) {
    const cJSON *result = sinew_json_get(message, "result");
    client->awaited = 0;
    client->answer.code = 0;
    if (!result) {
        read_error(sinew_json_get(message, "error"), &client->answer);
        return;
    }
    sinew_json_span value = sinew_json_next_value(&text, true);
    for (const cJSON *member = message->child; member != result; member = member->next)
        value = sinew_json_next_value(&text, true);
    client->result.size = 0;
    client->result.no_memory = false;
    sinew_text_add_bytes(&client->result, value.start, (size_t)(value.end - value.start));

    /* Its layout may be in the same read. */
    const cJSON *stream = sinew_json_get(result, "stream");
    if (client->opening && cJSON_IsNumber(stream) && stream->valuedouble >= 1 && stream->valuedouble <= UINT32_MAX)
        client->stream.id = (uint32_t)stream->valuedouble;
}

bool sinew_take_line(sinew_client *client, const char *line, size_t size, sinew_fault *fault) {
    sinew_error err;
    cJSON *message = sinew_json_parse(line, size, &err);
    if (!message)
        return sinew_give_up(fault, SINEW_DISCONNECTED, "the server's message cannot be read: %.500s", err.message);
    const char *method = cJSON_GetStringValue(sinew_json_get(message, "method"));
    const cJSON *id = sinew_json_get(message, "id");
    double number = cJSON_IsNumber(id) ? id->valuedouble : -1;
    /* The server closes after that, and this says why. */
    const cJSON *error = sinew_json_get(message, "error");
    bool is_shut_out = cJSON_GetNumberValue(sinew_json_get(error, "code")) == SINEW_ERROR_UNAUTHORIZED;
    if (is_shut_out)
        read_error(error, fault);
    else if (method && strcmp(method, "server.error") == 0)
        read_error(sinew_json_get(message, "params"), &client->refusal);
    else if (method)
        sinew_stream_take_notice(&client->stream, method, message);
    else if (cJSON_IsNull(id))
        read_error(error, &client->refusal);
    else if (number == (double)client->stream.refresh)
        client->stream.refresh = 0;
    else if (client->awaited && number == (double)client->awaited)
        take_answer(client, message, sinew_json_trim(line, size));
    cJSON_Delete(message);
    return !is_shut_out;
}
