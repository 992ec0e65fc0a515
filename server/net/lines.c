#include "server/net/lines.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json_scan.h"
#include "protocol/memory.h"
#include "protocol/rpc.h"
#include "server/net/delivery.h"
#include "server/net/intake.h"

typedef struct line_reader {
    sinew_buffer partial; /* the start of a line whose end has not come */
    bool skipping;        /* the rest of a line that was too long */
} line_reader;

static void wrap_line(sinew_piece *piece, bool binary) {
    piece->newline = !binary;
}

static sinew_blob *error_text(sinew_error_code code, const char *message) {
    sinew_error err;
    sinew_error_set(&err, code, "%s", message);
    sinew_blob *text = sinew_blob_new();
    sinew_rpc_write_error(&text->bytes, "null", &err);
    return text;
}

void sinew_lines_complain(sinew_connection *connection, sinew_error_code code, const char *message) {
    sinew_blob *text = error_text(code, message);
    sinew_connection_send(connection, text);
    sinew_blob_release(text);
}

static bool check_length(sinew_connection *connection, size_t size) {
    sinew_error err;
    if (sinew_intake_check_size(size, &err))
        return true;
    sinew_lines_complain(connection, err.code, err.message);
    return false;
}

static void deliver_line(sinew_connection *connection, const char *text, size_t size) {
    if (size > 0 && text[size - 1] == '\r')
        size--;
    sinew_json_span content = sinew_json_trim(text, size);
    if (content.start < content.end && sinew_connection_is_open(connection) && sinew_gate_lets_in(connection, size) &&
        check_length(connection, size))
        sinew_connection_deliver(connection, text, size);
}

static void finish_line(sinew_connection *connection) {
    line_reader *reader = connection->wire_state;
    if (reader->partial.size > 0)
        deliver_line(connection, reader->partial.data, reader->partial.size);
    sinew_buffer_free(&reader->partial);
    reader->skipping = false;
}

static void gather(sinew_connection *connection, const char *bytes, size_t size) {
    line_reader *reader = connection->wire_state;
    if (reader->skipping || size == 0 || !sinew_gate_lets_in(connection, reader->partial.size + size))
        return;
    if (check_length(connection, reader->partial.size + size - (bytes[size - 1] == '\r'))) {
        sinew_buffer_add(&reader->partial, bytes, size);
        return;
    }
    sinew_buffer_free(&reader->partial);
    reader->skipping = true;
}

static size_t read_line(sinew_connection *connection, const char *bytes, size_t size) {
    const line_reader *reader = connection->wire_state;
    const char *newline = memchr(bytes, '\n', size);
    if (!newline) {
        gather(connection, bytes, size);
        return size;
    }
    size_t length = (size_t)(newline - bytes);
    sinew_patience_settle(&connection->patience);
    if (reader->partial.size == 0 && !reader->skipping) {
        deliver_line(connection, bytes, length);
    } else {
        gather(connection, bytes, length);
        finish_line(connection);
    }
    return length + 1;
}

static size_t unfinished_line(const void *state) {
    const line_reader *reader = state;
    return reader->partial.size + reader->skipping;
}

static void say_farewell(sinew_connection *connection, sinew_farewell reason, const char *cause) {
    (void)reason;
    if (!cause)
        return;
    sinew_piece piece = {.body = error_text(SINEW_ERROR_LIMIT, cause), .newline = true};
    sinew_delivery_queue(connection, &piece, SINEW_PROMPT);
    sinew_blob_release(piece.body);
}

static void release_reader(void *state) {
    line_reader *reader = state;
    sinew_buffer_free(&reader->partial);
    free(reader);
}

void sinew_lines_start(sinew_connection *connection) {
    static const sinew_wire wire = {
        .transport = SINEW_TRANSPORT_TCP,
        .read = read_line,
        .unfinished = unfinished_line,
        .finish = finish_line,
        .wrap = wrap_line,
        .farewell = say_farewell,
        .release = release_reader,
    };
    sinew_connection_switch(connection, &wire, sinew_alloc(1, sizeof(line_reader)));
}
