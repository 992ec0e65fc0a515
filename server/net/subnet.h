/* IP addresses and ranges of them. An IPv4 address is held as ::ffff:a.b.c.d, as a dual-stack socket reports it. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

typedef struct sinew_subnet {
    struct in6_addr start;
    int bits; /* of the 128 that count */
} sinew_subnet;

typedef struct sinew_ip_text {
    char text[INET6_ADDRSTRLEN];
} sinew_ip_text;

/* All zeros for another family. */
struct in6_addr sinew_ip_of(const struct sockaddr *address);
sinew_ip_text sinew_ip_write(const struct in6_addr *ip);

/* Reads ADDRESS or ADDRESS/BITS. */
bool sinew_subnet_parse(const char *text, sinew_subnet *subnet);
bool sinew_subnet_has(const sinew_subnet *subnet, const struct in6_addr *ip);
