#include "server/net/sources.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/limits.h"

enum {
    SECOND_MS = 1000,
    CALL = 1000, /* in a bucket's units, so that it leaks the limit in each millisecond */
    IPV6_NETWORK_BYTES = 8,
};

bool sinew_call_rate_spend(sinew_call_rate *rate, uint64_t now) {
    int64_t per_second = sinew_limit_value(SINEW_LIMIT_CALL_RATE);
    int64_t leaked = now - rate->at < SECOND_MS ? (int64_t)(now - rate->at) * per_second : rate->level;
    *rate = (sinew_call_rate){leaked < rate->level ? rate->level - leaked : 0, now};
    if (rate->level + CALL > per_second * CALL)
        return false;
    rate->level += CALL;
    return true;
}

void sinew_sources_init(sinew_sources *sources) {
    *sources = (sinew_sources){0};
    sinew_link_init(&sources->unused, NULL);
}

static void forget_unused(sinew_sources *sources, uint64_t now) {
    for (sinew_link *link = sources->unused.next; link->item;) {
        sinew_source *source = link->item;
        if (now - source->calls.at < SECOND_MS)
            return;
        link = link->next;
        sinew_link_remove(&source->in_unused);
        sinew_map_remove(&sources->by_name, source->name.text);
        free(source);
    }
}

static sinew_ip_text name_of(struct in6_addr ip) {
    if (!IN6_IS_ADDR_V4MAPPED(&ip))
        memset(ip.s6_addr + IPV6_NETWORK_BYTES, 0, sizeof ip - IPV6_NETWORK_BYTES);
    return sinew_ip_write(&ip);
}

sinew_source *sinew_sources_join(sinew_sources *sources, const struct in6_addr *ip, uint64_t now) {
    forget_unused(sources, now);
    sinew_ip_text name = name_of(*ip);
    sinew_source *source = sinew_map_get(&sources->by_name, name.text);
    if (!source) {
        source = sinew_alloc(1, sizeof *source);
        source->name = name;
        sinew_link_init(&source->in_unused, source);
        sinew_map_put(&sources->by_name, source->name.text, source);
    }
    sinew_link_remove(&source->in_unused);
    source->connections++;
    return source;
}

void sinew_sources_leave(sinew_sources *sources, sinew_source *source) {
    if (--source->connections == 0)
        sinew_link_append(&sources->unused, &source->in_unused);
}

void sinew_sources_free(sinew_sources *sources) {
    forget_unused(sources, UINT64_MAX);
    sinew_map_free(&sources->by_name);
}
