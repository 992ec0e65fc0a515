/* The addresses that clients come from, and what each has in use. */
#pragma once

#include <stdint.h>

#include "server/base/map.h"
#include "server/net/link.h"
#include "server/net/subnet.h"

/* A bucket that leaks --max-calls-per-second, and holds a second's worth. Zeroed, it is empty. */
typedef struct sinew_call_rate {
    int64_t level; /* thousandths of a call */
    uint64_t at;   /* the loop's time */
} sinew_call_rate;

/* False if the bucket is full. */
bool sinew_call_rate_spend(sinew_call_rate *rate, uint64_t now);

/* One IPv4 address, or one IPv6 /64, as one household has all of that. */
typedef struct sinew_source {
    sinew_ip_text name;
    int64_t connections;
    sinew_call_rate calls; /* over HTTP, where each may come on a new connection */
    sinew_link in_unused;
} sinew_source;

typedef struct sinew_sources {
    sinew_map by_name;
    sinew_link unused; /* those with no connection, which are kept until their bucket has emptied */
} sinew_sources;

void sinew_sources_init(sinew_sources *sources);

/* Both count one connection. */
sinew_source *sinew_sources_join(sinew_sources *sources, const struct in6_addr *ip, uint64_t now);
void sinew_sources_leave(sinew_sources *sources, sinew_source *source);

/* Once every connection has left. */
void sinew_sources_free(sinew_sources *sources);
