/* Streams in `joint` space, which carry a room's robots. */
#pragma once

#include "server/world/stream.h"

/* A position is sent as value × scale + offset. */
typedef struct sinew_joint_units {
    double scale, offset;
} sinew_joint_units;

struct sinew_stream_joint {
    int joint;
    sinew_joint_units units;
};

/* The row of one joint's entry in `units`. */
extern const sinew_param sinew_joint_units_item;

/* `units` has passed its row, or is NULL. */
sinew_joint_units sinew_joint_units_of(const cJSON *units, const char *joint);

/* Checks what stream.open is given, for a stream of these rigs. Either may be NULL. */
bool sinew_joint_stream_check(const sinew_list *rigs, const cJSON *joints, const cJSON *units, sinew_error *err);

/* Finds the `units` of a client's joint stream, which are NULL if it has none. */
bool sinew_joint_stream_units(const sinew_room *room, uint64_t id, uint64_t client, const cJSON **units,
                              sinew_error *err);

/* Fills the joints of one robot of a layout, and adds them and its arms to its description. */
void sinew_joint_stream_lay_out(const sinew_stream *stream, sinew_stream_actor *item, cJSON *description);

/* Add a binary frame, and the members of one robot of a JSON frame. Once `out` has grown, neither allocates. */
void sinew_joint_frame_encode(const sinew_room *room, const sinew_stream *stream, sinew_buffer *out);
void sinew_joint_frame_write_robot(const sinew_room *room, const sinew_stream_actor *item, sinew_buffer *out);
