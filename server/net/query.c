#include "server/net/query.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool decode(const char *at, const char *end, char out[SINEW_MAX_NAME + 1]) {
    size_t size = 0;
    for (; at < end && size < SINEW_MAX_NAME; at++) {
        long byte = *at == '+' ? ' ' : *at;
        if (byte == '%') {
            if (end - at < 3 || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
                return false;
            byte = strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        out[size++] = (char)byte;
    }
    out[size] = '\0';
    return at == end && strlen(out) == size;
}

bool sinew_query_next(const char **query, sinew_query_pair *pair) {
    const char *start = *query;
    const char *equals = start + strcspn(start, "=&");
    const char *end = start + strcspn(start, "&");
    *query = *end ? end + 1 : end;
    return *equals == '=' && decode(start, equals, pair->key) && decode(equals + 1, end, pair->value);
}

bool sinew_query_find(const char *query, const char *key, sinew_query_pair *pair) {
    while (*query) {
        if (sinew_query_next(&query, pair) && strcmp(pair->key, key) == 0)
            return true;
    }
    return false;
}

char *sinew_query_split(char *target) {
    target[strcspn(target, "#")] = '\0';
    char *query = target + strcspn(target, "?");
    if (*query)
        *query++ = '\0';
    return query;
}
