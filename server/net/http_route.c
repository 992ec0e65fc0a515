#include "server/net/http_route.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/memory.h"
#include "server/net/http_screen.h"
#include "server/net/query.h"
#include "server/net/websocket.h"

static void route_rpc(sinew_http_request *request) {
    if (request->method != HTTP_POST) {
        sinew_http_refuse(request, 405, "Allow: POST, OPTIONS\r\n", "send JSON-RPC to /rpc with POST");
        return;
    }
    sinew_connection_deliver(request->connection, request->body.data ? request->body.data : "", request->body.size);
    sinew_buffer_free(&request->body);
}

static void route_upload(sinew_http_request *request) {
    sinew_upload *upload = request->upload;
    request->upload = NULL;
    sinew_connection_deliver_upload(request->connection, upload);
}

static void switch_to_websocket(sinew_http_request *request, const char *accept) {
    sinew_buffer head = {0};
    sinew_buffer_printf(&head,
                        "HTTP/1.1 101 Switching Protocols\r\n"
                        "Upgrade: websocket\r\n"
                        "Connection: Upgrade\r\n"
                        "Sec-WebSocket-Accept: %s\r\n\r\n",
                        accept);
    sinew_http_write(request, head.data);
    sinew_buffer_free(&head);
    sinew_websocket_start(request->connection);
}

static void route_websocket(sinew_http_request *request) {
    static const char offer[] = "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n";
    const char *protocol = request->headers[SINEW_HEADER_UPGRADE].data;
    const char *version = request->headers[SINEW_HEADER_WEBSOCKET_VERSION].data;
    const char *key = request->headers[SINEW_HEADER_WEBSOCKET_KEY].data;
    char accept[SINEW_WEBSOCKET_ACCEPT_SIZE];
    if (request->method != HTTP_GET)
        sinew_http_refuse(request, 405, "Allow: GET, OPTIONS\r\n", "a WebSocket is opened with GET");
    else if (request->legacy || !request->upgrade || !protocol || strcasecmp(protocol, "websocket") != 0)
        sinew_http_refuse(request, 426, offer, "this path needs a WebSocket upgrade over HTTP/1.1");
    else if (!version || strcmp(version, "13") != 0)
        sinew_http_refuse(request, 426, offer, "Sec-WebSocket-Version must be 13");
    else if (!key || !sinew_websocket_accept(key, accept))
        sinew_http_refuse(request, 400, NULL, "Sec-WebSocket-Key must be 16 bytes in base64");
    else
        switch_to_websocket(request, accept);
}

static void route_interpreter(sinew_http_request *request, const char *query) {
    /* The switch frees the request. */
    sinew_connection *connection = request->connection;
    char *kept = sinew_copy_text(query);
    route_websocket(request);
    if (sinew_connection_transport(connection) == SINEW_TRANSPORT_WEBSOCKET)
        sinew_interpreter_start(connection, kept);
    free(kept);
}

/* Models carry their textures inside, which a page reaches through blob: and data: addresses. Only a site that may
 * drive the server may put its page in a frame. */
static void add_page_policy(sinew_buffer *headers, const sinew_guard *guard) {
    sinew_buffer_add_text(headers, "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
                                   "img-src 'self' blob: data:; connect-src 'self' blob: data:; "
                                   "base-uri 'none'; form-action 'none'; frame-ancestors 'self'");
    for (size_t i = 0; i < guard->allowed_count; i++) {
        sinew_buffer_add_text(headers, " ");
        sinew_origin_write(headers, &guard->allowed[i]);
    }
    sinew_buffer_add_text(headers, "\r\n");
}

static void serve_resource(sinew_http_request *request, const sinew_resource *resource) {
    sinew_buffer headers = {0};
    const char *caching = resource->immutable ? "private, max-age=31536000, immutable" : "no-cache";
    sinew_buffer_printf(&headers, "Cache-Control: %s\r\n", resource->fresh ? "no-store" : caching);
    if (strncmp(resource->content_type, "text/html", strlen("text/html")) == 0)
        add_page_policy(&headers, &request->connection->hub->guard);
    int status = resource->unavailable ? 503 : 200;
    sinew_http_respond(request, &(sinew_http_response){status, headers.data, resource->content_type, resource->body});
    sinew_buffer_free(&headers);
}

static void route_resource(sinew_http_request *request, const char *path) {
    const sinew_hub *hub = request->connection->hub;
    const sinew_pass *pass = request->is_outsider ? NULL : sinew_connection_pass(request->connection);
    sinew_resource resource = {0};
    if (request->headers[SINEW_HEADER_WEBSOCKET_KEY].data)
        sinew_http_refuse(request, 404, NULL, "the WebSocket is at /ws");
    else if (!hub->handlers.find(hub->user, path, pass, &resource))
        sinew_http_refuse(request, 404, NULL, "nothing is served at this path");
    else if (request->method != HTTP_GET && request->method != HTTP_HEAD)
        sinew_http_refuse(request, 405, "Allow: GET, HEAD, OPTIONS\r\n", "this path is read-only; calls go to /rpc");
    else
        serve_resource(request, &resource);
    if (resource.fresh)
        sinew_blob_release(resource.body);
}

static void answer_preflight(sinew_http_request *request) {
    static const char grant[] = "Access-Control-Allow-Methods: GET, HEAD, POST, PUT\r\n"
                                "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                                "Access-Control-Allow-Private-Network: true\r\n"
                                "Access-Control-Max-Age: 600\r\n";
    const char *headers = request->shared ? grant : "Allow: GET, HEAD, POST, PUT, OPTIONS\r\n";
    sinew_http_respond(request, &(sinew_http_response){.status = 204, .headers = headers});
}

bool sinew_http_admit(sinew_http_request *request, const struct sockaddr_storage *arrived_on, bool brings_file,
                      sinew_error *err) {
    sinew_connection *connection = request->connection;
    const sinew_buffer *headers = request->headers;
    sinew_guard_request seen = {headers[SINEW_HEADER_HOST].data, headers[SINEW_HEADER_ORIGIN].data, arrived_on,
                                .any_host = sinew_gate_is_shut(connection) || sinew_http_host_is_certified(request)};
    request->is_outsider = !sinew_guard_admit(&connection->hub->guard, &seen, &request->shared, err);
    if (request->is_outsider && !sinew_http_asks_for(request, SINEW_HEALTH_PATH))
        return false;
    /* A browser sends no token with the question whether it may send one. */
    bool admitted =
        request->method == HTTP_OPTIONS ||
        sinew_gate_admit(connection, request->target.data, headers[SINEW_HEADER_AUTHORIZATION].data, brings_file, err);
    if (connection->visitor.standing == SINEW_STRANGER)
        request->keep_alive = false;
    return admitted;
}

void sinew_http_route(sinew_http_request *request) {
    char *path = request->target.data;
    const char *query = sinew_query_split(path);
    const char *interpreted = request->connection->hub->handlers.interpreter.path;
    if (request->method == HTTP_OPTIONS)
        answer_preflight(request);
    else if (request->upload)
        route_upload(request);
    else if (path[0] != '/')
        sinew_http_refuse(request, 400, NULL, "the target must be a path; this server is no proxy");
    else if (strcmp(path, "/rpc") == 0)
        route_rpc(request);
    else if (strcmp(path, "/ws") == 0)
        route_websocket(request);
    else if (interpreted && strcmp(path, interpreted) == 0)
        route_interpreter(request, query);
    else
        route_resource(request, path);
}
