/* The query of a URL. */
#pragma once

#include "protocol/params.h"

typedef struct sinew_query_pair {
    char key[SINEW_MAX_NAME + 1];
    char value[SINEW_MAX_NAME + 1];
} sinew_query_pair;

/* Cuts a request's target down to its path, and returns its query, which may be "". */
char *sinew_query_split(char *target);

/* Reads KEY=VALUE with its escapes undone, and moves `query` to the next. False if it is malformed or too long. */
bool sinew_query_next(const char **query, sinew_query_pair *pair);

/* The first well-formed pair that has this key. */
bool sinew_query_find(const char *query, const char *key, sinew_query_pair *pair);
