#include "server/net/sniff.h"

#include "protocol/memory.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/loopback.h"

#define POST "POST /rpc HTTP/1.1\r\nHost: localhost\r\n"

/* The example of RFC 6455. */
static const char upgrade[] = "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                              "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n";
static const char upgraded[] = "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n\r\n";

static void trickle(test_loopback *net, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        test_loopback_write(net, bytes + i, 1);
}

TEST(an_opening_gets_one_verdict_however_it_is_cut) {
    const struct {
        const char *text;
        sinew_opening verdict;
    } cases[] = {
        {"{", SINEW_OPENING_LINES},
        {" [", SINEW_OPENING_LINES},
        {"\xEF\xBB\xBF", SINEW_OPENING_LINES},
        {"null\n", SINEW_OPENING_LINES},
        {"hello there\r\n", SINEW_OPENING_LINES},
        {"GET /", SINEW_OPENING_HTTP},
        {"true /", SINEW_OPENING_HTTP},
        {"-1.5 / HTTP/1.1\r\n", SINEW_OPENING_HTTP},
        {"OPTIONS * HTTP/1.1\r\n", SINEW_OPENING_HTTP},
        {"POST http://localhost/ HTTP/1.1\r\n", SINEW_OPENING_HTTP},
        {"\x16\x03\x01", SINEW_OPENING_BINARY},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        size_t whole = strlen(cases[i].text);
        for (size_t size = 0; size <= whole; size++) {
            sinew_opening verdict = sinew_sniff(cases[i].text, size);
            CHECK(verdict == cases[i].verdict || (size < whole && verdict == SINEW_OPENING_UNKNOWN),
                  "%zu bytes of \"%s\" gave %d", size, cases[i].text, verdict);
        }
    }
}

TEST(no_line_inside_a_browsers_request_is_a_message) {
    sinew_blob *long_method = test_blob(100000, " / HTTP/1.1\r\n");
    const char *const openings[] = {"made-up / HTTP/1.1\r\n", long_method->bytes.data, "\x16\x03\x01", "\x01\x01"};
    for (size_t i = 0; i < SINEW_COUNT(openings); i++) {
        test_loopback net;
        test_loopback_open(&net, 0);
        test_loopback_write_text(&net, openings[i]);
        test_loopback_write_text(&net, "Host: localhost\r\n\r\n{}\n");
        test_loopback_read_until(&net, NULL);
        CHECK_CONTAINS(net.received.data, i < 2 ? "400 Bad Request" : "-32700");
        assert_string_equal(net.messages.data, "");
        test_loopback_close(&net);
    }
    sinew_blob_release(long_method);
}

TEST(lines_come_whole_from_single_bytes) {
    const char *const cases[][2] = {
        {"\r\n\xEF\xBB\xBF\n[1]\r\n\n \t\r\n[2]\n[3]", "[1]|[2]|[3]|"},
        {"hello there\n[]\n", "hello there|[]|"},
        {"GE", "GE|"},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        test_loopback net;
        test_loopback_open(&net, 0);
        trickle(&net, cases[i][0], strlen(cases[i][0]));
        shutdown(net.client, SHUT_WR);
        test_loopback_read_until(&net, NULL);
        assert_string_equal(net.messages.data, cases[i][1]);
        assert_true(net.ended);
        test_loopback_close(&net);
    }
}

TEST(http_and_websocket_come_whole_from_single_bytes) {
    static const char post[] = POST "Transfer-Encoding: chunked\r\n\r\n1\r\n[\r\n1\r\n]\r\n0\r\n\r\n";
    /* A character cut in two by fragments, with a ping between them. */
    static const char frames[] = "\x01\x81\0\0\0\0\xC3"
                                 "\x89\x81\0\0\0\0?"
                                 "\x80\x81\x01\0\0\0\xA8";
    test_loopback net;
    test_loopback_open(&net, 0);
    trickle(&net, post, strlen(post));
    trickle(&net, upgrade, strlen(upgrade));
    trickle(&net, frames, sizeof frames - 1);
    test_loopback_read_until(&net, "\r\n\r\n\x8A\x01?\x81\x02\xC3\xA9");
    CHECK_CONTAINS(net.received.data, upgraded);
    assert_string_equal(net.messages.data, "[]|\xC3\xA9|");
    assert_int_equal(sinew_connection_transport(net.connection), SINEW_TRANSPORT_WEBSOCKET);
    test_loopback_close(&net);
}

TEST(a_pipelined_request_waits_for_the_answer_before_it) {
    test_loopback net;
    test_loopback_open(&net, 0);
    net.defer = true;
    test_loopback_write_text(&net, POST "Content-Length: 1\r\n\r\n1" POST "Content-Length: 1\r\n\r\n2");
    shutdown(net.client, SHUT_WR);
    test_loopback_idle(&net, 20);
    assert_string_equal(net.messages.data, "1|");
    assert_false(net.ended);

    net.defer = false;
    sinew_connection_answer(net.connection, NULL);
    assert_string_equal(net.messages.data, "1|");
    test_loopback_read_until(&net, NULL);
    CHECK_CONTAINS(net.received.data, "HTTP/1.1 204");
    CHECK_CONTAINS(net.received.data, "\r\n\r\nHTTP/1.1 200");
    assert_string_equal(net.messages.data, "1|2|");
    test_loopback_close(&net);
}

TEST(a_paused_connection_is_not_read) {
    test_loopback net;
    test_loopback_open(&net, 0);
    test_loopback_write_text(&net, "[1]\n");
    test_loopback_read_until(&net, "[1]\n");
    sinew_connection_pause(net.connection, true);
    test_loopback_write_text(&net, "[2]\n");
    test_loopback_idle(&net, 20);
    assert_string_equal(net.messages.data, "[1]|");
    sinew_connection_pause(net.connection, false);
    test_loopback_read_until(&net, "[2]\n");
    test_loopback_close(&net);
}

TEST(a_body_larger_than_the_output_limit_is_served) {
    const size_t size = 70 << 20;
    test_loopback net;
    test_loopback_open(&net, 0);
    net.page = test_blob(size, "tail");
    test_loopback_write_text(&net, "GET /page?a=b HTTP/1.1\r\nHost: localhost\r\n\r\nHEAD /page HTTP/1.0\r\n\r\n");
    test_loopback_read_until(&net, NULL);
    const char *body = strstr(net.received.data, "\r\n\r\n") + 4;
    assert_true(net.received.size > size && memcmp(body, net.page->bytes.data, size) == 0);
    CHECK_CONTAINS(body + size, "Content-Length: 73400320\r\n");
    assert_string_equal(strstr(body + size, "\r\n\r\n"), "\r\n\r\n");
    test_loopback_close(&net);
}

TEST(damaged_input_always_ends_in_a_clean_close) {
    static const char frames[] = "\x01\x82    ab\x89\x81    c\x80\x80    \x88\x82    #\xC8";
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        sinew_buffer input = {0};
        sinew_buffer_printf(&input, POST "Transfer-Encoding: chunked\r\n\r\n2\r\n[]\r\n0\r\n\r\n%s%s", upgrade, frames);
        double from = round % 2 ? 0 : (double)(input.size - strlen(frames));
        input.data[(size_t)test_random(&seed, from, (double)input.size)] = (char)(int)test_random(&seed, 0, 256);

        test_loopback net;
        test_loopback_open(&net, 0);
        test_loopback_write(&net, input.data, input.size);
        shutdown(net.client, SHUT_WR);
        test_loopback_read_until(&net, NULL);
        CHECK(net.received.size > 0, "round %d got no reply", round);
        test_loopback_close(&net);
        sinew_buffer_free(&input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_opening_gets_one_verdict_however_it_is_cut),
        cmocka_unit_test(no_line_inside_a_browsers_request_is_a_message),
        cmocka_unit_test(lines_come_whole_from_single_bytes),
        cmocka_unit_test(http_and_websocket_come_whole_from_single_bytes),
        cmocka_unit_test(a_pipelined_request_waits_for_the_answer_before_it),
        cmocka_unit_test(a_paused_connection_is_not_read),
        cmocka_unit_test(a_body_larger_than_the_output_limit_is_served),
        cmocka_unit_test(damaged_input_always_ends_in_a_clean_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
