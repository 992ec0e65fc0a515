/* UTF-8 as RFC 3629 has it: no overlong forms, no surrogates, nothing past U+10FFFF. */
#pragma once

#include <stddef.h>

/* The length of the character that starts `text`, or 0 if the first of the `size` bytes starts none. */
size_t sinew_utf8_length(const char *text, size_t size);

/* How many of the `size` bytes, from the first, are whole and valid characters. */
size_t sinew_utf8_valid_size(const char *text, size_t size);

/* The last place at or before `at` where `text` can be cut without splitting a character. Reads text[at]. */
size_t sinew_utf8_cut(const char *text, size_t at);
