#include "server/base/digest.h"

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

bool sinew_digest_equals(const sinew_digest *a, const sinew_digest *b) {
    return strcmp(a->text, b->text) == 0;
}
