/* Writes a stream's compact frames, as docs/compact.md specifies them. */
#pragma once

#include "server/base/packer.h"
#include "server/world/stream.h"

sinew_compact_encoder *sinew_compact_encoder_new(void);
/* Takes NULL too. */
void sinew_compact_encoder_free(sinew_compact_encoder *encoder);

/* The next frame is to be a key frame. */
void sinew_compact_encoder_restart(sinew_compact_encoder *encoder);

/* The key frame that the next frame may build on, lent; or NULL. */
sinew_blob *sinew_compact_encoder_key(const sinew_compact_encoder *encoder);

/* All that its next frames depend on. Only a new one reads. */
void sinew_compact_encoder_pack(sinew_packer *p, sinew_compact_encoder *encoder);

/* Writes this tick's frame over `frame`, and returns its key frame, which may be itself, with a hold for the caller.
 * The layout must be up to date. Once its buffers have grown, it allocates nothing. */
sinew_blob *sinew_compact_encode(sinew_room *room, const sinew_stream *stream, sinew_blob *frame);
