/* Counts the allocations of sinew and of cJSON, on every thread. A test that uses it must be linked with the
 * allocator wrapped; see tools/make/c.mk. */
#pragma once

#include <stddef.h>

size_t test_allocations(void);
