#include "server/net/sniff.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/net/admission.h"
#include "server/net/http.h"
#include "server/net/lines.h"
#include "server/net/wire.h"

enum {
    MAX_UNDECIDED = 4096,
    TLS_HANDSHAKE = 0x16, /* the type of a client's first record */
};

/* A script may use any token as its method, so a list of known methods would not do. */
static bool is_token_byte(char byte) {
    return isalnum((unsigned char)byte) || (byte != '\0' && strchr("!#$%&'*+-.^_`|~", byte));
}

sinew_opening sinew_sniff(const char *bytes, size_t size) {
    if (size > 0 && (unsigned char)bytes[0] < ' ' && bytes[0] != '\t')
        return SINEW_OPENING_BINARY;
    if (size > MAX_UNDECIDED)
        size = MAX_UNDECIDED;

    size_t method = 0;
    while (method < size && is_token_byte(bytes[method]))
        method++;
    if (method < size && (method == 0 || bytes[method] != ' '))
        return SINEW_OPENING_LINES;
    if (method + 1 < size && bytes[method + 1] == '/')
        return SINEW_OPENING_HTTP;

    /* A word and a space start plain words too. The rarer requests, such as OPTIONS *, are told by their version. */
    const char *newline = memchr(bytes, '\n', size);
    if (newline)
        return memmem(bytes, (size_t)(newline - bytes), " HTTP/", 6) ? SINEW_OPENING_HTTP : SINEW_OPENING_LINES;
    return size == MAX_UNDECIDED ? SINEW_OPENING_HTTP : SINEW_OPENING_UNKNOWN;
}

static bool admit_lines(const sinew_connection *connection, sinew_opening opening, sinew_error *err) {
    if (connection->refusal) {
        *err = connection->refusal->err;
        return false;
    }
    if (opening == SINEW_OPENING_BINARY)
        return sinew_fail(err, SINEW_ERROR_PARSE, "binary data is not JSON%s",
                          connection->hub->tls ? "" : "; this port speaks no TLS");
    if (sinew_admission_check_tls(connection, err))
        return true;
    sinew_log(SINEW_LOG_WARNING, "refusing a TCP client, whose first line came in the clear: %s", err->message);
    return false;
}

/* The `earlier` bytes are less than a line, so the new wire takes them whole. */
static void hand_over(sinew_connection *connection, sinew_opening opening, size_t earlier) {
    sinew_buffer *state = connection->wire_state;
    sinew_buffer seen = *state;
    *state = (sinew_buffer){0};
    if (opening == SINEW_OPENING_HTTP)
        sinew_http_start(connection);
    else
        sinew_lines_start(connection);

    sinew_error err;
    if (opening != SINEW_OPENING_HTTP && !admit_lines(connection, opening, &err)) {
        sinew_lines_complain(connection, err.code, err.message);
        sinew_connection_hang_up(connection);
    } else if (earlier > 0) {
        connection->wire->read(connection, seen.data, earlier);
    }
    sinew_buffer_free(&seen);
}

static size_t read_opening(sinew_connection *connection, const char *bytes, size_t size) {
    sinew_buffer *seen = connection->wire_state;
    size_t earlier = seen->size;
    if (earlier == 0 && bytes[0] == TLS_HANDSHAKE && connection->hub->tls && !connection->secure) {
        /* What it decrypts comes back here. */
        connection->secure = sinew_secure_start(connection->hub->tls, &connection->socket, bytes, size);
        return size;
    }
    if (earlier == 0 && (bytes[0] == '\r' || bytes[0] == '\n'))
        return 1;
    sinew_buffer_add(seen, bytes, size < MAX_UNDECIDED ? size : MAX_UNDECIDED);
    sinew_opening opening = sinew_sniff(seen->data, seen->size);
    if (opening == SINEW_OPENING_UNKNOWN)
        return size;
    hand_over(connection, opening, earlier);
    return 0;
}

static void finish_opening(sinew_connection *connection) {
    const sinew_buffer *seen = connection->wire_state;
    hand_over(connection, SINEW_OPENING_LINES, seen->size);
    connection->wire->finish(connection);
}

static size_t unfinished_opening(const void *state) {
    return ((const sinew_buffer *)state)->size;
}

/* One that has said nothing is often a browser's spare connection, on which anything but a 408 could spoil a request.
 */
static void say_farewell(sinew_connection *connection, sinew_farewell reason, const char *cause) {
    if (!cause || (connection->secure && !sinew_secure_is_ready(connection->secure)))
        return;
    if (connection->refusal)
        sinew_lines_start(connection);
    else
        sinew_http_start(connection);
    connection->wire->farewell(connection, reason, cause);
}

static void release_opening(void *state) {
    sinew_buffer_free(state);
    free(state);
}

void sinew_sniff_start(sinew_connection *connection) {
    static const sinew_wire wire = {
        .read = read_opening,
        .unfinished = unfinished_opening,
        .finish = finish_opening,
        .farewell = say_farewell,
        .release = release_opening,
    };
    sinew_connection_switch(connection, &wire, sinew_alloc(1, sizeof(sinew_buffer)));
}
