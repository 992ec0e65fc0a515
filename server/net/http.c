#include "server/net/http.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/memory.h"
#include "server/net/http_route.h"
#include "server/net/http_screen.h"
#include "server/net/intake.h"

enum {
    MAX_HEAD = 32 << 10,
    STOP = -1, /* what a callback returns to end the parse */
};

static const char *const header_names[SINEW_HEADER_COUNT] = {
    [SINEW_HEADER_HOST] = "Host",
    [SINEW_HEADER_ORIGIN] = "Origin",
    [SINEW_HEADER_AUTHORIZATION] = "Authorization",
    [SINEW_HEADER_EXPECT] = "Expect",
    [SINEW_HEADER_UPGRADE] = "Upgrade",
    [SINEW_HEADER_WEBSOCKET_KEY] = "Sec-WebSocket-Key",
    [SINEW_HEADER_WEBSOCKET_VERSION] = "Sec-WebSocket-Version",
};

typedef enum http_stage {
    BETWEEN_REQUESTS,
    IN_HEAD,
    IN_BODY,
    ROUTED,
} http_stage;

typedef struct http_reader {
    llhttp_t parser;
    http_stage stage;
    sinew_http_request request;
    size_t head_size;
    sinew_buffer name;   /* of the header being read */
    sinew_buffer *value; /* where its value goes; NULL if it does not matter */
    struct sockaddr_storage arrived_on;
} http_reader;

/* For a request that is not read to its end, after which the next could not be found. */
static int give_up(http_reader *reader, int status, const char *cause) {
    reader->request.keep_alive = false;
    sinew_upload_free(reader->request.upload);
    reader->request.upload = NULL;
    sinew_http_refuse(&reader->request, status, NULL, cause);
    return STOP;
}

static int on_begin(llhttp_t *parser) {
    http_reader *reader = parser->data;
    reader->stage = IN_HEAD;
    reader->head_size = 0;
    return HPE_OK;
}

static int add_to_head(http_reader *reader, sinew_buffer *into, const char *bytes, size_t size) {
    reader->head_size += size;
    if (reader->head_size > MAX_HEAD)
        return give_up(reader, 431, "a request's target and headers may be at most 32 KiB");
    if (into)
        sinew_buffer_add(into, bytes, size);
    return HPE_OK;
}

static int on_target(llhttp_t *parser, const char *bytes, size_t size) {
    http_reader *reader = parser->data;
    reader->request.method = (llhttp_method_t)parser->method;
    return add_to_head(reader, &reader->request.target, bytes, size);
}

static int on_name(llhttp_t *parser, const char *bytes, size_t size) {
    http_reader *reader = parser->data;
    return add_to_head(reader, &reader->name, bytes, size);
}

static int on_name_end(llhttp_t *parser) {
    http_reader *reader = parser->data;
    reader->value = NULL;
    /* Trailers come after the guard has judged, so they count for nothing. */
    bool counts = reader->stage == IN_HEAD && reader->name.size > 0;
    for (size_t i = 0; counts && i < SINEW_HEADER_COUNT; i++)
        if (strcasecmp(reader->name.data, header_names[i]) == 0)
            reader->value = &reader->request.headers[i];
    if (reader->value)
        sinew_buffer_add_text(reader->value, reader->value->data ? "," : "");
    sinew_buffer_clear(&reader->name);
    return HPE_OK;
}

static int on_value(llhttp_t *parser, const char *bytes, size_t size) {
    http_reader *reader = parser->data;
    return add_to_head(reader, reader->value, bytes, size);
}

static int on_value_end(llhttp_t *parser) {
    const http_reader *reader = parser->data;
    sinew_buffer *value = reader->value;
    while (value && value->size > 0 && (value->data[value->size - 1] == ' ' || value->data[value->size - 1] == '\t'))
        value->data[--value->size] = '\0';
    return HPE_OK;
}

static bool is_upload(const sinew_http_request *request) {
    const char *path = request->connection->hub->handlers.uploads.path;
    return (request->method == HTTP_PUT || request->method == HTTP_POST) && path &&
           strncmp(request->target.data, path, strlen(path)) == 0;
}

static bool begin_upload(sinew_http_request *request, size_t size, sinew_error *err) {
    const sinew_upload_route *route = &request->connection->hub->handlers.uploads;
    request->upload = sinew_upload_new(route->quota, request->target.data + strlen(route->path), err);
    return request->upload && sinew_upload_reserve(request->upload, size, err);
}

static int add_to_upload(http_reader *reader, const char *bytes, size_t size) {
    sinew_buffer *body = &reader->request.upload->body;
    sinew_error err;
    if (!sinew_upload_reserve(reader->request.upload, body->size + size, &err))
        return give_up(reader, sinew_http_status_of(err.code), err.message);
    sinew_buffer_add(body, bytes, size);
    return HPE_OK;
}

static int on_head_end(llhttp_t *parser) {
    http_reader *reader = parser->data;
    sinew_http_request *request = &reader->request;
    reader->stage = IN_BODY;
    sinew_patience_settle(&request->connection->patience);
    request->legacy = parser->http_major != 1 || parser->http_minor == 0;
    request->upgrade = parser->upgrade;
    request->keep_alive = llhttp_should_keep_alive(parser);
    if (!sinew_http_screen(request))
        return STOP;

    const char *host = request->headers[SINEW_HEADER_HOST].data;
    if (!host && !request->legacy)
        return give_up(reader, 400, "an HTTP/1.1 request must have a Host header");
    sinew_error err;
    if (!sinew_http_admit(request, &reader->arrived_on, is_upload(request), &err) ||
        !sinew_gate_check_size(request->connection, parser->content_length, &err))
        return give_up(reader, sinew_http_status_of(err.code), err.message);
    if (is_upload(request) && !begin_upload(request, parser->content_length, &err))
        return give_up(reader, sinew_http_status_of(err.code), err.message);
    if (!request->upload && !sinew_intake_check_size(parser->content_length, &err))
        return give_up(reader, 413, err.message);

    const char *expectation = request->legacy ? NULL : request->headers[SINEW_HEADER_EXPECT].data;
    if (expectation && strcasecmp(expectation, "100-continue") != 0)
        return give_up(reader, 417, "Expect can only be 100-continue");
    if (expectation)
        sinew_http_write(request, "HTTP/1.1 100 Continue\r\n\r\n");
    return HPE_OK;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t size) {
    http_reader *reader = parser->data;
    if (reader->request.upload)
        return add_to_upload(reader, bytes, size);
    sinew_error err;
    if (!sinew_gate_check_size(reader->request.connection, reader->request.body.size + size, &err))
        return give_up(reader, sinew_http_status_of(err.code), err.message);
    if (!sinew_intake_check_size(reader->request.body.size + size, &err))
        return give_up(reader, 413, err.message);
    sinew_buffer_add(&reader->request.body, bytes, size);
    return HPE_OK;
}

/* The route runs outside llhttp, as it may free the parser. */
static int on_end(llhttp_t *parser) {
    (void)parser;
    return HPE_PAUSED;
}

static void await_request(http_reader *reader) {
    static const llhttp_settings_t callbacks = {
        .on_message_begin = on_begin,
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_field_complete = on_name_end,
        .on_header_value = on_value,
        .on_header_value_complete = on_value_end,
        .on_headers_complete = on_head_end,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    llhttp_init(&reader->parser, HTTP_REQUEST, &callbacks);
    reader->parser.data = reader;
    reader->stage = BETWEEN_REQUESTS;
    sinew_http_request_reset(&reader->request);
}

static bool awaits_answer(const http_reader *reader) {
    return reader->stage == ROUTED && !reader->request.answered;
}

static size_t read_request(sinew_connection *connection, const char *bytes, size_t size) {
    http_reader *reader = connection->wire_state;
    if (awaits_answer(reader) || (reader->stage == ROUTED && connection->output.bytes >= SINEW_MUCH_OUTPUT))
        return 0;
    if (reader->stage == ROUTED)
        await_request(reader);

    llhttp_errno_t result = llhttp_execute(&reader->parser, bytes, size);
    if (result == HPE_OK || reader->request.answered)
        return size;
    if (result != HPE_PAUSED) {
        sinew_error err;
        sinew_error_set(&err, SINEW_ERROR_PARSE, "bad HTTP request: %s", llhttp_get_error_reason(&reader->parser));
        give_up(reader, 400, err.message);
        return size;
    }
    size_t used = (size_t)(llhttp_get_error_pos(&reader->parser) - bytes);
    reader->stage = ROUTED;
    sinew_patience_settle(&connection->patience);
    sinew_http_route(&reader->request);
    return used;
}

/* An upload has a quota of its own. */
static size_t unfinished_request(const void *state) {
    const http_reader *reader = state;
    bool unfinished = reader->stage == IN_HEAD || reader->stage == IN_BODY;
    return unfinished ? 1 + reader->head_size + reader->request.body.size : 0;
}

static void finish_request(sinew_connection *connection) {
    http_reader *reader = connection->wire_state;
    if (reader->stage == IN_HEAD || reader->stage == IN_BODY)
        give_up(reader, 400, "the request is cut off");
}

static void answer_call(sinew_connection *connection, sinew_blob *text) {
    http_reader *reader = connection->wire_state;
    if (awaits_answer(reader))
        sinew_http_respond(&reader->request, &(sinew_http_response){text ? 200 : 204, NULL, "application/json", text});
}

void sinew_connection_refuse(sinew_connection *connection, const sinew_error *err) {
    http_reader *reader = connection->wire_state;
    if (awaits_answer(reader))
        sinew_http_refuse(&reader->request, sinew_http_status_of(err->code), NULL, err->message);
}

static void say_farewell(sinew_connection *connection, sinew_farewell reason, const char *cause) {
    http_reader *reader = connection->wire_state;
    if (cause)
        give_up(reader, reason == SINEW_FAREWELL_TIMEOUT ? 408 : 503, cause);
    else if (reason == SINEW_FAREWELL_UNAUTHORIZED && (reader->stage == IN_BODY || awaits_answer(reader)))
        give_up(reader, 401, "a good token is needed");
    else if (awaits_answer(reader))
        give_up(reader, 503, "the server is stopping");
}

static void release_reader(void *state) {
    http_reader *reader = state;
    sinew_http_request_reset(&reader->request);
    sinew_buffer_free(&reader->name);
    free(reader);
}

void sinew_http_start(sinew_connection *connection) {
    static const sinew_wire wire = {
        .transport = SINEW_TRANSPORT_HTTP,
        .read = read_request,
        .unfinished = unfinished_request,
        .finish = finish_request,
        .answer = answer_call,
        .farewell = say_farewell,
        .release = release_reader,
    };
    http_reader *reader = sinew_alloc(1, sizeof *reader);
    reader->request.connection = connection;
    reader->arrived_on = sinew_socket_local_address(&connection->socket);
    await_request(reader);
    sinew_connection_switch(connection, &wire, reader);
}
