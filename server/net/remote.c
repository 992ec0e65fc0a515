#include "server/net/remote.h"

#include <ctype.h>
#include <errno.h>
#include <llhttp.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    HTTP_PORT = 80,
    SEND_TIMEOUT_SECONDS = 10,
    CHUNK_SIZE = 16 << 10,
};

static bool bad_url(sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                      "give http://HOST:PORT, ws://HOST:PORT, tcp://HOST:PORT or HOST:PORT");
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

    if (strcmp(origin.scheme, "https") == 0 || strcmp(origin.scheme, "wss") == 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "TLS is not supported; use http://");
    remote->over_http = strcmp(origin.scheme, "http") == 0 || strcmp(origin.scheme, "ws") == 0;
    if (!remote->over_http && (strcmp(origin.scheme, "tcp") != 0 || remote->prefix_size > 0))
        return bad_url(err);
    remote->address = origin.address;
    if (remote->address.port == SINEW_NO_PORT)
        remote->address.port = remote->over_http ? HTTP_PORT : SINEW_DEFAULT_PORT;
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

static bool send_all(int descriptor, const sinew_buffer *bytes, sinew_error *err) {
    for (size_t done = 0; done < bytes->size;) {
        ssize_t sent = send(descriptor, bytes->data + done, bytes->size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return sinew_fail(err, SINEW_ERROR_BAD_STATE, "cannot send: %s",
                              strerror(errno == EAGAIN ? ETIMEDOUT : errno));
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

/* How many bytes came, or 0 with an error. */
static size_t receive(int descriptor, char chunk[CHUNK_SIZE], sinew_error *err) {
    ssize_t size = 0;
    do
        size = recv(descriptor, chunk, CHUNK_SIZE, 0);
    while (size < 0 && errno == EINTR);
    if (size > 0)
        return (size_t)size;
    sinew_error_set(err, SINEW_ERROR_BAD_STATE, "the connection ended before the answer came");
    return 0;
}

static bool receive_line(int descriptor, sinew_buffer *answer, sinew_error *err) {
    char chunk[CHUNK_SIZE];
    for (size_t size = 0; (size = receive(descriptor, chunk, err)) > 0;) {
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

static bool receive_response(int descriptor, sinew_buffer *answer, sinew_error *err) {
    static const llhttp_settings_t callbacks = {.on_body = on_body, .on_message_complete = on_end};
    llhttp_t parser;
    llhttp_init(&parser, HTTP_RESPONSE, &callbacks);
    parser.data = answer;
    llhttp_errno_t result = HPE_OK;
    while (result == HPE_OK) {
        char chunk[CHUNK_SIZE];
        size_t size = receive(descriptor, chunk, err);
        result = size > 0 ? llhttp_execute(&parser, chunk, size) : llhttp_finish(&parser);
        if (size == 0 && result != HPE_PAUSED)
            return false;
    }
    if (result != HPE_PAUSED)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the answer is not HTTP; is that a sinew server?");
    if (parser.status_code != 200)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "HTTP status %d: %.*s", parser.status_code,
                          (int)strcspn(answer->data, "\r\n"), answer->data);
    return true;
}

static void write_request(sinew_buffer *out, const sinew_remote *remote, const char *message) {
    if (!remote->over_http) {
        sinew_buffer_printf(out, "%s\n", message);
        return;
    }
    sinew_buffer_printf(out, "POST %.*s/rpc HTTP/1.1\r\nHost: ", (int)remote->prefix_size, remote->prefix);
    sinew_address_write(out, &remote->address);
    sinew_buffer_printf(out, "\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                        strlen(message), message);
}

bool sinew_remote_ask(const sinew_remote *remote, const char *message, sinew_buffer *answer, sinew_error *err) {
    int descriptor = -1;
    if (!connect_to(&remote->address, &descriptor, err))
        return false;
    sinew_buffer request = {0};
    write_request(&request, remote, message);
    sinew_buffer_add_text(answer, "");
    bool answered = send_all(descriptor, &request, err) &&
                    (remote->over_http ? receive_response : receive_line)(descriptor, answer, err);
    sinew_buffer_free(&request);
    close(descriptor);
    return answered;
}
