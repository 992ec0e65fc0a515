#include "server/cli/replay_print.h"

#include "protocol/json_write.h"
#include "server/world/compact_encode.h"

typedef struct printer {
    sinew_replay *replay;
    const sinew_frames_request *request;
    sinew_list own; /* the stream that was asked for by its parameters */
    uint64_t written;
} printer;

static void write_message(printer *p, uint32_t stream, const sinew_blob *message) {
    if (!message || (p->request->stream != 0 && p->request->stream != stream))
        return;
    fwrite(message->bytes.data, 1, message->bytes.size, p->request->file);
    if (message->bytes.size > 0 && (unsigned char)message->bytes.data[0] != SINEW_FRAME_MAGIC)
        fputc('\n', p->request->file);
    p->written++;
}

static void write_posts(printer *p) {
    sinew_outbox *outbox = &p->replay->room->outbox;
    for (size_t i = 0; i < outbox->count; i++)
        write_message(p, outbox->posts[i].topic, outbox->posts[i].blob);
    sinew_outbox_clear(outbox);
}

/* What the readers of the streams that were open had been sent already, and the next frames build on. */
static void write_beginnings(printer *p) {
    const sinew_list *streams = &p->replay->room->streams;
    for (size_t i = 0; i < streams->count; i++) {
        const sinew_stream *stream = streams->items[i];
        write_message(p, stream->members.topic, stream->layout);
        if (stream->compact)
            write_message(p, stream->members.topic, sinew_compact_encoder_key(stream->compact));
    }
}

static bool write_recorded(printer *p, sinew_error *err) {
    write_beginnings(p);
    for (bool more = true; more && !ferror(p->request->file);) {
        more = sinew_replay_next(p->replay);
        write_posts(p);
    }
    return p->written > 0 ||
           sinew_fail(err, SINEW_ERROR_NOT_FOUND,
                      "no %sstream was open during the take; ask for one, as with --stream '{\"format\": \"json\"}'",
                      p->request->stream != 0 ? "such " : "");
}

static bool open_own(printer *p, sinew_error *err) {
    sinew_command *command = sinew_command_new(sinew_room_method_find("stream.open"),
                                               cJSON_Duplicate(p->request->params, true), 1, NULL, err);
    if (!command)
        return sinew_fail_in(err, "--stream");
    command->unused_id = 1;
    sinew_replay_swap_streams(p->replay, &p->own);
    sinew_room_apply(p->replay->room, command);
    sinew_replay_swap_streams(p->replay, &p->own);
    *err = command->error;
    write_posts(p);
    return err->code == SINEW_OK || sinew_fail_in(err, "--stream");
}

static void write_own(printer *p) {
    sinew_room *room = p->replay->room;
    sinew_stream *stream = p->own.items[0];
    double rate = room->rate;
    while (!ferror(p->request->file) && sinew_replay_next(p->replay)) {
        sinew_outbox_clear(&room->outbox);
        if (room->rate != rate)
            sinew_stream_follow_rate(room, stream, rate);
        rate = room->rate;
        if (sinew_stream_is_due(room, stream))
            sinew_stream_publish(room, stream);
        write_posts(p);
    }
    sinew_stream_remove(room, stream);
}

bool sinew_replay_write_frames(sinew_replay *replay, const sinew_frames_request *request, sinew_error *err) {
    printer p = {replay, request};
    if (!request->params)
        return write_recorded(&p, err);
    bool opened = open_own(&p, err);
    if (opened)
        write_own(&p);
    sinew_list_free(&p.own);
    return opened;
}

static void write_call(const sinew_command *command, FILE *file) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "tick", (double)command->tick);
    cJSON_AddNumberToObject(json, "wall_time", command->wall_time);
    if (command->caller != SINEW_SCENE_CALLER)
        cJSON_AddNumberToObject(json, "client", (double)command->caller);
    cJSON_AddStringToObject(json, "method", command->method->spec.name);
    if (command->params)
        cJSON_AddItemReferenceToObject(json, "params", command->params);
    if (command->error.code != SINEW_OK)
        cJSON_AddStringToObject(json, "error", command->error.message);
    sinew_buffer line = {0};
    sinew_json_write(&line, json);
    fprintf(file, "%s\n", line.data);
    sinew_buffer_free(&line);
    cJSON_Delete(json);
}

void sinew_replay_write_calls(sinew_replay *replay, FILE *file) {
    sinew_outbox *outbox = &replay->room->outbox;
    for (bool more = true; more && !(file && ferror(file));) {
        more = sinew_replay_next(replay);
        for (size_t i = 0; file && i < outbox->count; i++) {
            if (outbox->posts[i].command)
                write_call(outbox->posts[i].command, file);
        }
        sinew_outbox_clear(outbox);
    }
}
