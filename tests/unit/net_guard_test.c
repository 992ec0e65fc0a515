#include "server/net/guard.h"

#include <uv.h>

#include "protocol/memory.h"
#include "tests/unit/support/check.h"

typedef enum verdict {
    REFUSED,
    OWN,
    SHARED,
} verdict;

/* The addresses are only compared; no socket is opened. */
static verdict judge(const char *host, const char *origin) {
    void *urls[] = {"HTTPS://App.Example:443/", "http://localhost:5173"};
    const sinew_list allowed = {urls, SINEW_COUNT(urls), 0};
    struct sockaddr_storage arrived_on;
    uv_ip6_addr("::ffff:192.0.2.7", 7420, (struct sockaddr_in6 *)&arrived_on);
    sinew_guard guard;
    sinew_error err;
    assert_true(sinew_guard_init(&guard, &(sinew_address){"robot.example", 7420}, &allowed, &err));
    const sinew_origin *shared = NULL;
    bool admitted = sinew_guard_admit(&guard, &(sinew_guard_request){host, origin, &arrived_on}, &shared, &err);
    sinew_guard_free(&guard);
    if (!admitted)
        return REFUSED;
    return shared ? SHARED : OWN;
}

TEST(only_the_servers_own_hosts_pass) {
    const char *const own[] = {"localhost",   "LocalHost:1",     "127.0.0.1:7420", "127.8.9.1",     "[::1]:7420",
                               "[0:0::0001]", "[::ffff:7f00:1]", "192.0.2.7:80",   "robot.example", "app.example:8"};
    const char *const foreign[] = {"",           "other.example", "localhost.other.example", "127.0.0.1.other.example",
                                   "192.0.2.8",  "[2001:db8::1]", "localhost:99999",         "localhost,other.example",
                                   "localhost:", "::1",           "localhost@other.example", "[localhost]"};
    for (size_t i = 0; i < SINEW_COUNT(own); i++)
        CHECK(judge(own[i], NULL) == OWN, "%s was refused", own[i]);
    for (size_t i = 0; i < SINEW_COUNT(foreign); i++)
        CHECK(judge(foreign[i], NULL) == REFUSED, "%s passed", foreign[i]);
}

TEST(an_origin_must_be_the_hosts_own_or_allowed) {
    const struct {
        const char *host;
        const char *origin;
        verdict wanted;
    } cases[] = {
        {"localhost:7420", "http://localhost:7420", OWN},
        {"localhost:80", "http://localhost", OWN},
        {"[::1]:7420", "http://[::1]:7420", OWN},
        {"localhost:7420", "http://localhost:5173", SHARED},
        {"localhost:7420", "https://app.example", SHARED},
        {"localhost:7420", "http://app.example", REFUSED},
        {"localhost:7420", "https://app.example.other.example", REFUSED},
        {"localhost:7420", "http://localhost:7421", REFUSED},
        {"localhost:7420", "https://localhost:7420", OWN},
        {"robot.example", "https://robot.example", OWN},
        {"robot.example:443", "https://robot.example", OWN},
        {"robot.example:443", "http://robot.example", REFUSED},
        {"localhost:7420", "ftp://localhost:7420", REFUSED},
        {"localhost:7420", "http://localhost:7420/", REFUSED},
        {"localhost:7420", "null", REFUSED},
        {"localhost:7420", "", REFUSED},
        {"other.example", "http://other.example", REFUSED},
        {"other.example", "https://app.example", REFUSED},
        {NULL, "http://localhost", REFUSED},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++)
        CHECK(judge(cases[i].host, cases[i].origin) == cases[i].wanted, "case %zu: %s", i, cases[i].origin);
}

TEST(what_is_no_origin_cannot_be_allowed) {
    void *urls[] = {"*", "null", "localhost:5173", "http://", "http://*.example", "http://a/b", "http://a\r\nb: c"};
    for (size_t i = 0; i < SINEW_COUNT(urls); i++) {
        sinew_guard guard;
        sinew_error err;
        assert_false(sinew_guard_init(&guard, &(sinew_address){"localhost", 0}, &(sinew_list){urls + i, 1, 0}, &err));
        CHECK_CONTAINS(err.message, "--allow-origin");
        sinew_guard_free(&guard);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_servers_own_hosts_pass),
        cmocka_unit_test(an_origin_must_be_the_hosts_own_or_allowed),
        cmocka_unit_test(what_is_no_origin_cannot_be_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
