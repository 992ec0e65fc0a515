#include "server/net/self_signed.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "protocol/memory.h"
#include "server/base/log.h"

enum {
    DAYS_VALID = 820, /* Apple's systems refuse one of more than 825 */
    DAYS_TO_RENEW = 30,
    SERIAL_BITS = 127,
};

static void add_once(sinew_list *names, const char *name) {
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], name) == 0)
            return;
    }
    sinew_list_add(names, sinew_copy_text(name));
}

static void add_host_names(sinew_list *names) {
    char name[UV_MAXHOSTNAMESIZE + sizeof ".local"];
    size_t size = UV_MAXHOSTNAMESIZE;
    if (uv_os_gethostname(name, &size) < 0 || size == 0)
        return;
    for (size_t i = 0; i < size; i++)
        name[i] = (char)tolower((unsigned char)name[i]);
    if (strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.") < size)
        return;
    add_once(names, name);
    memcpy(name + strcspn(name, "."), ".local", sizeof ".local");
    add_once(names, name);
}

static void add_addresses(sinew_list *names) {
    uv_interface_address_t *interfaces = NULL;
    int count = 0;
    if (uv_interface_addresses(&interfaces, &count) < 0)
        return;
    for (int i = 0; i < count; i++) {
        const struct sockaddr_in6 *ipv6 = &interfaces[i].address.address6;
        char text[INET6_ADDRSTRLEN];
        bool needs_zone = ipv6->sin6_family == AF_INET6 && IN6_IS_ADDR_LINKLOCAL(&ipv6->sin6_addr);
        if (!needs_zone && uv_ip_name((const struct sockaddr *)ipv6, text, sizeof text) == 0)
            add_once(names, text);
    }
    uv_free_interface_addresses(interfaces, count);
}

/* The list owns its names. */
static sinew_list all_names(const sinew_list *hosts) {
    sinew_list names = {0};
    add_once(&names, "localhost");
    add_once(&names, "127.0.0.1");
    add_once(&names, "::1");
    add_host_names(&names);
    add_addresses(&names);
    for (size_t i = 0; i < hosts->count; i++)
        add_once(&names, hosts->items[i]);
    return names;
}

static bool extend(X509 *leaf, int id, const char *value) {
    X509V3_CTX self;
    X509V3_set_ctx(&self, leaf, leaf, NULL, NULL, 0);
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &self, id, value);
    bool added = extension && X509_add_ext(leaf, extension, -1);
    X509_EXTENSION_free(extension);
    return added;
}

/* No name holds a comma: each is a host that was parsed, or was checked above. */
static bool name_hosts(X509 *leaf, const sinew_list *names) {
    sinew_buffer text = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        struct in_addr ipv4;
        bool is_address = strchr(name, ':') || uv_inet_pton(AF_INET, name, &ipv4) == 0;
        sinew_buffer_printf(&text, "%s%s:%s", i > 0 ? "," : "", is_address ? "IP" : "DNS", name);
    }
    bool added = extend(leaf, NID_subject_alt_name, text.data);
    sinew_buffer_free(&text);
    return added;
}

/* The subject has a part of the serial number, as a store of trust finds a certificate by its subject. */
static bool identify(X509 *leaf) {
    BIGNUM *serial = BN_new();
    bool drawn = serial && BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
                 BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(leaf));
    char *digits = drawn ? BN_bn2hex(serial) : NULL;
    BN_free(serial);
    if (!digits)
        return false;
    char text[32];
    snprintf(text, sizeof text, "sinew %.8s", digits);
    OPENSSL_free(digits);
    X509_NAME *subject = X509_get_subject_name(leaf);
    return X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (unsigned char *)text, -1, -1, 0) &&
           X509_set_issuer_name(leaf, subject);
}

/* It starts a day ago, for clocks that are behind. */
static bool issue(X509 *leaf, EVP_PKEY *key, const sinew_list *names) {
    return X509_set_version(leaf, X509_VERSION_3) && identify(leaf) && X509_set_pubkey(leaf, key) &&
           X509_time_adj_ex(X509_getm_notBefore(leaf), -1, 0, NULL) &&
           X509_time_adj_ex(X509_getm_notAfter(leaf), DAYS_VALID, 0, NULL) && name_hosts(leaf, names) &&
           extend(leaf, NID_basic_constraints, "critical,CA:FALSE") && extend(leaf, NID_ext_key_usage, "serverAuth") &&
           extend(leaf, NID_subject_key_identifier, "hash") && X509_sign(leaf, key, EVP_sha256());
}

/* Both go in one file, which is there whole or not at all. */
static bool keep(const char *path, const X509 *leaf, const EVP_PKEY *key, sinew_error *err) {
    sinew_buffer draft = {0};
    sinew_buffer_printf(&draft, "%s.new", path);
    int descriptor = open(draft.data, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    BIO *file = descriptor >= 0 ? BIO_new_fd(descriptor, BIO_CLOSE) : NULL;
    bool kept = file && PEM_write_bio_X509(file, leaf) &&
                PEM_write_bio_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL) && fsync(descriptor) == 0 &&
                rename(draft.data, path) == 0;
    if (!kept) {
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "cannot write %.200s: %s", path, strerror(errno));
        unlink(draft.data);
    }
    BIO_free(file);
    sinew_buffer_free(&draft);
    return kept;
}

/* `path` may be NULL. One that cannot be kept still serves, as a full disk must not keep the server from starting. */
static bool make(sinew_certificate *certificate, const sinew_list *names, const char *path, sinew_error *err) {
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *leaf = X509_new();
    bool issued = (key && leaf && issue(leaf, key, names)) || sinew_fail_openssl(err, "cannot make a certificate");
    bool made = issued && sinew_certificate_from(certificate, leaf, key, err);
    if (made && path && !keep(path, leaf, key, err))
        sinew_log(SINEW_LOG_ERROR, "the self-signed certificate will not outlast the server: %s", err->message);
    X509_free(leaf);
    EVP_PKEY_free(key);
    return made;
}

static bool read_kept(sinew_certificate *certificate, const char *path, const sinew_list *hosts, sinew_error *err) {
    if (!sinew_certificate_read(certificate, path, path, err))
        return false;
    if (certificate->days_left < DAYS_TO_RENEW)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the old one ends on %s", certificate->expiry);
    for (size_t i = 0; i < hosts->count; i++) {
        const char *host = hosts->items[i];
        if (!sinew_certificate_names(certificate, host))
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the old one is not for %s", host);
    }
    return true;
}

/* IPv6 addresses are passed over, as many machines take a new one every day. */
static void warn_of_new_names(const sinew_certificate *certificate, const sinew_list *names, const char *path) {
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (!strchr(name, ':') && !sinew_certificate_names(certificate, name))
            sinew_log(SINEW_LOG_WARNING, "the kept certificate is not for %s; for a new one, remove %s", name, path);
    }
}

static bool reuse(sinew_certificate *certificate, const char *path, const sinew_list *hosts) {
    sinew_error why;
    if (access(path, F_OK) != 0)
        return false;
    if (read_kept(certificate, path, hosts, &why))
        return true;
    sinew_log(SINEW_LOG_WARNING, "making a new self-signed certificate: %s", why.message);
    sinew_certificate_free(certificate);
    return false;
}

bool sinew_self_signed(sinew_certificate *certificate, const sinew_list *hosts, const char *folder, sinew_error *err) {
    sinew_list names = all_names(hosts);
    sinew_buffer path = {0};
    if (folder) {
        mkdir(folder, 0700);
        sinew_buffer_printf(&path, "%s/self-signed.pem", folder);
    }
    bool reused = folder && reuse(certificate, path.data, hosts);
    if (reused)
        warn_of_new_names(certificate, &names, path.data);
    bool ready = reused || make(certificate, &names, path.data, err);
    sinew_list_free_all(&names);
    sinew_buffer_free(&path);
    return ready;
}
