#include "server/base/packer.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "protocol/json.h"
#include "protocol/memory.h"

enum {
    DEEPEST = 2 * SINEW_JSON_MAX_DEPTH
};

typedef enum tag {
    TAG_ABSENT,
    TAG_NULL,
    TAG_FALSE,
    TAG_TRUE,
    TAG_WHOLE,
    TAG_DOUBLE,
    TAG_STRING,
    TAG_ARRAY,
    TAG_OBJECT,
} tag;

bool sinew_pack_check(sinew_packer *p, bool sound) {
    if (!sound && !p->out)
        *p = (sinew_packer){.broken = true};
    return !p->broken;
}

const char *sinew_pack_skip(sinew_packer *p, size_t size) {
    if (!sinew_pack_check(p, size <= p->left) || size == 0)
        return p->broken ? NULL : "";
    p->at += size;
    p->left -= size;
    return p->at - size;
}

void sinew_pack_bytes(sinew_packer *p, void *bytes, size_t size) {
    if (size == 0)
        return;
    if (p->out) {
        sinew_buffer_add(p->out, bytes, size);
        return;
    }
    const char *found = sinew_pack_skip(p, size);
    if (found)
        memcpy(bytes, found, size);
    else
        memset(bytes, 0, size);
}

static void write_whole(sinew_buffer *out, uint64_t value) {
    uint8_t bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    sinew_buffer_add(out, bytes, size);
}

uint64_t sinew_pack_whole(sinew_packer *p, uint64_t value, uint64_t most) {
    if (p->out) {
        write_whole(p->out, value);
        return value;
    }
    uint64_t read = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte >= 0x80 && sinew_pack_check(p, shift < 64); shift += 7) {
        sinew_pack_bytes(p, &byte, 1);
        read |= (uint64_t)(byte & 0x7F) << shift;
    }
    return sinew_pack_check(p, read <= most) ? read : 0;
}

bool sinew_pack_bool(sinew_packer *p, bool value) {
    return sinew_pack_whole(p, value, 1) != 0;
}

size_t sinew_pack_count(sinew_packer *p, size_t count) {
    count = (size_t)sinew_pack_whole(p, count, SIZE_MAX);
    return sinew_pack_check(p, count <= p->left) ? count : 0;
}

void sinew_pack_floats(sinew_packer *p, float *values, size_t count) {
    sinew_pack_bytes(p, values, count * sizeof *values);
    for (size_t i = 0; !p->out && i < count; i++)
        values[i] = sinew_pack_check(p, isfinite(values[i])) ? values[i] : 0;
}

void sinew_pack_doubles(sinew_packer *p, double *values, size_t count) {
    sinew_pack_bytes(p, values, count * sizeof *values);
    for (size_t i = 0; !p->out && i < count; i++)
        values[i] = sinew_pack_check(p, fabs(values[i]) <= FLT_MAX) ? values[i] : 0;
}

void sinew_pack_buffer(sinew_packer *p, sinew_buffer *buffer) {
    size_t size = sinew_pack_count(p, buffer->size);
    if (!p->out) {
        sinew_buffer_clear(buffer);
        sinew_buffer_extend(buffer, size);
    }
    sinew_pack_bytes(p, buffer->data, size);
}

/* A text goes with its NUL, so that it can be read where it lies. */
static void write_text(sinew_buffer *out, const char *text) {
    size_t size = text ? strlen(text) + 1 : 0;
    write_whole(out, size);
    if (text)
        sinew_buffer_add(out, text, size);
}

static const char *read_text(sinew_packer *p) {
    size_t size = sinew_pack_count(p, 0);
    const char *text = size > 0 ? sinew_pack_skip(p, size) : NULL;
    return text && sinew_pack_check(p, strnlen(text, size) == size - 1) ? text : NULL;
}

char *sinew_pack_text(sinew_packer *p, const char *text) {
    if (p->out) {
        write_text(p->out, text);
        return NULL;
    }
    text = read_text(p);
    return text ? sinew_copy_text(text) : NULL;
}

static void write_number(sinew_buffer *out, double value) {
    bool whole = !signbit(value) && value < 1e15 && value == floor(value);
    if (whole) {
        write_whole(out, TAG_WHOLE);
        write_whole(out, (uint64_t)value);
    } else if (isnan(value)) {
        write_whole(out, TAG_NULL);
    } else {
        write_whole(out, TAG_DOUBLE);
        sinew_buffer_add(out, &value, sizeof value);
    }
}

static void write_json(sinew_buffer *out, const cJSON *value) {
    if (cJSON_IsNumber(value)) {
        write_number(out, value->valuedouble);
    } else if (cJSON_IsString(value)) {
        write_whole(out, TAG_STRING);
        write_text(out, value->valuestring);
    } else if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
        write_whole(out, cJSON_IsArray(value) ? TAG_ARRAY : TAG_OBJECT);
        for (const cJSON *child = value->child; child; child = child->next) {
            write_json(out, child);
            if (cJSON_IsObject(value))
                write_text(out, child->string);
        }
        write_whole(out, TAG_ABSENT);
    } else if (cJSON_IsRaw(value)) {
        cJSON *parsed = cJSON_Parse(value->valuestring);
        write_json(out, parsed ? parsed : &(cJSON){.type = cJSON_NULL});
        cJSON_Delete(parsed);
    } else if (cJSON_IsBool(value)) {
        write_whole(out, cJSON_IsTrue(value) ? TAG_TRUE : TAG_FALSE);
    } else {
        write_whole(out, value ? TAG_NULL : TAG_ABSENT);
    }
}

static cJSON *read_json(sinew_packer *p, int depth);

static cJSON *read_children(sinew_packer *p, cJSON *parent, int depth) {
    for (cJSON *child = NULL; (child = read_json(p, depth + 1));) {
        const char *key = cJSON_IsObject(parent) ? read_text(p) : NULL;
        if (key)
            cJSON_AddItemToObject(parent, key, child);
        else if (sinew_pack_check(p, cJSON_IsArray(parent)))
            cJSON_AddItemToArray(parent, child);
        else
            cJSON_Delete(child);
    }
    return parent;
}

static cJSON *read_json(sinew_packer *p, int depth) {
    sinew_pack_check(p, depth <= DEEPEST);
    double number = 0;
    const char *text = NULL;
    switch ((tag)sinew_pack_whole(p, 0, TAG_OBJECT)) {
    case TAG_NULL:
        return cJSON_CreateNull();
    case TAG_FALSE:
        return cJSON_CreateFalse();
    case TAG_TRUE:
        return cJSON_CreateTrue();
    case TAG_WHOLE:
        return cJSON_CreateNumber((double)sinew_pack_whole(p, 0, UINT64_MAX));
    case TAG_DOUBLE:
        sinew_pack_bytes(p, &number, sizeof number);
        return sinew_pack_check(p, !isnan(number)) ? cJSON_CreateNumber(number) : NULL;
    case TAG_STRING:
        text = read_text(p);
        return sinew_pack_check(p, text != NULL) ? cJSON_CreateString(text) : NULL;
    case TAG_ARRAY:
        return read_children(p, cJSON_CreateArray(), depth);
    case TAG_OBJECT:
        return read_children(p, cJSON_CreateObject(), depth);
    default:
        return NULL;
    }
}

cJSON *sinew_pack_json(sinew_packer *p, const cJSON *value) {
    if (p->out) {
        write_json(p->out, value);
        return NULL;
    }
    cJSON *read = read_json(p, 0);
    if (!p->broken)
        return read;
    cJSON_Delete(read);
    return NULL;
}
