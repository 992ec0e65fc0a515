#include "server/base/digest.h"

#include <math.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

#include "protocol/json_write.h"

sinew_digest sinew_digest_of(const void *bytes, size_t size) {
    unsigned char hash[SHA256_DIGEST_LENGTH];
    SHA256(bytes, size, hash);
    sinew_digest digest = {0};
    for (size_t i = 0; i < sizeof digest.text / 2; i++)
        snprintf(&digest.text[2 * i], 3, "%02x", hash[i]);
    return digest;
}

sinew_digest sinew_digest_of_json(const cJSON *value) {
    sinew_buffer text = {0};
    sinew_json_write(&text, value);
    sinew_digest digest = sinew_digest_of(text.data, text.size);
    sinew_buffer_free(&text);
    return digest;
}

/* As in the text, zero has no sign, and what is not finite is null. */
static void write_bits(sinew_buffer *out, const cJSON *value) {
    bool is_null = cJSON_IsNumber(value) && !isfinite(value->valuedouble);
    sinew_buffer_add(out, &(unsigned char){is_null ? cJSON_NULL : (unsigned char)value->type}, 1);
    if (cJSON_IsNumber(value) && !is_null)
        sinew_buffer_add(out, &(double){value->valuedouble == 0 ? 0 : value->valuedouble}, sizeof(double));
    else if (value->valuestring)
        sinew_buffer_add(out, value->valuestring, strlen(value->valuestring) + 1);
    for (const cJSON *child = value->child; child; child = child->next) {
        write_bits(out, child);
        if (cJSON_IsObject(value))
            sinew_buffer_add(out, child->string, strlen(child->string) + 1);
    }
    if (cJSON_IsObject(value) || cJSON_IsArray(value))
        sinew_buffer_add(out, "", 1);
}

sinew_digest sinew_digest_of_numbers(const cJSON *value) {
    sinew_buffer bits = {0};
    write_bits(&bits, value);
    sinew_digest digest = sinew_digest_of(bits.data, bits.size);
    sinew_buffer_free(&bits);
    return digest;
}

bool sinew_digest_equals(const sinew_digest *a, const sinew_digest *b) {
    return strcmp(a->text, b->text) == 0;
}

bool sinew_is_digest(const char *text) {
    const size_t length = sizeof(sinew_digest) - 1;
    return strspn(text, "0123456789abcdef") == length && text[length] == '\0';
}
