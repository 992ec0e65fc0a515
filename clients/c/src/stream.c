/* The client's one stream, of joints or of poses.
 *
 * Socket buffers can hold seconds of old frames, so the stream has a window. While that is not full, the last frame in
 * the socket is the newest. If it is, the server may be keeping a newer one back. It sends that on the next
 * acknowledgement, before the answer to it, so that answer says when the newest is here. */
#include <stdlib.h>
#include <string.h>

#include "clients/c/src/client.h"
#include "protocol/joint_frame.h"

enum {
    WINDOW = 64
};

static const double refresh_time = 0.01;

void sinew_stream_free(sinew_client_stream *stream) {
    cJSON_Delete(stream->layout);
    cJSON_Delete(stream->shown_layout);
    free(stream->newest.data);
    free(stream->key.data);
}

sinew_text *sinew_stream_begin_open(sinew_client *client, bool compact, sinew_fault *fault) {
    if (!client || client->stream.id) {
        sinew_fault_set(fault, SINEW_MISUSE, client ? "the client has a stream already" : "the client is NULL");
        return NULL;
    }
    client->stream.compact = compact;
    return sinew_message_begin(client, "stream.open");
}

bool sinew_stream_finish_open(sinew_client *client, const char *options, double timeout, sinew_fault *fault) {
    sinew_text *text = &client->message;
    sinew_text_add_key(text, "room");
    sinew_text_add_string(text, client->room);
    sinew_text_add_key(text, "window");
    sinew_text_add_number(text, WINDOW);
    sinew_text_add_members(text, options);
    client->opening = true;
    bool opened = sinew_message_call(client, sinew_deadline(timeout), fault);
    client->opening = false;
    return opened;
}

void sinew_stream_take_notice(sinew_client_stream *stream, const char *method, cJSON *message) {
    if (cJSON_GetNumberValue(sinew_json_get(sinew_json_get(message, "params"), "stream")) != stream->id)
        return;
    if (strcmp(method, "stream.closed") == 0) {
        stream->closed = true;
    } else if (strcmp(method, "stream.layout") == 0) {
        cJSON_Delete(stream->layout);
        stream->layout = cJSON_DetachItemFromObjectCaseSensitive(message, "params");
        stream->newest.size = stream->key.size = 0;
    }
}

static bool keep(sinew_text *text, const char *bytes, size_t size, sinew_fault *fault) {
    text->size = 0;
    sinew_text_add_bytes(text, bytes, size);
    return !text->no_memory || sinew_give_up(fault, SINEW_DISCONNECTED, "out of memory");
}

static bool take_joints(sinew_client_stream *stream, const char *bytes, size_t size, sinew_fault *fault) {
    sinew_frame_header header;
    if (size < sizeof header)
        return sinew_give_up(fault, SINEW_DISCONNECTED, "a frame has only %zu bytes", size);
    memcpy(&header, bytes, sizeof header);
    if (header.stream != stream->id || stream->compact)
        return true;
    if (!keep(&stream->newest, bytes, size, fault))
        return false;
    sinew_error err;
    if (!sinew_joint_frame_check(stream->newest.data, size, &err))
        return sinew_give_up(fault, SINEW_DISCONNECTED, "%s", err.message);
    stream->last_tick = header.tick;
    stream->unacknowledged++;
    return true;
}

/* It is decoded only if the caller takes it. */
static bool take_compact(sinew_client_stream *stream, const char *bytes, size_t size, sinew_fault *fault) {
    sinew_compact_header header;
    sinew_error err;
    if (!sinew_compact_read_header(bytes, size, &header, &err))
        return sinew_give_up(fault, SINEW_DISCONNECTED, "%s", err.message);
    if (header.stream != stream->id || !stream->compact)
        return true;
    stream->last_tick = header.tick;
    stream->unacknowledged++;
    if (header.age > 0)
        return keep(&stream->newest, bytes, size, fault);
    stream->newest.size = 0;
    return keep(&stream->key, bytes, size, fault);
}

bool sinew_stream_take_frame(sinew_client_stream *stream, const char *bytes, size_t size, sinew_fault *fault) {
    if (stream->id == 0)
        return true;
    bool compact = bytes[offsetof(sinew_frame_header, format)] == SINEW_FORMAT_COMPACT;
    return compact ? take_compact(stream, bytes, size, fault) : take_joints(stream, bytes, size, fault);
}

void sinew_stream_acknowledge(sinew_client *client) {
    sinew_client_stream *stream = &client->stream;
    if (stream->unacknowledged == 0 || stream->closed)
        return;
    sinew_text *text = sinew_message_begin(client, "stream.ack");
    sinew_text_add_key(text, "stream");
    sinew_text_add_number(text, stream->id);
    sinew_text_add_key(text, "tick");
    sinew_text_add_number(text, (double)stream->last_tick);
    bool full = stream->unacknowledged >= WINDOW;
    if (full)
        stream->refresh = ++client->last_id;
    stream->unacknowledged = 0;
    if (!sinew_message_queue(client, full ? stream->refresh : 0, NULL))
        sinew_fault_set(&client->ended, SINEW_DISCONNECTED, "out of memory");
}

bool sinew_stream_wait(sinew_client *client, bool compact, double timeout, sinew_fault *fault) {
    double deadline = sinew_deadline(timeout);
    double longer = timeout >= 0 && timeout < refresh_time ? sinew_deadline(refresh_time) : deadline;
    while (sinew_pump(client, fault)) {
        const sinew_client_stream *stream = &client->stream;
        if (stream->id == 0 || stream->compact != compact)
            return sinew_give_up(fault, SINEW_MISUSE, "call sinew_open_%s first", compact ? "poses" : "joints");
        if (stream->closed)
            return sinew_give_up(fault, SINEW_NO_ROBOT, "the room was removed");
        if ((stream->newest.size > 0 || stream->key.size > 0) && !stream->refresh)
            return true;
        if (!sinew_socket_wait(client->socket, sinew_events(client), stream->refresh ? longer : deadline))
            return sinew_give_up(fault, SINEW_TIMED_OUT, "no frame came in time");
    }
    return false;
}

void sinew_stream_show_layout(sinew_client_stream *stream) {
    cJSON_Delete(stream->shown_layout);
    stream->shown_layout = stream->layout;
    stream->layout = NULL;
    stream->layouts_shown++;
}

bool sinew_stream_abandon(sinew_client *client, const char *cause, sinew_fault *fault) {
    sinew_fault_set(&client->ended, SINEW_DISCONNECTED, "%s", cause);
    sinew_hang_up(client);
    return sinew_pass_on(fault, &client->ended);
}

const char *sinew_name_in(const cJSON *item, const char *key) {
    const char *name = cJSON_GetStringValue(key ? sinew_json_get(item, key) : item);
    return name ? name : "";
}
