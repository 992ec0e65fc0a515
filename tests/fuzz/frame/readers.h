/* The readers that keep something from one frame to the next. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A layout on one line, and then frames. */
void fuzz_compact_reader(const uint8_t *data, size_t size);

/* All that a server ever sends it. */
void fuzz_c_client(const char *bytes, size_t size);
