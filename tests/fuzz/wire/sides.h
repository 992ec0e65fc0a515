/* The two ends of a connection. Each takes the bytes as all that the other end ever sends. */
#pragma once

#include <stddef.h>

void fuzz_server_side(const char *bytes, size_t size);
void fuzz_client_side(const char *bytes, size_t size);
