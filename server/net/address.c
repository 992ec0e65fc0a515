#include "server/net/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "server/net/subnet.h"

/* Fails on empty text, on text that does not fit, and on anything but letters, digits and `marks`. */
static bool copy_lower(char *out, size_t capacity, const char *text, size_t size, const char *marks) {
    if (size == 0 || size >= capacity)
        return false;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte == '\0' || (!isalnum(byte) && !strchr(marks, byte)))
            return false;
        out[i] = (char)tolower(byte);
    }
    out[size] = '\0';
    return true;
}

static bool parse_host(const char *text, size_t size, sinew_address *address) {
    if (size < 2 || text[0] != '[' || text[size - 1] != ']')
        return copy_lower(address->host, sizeof address->host, text, size, ".-_");
    struct in6_addr ip;
    return copy_lower(address->host, sizeof address->host, text + 1, size - 2, ":.") &&
           inet_pton(AF_INET6, address->host, &ip) == 1 &&
           inet_ntop(AF_INET6, &ip, address->host, sizeof address->host) != NULL;
}

static bool parse_port(const char *text, size_t size, int *port) {
    *port = 0;
    for (size_t i = 0; i < size; i++) {
        if (!isdigit((unsigned char)text[i]))
            return false;
        *port = 10 * *port + (text[i] - '0');
        if (*port > UINT16_MAX)
            return false;
    }
    return size > 0;
}

bool sinew_address_parse(const char *text, size_t size, sinew_address *address) {
    address->port = SINEW_NO_PORT;
    const char *colon = size > 0 && text[size - 1] != ']' ? memrchr(text, ':', size) : NULL;
    if (!colon)
        return parse_host(text, size, address);
    size_t host_size = (size_t)(colon - text);
    return parse_host(text, host_size, address) && parse_port(colon + 1, size - host_size - 1, &address->port);
}

void sinew_address_write(sinew_buffer *out, const sinew_address *address) {
    if (strchr(address->host, ':'))
        sinew_buffer_printf(out, "[%s]", address->host);
    else
        sinew_buffer_add_text(out, address->host);
    if (address->port != SINEW_NO_PORT)
        sinew_buffer_printf(out, ":%d", address->port);
}

static bool is_loopback(const struct in6_addr *ip) {
    return IN6_IS_ADDR_LOOPBACK(ip) || (IN6_IS_ADDR_V4MAPPED(ip) && ip->s6_addr[12] == IN_LOOPBACKNET);
}

bool sinew_address_is_loopback(const struct sockaddr *address) {
    struct in6_addr ip = sinew_ip_of(address);
    return is_loopback(&ip);
}

bool sinew_address_is_local(const sinew_address *address, const struct sockaddr_storage *other) {
    sinew_subnet host; /* of one address, as a host has no slash */
    if (!sinew_subnet_parse(address->host, &host))
        return false;
    struct in6_addr other_ip = sinew_ip_of((const struct sockaddr *)other);
    bool other_is_ip = other->ss_family == AF_INET || other->ss_family == AF_INET6;
    return is_loopback(&host.start) || (other_is_ip && sinew_subnet_has(&host, &other_ip));
}

const char *sinew_origin_parse(const char *url, sinew_origin *origin) {
    const char *mark = strstr(url, "://");
    if (!mark || !copy_lower(origin->scheme, sizeof origin->scheme, url, (size_t)(mark - url), "+-."))
        return NULL;
    const char *authority = mark + strlen("://");
    size_t size = strcspn(authority, "/?#");
    if (!sinew_address_parse(authority, size, &origin->address))
        return NULL;
    int port = origin->address.port;
    if ((port == 80 && strcmp(origin->scheme, "http") == 0) || (port == 443 && strcmp(origin->scheme, "https") == 0))
        origin->address.port = SINEW_NO_PORT;
    return authority + size;
}

void sinew_origin_write(sinew_buffer *out, const sinew_origin *origin) {
    sinew_buffer_printf(out, "%s://", origin->scheme);
    sinew_address_write(out, &origin->address);
}

bool sinew_origin_equals(const sinew_origin *a, const sinew_origin *b) {
    return strcmp(a->scheme, b->scheme) == 0 && strcmp(a->address.host, b->address.host) == 0 &&
           a->address.port == b->address.port;
}
