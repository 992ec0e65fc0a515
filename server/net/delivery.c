#include "server/net/delivery.h"

#include "server/base/limits.h"

enum {
    MAX_PARTS = 1024,      /* what one writev takes */
    MAX_WRITE = 256 << 10, /* bytes; the kernel would copy megabytes in one call, while all else waits */
    /* A burst fills the socket of even a prompt reader, who may catch up within these bounds. */
    MAX_STALL_MS = 500,
    MAX_BEHIND_MS = 2000,
    MAX_BEHIND_BYTES = 16 << 20,
    SMALL_BACKLOG = 64 << 10, /* bytes that a client may have waiting whatever the others do */
};

/* Returns how many parts are left. */
static size_t shorten(uv_buf_t *parts, size_t count, size_t most_bytes) {
    for (size_t i = 0; i < count; i++) {
        if (parts[i].len >= most_bytes) {
            parts[i].len = most_bytes;
            return i + 1;
        }
        most_bytes -= parts[i].len;
    }
    return count;
}

static size_t write_parts(sinew_connection *connection, const uv_buf_t *parts, size_t count) {
    return connection->secure ? sinew_secure_write(connection->secure, parts, count)
                              : sinew_socket_write(&connection->socket, parts, count);
}

static void write_once(sinew_connection *connection) {
    if (connection->socket.full)
        return;
    uv_buf_t parts[MAX_PARTS];
    size_t count = shorten(parts, sinew_output_gather(&connection->output, parts, MAX_PARTS), MAX_WRITE);
    sinew_output_advance(&connection->output, count > 0 ? write_parts(connection, parts, count) : 0);
    if (!connection->socket.full && sinew_output_is_empty(&connection->output))
        return;
    connection->full_since = uv_now(connection->deadline.loop);
    if (connection->behind_since == 0)
        connection->behind_since = connection->full_since;
}

uint64_t sinew_delivery_queue(sinew_connection *connection, const sinew_piece *piece, sinew_urgency urgency) {
    if (connection->output.bytes >= SINEW_MUCH_OUTPUT)
        write_once(connection);
    if (piece->kind == SINEW_PIECE_PONG && connection->behind_since != 0)
        sinew_output_add_pong(&connection->output, piece);
    else
        sinew_output_add(&connection->output, piece);
    sinew_agenda_add(&connection->hub->agenda, &connection->in_agenda, urgency);
    return connection->output.end - 1;
}

void sinew_delivery_queue_bounded(sinew_connection *connection, const sinew_piece *piece, sinew_urgency urgency) {
    /* The new piece is not counted, so one answer may have any size. */
    if (connection->output.message_memory <= (size_t)sinew_limit_value(SINEW_LIMIT_OUTPUT)) {
        sinew_delivery_queue(connection, piece, urgency);
        return;
    }
    sinew_error err;
    sinew_limit_refuse(&err, SINEW_LIMIT_OUTPUT, "more than", "of messages were left unread");
    sinew_output_drop_all(&connection->output);
    sinew_connection_turn_out(connection, SINEW_FAREWELL_OVERFLOW, &err);
}

/* By how much waits and for how long, so that a prompt reader of one large answer is spared. NULL if none is behind. */
static sinew_connection *furthest_behind(const sinew_hub *hub) {
    sinew_connection *found = NULL;
    double most = 0;
    for (const sinew_link *link = hub->connections.next; link->item; link = link->next) {
        sinew_connection *each = link->item;
        double weight = (double)each->output.bytes * (double)(uv_now(hub->loop) - each->behind_since + 1);
        if (each->behind_since != 0 && each->output.bytes > SMALL_BACKLOG && weight > most) {
            found = each;
            most = weight;
        }
    }
    return found;
}

/* Last words can only follow the piece that is begun, so they are given up where that is large. */
static void shed(sinew_connection *connection) {
    sinew_error err;
    sinew_limit_refuse(&err, SINEW_LIMIT_TOTAL_OUTPUT, "all clients may leave", "unread together");
    sinew_output_drop_all(&connection->output);
    bool can_be_told = connection->wire->wrap && connection->output.bytes <= SMALL_BACKLOG / 2;
    sinew_connection_turn_out(connection, SINEW_FAREWELL_BUSY, &err);
    if (can_be_told)
        return;
    sinew_socket_close(&connection->socket);
    sinew_output_free(&connection->output);
}

static void keep_within_total(const sinew_hub *hub) {
    while (sinew_output_total() > (size_t)sinew_limit_value(SINEW_LIMIT_TOTAL_OUTPUT)) {
        sinew_connection *connection = furthest_behind(hub);
        if (!connection)
            return;
        shed(connection);
    }
}

bool sinew_delivery_check_backlog(sinew_connection *connection) {
    if (connection->backed_up || connection->behind_since == 0)
        return connection->backed_up;
    uint64_t now = uv_now(connection->deadline.loop);
    if (now - connection->full_since > MAX_STALL_MS || now - connection->behind_since > MAX_BEHIND_MS ||
        connection->output.bytes > MAX_BEHIND_BYTES) {
        connection->backed_up = true;
        sinew_output_drop_stale(&connection->output);
    }
    return connection->backed_up;
}

static void catch_up(sinew_connection *connection) {
    connection->behind_since = 0;
    if (!connection->backed_up)
        return;
    connection->backed_up = false;
    for (size_t i = 0; i < connection->feeds.count; i++)
        sinew_feed_resume(connection->feeds.items[i]);
}

void sinew_delivery_flush(sinew_connection *connection) {
    sinew_delivery_check_backlog(connection);
    write_once(connection);
    if (connection->output.bytes > SMALL_BACKLOG)
        keep_within_total(connection->hub);
    if (connection->socket.full)
        return;
    if (sinew_output_is_empty(&connection->output))
        catch_up(connection);
    else
        sinew_agenda_add(&connection->hub->agenda, &connection->in_agenda, SINEW_BULK);
}

void sinew_connection_send(sinew_connection *connection, sinew_blob *text) {
    sinew_connection_send_as(connection, text, SINEW_PROMPT);
}

void sinew_connection_send_as(sinew_connection *connection, sinew_blob *text, sinew_urgency urgency) {
    if (!sinew_connection_is_open(connection) || !connection->wire->wrap)
        return;
    sinew_piece piece = {.body = text, .kind = SINEW_PIECE_MESSAGE};
    connection->wire->wrap(&piece, false);
    sinew_delivery_queue_bounded(connection, &piece, urgency);
}

void sinew_connection_answer(sinew_connection *connection, sinew_blob *text) {
    if (!sinew_connection_is_open(connection))
        return;
    if (connection->wire->answer)
        connection->wire->answer(connection, text);
    else if (text)
        sinew_connection_send(connection, text);
}
