#include "protocol/rpc_acks.h"

#include <stdbool.h>
#include <string.h>

enum {
    MOST_DIGITS = 15 /* such a number is exact in a double */
};

typedef struct cursor {
    const char *at;
    const char *end;
} cursor;

static inline void skip_space(cursor *text) {
    while (text->at < text->end && (*text->at == ' ' || *text->at == '\n' || *text->at == '\r' || *text->at == '\t'))
        text->at++;
}

static inline bool take(cursor *text, const char *token) {
    size_t length = strlen(token);
    skip_space(text);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, token, length) != 0)
        return false;
    text->at += length;
    return true;
}

static bool take_number(cursor *text, uint64_t *number) {
    skip_space(text);
    const char *start = text->at;
    for (*number = 0; text->at < text->end && *text->at >= '0' && *text->at <= '9'; text->at++)
        *number = *number * 10 + (uint64_t)(*text->at - '0');
    size_t digits = (size_t)(text->at - start);
    return digits == 1 || (digits > 1 && digits <= MOST_DIGITS && *start != '0');
}

static bool take_params(cursor *text, sinew_rpc_ack *ack) {
    if (!take(text, "{"))
        return false;
    bool stream_first = take(text, "\"stream\"");
    if (!stream_first && !take(text, "\"tick\""))
        return false;
    if (!take(text, ":") || !take_number(text, stream_first ? &ack->stream : &ack->tick) || !take(text, ","))
        return false;
    bool has_other = stream_first ? take(text, "\"tick\"") : take(text, "\"stream\"");
    return has_other && take(text, ":") && take_number(text, stream_first ? &ack->tick : &ack->stream) &&
           take(text, "}");
}

/* Gives a bit of its own for each of the three members, and 0 for anything else. */
static unsigned take_member(cursor *text, sinew_rpc_ack *ack) {
    if (take(text, "\"jsonrpc\""))
        return take(text, ":") && take(text, "\"2.0\"") ? 1 : 0;
    if (take(text, "\"method\""))
        return take(text, ":") && take(text, "\"stream.ack\"") ? 2 : 0;
    return take(text, "\"params\"") && take(text, ":") && take_params(text, ack) ? 4 : 0;
}

static bool take_ack(cursor *text, sinew_rpc_ack *ack) {
    unsigned members = 0;
    for (int i = 0; i < 3; i++) {
        unsigned member = (i == 0 ? take(text, "{") : take(text, ",")) ? take_member(text, ack) : 0;
        if (member == 0 || (members & member) != 0)
            return false;
        members |= member;
    }
    return take(text, "}");
}

size_t sinew_rpc_read_acks(const char *text, size_t size, sinew_rpc_ack *acks, size_t capacity) {
    cursor rest = {text, text + size};
    bool batch = take(&rest, "[");
    size_t count = 0;
    do {
        if (count == capacity || !take_ack(&rest, &acks[count++]))
            return 0;
    } while (batch && take(&rest, ","));
    if (batch && !take(&rest, "]"))
        return 0;
    skip_space(&rest);
    return rest.at == rest.end ? count : 0;
}
