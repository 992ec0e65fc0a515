#include "protocol/json_write.h"

#include "tests/unit/support/check.h"

TEST(doubles_and_floats_read_back_to_the_same_bits) {
    uint64_t seed = 1;
    sinew_buffer text = {0};
    for (int i = 0; i < 50000; i++) {
        double value = test_random(&seed, -1, 1) * pow(10, test_random(&seed, -16, 12));
        sinew_buffer_clear(&text);
        sinew_json_write_double(&text, value);
        CHECK(strtod(text.data, NULL) == value, "%.17g was written as %s", value, text.data);
        sinew_buffer_clear(&text);
        sinew_json_write_float(&text, (float)value);
        CHECK((float)strtod(text.data, NULL) == (float)value, "%.9g was written as %s", value, text.data);
    }
    sinew_buffer_free(&text);
}

TEST(floats_are_short) {
    const float values[] = {0.1F, -240, 1, -0.0F, 0.00025F, 1234567, NAN};
    sinew_buffer text = {0};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        sinew_json_write_float(&text, values[i]);
        sinew_buffer_add_text(&text, " ");
    }
    assert_string_equal(text.data, "0.1 -240 1 0 0.00025 1234567 null ");
    sinew_buffer_free(&text);
}

TEST(any_bytes_make_a_valid_string_on_one_line) {
    sinew_buffer text = {0};
    sinew_json_write_string(&text, "a\"\\\n\xff\xc3\xa9\xed\xa0\x80");
    assert_string_equal(text.data, "\"a\\\"\\\\\\u000a\\ufffd\xc3\xa9\\ufffd\\ufffd\\ufffd\"");
    sinew_buffer_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(doubles_and_floats_read_back_to_the_same_bits),
        cmocka_unit_test(floats_are_short),
        cmocka_unit_test(any_bytes_make_a_valid_string_on_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
