/* The server's end of a connection. It takes the bytes as all that a client ever sends. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A `guarded` server wants the token "good", but for its page. */
void fuzz_server_side(const char *bytes, size_t size, bool guarded);
