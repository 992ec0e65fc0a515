/* Feeds the reader damaged models. Its worth is in a build with sanitizers. */
#pragma once

#include "tests/unit/support/gltf_sample.h"

/* From a block of exactly that size, so that a sanitizer sees any read past it. */
bool test_read_exactly(const void *bytes, size_t size, sinew_rig_source *source, sinew_error *err);

/* Reads `rounds` copies of the model, each with a few bytes changed, and frees it. Each must be refused with a cause,
 * or else play and skin. Returns how many were read. */
int test_gltf_mutate(test_gltf *gltf, int rounds);
