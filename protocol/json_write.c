#include "protocol/json_write.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/utf8.h"

void sinew_json_write_string(sinew_buffer *out, const char *text) {
    const char *end = text + strlen(text);
    const char *plain = text; /* the start of a run that needs no escapes */
    sinew_buffer_add_text(out, "\"");
    while (text < end) {
        unsigned char byte = (unsigned char)*text;
        size_t length = sinew_utf8_length(text, (size_t)(end - text));
        if (length > 0 && byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7F) {
            text += length;
            continue;
        }
        sinew_buffer_add(out, plain, (size_t)(text - plain));
        if (byte == '"' || byte == '\\')
            sinew_buffer_printf(out, "\\%c", byte);
        else
            sinew_buffer_printf(out, "\\u%04x", length > 0 ? byte : 0xFFFDU);
        plain = ++text;
    }
    sinew_buffer_add(out, plain, (size_t)(end - plain));
    sinew_buffer_add_text(out, "\"");
}

void sinew_json_write_double(sinew_buffer *out, double value) {
    if (!isfinite(value)) {
        sinew_buffer_add_text(out, "null");
        return;
    }
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value == 0 ? 0 : value);
        if (strtod(text, NULL) == value)
            break;
    }
    sinew_buffer_add_text(out, text);
}

/* Writes `digits` / 10^`places` with no exponent and no trailing zeros. */
static void write_decimal(sinew_buffer *out, bool negative, uint64_t digits, int places) {
    for (; places > 0 && digits % 10 == 0; places--)
        digits /= 10;
    char text[32];
    char *start = text + sizeof text;
    for (int written = 0; digits > 0 || written <= places; written++) {
        if (written == places && places > 0)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
        digits /= 10;
    }
    if (negative)
        *--start = '-';
    sinew_buffer_add(out, start, (size_t)(text + sizeof text - start));
}

void sinew_json_write_float(sinew_buffer *out, float value) {
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    float size = fabsf(value);
    if (size == 0 || !isfinite(size)) {
        sinew_buffer_add_text(out, size == 0 ? "0" : "null");
        return;
    }
    /* Past this range the powers of ten are not exact doubles, or the text is long. */
    if (size < 1e-12F || size > 1e9F) {
        sinew_buffer_printf(out, "%.9g", (double)value);
        return;
    }
    int places = 0;
    while (size * tens[places] < 1e5)
        places++;
    double digits = rint(size * tens[places]);
    while ((float)(digits / tens[places]) != size)
        digits = rint(size * tens[++places]);
    write_decimal(out, value < 0, (uint64_t)digits, places);
}

static void write_children(sinew_buffer *out, const cJSON *parent) {
    bool keyed = cJSON_IsObject(parent);
    sinew_buffer_add_text(out, keyed ? "{" : "[");
    for (const cJSON *child = parent->child; child; child = child->next) {
        if (child != parent->child)
            sinew_buffer_add_text(out, ",");
        if (keyed) {
            sinew_json_write_string(out, child->string);
            sinew_buffer_add_text(out, ":");
        }
        sinew_json_write(out, child);
    }
    sinew_buffer_add_text(out, keyed ? "}" : "]");
}

void sinew_json_write(sinew_buffer *out, const cJSON *value) {
    if (cJSON_IsObject(value) || cJSON_IsArray(value))
        write_children(out, value);
    else if (cJSON_IsString(value))
        sinew_json_write_string(out, value->valuestring);
    else if (cJSON_IsNumber(value))
        sinew_json_write_double(out, value->valuedouble);
    else if (cJSON_IsRaw(value))
        sinew_buffer_add_text(out, value->valuestring);
    else if (cJSON_IsBool(value))
        sinew_buffer_add_text(out, cJSON_IsTrue(value) ? "true" : "false");
    else
        sinew_buffer_add_text(out, "null");
}

void sinew_json_write_doubles(sinew_buffer *out, const char *lead, const double *values, int count) {
    sinew_buffer_add_text(out, lead);
    for (int i = 0; values && i < count; i++) {
        sinew_buffer_add_text(out, i > 0 ? "," : "[");
        sinew_json_write_double(out, values[i]);
    }
    sinew_buffer_add_text(out, values ? "]" : "null");
}
