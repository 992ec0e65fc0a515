#include "server/net/http_request.h"

#include <string.h>
#include <time.h>

#include "protocol/memory.h"
#include "server/net/delivery.h"

static const char *status_text(int status) {
    static const struct {
        int status;
        const char *text;
    } texts[] = {
        {200, "OK"},
        {204, "No Content"},
        {307, "Temporary Redirect"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {408, "Request Timeout"},
        {409, "Conflict"},
        {413, "Content Too Large"},
        {417, "Expectation Failed"},
        {422, "Unprocessable Content"},
        {426, "Upgrade Required"},
        {429, "Too Many Requests"},
        {431, "Request Header Fields Too Large"},
        {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < SINEW_COUNT(texts); i++)
        if (texts[i].status == status)
            return texts[i].text;
    return "";
}

int sinew_http_status_of(sinew_error_code code) {
    switch (code) {
    case SINEW_ERROR_BAD_PARAMS:
        return 400;
    case SINEW_ERROR_UNAUTHORIZED:
        return 401;
    case SINEW_ERROR_FORBIDDEN:
        return 403;
    case SINEW_ERROR_NOT_FOUND:
        return 404;
    case SINEW_ERROR_CLAIMED:
    case SINEW_ERROR_EXISTS:
        return 409;
    case SINEW_ERROR_LIMIT:
        return 413;
    case SINEW_ERROR_BAD_STATE:
    case SINEW_ERROR_INTERNAL:
        return 503;
    default:
        return 422;
    }
}

static void add_date(sinew_buffer *head) {
    time_t now = time(NULL);
    struct tm utc;
    char line[64];
    if (gmtime_r(&now, &utc) && strftime(line, sizeof line, "Date: %a, %d %b %Y %H:%M:%S GMT\r\n", &utc) > 0)
        sinew_buffer_add_text(head, line);
}

static void write_head(sinew_buffer *head, const sinew_http_request *request, const sinew_http_response *response) {
    sinew_buffer_printf(head, "HTTP/1.1 %d %s\r\n", response->status, status_text(response->status));
    add_date(head);
    sinew_buffer_add_text(head, request->keep_alive ? "Connection: keep-alive\r\n" : "Connection: close\r\n");
    sinew_buffer_add_text(head, "X-Content-Type-Options: nosniff\r\nVary: Origin\r\n");
    if (response->status == 401)
        sinew_buffer_add_text(head, "WWW-Authenticate: Bearer realm=\"sinew\"\r\n");
    if (request->shared) {
        sinew_buffer_add_text(head, "Access-Control-Allow-Origin: ");
        sinew_origin_write(head, request->shared);
        sinew_buffer_add_text(head, "\r\n");
    }
    if (response->body)
        sinew_buffer_printf(head, "Content-Type: %s\r\nContent-Length: %zu\r\n", response->content_type,
                            response->body->bytes.size);
    if (response->headers)
        sinew_buffer_add_text(head, response->headers);
    sinew_buffer_add_text(head, "\r\n");
}

/* Needs no bound: no request is read while much is queued. */
static void queue(sinew_http_request *request, sinew_blob *bytes) {
    sinew_delivery_queue(request->connection, &(sinew_piece){.body = bytes, .kind = SINEW_PIECE_MESSAGE}, SINEW_PROMPT);
}

void sinew_http_write(sinew_http_request *request, const char *text) {
    sinew_blob *bytes = sinew_blob_copy(text, strlen(text));
    queue(request, bytes);
    sinew_blob_release(bytes);
}

void sinew_http_respond(sinew_http_request *request, const sinew_http_response *response) {
    sinew_blob *head = sinew_blob_new();
    write_head(&head->bytes, request, response);
    queue(request, head);
    sinew_blob_release(head);
    if (response->body && request->method != HTTP_HEAD)
        queue(request, response->body);
    request->answered = true;
    if (!request->keep_alive)
        sinew_connection_hang_up(request->connection);
}

void sinew_http_refuse(sinew_http_request *request, int status, const char *headers, const char *cause) {
    sinew_blob *text = sinew_blob_new();
    sinew_buffer_printf(&text->bytes, "%s\n", cause);
    sinew_http_respond(request, &(sinew_http_response){status, headers, "text/plain; charset=utf-8", text});
    sinew_blob_release(text);
}

void sinew_http_request_reset(sinew_http_request *request) {
    sinew_buffer_free(&request->target);
    for (size_t i = 0; i < SINEW_HEADER_COUNT; i++)
        sinew_buffer_free(&request->headers[i]);
    sinew_buffer_free(&request->body);
    sinew_upload_free(request->upload);
    *request = (sinew_http_request){.connection = request->connection};
}
