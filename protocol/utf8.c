#include "protocol/utf8.h"

#include <stdbool.h>
#include <stdint.h>

static bool is_continuation(char byte) {
    return ((uint8_t)byte & 0xC0) == 0x80;
}

size_t sinew_utf8_length(const char *text, size_t size) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (size == 0)
        return 0;
    uint8_t lead = (uint8_t)text[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xC0 || lead > 0xF4)
        return 0;

    size_t length = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (length > size)
        return 0;
    uint32_t point = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(text[i]))
            return 0;
        point = point << 6 | ((uint8_t)text[i] & 0x3FU);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < smallest[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

size_t sinew_utf8_valid_size(const char *text, size_t size) {
    size_t valid = 0;
    for (size_t length = 1; valid < size && length > 0; valid += length)
        length = sinew_utf8_length(text + valid, size - valid);
    return valid;
}

size_t sinew_utf8_cut(const char *text, size_t at) {
    while (at > 0 && is_continuation(text[at]))
        at--;
    return at;
}
