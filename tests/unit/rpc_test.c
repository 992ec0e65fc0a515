#include "protocol/rpc.h"

#include "protocol/memory.h"
#include "tests/unit/support/check.h"

/* Sums a message up as "ID:METHOD" or "ID:CODE" for each call, with "-" for no id and brackets for a batch. */
static void check_read(const char *text, const char *wanted) {
    sinew_rpc_message message;
    sinew_rpc_read(text, strlen(text), &message);
    sinew_buffer summary = {0};
    sinew_buffer_add_text(&summary, message.batch ? "[" : "");
    for (size_t i = 0; i < message.count; i++) {
        const sinew_rpc_call *call = &message.calls[i];
        sinew_buffer_printf(&summary, "%s%s:", i > 0 ? " " : "", call->id ? call->id : "-");
        if (call->method)
            sinew_buffer_printf(&summary, "%s%s", call->method, call->params ? "()" : "");
        else
            sinew_buffer_printf(&summary, "%d", (int)call->error->code);
    }
    sinew_buffer_add_text(&summary, message.batch ? "]" : "");
    assert_string_equal(summary.data, wanted);
    sinew_buffer_free(&summary);
    sinew_rpc_message_free(&message);
}

#define V2 "\"jsonrpc\": \"2.0\", "

TEST(calls_and_notifications_are_told_apart) {
    check_read("{" V2 "\"method\": \"a\", \"params\": [1], \"id\": 1}", "1:a()");
    check_read("{" V2 "\"method\": \"a\", \"params\": {\"id\": 2}}", "-:a()");
    check_read("\xEF\xBB\xBF {" V2 "\"method\": \"a\", \"id\": null}", "null:a");
    check_read("{" V2 "\"method\": \"a\", \"ID\": 1}", "-:a");
}

TEST(what_is_no_request_is_answered_with_its_id_if_it_has_one) {
    check_read("{" V2 "\"method\": \"a, \"id\": 1", "null:-32700");
    check_read("{" V2 "\"method\": 1, \"params\": \"b\"}", "null:-32600");
    check_read("{" V2 "\"method\": \"a\", \"params\": 3, \"id\": 4}", "4:-32600");
    check_read("{" V2 "\"method\": \"a\", \"id\": [1]}", "null:-32600");
    check_read("{\"method\": \"a\", \"id\": 5}", "5:-32600");
    check_read("{\"jsonrpc\": 2.0, \"method\": \"a\"}", "null:-32600");
    check_read("7", "null:-32600");
}

TEST(a_batch_is_judged_call_by_call) {
    check_read("[]", "null:-32600");
    check_read("[1, []]", "[null:-32600 null:-32600]");
    check_read("[{" V2 "\"method\": \"a\", \"id\": 1}, {" V2 "\"method\"]", "null:-32700");
    check_read("[ {" V2 "\"method\": \"a\"} , {\"b\": \"],\"}, {\"id\": \"c\", " V2 "\"method\": \"d\"} ]",
               "[-:a null:-32600 \"c\":d]");
}

TEST(a_batch_has_a_limit) {
    sinew_buffer text = {0};
    for (int i = 0; i <= SINEW_RPC_MAX_BATCH; i++)
        sinew_buffer_add_text(&text, i == 0 ? "[1" : ",1");
    sinew_buffer_add_text(&text, "]");
    check_read(text.data, "null:-32007");
    sinew_buffer_free(&text);
}

TEST(ids_keep_their_own_text) {
    const char *const ids[] = {"9007199254740993", "1.0", "-0", "1e999", "1E+2", "\"\\u0041\\/\\\"\"", "\"\""};
    for (size_t i = 0; i < SINEW_COUNT(ids); i++) {
        sinew_buffer text = {0};
        sinew_buffer wanted = {0};
        sinew_buffer_printf(&text, "{" V2 "\"params\": {\"id\": 0}, \"\\u0069d\" : %s , \"method\": \"a\"}", ids[i]);
        sinew_buffer_printf(&wanted, "%s:a()", ids[i]);
        check_read(text.data, wanted.data);
        sinew_buffer_free(&text);
        sinew_buffer_free(&wanted);
    }
}

TEST(answers_and_notifications_are_written_on_one_line) {
    sinew_buffer text = {0};
    cJSON *empty = cJSON_CreateObject();
    sinew_rpc_write_result(&text, "1.0", empty);
    sinew_rpc_write_error(&text, "null", &(sinew_error){SINEW_ERROR_PARSE, "a\n"});
    sinew_rpc_write_notification(&text, "b", empty);
    assert_string_equal(text.data,
                        "{\"jsonrpc\":\"2.0\",\"id\":1.0,\"result\":{}}"
                        "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":-32700,\"message\":\"a\\u000a\"}}"
                        "{\"jsonrpc\":\"2.0\",\"method\":\"b\",\"params\":{}}");
    cJSON_Delete(empty);
    sinew_buffer_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_and_notifications_are_told_apart),
        cmocka_unit_test(what_is_no_request_is_answered_with_its_id_if_it_has_one),
        cmocka_unit_test(a_batch_is_judged_call_by_call),
        cmocka_unit_test(a_batch_has_a_limit),
        cmocka_unit_test(ids_keep_their_own_text),
        cmocka_unit_test(answers_and_notifications_are_written_on_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
