#include "server/formats/bvh_text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "protocol/memory.h"
#include "protocol/utf8.h"
#include "server/formats/limits.h"

enum {
    MOST_QUOTED = 40,    /* bytes of a word in a message */
    MOST_EXPONENT = 9999 /* far past what a double holds */
};

static bool is_break(char byte) {
    return byte == '\n' || byte == '\r';
}

/* Control characters count, as old tools end a file with Ctrl-Z or pad it with zeros. */
static bool is_blank(char byte) {
    return (unsigned char)byte <= ' ';
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool ends_word(char byte) {
    return is_blank(byte) || byte == '{' || byte == '}';
}

bool sinew_bvh_find_word(sinew_bvh_text *text) {
    const char *at = text->at;
    int line = text->line;
    for (; at < text->end && is_blank(*at); at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    if (at == text->end)
        return false;
    text->at = at;
    text->line = line;
    return true;
}

bool sinew_bvh_take(sinew_bvh_text *text, const char *keyword) {
    size_t length = strcspn(keyword, ":");
    if (!sinew_bvh_find_word(text) || strncasecmp(text->at, keyword, length) != 0)
        return false;
    const char *after = text->at + length;
    const char *colon = after + strspn(after, " \t");
    bool has_colon = keyword[length] == ':' && *colon == ':';
    if (!has_colon && !ends_word(*keyword) && !ends_word(*after))
        return false;
    text->at = has_colon ? colon + 1 : after;
    return true;
}

static size_t word_length(const char *word) {
    size_t length = 1;
    while (!ends_word(word[length]))
        length++;
    return length;
}

/* The message ends with `cause`. */
static bool fail_at_word(sinew_bvh_text *text, const char *wanted, const char *cause) {
    sinew_arena scratch = {0};
    size_t length = word_length(text->at);
    if (memmem(text->at, length, "\u00A0", strlen("\u00A0")))
        cause = "; it has a no-break space, as text from a web page may, where a plain one is needed";
    length = length > MOST_QUOTED ? sinew_utf8_cut(text->at, MOST_QUOTED) : length;
    (void)sinew_bvh_fail(text, SINEW_ERROR_BAD_FILE, "expected %s, but found \"%s\"%s", wanted,
                         sinew_bvh_copy_name(text->at, length, &scratch), cause);
    sinew_arena_free(&scratch);
    return false;
}

bool sinew_bvh_expected(sinew_bvh_text *text, const char *wanted) {
    if (!sinew_bvh_find_word(text))
        return sinew_bvh_fail(text, SINEW_ERROR_BAD_FILE, "the file ends before %s; it may be cut off", wanted);
    return fail_at_word(text, wanted, "");
}

const char *sinew_bvh_copy_name(const char *bytes, size_t size, sinew_arena *arena) {
    bool is_utf8 = sinew_utf8_valid_size(bytes, size) == size;
    char *name = sinew_arena_alloc(arena, 2 * size + 1, 1);
    char *out = name;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte < 0x80 || is_utf8) {
            *out++ = (char)(byte < ' ' || byte == 0x7F ? ' ' : byte);
        } else {
            *out++ = (char)(0xC0 | byte >> 6);
            *out++ = (char)(0x80 | (byte & 0x3F));
        }
    }
    return name;
}

/* A brace may also be part of a name. */
static bool opens_block(const char *at) {
    if (*at != '{')
        return false;
    at += 1 + strspn(at + 1, " \t");
    return is_blank(*at) || strncasecmp(at, "OFFSET", strlen("OFFSET")) == 0 ||
           strncasecmp(at, "CHANNELS", strlen("CHANNELS")) == 0;
}

const char *sinew_bvh_take_name(sinew_bvh_text *text, sinew_arena *arena) {
    while (text->at < text->end && is_blank(*text->at) && !is_break(*text->at))
        text->at++;
    const char *start = text->at;
    const char *last = start;
    for (; text->at < text->end && !is_break(*text->at) && !opens_block(text->at); text->at++) {
        if (!is_blank(*text->at))
            last = text->at + 1;
    }
    return sinew_bvh_copy_name(start, (size_t)(last - start), arena);
}

static double times_ten_to(double value, int exponent) {
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    if (exponent <= 0 && -exponent < (int)SINEW_COUNT(powers))
        return value / powers[-exponent];
    return value == 0 ? 0 : value * pow(10, exponent);
}

/* Returns the end of the digits after an `e`, or NULL. */
static const char *add_exponent(const char *at, int *exponent) {
    int sign = *at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';
    if (!is_digit(*at))
        return NULL;
    int size = 0;
    for (; is_digit(*at); at++)
        size = size < MOST_EXPONENT ? size * 10 + (*at - '0') : size;
    *exponent += sign * size;
    return at;
}

/* Returns the end of a decimal number, or NULL. Nearly all of a file is numbers that end as floats, so this gives up
 * the last bit of a double to be several times as fast as strtod(). It also heeds no locale. */
static const char *parse_decimal(const char *at, double *value) {
    double sign = *at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';
    if (!is_digit(at[*at == '.']))
        return NULL;
    unsigned long long digits = 0;
    int exponent = 0;
    bool past_point = false;
    for (; is_digit(*at) || (*at == '.' && !past_point); at++) {
        if (*at == '.') {
            past_point = true;
        } else if (digits < 100000000000000000) {
            digits = digits * 10 + (unsigned)(*at - '0');
            exponent -= past_point;
        } else {
            exponent += !past_point;
        }
    }
    if (*at == 'e' || *at == 'E')
        at = add_exponent(at + 1, &exponent);
    *value = sign * times_ten_to((double)digits, exponent);
    return at;
}

static const char *why_no_number(const char *word) {
    size_t length = word_length(word);
    if (memchr(word, ',', length))
        return "; write decimals with a point, not a comma, and put blanks between numbers";
    const char *bare = word + (*word == '-' || *word == '+');
    if (strncasecmp(bare, "nan", 3) == 0 || strncasecmp(bare, "inf", 3) == 0 || strncmp(bare, "1.#", 3) == 0)
        return ", which is not finite; fill the gaps in the capture and export it again";
    return ", which is not a number";
}

bool sinew_bvh_take_number(sinew_bvh_text *text, const char *what, double *value) {
    if (!sinew_bvh_find_word(text))
        return sinew_bvh_expected(text, what);
    const char *after = parse_decimal(text->at, value);
    if (!after || !ends_word(*after))
        return fail_at_word(text, what, why_no_number(text->at));
    if (fabs(*value) > SINEW_MAX_BVH_VALUE)
        return fail_at_word(text, what, ", which is too large");
    text->at = after;
    return true;
}

size_t sinew_bvh_skip_line(sinew_bvh_text *text) {
    size_t words = 0;
    bool after_blank = true;
    const char *at = text->at;
    for (; at < text->end && !is_break(*at); at++) {
        words += after_blank && !is_blank(*at);
        after_blank = is_blank(*at);
    }
    text->at = at;
    return words;
}
