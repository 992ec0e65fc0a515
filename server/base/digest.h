/* Names content by its hash. */
#pragma once

#include <stddef.h>

/* The first 128 bits of SHA-256, in hexadecimal. */
typedef struct sinew_digest {
    char text[33];
} sinew_digest;

sinew_digest sinew_digest_of(const void *bytes, size_t size);
