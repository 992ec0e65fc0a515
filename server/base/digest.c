#include "server/base/digest.h"

#include <openssl/sha.h>
#include <stdio.h>

sinew_digest sinew_digest_of(const void *bytes, size_t size) {
    unsigned char hash[SHA256_DIGEST_LENGTH];
    SHA256(bytes, size, hash);
    sinew_digest digest = {0};
    for (size_t i = 0; i < sizeof digest.text / 2; i++)
        snprintf(&digest.text[2 * i], 3, "%02x", hash[i]);
    return digest;
}
