/* All that a room's future frames depend on. That is its saved state, and what a saved state leaves out because it
 * belongs to connections or counts on across a restore. Watchers change no frame, and are left out here too.
 *
 * A new field of a room, an actor, a target or a stream that is not saved must be packed here. */
#pragma once

#include "server/store/take_models.h"
#include "server/world/room.h"

/* It changes nothing that the room does, and adds to `models`. With `hide_keys`, people's keys become their digests. */
void sinew_checkpoint_write(sinew_room *room, bool hide_keys, sinew_take_models *models, sinew_buffer *out);

/* A new room, or NULL. Takes any bytes, and changes nothing in `models`. */
sinew_room *sinew_checkpoint_read(const sinew_buffer *bytes, sinew_take_models *models, sinew_error *err);

/* The last part of both. */
void sinew_checkpoint_pack_streams(sinew_packer *p, sinew_room *room);
