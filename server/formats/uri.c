#include "server/formats/uri.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/formats/file.h"
#include "server/formats/limits.h"
#include "server/formats/path.h"

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

/* A % that starts no escape stands for itself, as exporters do not always encode file names. */
static void decode_percents(const char *text, sinew_buffer *out) {
    for (;;) {
        size_t plain = strcspn(text, "%");
        sinew_buffer_add(out, text, plain);
        text += plain;
        if (!*text)
            return;
        char byte = *text++;
        if (isxdigit((unsigned char)text[0]) && isxdigit((unsigned char)text[1])) {
            byte = (char)strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
            text += 2;
        }
        sinew_buffer_add(out, &byte, 1);
    }
}

/* Decodes in place. As in browsers, white space is skipped and padding is optional. */
static bool decode_base64(sinew_buffer *text, sinew_error *err) {
    size_t length = 0;
    for (size_t i = 0; i < text->size; i++)
        if (!isspace((unsigned char)text->data[i]))
            text->data[length++] = text->data[i];
    while (length > 0 && text->data[length - 1] == '=')
        length--;
    text->data[length] = '\0';
    text->size = length;
    size_t valid = strspn(text->data, LETTERS_AND_DIGITS "+/");
    if (valid < length)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "character %zu of the data URI's data is not base64", valid + 1);

    sinew_buffer_add(text, "AAA", -length % 4);
    sinew_buffer bytes = {0};
    EVP_DecodeBlock(sinew_buffer_extend(&bytes, text->size / 4 * 3), (unsigned char *)text->data, (int)text->size);
    sinew_buffer_clear(text);
    sinew_buffer_add(text, bytes.data, length * 3 / 4);
    sinew_buffer_free(&bytes);
    return true;
}

static bool read_data(const char *uri, sinew_buffer *bytes, sinew_error *err) {
    static const char mark[] = ";base64";
    const ptrdiff_t mark_length = sizeof mark - 1;
    const char *comma = strchr(uri, ',');
    if (!comma)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the data URI has no comma before its data");
    decode_percents(comma + 1, bytes);
    bool is_base64 = comma - uri >= mark_length && strncasecmp(comma - mark_length, mark, mark_length) == 0;
    return !is_base64 || decode_base64(bytes, err);
}

/* For the caller to free; NULL if the URI names no file that may be read. */
static char *locate(const sinew_origin *origin, const char *uri, sinew_error *err) {
    sinew_buffer path = {0};
    decode_percents(uri, &path);
    /* Exporters on Windows write their own separator. */
    for (char *at = path.data; (at = strchr(at, '\\'));)
        *at = '/';
    char *real = strlen(path.data) == path.size ? sinew_path_resolve(origin->folder, path.data) : NULL;
    sinew_buffer_free(&path);
    if (!real) {
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "the path is too long, holds a NUL or has a loop of links");
        return NULL;
    }
    if (sinew_path_is_under(real, origin->folder) || sinew_assets_contain(origin->assets, real))
        return real;
    free(real);
    sinew_error_set(err, SINEW_ERROR_FORBIDDEN, "it is outside the model's folder and the asset folders");
    return NULL;
}

static bool read_file(sinew_origin *origin, const char *uri, sinew_buffer *bytes, sinew_error *err) {
    if (uri[strspn(uri, LETTERS_AND_DIGITS "+-.")] == ':')
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN, "a scheme or drive is not followed; use a relative path");
    if (!origin->folder)
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN, "a model that is not in a folder can refer to no other file");
    char *path = locate(origin, uri, err);
    bool ok = path && sinew_file_read(path, SINEW_MAX_MODEL_BYTES - origin->size, bytes, err);
    origin->size += bytes->size;
    free(path);
    return ok;
}

bool sinew_uri_is_data(const char *uri) {
    return strncasecmp(uri, "data:", strlen("data:")) == 0;
}

bool sinew_uri_read(sinew_origin *origin, const char *uri, sinew_buffer *bytes, sinew_error *err) {
    if (sinew_uri_is_data(uri))
        return read_data(uri, bytes, err);
    return read_file(origin, uri, bytes, err) || sinew_fail_in(err, "\"%s\"", uri);
}
