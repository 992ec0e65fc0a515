#include "protocol/rpc_acks.h"

#include "protocol/json.h"
#include "protocol/memory.h"
#include "protocol/rpc.h"
#include "tests/unit/support/check.h"

#define ACK(params) "{\"jsonrpc\":\"2.0\",\"method\":\"stream.ack\",\"params\":{" params "}}"
#define USUAL ACK("\"stream\":7,\"tick\":120")

static const char *const quick[] = {
    USUAL,
    "[" USUAL "," ACK("\"tick\":0,\"stream\":999999999999999") "]",
    " { \"params\" : { \"tick\" : 5 , \"stream\" : 1 } ,\r\n\t\"method\": \"stream.ack\", \"jsonrpc\": \"2.0\" } ",
};

/* Whatever it reads, the whole parser must read too. Returns the count. */
static size_t read_both_ways(const char *text, size_t size) {
    char *exact = memcpy(sinew_alloc(size, 1), text, size); /* so that a sanitizer sees a read past the end */
    sinew_rpc_ack acks[2];
    size_t count = sinew_rpc_read_acks(exact, size, acks, 2);
    sinew_rpc_message message;
    sinew_rpc_read(exact, size, &message);
    CHECK(count == 0 || count == message.count, "%.*s", (int)size, text);
    for (size_t i = 0; i < count; i++) {
        const sinew_rpc_call *call = &message.calls[i];
        CHECK(call->method && !call->id && cJSON_GetArraySize(call->params) == 2, "%.*s", (int)size, text);
        assert_string_equal(call->method, "stream.ack");
        assert_true(sinew_json_get(call->params, "stream")->valuedouble == (double)acks[i].stream);
        assert_true(sinew_json_get(call->params, "tick")->valuedouble == (double)acks[i].tick);
    }
    sinew_rpc_message_free(&message);
    free(exact);
    return count;
}

TEST(any_spacing_and_order_of_keys_is_read) {
    for (size_t i = 0; i < SINEW_COUNT(quick); i++)
        assert_int_equal(read_both_ways(quick[i], strlen(quick[i])), i == 1 ? 2 : 1);
}

TEST(all_else_is_left_to_the_whole_parser) {
    static const char *const others[] = {
        "[]",
        "[" USUAL "," USUAL "," USUAL "]",
        "[" USUAL ",{}]",
        ACK("\"stream\":1,\"stream\":1"),
        ACK("\"stream\":1,\"tick\":1e2"),
        ACK("\"stream\":1,\"tick\":18446744073709551617"),
        ACK("\"stream\":1,\"tick\":2,\"more\":3"),
        "{\"jsonrpc\":\"2.0\",\"jsonrpc\":\"2.0\",\"method\":\"stream.ack\"}",
        "{\"jsonrpc\":\"2.0\",\"method\":\"stream.ack\",\"params\":{\"stream\":1,\"tick\":2},\"id\":1}",
    };
    for (size_t i = 0; i < SINEW_COUNT(others); i++)
        CHECK(read_both_ways(others[i], strlen(others[i])) == 0, "%s", others[i]);
}

TEST(no_changed_byte_or_cut_makes_the_two_differ) {
    for (size_t i = 0; i < SINEW_COUNT(quick); i++) {
        char *text = sinew_copy_text(quick[i]);
        for (size_t at = 0; quick[i][at]; at++) {
            read_both_ways(text, at);
            for (int byte = 0; byte < 256; byte++) {
                text[at] = (char)byte;
                read_both_ways(text, strlen(quick[i]));
            }
            text[at] = quick[i][at];
        }
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_spacing_and_order_of_keys_is_read),
        cmocka_unit_test(all_else_is_left_to_the_whole_parser),
        cmocka_unit_test(no_changed_byte_or_cut_makes_the_two_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
