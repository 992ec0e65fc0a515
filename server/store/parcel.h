/* A rig as bytes that need no other file. They hold what it was made from and not what was baked of that, so a later
 * build can open them. Both ways block, and may run on any thread.
 *
 * It is a log file, whose first record is JSON that names the later ones by their index. */
#pragma once

#include "server/store/log_file.h"
#include "server/world/rig_use.h"

extern const sinew_log_format sinew_parcel_format;

/* Adds it to `out`, with the use's units and origin. */
void sinew_parcel_pack(const sinew_rig_use *use, sinew_buffer *out);

/* `use` then holds a rig with the hash that was packed. Takes any bytes. */
bool sinew_parcel_unpack(const char *bytes, size_t size, sinew_rig_use *use, sinew_error *err);
