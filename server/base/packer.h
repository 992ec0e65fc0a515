/* Values as bytes, exact to the bit, as docs/recording.md specifies them.
 *
 * A packer either writes or reads, through the same calls, so that a format is spelt once. Each takes the value to
 * write, and gives back that or the one that it has read. */
#pragma once

#include <cjson/cJSON.h>
#include <stdint.h>

#include "protocol/buffer.h"

typedef struct sinew_packer {
    sinew_buffer *out; /* NULL if it reads */
    const char *at;
    size_t left;
    bool broken; /* it has read past the end, or what cannot be; from then on it gives zeros */
} sinew_packer;

static inline sinew_packer sinew_packer_reading(const char *bytes, size_t size) {
    return (sinew_packer){.at = bytes, .left = size};
}

/* Breaks a reader unless `sound`. Returns whether it is whole. */
bool sinew_pack_check(sinew_packer *p, bool sound);

uint64_t sinew_pack_whole(sinew_packer *p, uint64_t value, uint64_t most);
bool sinew_pack_bool(sinew_packer *p, bool value);

/* The number of items that follow, each of at least a byte. */
size_t sinew_pack_count(sinew_packer *p, size_t count);

/* These four work in place. Numbers that a float could not hold break a reader. */
void sinew_pack_bytes(sinew_packer *p, void *bytes, size_t size);
void sinew_pack_floats(sinew_packer *p, float *values, size_t count);
void sinew_pack_doubles(sinew_packer *p, double *values, size_t count);
void sinew_pack_buffer(sinew_packer *p, sinew_buffer *buffer);

/* For a reader: the next `size` bytes, lent, or NULL. */
const char *sinew_pack_skip(sinew_packer *p, size_t size);

/* Both take NULL. What a reader gives is for the caller to free; a writer gives NULL. */
char *sinew_pack_text(sinew_packer *p, const char *text);
cJSON *sinew_pack_json(sinew_packer *p, const cJSON *value);
