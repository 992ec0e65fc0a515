#include "server/net/remote.h"

#include <ctype.h>
#include <errno.h>
#include <llhttp.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "protocol/json.h"
#include "protocol/json_write.h"
#include "protocol/tls_client.h"

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
    SEND_TIMEOUT_SECONDS = 10,
    CHUNK_SIZE = 16 << 10,
};

static const struct scheme {
    const char *name;
    bool over_http;
    bool secure;
    int port;
} schemes[] = {
    {"http", true, false, HTTP_PORT},
    {"ws", true, false, HTTP_PORT},
    {"tcp", false, false, SINEW_DEFAULT_PORT},
    {"https", true, true, HTTPS_PORT},
    {"wss", true, true, HTTPS_PORT},
    {"tls", false, true, SINEW_DEFAULT_PORT},
    {0},
};

typedef struct line {
    int descriptor;
    sinew_tls_client tls;
} line;

static bool bad_url(sinew_error *err) {
    return sinew_fail(
        err, SINEW_ERROR_BAD_PARAMS,
        "give http://HOST:PORT, ws://HOST:PORT, tcp://HOST:PORT or HOST:PORT, or for TLS https://, wss:// or tls://");
}

/* The address of the viewer, of /rpc or of /ws will all do. */
static bool read_prefix(const char *path, sinew_remote *remote) {
    size_t size = strcspn(path, "?#");
    for (size_t i = 0; i < size; i++)
        if (!isgraph((unsigned char)path[i]))
            return false;
    if (size > 0 && path[size - 1] == '/')
        size--;
    const char *last = memrchr(path, '/', size);
    size_t last_size = last ? size - (size_t)(last - path) : 0;
    if ((last_size == 4 && memcmp(last, "/rpc", 4) == 0) || (last_size == 3 && memcmp(last, "/ws", 3) == 0))
        size -= last_size;
    remote->prefix = path;
    remote->prefix_size = size;
    return true;
}

bool sinew_remote_parse(const char *url, sinew_remote *remote, sinew_error *err) {
    *remote = (sinew_remote){0};
    sinew_origin origin = {.scheme = "tcp"};
    const char *path = "";
    if (strstr(url, "://"))
        path = sinew_origin_parse(url, &origin);
    else if (!sinew_address_parse(url, strlen(url), &origin.address))
        path = NULL;
    if (!path || !read_prefix(path, remote))
        return bad_url(err);

    const struct scheme *scheme = schemes;
    while (scheme->name && strcmp(scheme->name, origin.scheme) != 0)
        scheme++;
    if (!scheme->name || (!scheme->over_http && remote->prefix_size > 0))
        return bad_url(err);
    remote->over_http = scheme->over_http;
    remote->secure = scheme->secure;
    remote->address = origin.address;
    if (remote->address.port == SINEW_NO_PORT)
        remote->address.port = scheme->port;
    return true;
}

/* A connected socket, or -1 with the reason in `*failure`. */
static int try_address(const struct addrinfo *address, int *failure) {
    int descriptor = socket(address->ai_family, address->ai_socktype, address->ai_protocol);
    if (descriptor < 0) {
        *failure = errno;
        return -1;
    }
    /* It bounds connect too. */
    const struct timeval timeout = {.tv_sec = SEND_TIMEOUT_SECONDS};
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (connect(descriptor, address->ai_addr, address->ai_addrlen) == 0)
        return descriptor;
    *failure = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(descriptor);
    return -1;
}

static bool connect_to(const sinew_address *address, int *descriptor, sinew_error *err) {
    char port[16];
    snprintf(port, sizeof port, "%d", address->port);
    struct addrinfo *found = NULL;
    int status = getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "cannot find the host: %s", gai_strerror(status));

    int failure = 0;
    *descriptor = -1;
    for (const struct addrinfo *each = found; each && *descriptor < 0; each = each->ai_next)
        *descriptor = try_address(each, &failure);
    freeaddrinfo(found);
    if (*descriptor >= 0)
        return true;
    if (failure == ECONNREFUSED)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND,
                          "nothing is listening there; start `sinew serve`, or name another server with --server");
    return sinew_fail(err, SINEW_ERROR_BAD_STATE, "cannot connect: %s", strerror(failure));
}

static bool send_all(line *to, const sinew_buffer *bytes, sinew_error *err) {
    for (size_t done = 0; done < bytes->size;) {
        ssize_t sent = sinew_tls_client_send(&to->tls, to->descriptor, bytes->data + done, bytes->size - done);
        if (sent < 0 && errno != EINTR)
            return sinew_fail(err, SINEW_ERROR_BAD_STATE, "cannot send: %s",
                              strerror(errno == EAGAIN ? ETIMEDOUT : errno));
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

/* How many bytes came, or 0 with an error. */
static size_t receive(line *to, char chunk[CHUNK_SIZE], sinew_error *err) {
    ssize_t size = 0;
    do
        size = sinew_tls_client_receive(&to->tls, to->descriptor, chunk, CHUNK_SIZE);
    while (size < 0 && (errno == EINTR || errno == EAGAIN));
    if (size > 0)
        return (size_t)size;
    sinew_error_set(err, SINEW_ERROR_BAD_STATE, "the connection ended before the answer came");
    return 0;
}

static bool receive_line(line *to, sinew_buffer *answer, sinew_error *err) {
    char chunk[CHUNK_SIZE];
    for (size_t size = 0; (size = receive(to, chunk, err)) > 0;) {
        const char *newline = memchr(chunk, '\n', size);
        sinew_buffer_add(answer, chunk, newline ? (size_t)(newline - chunk) : size);
        if (newline)
            return true;
    }
    return false;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t size) {
    sinew_buffer_add(parser->data, bytes, size);
    return HPE_OK;
}

static int on_end(llhttp_t *parser) {
    return parser->status_code < 200 ? HPE_OK : HPE_PAUSED;
}

static bool receive_response(line *to, sinew_buffer *answer, sinew_error *err) {
    static const llhttp_settings_t callbacks = {.on_body = on_body, .on_message_complete = on_end};
    llhttp_t parser;
    llhttp_init(&parser, HTTP_RESPONSE, &callbacks);
    parser.data = answer;
    llhttp_errno_t result = HPE_OK;
    while (result == HPE_OK) {
        char chunk[CHUNK_SIZE];
        size_t size = receive(to, chunk, err);
        result = size > 0 ? llhttp_execute(&parser, chunk, size) : llhttp_finish(&parser);
        if (size == 0 && result != HPE_PAUSED)
            return false;
    }
    if (result != HPE_PAUSED)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the answer is not HTTP; is that a sinew server?");
    if (parser.status_code != 200)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "HTTP status %d: %.*s%s", parser.status_code,
                          (int)strcspn(answer->data, "\r\n"), answer->data,
                          parser.status_code == 401 ? "; give one in SINEW_TOKEN" : "");
    return true;
}

static void write_request(sinew_buffer *out, const sinew_remote *remote, const char *message) {
    if (!remote->over_http) {
        sinew_buffer_printf(out, "%s\n", message);
        return;
    }
    sinew_buffer_printf(out, "POST %.*s/rpc HTTP/1.1\r\nHost: ", (int)remote->prefix_size, remote->prefix);
    sinew_address_write(out, &remote->address);
    if (remote->token)
        sinew_buffer_printf(out, "\r\nAuthorization: Bearer %s", remote->token);
    sinew_buffer_printf(out, "\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                        strlen(message), message);
}

static bool shake_hands(line *to, const sinew_remote *remote, sinew_error *err) {
    if (!sinew_tls_client_start(&to->tls, to->descriptor, remote->address.host, remote->ca, err))
        return false;
    setsockopt(to->descriptor, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){SEND_TIMEOUT_SECONDS},
               sizeof(struct timeval));
    int wanted = sinew_tls_client_shake_hands(&to->tls, err);
    setsockopt(to->descriptor, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0}, sizeof(struct timeval));
    if (wanted > 0)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "the TLS handshake took too long");
    return wanted == 0;
}

static bool exchange(line *to, const sinew_remote *remote, const char *message, sinew_buffer *answer,
                     sinew_error *err) {
    sinew_buffer request = {0};
    write_request(&request, remote, message);
    sinew_buffer_clear(answer);
    sinew_buffer_add_text(answer, "");
    bool sent = send_all(to, &request, err);
    sinew_buffer_free(&request);
    return sent && (remote->over_http ? receive_response : receive_line)(to, answer, err);
}

/* A refusal is left in `answer`. */
static bool show_token(line *to, const sinew_remote *remote, sinew_buffer *answer, bool *refused, sinew_error *err) {
    sinew_buffer call = {0};
    sinew_buffer_add_text(&call,
                          "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"client.authenticate\",\"params\":{\"token\":");
    sinew_json_write_string(&call, remote->token);
    sinew_buffer_add_text(&call, "}}");
    bool answered = exchange(to, remote, call.data, answer, err);
    sinew_buffer_free(&call);
    cJSON *response = answered ? cJSON_Parse(answer->data) : NULL;
    *refused = !sinew_json_get(response, "result");
    cJSON_Delete(response);
    return answered;
}

bool sinew_remote_ask(const sinew_remote *remote, const char *message, sinew_buffer *answer, sinew_error *err) {
    line to = {0};
    if (!connect_to(&remote->address, &to.descriptor, err))
        return false;
    bool refused = false;
    bool answered = (!remote->secure || shake_hands(&to, remote, err)) &&
                    (remote->over_http || !remote->token || show_token(&to, remote, answer, &refused, err)) &&
                    (refused || exchange(&to, remote, message, answer, err));
    sinew_tls_client_free(&to.tls);
    close(to.descriptor);
    return answered;
}
