/* A subscription to a room's poses. All clients that ask for the same thing share one, so each frame is encoded once.
 */
#pragma once

#include "server/world/compact_plan.h"
#include "server/world/roster.h"

typedef struct sinew_stream_joint sinew_stream_joint;
typedef struct sinew_compact_encoder sinew_compact_encoder;

/* One actor of a stream's layout. */
typedef struct sinew_stream_actor {
    const sinew_actor *actor;
    const sinew_selection *bones;   /* NULL in joint space */
    const sinew_compact_plan *plan; /* in a compact stream */
    sinew_stream_joint *joints;     /* owned; in joint space */
    int joint_count;
    uint32_t name_at, name_size;      /* in the layout's text */
    uint32_t first_bone, first_morph; /* among all of the frame that is being written */
} sinew_stream_actor;

typedef struct sinew_stream {
    sinew_topic_members members; /* its topic is the stream's id */
    sinew_format format;
    sinew_space space;
    double rate;
    sinew_accuracy accuracy; /* of a compact stream */
    sinew_vicinity vicinity;
    cJSON *request; /* all that makes it the same as another: the above, and what it chose */

    /* The layout. It points into the room, and is only good while `room_revision` is the room's. */
    uint32_t room_revision;
    uint32_t revision;
    sinew_stream_actor *actors;
    size_t actor_count;
    size_t bone_count; /* these two are of all those actors */
    size_t morph_count;
    sinew_roster roster;
    sinew_stream_actor *former_actors; /* those of the layout before */
    size_t actor_capacity;             /* of both */
    sinew_list skeletons;              /* one for each rig, owned */
    sinew_blob *layout;                /* the stream.layout notification, or NULL before the first */
    sinew_blob *draft;                 /* memory for the next, or NULL */

    sinew_compact_encoder *compact; /* owned; NULL in any other format */
    sinew_list frames;              /* of sinew_blob: earlier frames, written over once no one else holds them */
} sinew_stream;

/* The parameters of stream.move. */
typedef struct sinew_stream_move_args {
    uint64_t stream;
    double position[3];
} sinew_stream_move_args;
extern const sinew_param sinew_stream_move_params[];

/* Adds a stream like one whose `request` this was, which it takes. It has no members and no layout yet. The actors that
 * it names need not be there. */
sinew_stream *sinew_stream_add_as(sinew_room *room, cJSON *request, sinew_error *err);

/* NULL if the room has none. */
sinew_stream *sinew_stream_with_id(const sinew_room *room, uint64_t id);

/* Makes the caller a member, and fills in the command's membership but for its window and description. */
void sinew_stream_join(sinew_room *room, sinew_stream *stream, sinew_command *command);

/* Brings the layout up to date, and posts it if it has changed. */
void sinew_stream_refresh(sinew_room *room, sinew_stream *stream);

/* After the room's rate has changed: a stream that had every tick still has, and none is faster than the room. */
void sinew_stream_follow_rate(const sinew_room *room, sinew_stream *stream, double old_rate);

/* Whether the stream's rate gives it a frame in this tick. */
bool sinew_stream_is_due(const sinew_room *room, const sinew_stream *stream);

/* Posts this tick's frame. */
void sinew_stream_publish(sinew_room *room, sinew_stream *stream);

/* Tells any members, and frees it. */
void sinew_stream_remove(sinew_room *room, sinew_stream *stream);

/* Removes the stream with its last member. Returns whether the client was one. */
bool sinew_stream_leave(sinew_room *room, sinew_stream *stream, uint64_t client);

/* Writes one frame, of any format but compact, over `out`. The layout must be up to date. */
void sinew_frame_encode(sinew_room *room, const sinew_stream *stream, sinew_buffer *out);

/* The header of a binary frame of `length` bytes, with no targets. */
sinew_frame_header sinew_frame_header_of(const sinew_room *room, const sinew_stream *stream, size_t length);

/* As of the last tick. It borrows the room's scratch memory. */
sinew_posed sinew_actor_posed(sinew_room *room, const sinew_actor *actor);
