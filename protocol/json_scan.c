#include "protocol/json_scan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/json.h"
#include "protocol/memory.h"
#include "protocol/utf8.h"

enum {
    END = -1,
    ESCAPE_SIZE = 6, /* of \uXXXX */
};

/* On failure `at` is left on the fault. */
typedef struct scanner {
    const char *at;
    const char *end;
    sinew_error *err;
    int most_depth;
    bool too_deep;
} scanner;

static bool scan_value(scanner *scan, int depth);

static int peek(const scanner *scan) {
    return scan->at < scan->end ? (unsigned char)*scan->at : END;
}

static bool take(scanner *scan, char wanted) {
    if (peek(scan) != wanted)
        return false;
    scan->at++;
    return true;
}

static bool comes_next(const scanner *scan, const char *word) {
    size_t length = strlen(word);
    return (size_t)(scan->end - scan->at) >= length && memcmp(scan->at, word, length) == 0;
}

static void skip_space(scanner *scan) {
    while (peek(scan) == ' ' || peek(scan) == '\n' || peek(scan) == '\r' || peek(scan) == '\t')
        scan->at++;
}

static bool refuse(const scanner *scan, const char *cause) {
    return sinew_fail(scan->err, SINEW_ERROR_PARSE, "%s", cause);
}

/* Names the usual slips of hand-written JSON, or else what stands here in place of `wanted`. */
static bool expected(const scanner *scan, const char *wanted) {
    static const struct {
        const char *start;
        const char *cause;
    } slips[] = {
        {"'", "single quotes are not JSON; use double quotes"},
        {"\xE2\x80\x9C", "curly quotes are not JSON; use plain double quotes"},
        {"//", "comments are not JSON"},
        {"/*", "comments are not JSON"},
        {"\xFF\xFE", "the text is UTF-16; save it as UTF-8"},
        {"\xFE\xFF", "the text is UTF-16; save it as UTF-8"},
    };
    for (size_t i = 0; i < SINEW_COUNT(slips); i++)
        if (comes_next(scan, slips[i].start))
            return refuse(scan, slips[i].cause);

    int found = peek(scan);
    if (found == END)
        return sinew_fail(scan->err, SINEW_ERROR_PARSE, "the text is cut off; expected %s", wanted);
    if (found >= ' ' && found <= '~')
        return sinew_fail(scan->err, SINEW_ERROR_PARSE, "expected %s, found '%c'", wanted, found);
    return sinew_fail(scan->err, SINEW_ERROR_PARSE, "expected %s, found the byte 0x%02X", wanted, (unsigned)found);
}

/* The UTF-16 unit of the \uXXXX that comes next, or -1 if none does. */
static long peek_unit(const scanner *scan) {
    if (!comes_next(scan, "\\u") || scan->end - scan->at < ESCAPE_SIZE)
        return -1;
    char digits[5] = {0};
    memcpy(digits, scan->at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool scan_unicode_escape(scanner *scan) {
    long unit = peek_unit(scan);
    if (unit < 0)
        return refuse(scan, "\\u needs four hexadecimal digits");
    if (unit == 0)
        return refuse(scan, "a string may not hold \\u0000");
    bool surrogate = unit >= 0xD800 && unit <= 0xDFFF;
    if (surrogate) {
        scanner after = {scan->at + ESCAPE_SIZE, scan->end, scan->err};
        long low = peek_unit(&after);
        if (unit >= 0xDC00 || low < 0xDC00 || low > 0xDFFF)
            return refuse(scan, "a lone surrogate is no character");
        scan->at = after.at;
    }
    scan->at += ESCAPE_SIZE;
    return true;
}

static bool scan_escape(scanner *scan) {
    if (comes_next(scan, "\\u"))
        return scan_unicode_escape(scan);
    scan->at++;
    if (peek(scan) == END)
        return expected(scan, "the rest of the string");
    if (peek(scan) == '\0' || !strchr("\"\\/bfnrt", peek(scan)))
        return refuse(scan, "unknown escape; a backslash itself is written \\\\");
    scan->at++;
    return true;
}

static bool scan_string(scanner *scan) {
    scan->at++;
    while (!take(scan, '"')) {
        int byte = peek(scan);
        if (byte == END)
            return expected(scan, "the rest of the string");
        if (byte < ' ')
            return refuse(scan, "a line break or control character in a string must be escaped");
        if (byte == '\\') {
            if (!scan_escape(scan))
                return false;
            continue;
        }
        size_t length = byte < 0x80 ? 1 : sinew_utf8_length(scan->at, (size_t)(scan->end - scan->at));
        if (length == 0)
            return refuse(scan, "the text is not valid UTF-8");
        scan->at += length;
    }
    return true;
}

static bool scan_digits(scanner *scan) {
    if (!isdigit(peek(scan)))
        return expected(scan, "a digit");
    while (isdigit(peek(scan)))
        scan->at++;
    return true;
}

/* NaN, Infinity and inf, as JavaScript, Python and printf spell them. */
static bool non_finite_comes_next(const scanner *scan) {
    return scan->end - scan->at >= 3 && (strncasecmp(scan->at, "nan", 3) == 0 || strncasecmp(scan->at, "inf", 3) == 0);
}

static bool refuse_non_finite(const scanner *scan) {
    return refuse(scan, "NaN and Infinity are not JSON; a number must be finite");
}

static bool scan_number(scanner *scan) {
    if (take(scan, '-') && non_finite_comes_next(scan))
        return refuse_non_finite(scan);
    if (take(scan, '0')) {
        if (isdigit(peek(scan)))
            return refuse(scan, "a number may not have a leading zero");
    } else if (!scan_digits(scan)) {
        return false;
    }
    if (take(scan, '.') && !scan_digits(scan))
        return false;
    if (!take(scan, 'e') && !take(scan, 'E'))
        return true;
    if (!take(scan, '+'))
        take(scan, '-');
    return scan_digits(scan);
}

static bool scan_word(scanner *scan) {
    static const char *const words[] = {"true", "false", "null"};
    size_t left = (size_t)(scan->end - scan->at);
    for (size_t i = 0; i < SINEW_COUNT(words); i++) {
        size_t length = strlen(words[i]);
        if (comes_next(scan, words[i])) {
            scan->at += length;
            return true;
        }
        if (left > 0 && left < length && memcmp(scan->at, words[i], left) == 0) {
            scan->at = scan->end;
            return expected(scan, words[i]);
        }
    }
    return non_finite_comes_next(scan) ? refuse_non_finite(scan) : expected(scan, "a value");
}

static bool scan_key(scanner *scan) {
    skip_space(scan);
    if (peek(scan) != '"')
        return expected(scan, "a name in double quotes");
    if (!scan_string(scan))
        return false;
    skip_space(scan);
    return take(scan, ':') || expected(scan, "':'");
}

/* At a comma. `[0,5]` is two numbers, but in an object, or before `05`, it can only be a decimal comma. */
static bool is_decimal_comma(const scanner *scan, bool keyed) {
    const char *at = scan->at;
    if (scan->end - at < 3 || !isdigit((unsigned char)at[-1]) || !isdigit((unsigned char)at[1]))
        return false;
    return keyed || (at[1] == '0' && isdigit((unsigned char)at[2]));
}

static bool scan_container(scanner *scan, int depth) {
    scan->too_deep = depth >= scan->most_depth;
    if (scan->too_deep)
        return sinew_fail(scan->err, SINEW_ERROR_PARSE, "nested deeper than %d levels", scan->most_depth);
    bool keyed = *scan->at++ == '{';
    char closer = keyed ? '}' : ']';
    skip_space(scan);
    if (take(scan, closer))
        return true;
    for (;;) {
        if ((keyed && !scan_key(scan)) || !scan_value(scan, depth + 1))
            return false;
        skip_space(scan);
        if (take(scan, closer))
            return true;
        if (peek(scan) == ',' && is_decimal_comma(scan, keyed))
            return refuse(scan, "a decimal comma is not JSON; write a decimal point");
        if (!take(scan, ','))
            return expected(scan, keyed ? "',' or '}'" : "',' or ']'");
        skip_space(scan);
        if (peek(scan) == closer)
            return refuse(scan, "a trailing comma is not JSON");
    }
}

static bool scan_value(scanner *scan, int depth) {
    skip_space(scan);
    int first = peek(scan);
    if (first == '{' || first == '[')
        return scan_container(scan, depth);
    if (first == '"')
        return scan_string(scan);
    if (first == '-' || isdigit(first))
        return scan_number(scan);
    return scan_word(scan);
}

static bool scan_document(scanner *scan) {
    if (peek(scan) == END)
        return refuse(scan, "the text is empty");
    if (!scan_value(scan, 0))
        return false;
    skip_space(scan);
    return peek(scan) == END || expected(scan, "nothing after the value");
}

static const char *skip_byte_order_mark(const char *text, size_t size) {
    return size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

sinew_json_span sinew_json_trim(const char *text, size_t size) {
    scanner scan = {skip_byte_order_mark(text, size), text + size, NULL};
    skip_space(&scan);
    return (sinew_json_span){scan.at, scan.end};
}

const char *sinew_json_find_fault(const char *text, size_t size, sinew_error *err) {
    sinew_json_span span = sinew_json_trim(text, size);
    scanner scan = {span.start, span.end, err, SINEW_JSON_MAX_DEPTH};
    return scan_document(&scan) ? NULL : scan.at;
}

bool sinew_json_is_deeper(const char *text, size_t size, int levels) {
    sinew_error unused;
    sinew_json_span span = sinew_json_trim(text ? text : "", size);
    scanner scan = {span.start, span.end, &unused, levels};
    return !scan_document(&scan) && scan.too_deep;
}

sinew_json_place sinew_json_place_of(const char *text, const char *at) {
    sinew_json_place place = {1, 1};
    for (const char *next = skip_byte_order_mark(text, (size_t)(at - text)); next < at; next++) {
        if (*next == '\n')
            place = (sinew_json_place){place.line + 1, 1};
        else if (((unsigned char)*next & 0xC0) != 0x80)
            place.column++;
    }
    return place;
}

bool sinew_json_check(const char *text, size_t size, sinew_error *err) {
    const char *start = text ? text : "";
    const char *fault = sinew_json_find_fault(start, size, err);
    if (!fault)
        return true;
    sinew_json_place place = sinew_json_place_of(start, fault);
    return sinew_fail_in(err, "bad JSON at line %zu, column %zu", place.line, place.column);
}

sinew_json_span sinew_json_next_value(sinew_json_span *rest, bool in_object) {
    sinew_error unused;
    scanner scan = {rest->start + 1, rest->end, &unused, SINEW_JSON_MAX_DEPTH}; /* past the bracket or comma */
    if (in_object)
        scan_key(&scan);
    skip_space(&scan);
    sinew_json_span value = {.start = scan.at};
    scan_value(&scan, 0);
    value.end = scan.at;
    skip_space(&scan);
    rest->start = scan.at;
    return value;
}
