/* wslay decodes all but the simplest frames. Its message layer is not used: that copies what it sends, and closes
 * without a code on some faults. */
#include "server/net/websocket.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <wslay/wslay.h>

#include "protocol/memory.h"
#include "protocol/utf8.h"
#include "server/net/delivery.h"
#include "server/net/intake.h"

enum {
    KEY_SIZE = 24,
    FINAL_BIT = 0x80,
    MASKED_BIT = 0x80,
    MAX_SHORT_LENGTH = 125, /* also the most that a control frame carries */
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,
    SHORT_HEADER = 6, /* bytes, with the mask */
    LONG_HEADER = 10, /* bytes, without the mask */
    LONGEST_CHARACTER = 4,
    TRY_AGAIN_LATER = 1013, /* a close code */
    IDLE_CAPACITY = 4096,   /* a larger message buffer is given back after use */
};

typedef struct websocket {
    wslay_frame_context_ptr decoder; /* NULL until a frame needs it, as it takes 4 kB */
    const char *input;               /* lent for one read */
    size_t input_size;

    uint8_t header[LONG_HEADER]; /* of the frame that is starting */
    size_t header_size;
    uint64_t payload_left; /* of a frame that has started */

    bool in_message;
    sinew_buffer message;
    size_t valid_size; /* of the message's start that is known to be UTF-8 */
    sinew_buffer control;
} websocket;

bool sinew_websocket_accept(const char *key, char accept[SINEW_WEBSOCKET_ACCEPT_SIZE]) {
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static const char suffix[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    if (strspn(key, base64) != KEY_SIZE - 2 || strcmp(key + KEY_SIZE - 2, "==") != 0)
        return false;
    unsigned char joined[KEY_SIZE + sizeof suffix];
    memcpy(joined, key, KEY_SIZE);
    memcpy(joined + KEY_SIZE, suffix, sizeof suffix);
    unsigned char digest[SHA_DIGEST_LENGTH];
    return SHA1(joined, sizeof joined - 1, digest) && EVP_EncodeBlock((unsigned char *)accept, digest, sizeof digest);
}

static uint64_t read_big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static void add_header(sinew_piece *piece, uint8_t opcode) {
    uint64_t length = piece->body->bytes.size;
    piece->header[0] = FINAL_BIT | opcode;
    if (length <= MAX_SHORT_LENGTH) {
        piece->header[1] = (uint8_t)length;
        piece->header_size = 2;
        return;
    }
    piece->header[1] = length <= UINT16_MAX ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES;
    piece->header_size = length <= UINT16_MAX ? 4 : LONG_HEADER;
    for (size_t i = piece->header_size - 1U; i >= 2; i--, length >>= 8)
        piece->header[i] = (uint8_t)length;
}

static void wrap_data(sinew_piece *piece, bool binary) {
    add_header(piece, binary ? WSLAY_BINARY_FRAME : WSLAY_TEXT_FRAME);
}

static void send_pong(sinew_connection *connection, const sinew_buffer *ping) {
    sinew_piece piece = {.body = sinew_blob_copy(ping->data, ping->size), .kind = SINEW_PIECE_PONG};
    add_header(&piece, WSLAY_PONG);
    sinew_delivery_queue_bounded(connection, &piece, SINEW_PROMPT);
    sinew_blob_release(piece.body);
}

static void send_ping(sinew_connection *connection) {
    sinew_piece piece = {.body = sinew_blob_new()};
    add_header(&piece, WSLAY_PING);
    sinew_delivery_queue(connection, &piece, SINEW_PROMPT);
    sinew_blob_release(piece.body);
}

/* Sends the close frame and hangs up. Returns false, so that failing takes one statement. */
static bool close_with(sinew_connection *connection, unsigned code, const char *reason) {
    sinew_piece piece = {.body = sinew_blob_new()};
    if (code != WSLAY_CODE_NO_STATUS_RCVD) {
        const uint8_t bytes[] = {(uint8_t)(code >> 8), (uint8_t)code};
        sinew_buffer_add(&piece.body->bytes, bytes, sizeof bytes);
        sinew_buffer_add(&piece.body->bytes, reason, strnlen(reason, MAX_SHORT_LENGTH - sizeof bytes));
    }
    add_header(&piece, WSLAY_CONNECTION_CLOSE);
    sinew_delivery_queue(connection, &piece, SINEW_PROMPT);
    sinew_blob_release(piece.body);
    sinew_connection_hang_up(connection);
    return false;
}

/* Where the whole, valid characters that follow `from` end. */
static size_t skip_utf8(const sinew_buffer *text, size_t from) {
    return from < text->size ? from + sinew_utf8_valid_size(text->data + from, text->size - from) : from;
}

/* Those that the RFC and IANA's registry allow on the wire. */
static bool is_close_code(unsigned code) {
    return (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) || (code >= 3000 && code <= 4999);
}

static void answer_close(sinew_connection *connection, const sinew_buffer *payload) {
    unsigned code = payload->size >= 2 ? (unsigned)read_big_endian((const uint8_t *)payload->data, 2) : 0;
    if (payload->size == 0)
        close_with(connection, WSLAY_CODE_NO_STATUS_RCVD, "");
    else if (!is_close_code(code))
        close_with(connection, WSLAY_CODE_PROTOCOL_ERROR, "bad close code");
    else if (skip_utf8(payload, 2) < payload->size)
        close_with(connection, WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA, "the close reason is not valid UTF-8");
    else
        close_with(connection, code, "");
}

static void take_control(sinew_connection *connection, websocket *ws, const struct wslay_frame_iocb *frame) {
    sinew_buffer_add(&ws->control, frame->data, frame->data_length);
    if (ws->payload_left > 0)
        return;
    if (frame->opcode == WSLAY_PING)
        send_pong(connection, &ws->control);
    else if (frame->opcode == WSLAY_CONNECTION_CLOSE)
        answer_close(connection, &ws->control);
    sinew_buffer_clear(&ws->control);
}

static void take_text(sinew_connection *connection, websocket *ws, const struct wslay_frame_iocb *frame) {
    sinew_buffer_add(&ws->message, frame->data, frame->data_length);
    ws->in_message = !frame->fin || ws->payload_left > 0;
    ws->valid_size = skip_utf8(&ws->message, ws->valid_size);
    size_t may_be_unfinished = ws->in_message ? LONGEST_CHARACTER - 1 : 0;
    if (ws->message.size - ws->valid_size > may_be_unfinished) {
        close_with(connection, WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA, "the text is not valid UTF-8");
        return;
    }
    if (ws->in_message)
        return;

    sinew_connection_deliver(connection, ws->message.data, ws->message.size);
    ws->valid_size = 0;
    if (ws->message.capacity > IDLE_CAPACITY)
        sinew_buffer_free(&ws->message);
    else
        sinew_buffer_clear(&ws->message);
}

static const char *protocol_fault(const websocket *ws, const struct wslay_frame_iocb *frame) {
    if (frame->rsv != 0)
        return "a reserved bit is set, but no extension was agreed";
    if (!frame->mask)
        return "a client must mask its frames";
    switch (frame->opcode) {
    case WSLAY_CONTINUATION_FRAME:
        return ws->in_message ? NULL : "a continuation frame has nothing to continue";
    case WSLAY_TEXT_FRAME:
    case WSLAY_BINARY_FRAME:
        return ws->in_message ? "a message began inside another" : NULL;
    case WSLAY_CONNECTION_CLOSE:
    case WSLAY_PING:
    case WSLAY_PONG:
        return NULL;
    default:
        return "unknown opcode";
    }
}

static bool check_length(sinew_connection *connection, const websocket *ws, uint64_t length) {
    if (!sinew_gate_lets_in(connection, length) || !sinew_gate_lets_in(connection, ws->message.size + length))
        return false;
    sinew_error err;
    return (sinew_intake_check_size(length, &err) && sinew_intake_check_size(ws->message.size + length, &err)) ||
           close_with(connection, WSLAY_CODE_MESSAGE_TOO_BIG, err.message);
}

static bool start_frame(sinew_connection *connection, websocket *ws, const struct wslay_frame_iocb *frame) {
    ws->header_size = 0;
    ws->payload_left = frame->payload_length;
    const char *fault = protocol_fault(ws, frame);
    if (fault)
        return close_with(connection, WSLAY_CODE_PROTOCOL_ERROR, fault);
    if (!wslay_is_ctrl_frame(frame->opcode) && !check_length(connection, ws, frame->payload_length))
        return false;
    if (frame->opcode == WSLAY_BINARY_FRAME)
        return close_with(connection, WSLAY_CODE_UNSUPPORTED_DATA, "send JSON-RPC as text, not binary");
    return true;
}

/* wslay tells of a frame only with its first byte of payload. To refuse a long frame before that, it is given each
 * header a byte at a time, and a copy is kept. */
static ssize_t supply(uint8_t *buffer, size_t capacity, int flags, void *user) {
    (void)flags;
    websocket *ws = user;
    size_t size = ws->payload_left > 0 ? (size_t)ws->payload_left : 1;
    size = size < capacity ? size : capacity;
    size = size < ws->input_size ? size : ws->input_size;
    if (size == 0)
        return -1;
    memcpy(buffer, ws->input, size);
    ws->input += size;
    ws->input_size -= size;
    if (ws->payload_left == 0 && ws->header_size < LONG_HEADER)
        ws->header[ws->header_size++] = buffer[0];
    return (ssize_t)size;
}

static void decode_some(sinew_connection *connection, websocket *ws) {
    struct wslay_frame_iocb frame = {0};
    ssize_t result = wslay_frame_recv(ws->decoder, &frame);
    if (result == WSLAY_ERR_WANT_READ) {
        if (ws->header_size == LONG_HEADER && (ws->header[1] & 0x7F) == LENGTH_IN_8_BYTES)
            check_length(connection, ws, read_big_endian(ws->header + 2, 8));
        return;
    }
    if (result < 0) {
        close_with(connection, WSLAY_CODE_PROTOCOL_ERROR, "a long or fragmented control frame, or a malformed length");
        return;
    }
    if (ws->payload_left == 0 && !start_frame(connection, ws, &frame))
        return;
    ws->payload_left -= frame.data_length;
    if (wslay_is_ctrl_frame(frame.opcode))
        take_control(connection, ws, &frame);
    else
        take_text(connection, ws, &frame);
}

static bool is_between_frames(const websocket *ws) {
    return ws->header_size == 0 && ws->payload_left == 0;
}

/* Most messages are one short frame of ASCII that has come whole. Returns its size, or 0 to leave it to wslay. */
static size_t read_short_text(sinew_connection *connection, const uint8_t *bytes, size_t size) {
    if (size < SHORT_HEADER || bytes[0] != (FINAL_BIT | WSLAY_TEXT_FRAME) || !(bytes[1] & MASKED_BIT))
        return 0;
    size_t length = bytes[1] & ~MASKED_BIT;
    if (length > MAX_SHORT_LENGTH || size < SHORT_HEADER + length)
        return 0;
    char text[MAX_SHORT_LENGTH];
    uint8_t all_bits = 0;
    for (size_t i = 0; i < length; i++) {
        uint8_t byte = bytes[SHORT_HEADER + i] ^ bytes[2 + i % 4];
        all_bits |= byte;
        text[i] = (char)byte;
    }
    if (all_bits >= 0x80)
        return 0;
    sinew_connection_deliver(connection, text, length);
    return SHORT_HEADER + length;
}

static bool make_decoder(sinew_connection *connection, websocket *ws) {
    static const struct wslay_frame_callbacks callbacks = {.recv_callback = supply};
    return ws->decoder || wslay_frame_context_init(&ws->decoder, &callbacks, ws) == 0 ||
           close_with(connection, WSLAY_CODE_INTERNAL_SERVER_ERROR, "out of memory");
}

static size_t read_frame(sinew_connection *connection, const char *bytes, size_t size) {
    websocket *ws = connection->wire_state;
    bool may_be_short = is_between_frames(ws) && !ws->in_message;
    size_t used = may_be_short ? read_short_text(connection, (const uint8_t *)bytes, size) : 0;
    if (used > 0)
        return used;
    if (!make_decoder(connection, ws))
        return size;
    ws->input = bytes;
    ws->input_size = size;
    do
        decode_some(connection, ws);
    while (ws->input_size > 0 && !is_between_frames(ws) && sinew_connection_is_open(connection));
    return size - ws->input_size;
}

static size_t unfinished_message(const void *state) {
    const websocket *ws = state;
    return ws->message.size + (ws->in_message || !is_between_frames(ws));
}

static void say_farewell(sinew_connection *connection, sinew_farewell reason, const char *cause) {
    if (reason == SINEW_FAREWELL_SHUTDOWN)
        close_with(connection, WSLAY_CODE_GOING_AWAY, "the server is stopping");
    else if (cause)
        close_with(connection, reason == SINEW_FAREWELL_BUSY ? TRY_AGAIN_LATER : WSLAY_CODE_POLICY_VIOLATION, cause);
    else if (reason == SINEW_FAREWELL_UNAUTHORIZED)
        close_with(connection, WSLAY_CODE_POLICY_VIOLATION, "a good token is needed");
    else
        close_with(connection, WSLAY_CODE_NORMAL_CLOSURE, "");
}

static void release_websocket(void *state) {
    websocket *ws = state;
    if (ws->decoder)
        wslay_frame_context_free(ws->decoder);
    sinew_buffer_free(&ws->message);
    sinew_buffer_free(&ws->control);
    free(ws);
}

void sinew_websocket_start(sinew_connection *connection) {
    static const sinew_wire wire = {
        .transport = SINEW_TRANSPORT_WEBSOCKET,
        .read = read_frame,
        .unfinished = unfinished_message,
        .wrap = wrap_data,
        .ping = send_ping,
        .farewell = say_farewell,
        .release = release_websocket,
    };
    sinew_connection_switch(connection, &wire, sinew_alloc(1, sizeof(websocket)));
    connection->output.pong_floor = connection->output.end;
}
