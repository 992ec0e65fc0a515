#include "server/formats/uri.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/memory.h"
#include "server/formats/file.h"
#include "server/formats/limits.h"
#include "server/formats/path.h"

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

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

static bool decode_data(const char *uri, sinew_buffer *bytes, sinew_error *err) {
    static const char mark[] = ";base64";
    const ptrdiff_t mark_length = sizeof mark - 1;
    const char *comma = strchr(uri, ',');
    if (!comma)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the data URI has no comma before its data");
    sinew_path_decode_percents(comma + 1, bytes);
    bool is_base64 = comma - uri >= mark_length && strncasecmp(comma - mark_length, mark, mark_length) == 0;
    return !is_base64 || decode_base64(bytes, err);
}

bool sinew_origin_contains(const sinew_origin *origin, const char *real_path) {
    return sinew_path_is_under(real_path, origin->folder) || sinew_assets_contain(origin->assets, real_path);
}

/* For the caller to free; NULL if the URI names no file that may be read. */
static char *locate(const sinew_origin *origin, const char *uri, sinew_error *err) {
    bool has_scheme = uri[strspn(uri, LETTERS_AND_DIGITS "+-.")] == ':';
    if (has_scheme || !origin->folder) {
        sinew_error_set(err, SINEW_ERROR_FORBIDDEN, "%s",
                        has_scheme
                            ? "a scheme or drive is not followed; use a relative path"
                            : "a model that is not in a folder can refer to no other file; export it as one GLB");
        return NULL;
    }
    sinew_buffer path = {0};
    sinew_path_decode_percents(uri, &path);
    sinew_path_use_slashes(path.data);
    char *real = strlen(path.data) == path.size ? sinew_path_resolve(origin->folder, path.data) : NULL;
    sinew_buffer_free(&path);
    if (!real) {
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "the path is too long, holds a NUL or has a loop of links");
        return NULL;
    }
    if (sinew_origin_contains(origin, real))
        return real;
    free(real);
    sinew_error_set(err, SINEW_ERROR_FORBIDDEN, "it is outside the model's folder and the asset folders");
    return NULL;
}

static sinew_resource *add_resource(sinew_origin *origin) {
    sinew_resource *resource = sinew_alloc(1, sizeof *resource);
    resource->index = origin->resources.count;
    sinew_list_add(&origin->resources, resource);
    return resource;
}

static const sinew_resource *read_file(sinew_origin *origin, const char *path, sinew_error *err) {
    sinew_resource *resource = sinew_map_get(&origin->files, path);
    if (resource)
        return resource;
    resource = add_resource(origin);
    sinew_stamps_add(origin->assets ? origin->assets->stamps : NULL, path);
    bool ok = sinew_file_read(path, SINEW_MAX_MODEL_BYTES - origin->size, &resource->bytes, err);
    origin->size += resource->bytes.size;
    if (!ok) {
        sinew_buffer_free(&resource->bytes);
        return NULL;
    }
    resource->path = sinew_copy_text(path);
    sinew_map_put(&origin->files, resource->path, resource);
    return resource;
}

const sinew_resource *sinew_uri_read(sinew_origin *origin, const char *uri, sinew_error *err) {
    if (strncasecmp(uri, "data:", strlen("data:")) == 0) {
        sinew_resource *resource = add_resource(origin);
        return decode_data(uri, &resource->bytes, err) ? resource : NULL;
    }
    char *path = locate(origin, uri, err);
    const sinew_resource *resource = path ? read_file(origin, path, err) : NULL;
    free(path);
    if (!resource)
        sinew_error_prefix(err, "\"%s\"", uri);
    return resource;
}

void sinew_origin_free(sinew_origin *origin) {
    for (size_t i = 0; i < origin->resources.count; i++) {
        sinew_resource *resource = origin->resources.items[i];
        sinew_buffer_free(&resource->bytes);
        free(resource->path);
        free(resource);
    }
    sinew_list_free(&origin->resources);
    sinew_map_free(&origin->files);
}
