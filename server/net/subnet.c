#include "server/net/subnet.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    IPV4_AT = 12, /* bytes into its IPv6 form */
    ALL_BITS = 128,
};

static const struct in6_addr mapped_zero = {.s6_addr = {[10] = 0xFF, [11] = 0xFF}};

struct in6_addr sinew_ip_of(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return ((const struct sockaddr_in6 *)address)->sin6_addr;
    if (address->sa_family != AF_INET)
        return in6addr_any;
    struct in6_addr ip = mapped_zero;
    memcpy(ip.s6_addr + IPV4_AT, &((const struct sockaddr_in *)address)->sin_addr, sizeof(struct in_addr));
    return ip;
}

sinew_ip_text sinew_ip_write(const struct in6_addr *ip) {
    sinew_ip_text written = {0};
    if (IN6_IS_ADDR_V4MAPPED(ip))
        inet_ntop(AF_INET, ip->s6_addr + IPV4_AT, written.text, sizeof written.text);
    else
        inet_ntop(AF_INET6, ip, written.text, sizeof written.text);
    return written;
}

bool sinew_subnet_parse(const char *text, sinew_subnet *subnet) {
    char address[INET6_ADDRSTRLEN] = {0};
    size_t size = strcspn(text, "/");
    if (size >= sizeof address)
        return false;
    memcpy(address, text, size);
    *subnet = (sinew_subnet){mapped_zero, ALL_BITS};
    bool is_ipv4 = inet_pton(AF_INET, address, subnet->start.s6_addr + IPV4_AT) == 1;
    if (!is_ipv4 && inet_pton(AF_INET6, address, &subnet->start) != 1)
        return false;
    if (text[size] == '\0')
        return true;

    const char *digits = text + size + 1;
    char *end = NULL;
    long bits = strtol(digits, &end, 10);
    int implied = is_ipv4 ? 8 * IPV4_AT : 0;
    if (!isdigit((unsigned char)*digits) || *end != '\0' || bits > ALL_BITS - implied)
        return false;
    subnet->bits = implied + (int)bits;
    return true;
}

bool sinew_subnet_has(const sinew_subnet *subnet, const struct in6_addr *ip) {
    int whole = subnet->bits / 8;
    int rest = subnet->bits % 8;
    return memcmp(subnet->start.s6_addr, ip->s6_addr, (size_t)whole) == 0 &&
           (rest == 0 || (subnet->start.s6_addr[whole] ^ ip->s6_addr[whole]) >> (8 - rest) == 0);
}
