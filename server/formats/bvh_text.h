/* The words, names and numbers of BVH text. Lines may end in LF, CRLF or CR, and keywords have any case. */
#pragma once

#include "server/base/arena.h"

typedef struct sinew_bvh_text {
    const char *at;
    const char *end; /* a NUL stands there */
    int line;        /* of `at`, from 1 */
    sinew_error *err;
} sinew_bvh_text;

#define sinew_bvh_fail(text, code, ...) \
    (sinew_error_set((text)->err, code, __VA_ARGS__), sinew_fail_in((text)->err, "line %d", (text)->line))

/* Goes to the next word, on any line. False if there is none. */
bool sinew_bvh_find_word(sinew_bvh_text *text);

/* Takes the next word if it is `keyword`. If that ends in a colon, the word need not, or may have it after blanks. */
bool sinew_bvh_take(sinew_bvh_text *text, const char *keyword);

/* Says that `wanted` should stand where the next word does, and returns false. */
bool sinew_bvh_expected(sinew_bvh_text *text, const char *wanted);

/* Takes the rest of the line, up to a brace that opens a block. The result may be empty. */
const char *sinew_bvh_take_name(sinew_bvh_text *text, sinew_arena *arena);

/* Takes the next word, which must be a number of a size that poses can hold. `what` names it in an error. */
bool sinew_bvh_take_number(sinew_bvh_text *text, const char *what, double *value);

/* Takes the rest of the line, and returns the count of its words. */
size_t sinew_bvh_skip_line(sinew_bvh_text *text);

/* A copy of `size` bytes as UTF-8 with no control characters. Bytes that are not UTF-8 are taken as Latin-1. */
const char *sinew_bvh_copy_name(const char *bytes, size_t size, sinew_arena *arena);
