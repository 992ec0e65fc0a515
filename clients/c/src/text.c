#include "clients/c/src/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json_scan.h"
#include "protocol/utf8.h"

bool sinew_text_reserve(sinew_text *text, size_t more) {
    if (text->no_memory || more <= text->capacity - text->size)
        return !text->no_memory;
    size_t capacity = 2 * (text->size + more);
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->no_memory = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void sinew_text_add_bytes(sinew_text *text, const void *bytes, size_t size) {
    if (size == 0 || !sinew_text_reserve(text, size))
        return;
    memcpy(text->data + text->size, bytes, size);
    text->size += size;
}

void sinew_text_add(sinew_text *text, const char *words) {
    sinew_text_add_bytes(text, words, strlen(words));
}

void sinew_text_consume(sinew_text *text, size_t size) {
    text->size -= size;
    if (text->size > 0)
        memmove(text->data, text->data + size, text->size);
}

void sinew_text_add_string(sinew_text *text, const char *words) {
    if (!words) {
        text->flaw = "a name is NULL";
        return;
    }
    sinew_text_add(text, "\"");
    for (const char *end = words + strlen(words); words < end;) {
        size_t length = sinew_utf8_length(words, (size_t)(end - words));
        if (length == 0) {
            text->flaw = "a name is not UTF-8";
            return;
        }
        unsigned char byte = (unsigned char)*words;
        char escape[8];
        if (byte < ' ' || byte == '"' || byte == '\\')
            sinew_text_add_bytes(text, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", byte));
        else
            sinew_text_add_bytes(text, words, length);
        words += length;
    }
    sinew_text_add(text, "\"");
}

void sinew_text_add_number(sinew_text *text, double value) {
    if (!isfinite(value)) {
        text->flaw = "a number is not finite";
        return;
    }
    char digits[48];
    snprintf(digits, sizeof digits, "%.17g", value);
    /* The host's locale may have another decimal mark, of any length. */
    size_t whole = strspn(digits, "0123456789+-e");
    sinew_text_add_bytes(text, digits, whole);
    if (digits[whole] != '\0') {
        sinew_text_add(text, ".");
        sinew_text_add(text, digits + whole + strcspn(digits + whole, "0123456789"));
    }
}

void sinew_text_add_numbers(sinew_text *text, const double *values, size_t count) {
    if (!values) {
        text->flaw = "a position is NULL";
        return;
    }
    for (size_t i = 0; i < count; i++) {
        sinew_text_add(text, i == 0 ? "[" : ",");
        sinew_text_add_number(text, values[i]);
    }
    sinew_text_add(text, "]");
}

static void separate(sinew_text *text) {
    if (text->size > 0 && text->data[text->size - 1] != '{')
        sinew_text_add(text, ",");
}

void sinew_text_add_key(sinew_text *text, const char *key) {
    separate(text);
    sinew_text_add_string(text, key);
    sinew_text_add(text, ":");
}

void sinew_text_add_members(sinew_text *text, const char *object) {
    if (!object)
        return;
    sinew_error err;
    if (!sinew_json_check(object, strlen(object), &err) || *sinew_json_trim(object, strlen(object)).start != '{') {
        text->flaw = "the parameters are not the text of a JSON object";
        return;
    }
    const char *start = strchr(object, '{') + 1;
    const char *end = strrchr(object, '}');
    start += strspn(start, " \t\r\n");
    if (start < end)
        separate(text);
    /* A message is one line. In JSON a line can break only where a space can stand. */
    for (; start < end; start++)
        sinew_text_add_bytes(text, *start == '\n' ? " " : start, 1);
}
