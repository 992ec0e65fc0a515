/* Works out which actors a stream has, and writes its stream.layout notification. */
#pragma once

#include "server/world/stream.h"

/* Fills in the stream's actors. Returns whether its members need a new layout, which is then in `layout`. */
bool sinew_stream_lay_out(const sinew_room *room, sinew_stream *stream);

void sinew_stream_free_layout(sinew_stream *stream);
