/* Runs of bits, least significant first: bit i of a run is bit i % 8 of its byte i / 8. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    SINEW_BITS_MOST = 56, /* in one field */
    SINEW_BITS_SLACK = 8, /* bytes that a writer may touch after its last */
};

typedef struct sinew_bit_writer {
    uint8_t *at;      /* the byte that is not full yet */
    uint64_t pending; /* its bits */
    unsigned count;
} sinew_bit_writer;

/* `value` has no bit above `width`. */
static inline void sinew_bits_put(sinew_bit_writer *out, uint64_t value, unsigned width) {
    uint64_t bits = out->pending | value << out->count;
    unsigned count = out->count + width;
    memcpy(out->at, &bits, sizeof bits);
    out->at += count / 8;
    out->pending = bits >> (count & ~7U);
    out->count = count % 8;
}

/* Floats or doubles, as they lie in memory. */
static inline void sinew_bits_put_words(sinew_bit_writer *out, const void *words, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        sinew_bits_put(out, word, 32);
    }
}

/* Seven bits to a byte, whose top bit says that another follows. */
static inline void sinew_bits_put_varint(sinew_bit_writer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        sinew_bits_put(out, (value & 0x7F) | 0x80, 8);
    sinew_bits_put(out, value, 8);
}

/* The end of what has been written. Zeros fill the last byte. */
static inline uint8_t *sinew_bits_end(const sinew_bit_writer *out) {
    return out->at + (out->count > 0);
}

/* Past its end it gives zeros, and is `broken`. */
typedef struct sinew_bit_reader {
    const uint8_t *bytes;
    size_t size;
    size_t at; /* in bits */
    bool broken;
} sinew_bit_reader;

static inline size_t sinew_bits_left(const sinew_bit_reader *in) {
    return 8 * in->size - in->at;
}

static inline uint64_t sinew_bits_take(sinew_bit_reader *in, unsigned width) {
    if (width > sinew_bits_left(in)) {
        in->broken = true;
        in->at = 8 * in->size;
        return 0;
    }
    uint64_t bits = 0;
    size_t byte = in->at / 8;
    if (byte + sizeof bits <= in->size)
        memcpy(&bits, in->bytes + byte, sizeof bits);
    else
        memcpy(&bits, in->bytes + byte, in->size - byte);
    bits >>= in->at % 8;
    in->at += width;
    return bits & ((UINT64_C(1) << width) - 1);
}

static inline void sinew_bits_take_words(sinew_bit_reader *in, void *words, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word = (uint32_t)sinew_bits_take(in, 32);
        memcpy((char *)words + at, &word, sizeof word);
    }
}

/* One of over eight bytes, or above `most`, breaks the reader. */
static inline uint64_t sinew_bits_take_varint(sinew_bit_reader *in, uint64_t most) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < SINEW_BITS_MOST; shift += 7) {
        uint64_t byte = sinew_bits_take(in, 8);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80 && value <= most)
            return value;
        if (byte < 0x80)
            break;
    }
    in->broken = true;
    return 0;
}
