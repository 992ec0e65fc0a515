#include "server/world/stream.h"

#include <stdlib.h>

#include "server/world/compact_encode.h"
#include "server/world/stream_layout.h"

/* More frames than this in flight at once is a burst, whose memory is not worth keeping. */
static const size_t most_kept_frames = 8;

void sinew_stream_refresh(sinew_room *room, sinew_stream *stream) {
    if (stream->layout && stream->room_revision == room->revision &&
        !sinew_vicinity_wants_review(&stream->vicinity, room))
        return;
    stream->room_revision = room->revision;
    if (!sinew_stream_lay_out(room, stream))
        return;
    if (stream->compact)
        sinew_compact_encoder_restart(stream->compact);
    sinew_outbox_add(&room->outbox, (sinew_post){.kind = SINEW_POST_NOTICE,
                                                 .topic = stream->members.topic,
                                                 .blob = sinew_blob_retain(stream->layout)});
}

sinew_stream *sinew_stream_with_id(const sinew_room *room, uint64_t id) {
    for (size_t i = 0; i < room->streams.count; i++) {
        sinew_stream *stream = room->streams.items[i];
        if (stream->members.topic == id)
            return stream;
    }
    return NULL;
}

void sinew_stream_join(sinew_room *room, sinew_stream *stream, sinew_command *command) {
    sinew_members_join(&stream->members, command);
    sinew_stream_refresh(room, stream);
    /* So that nothing from before its call is sent to the new member. */
    if (stream->compact)
        sinew_compact_encoder_restart(stream->compact);
    command->membership.binary = stream->format != SINEW_FORMAT_JSON;
    command->membership.urgent = stream->space == SINEW_SPACE_JOINT;
    command->membership.greeting = sinew_blob_retain(stream->layout);
}

/* A blob to write a frame into, with a hold for the caller. */
static sinew_blob *take_frame(sinew_stream *stream) {
    for (size_t i = 0; i < stream->frames.count; i++) {
        if (sinew_blob_is_unshared(stream->frames.items[i]))
            return sinew_blob_retain(stream->frames.items[i]);
    }
    sinew_blob *frame = sinew_blob_new();
    if (stream->frames.count < most_kept_frames)
        sinew_list_add(&stream->frames, sinew_blob_retain(frame));
    return frame;
}

void sinew_stream_follow_rate(const sinew_room *room, sinew_stream *stream, double old_rate) {
    stream->rate = stream->rate == old_rate ? room->rate : fmin(stream->rate, room->rate);
    cJSON_SetNumberHelper(sinew_json_get(stream->request, "rate"), stream->rate);
}

bool sinew_stream_is_due(const sinew_room *room, const sinew_stream *stream) {
    if (stream->rate == room->rate)
        return true;
    double before = (double)(room->tick - 1) * stream->rate / room->rate;
    double now = (double)room->tick * stream->rate / room->rate;
    return floor(now) != floor(before);
}

void sinew_stream_publish(sinew_room *room, sinew_stream *stream) {
    sinew_stream_refresh(room, stream);
    sinew_vicinity_advance(&stream->vicinity, room, stream->rate);
    sinew_post post = {SINEW_POST_FRAME, stream->members.topic, room->tick, take_frame(stream)};
    if (stream->compact)
        post.base = sinew_compact_encode(room, stream, post.blob);
    else
        sinew_frame_encode(room, stream, &post.blob->bytes);
    sinew_outbox_add(&room->outbox, post);
}

void sinew_stream_remove(sinew_room *room, sinew_stream *stream) {
    sinew_list_remove(&room->streams, stream);
    sinew_members_close(&stream->members, &room->outbox);
    sinew_stream_free_layout(stream);
    sinew_vicinity_free(&stream->vicinity);
    sinew_compact_encoder_free(stream->compact);
    for (size_t i = 0; i < stream->frames.count; i++)
        sinew_blob_release(stream->frames.items[i]);
    sinew_list_free(&stream->frames);
    cJSON_Delete(stream->request);
    free(stream);
}

bool sinew_stream_leave(sinew_room *room, sinew_stream *stream, uint64_t client) {
    bool was_member = sinew_members_leave(&stream->members, client);
    if (stream->members.count == 0)
        sinew_stream_remove(room, stream);
    return was_member;
}
