#include "server/store/log_file.h"

#include <assert.h>
#include <endian.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAGIC_SIZE = 8,
    SUM_AT = 8,
    SUM_SIZE = 8,
};

static void put_u32(char *to, uint32_t value) {
    value = htole32(value);
    memcpy(to, &value, sizeof value);
}

static uint32_t get_u32(const char *from) {
    uint32_t value = 0;
    memcpy(&value, from, sizeof value);
    return le32toh(value);
}

static void sum_of(const char *record, size_t size, unsigned char sum[EVP_MAX_MD_SIZE]) {
    EVP_MD_CTX *hasher = EVP_MD_CTX_new();
    if (!hasher || !EVP_DigestInit_ex(hasher, EVP_sha256(), NULL) || !EVP_DigestUpdate(hasher, record, SUM_AT) ||
        !EVP_DigestUpdate(hasher, record + SINEW_RECORD_HEAD_SIZE, size) || !EVP_DigestFinal_ex(hasher, sum, NULL))
        abort(); /* only memory can have run out */
    EVP_MD_CTX_free(hasher);
}

void sinew_log_file_start(sinew_buffer *out, const sinew_log_format *format) {
    sinew_buffer_add(out, format->magic, MAGIC_SIZE);
    put_u32(sinew_buffer_extend(out, sizeof(uint32_t)), format->version);
}

size_t sinew_record_begin(sinew_buffer *out, uint32_t kind) {
    char *head = sinew_buffer_extend(out, SINEW_RECORD_HEAD_SIZE);
    put_u32(head + sizeof(uint32_t), kind);
    return out->size - SINEW_RECORD_HEAD_SIZE;
}

void sinew_record_end(sinew_buffer *out, size_t start) {
    size_t size = out->size - start - SINEW_RECORD_HEAD_SIZE;
    assert(size <= UINT32_MAX);
    char *head = out->data + start;
    put_u32(head, (uint32_t)size);
    unsigned char sum[EVP_MAX_MD_SIZE];
    sum_of(head, size, sum);
    memcpy(head + SUM_AT, sum, SUM_SIZE);
}

void sinew_record_add(sinew_buffer *out, uint32_t kind, const void *payload, size_t size) {
    size_t start = sinew_record_begin(out, kind);
    sinew_buffer_add(out, payload, size);
    sinew_record_end(out, start);
}

bool sinew_log_file_is(const char *bytes, size_t size, const sinew_log_format *format) {
    return size >= SINEW_LOG_HEAD_SIZE && memcmp(bytes, format->magic, MAGIC_SIZE) == 0;
}

bool sinew_log_file_open(sinew_log_reader *reader, const char *bytes, size_t size, const sinew_log_format *format,
                         sinew_error *err) {
    if (!sinew_log_file_is(bytes, size, format))
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is not %s", format->what);
    *reader = (sinew_log_reader){bytes, size, SINEW_LOG_HEAD_SIZE, get_u32(bytes + MAGIC_SIZE)};
    if (reader->version < 1 || reader->version > format->version)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is %s of version %u, and this sinew reads up to version %u",
                          format->what, reader->version, format->version);
    return true;
}

sinew_record_status sinew_record_next(sinew_log_reader *reader, sinew_record *record) {
    const char *head = reader->bytes + reader->at;
    size_t left = reader->size - reader->at;
    if (left == 0)
        return SINEW_RECORD_END;
    if (left < SINEW_RECORD_HEAD_SIZE || get_u32(head) > left - SINEW_RECORD_HEAD_SIZE)
        return SINEW_RECORD_CUT;
    *record = (sinew_record){get_u32(head + sizeof(uint32_t)), head + SINEW_RECORD_HEAD_SIZE, get_u32(head)};
    unsigned char sum[EVP_MAX_MD_SIZE];
    sum_of(head, record->size, sum);
    if (memcmp(head + SUM_AT, sum, SUM_SIZE) != 0)
        return SINEW_RECORD_DAMAGED;
    reader->at += SINEW_RECORD_HEAD_SIZE + record->size;
    return SINEW_RECORD_WHOLE;
}
