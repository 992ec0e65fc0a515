#include "protocol/json.h"

#include "protocol/memory.h"
#include "tests/unit/support/check.h"

static const char sample[] =
    "{\"a\": [1, -0.5e+3, true, false, null],\r\n\t\"\\u00e9\\ud83d\\ude00\\n\": \"\xc3\xa9\"}";

/* Parses an exact copy, so that reading one byte too far is caught. */
static cJSON *parse(const char *text, size_t size, sinew_error *err) {
    char *copy = memcpy(sinew_alloc(size, 1), text, size);
    cJSON *value = sinew_json_parse(copy, size, err);
    free(copy);
    return value;
}

TEST(good_text_is_read) {
    const char *const texts[] = {sample, "0", "-0", "1E9", " \"\" ", "[ ]", "{ }", "null\n", "\xEF\xBB\xBF[]"};
    for (size_t i = 0; i < SINEW_COUNT(texts); i++) {
        sinew_error err;
        cJSON *value = parse(texts[i], strlen(texts[i]), &err);
        CHECK(value, "%s: %s", texts[i], err.message);
        cJSON_Delete(value);
    }
}

TEST(a_huge_number_is_infinite) {
    sinew_error err;
    cJSON *value = parse("1e999", 5, &err);
    assert_true(isinf(cJSON_GetNumberValue(value)));
    cJSON_Delete(value);
}

TEST(bad_text_is_refused_by_cause) {
    const char *const cases[][2] = {
        {" ", "empty"},
        {"[NaN]", "NaN"},
        {"[-Infinity]", "Infinity"},
        {"[inf]", "finite"},
        {"[1, ]", "trailing comma"},
        {"{\"a\": 1,}", "trailing comma"},
        {"{'a': 1}", "single quotes"},
        {"[1 // one\n]", "comments"},
        {"{a: 1}", "name in double quotes"},
        {"{\"a\" 1}", "':'"},
        {"[1 2]", "',' or ']'"},
        {"{} {}", "nothing after"},
        {"01", "leading zero"},
        {"1.e3", "a digit"},
        {"+1", "a value"},
        {"True", "a value"},
        {"\"\xff\"", "UTF-8"},
        {"\"\xc0\xaf\"", "UTF-8"},
        {"\xff\xfe{", "UTF-16"},
        {"\"a\nb\"", "line break"},
        {"\"C:\\models\"", "backslash"},
        {"\"\\u12g4\"", "four hexadecimal"},
        {"\"\\u0000\"", "\\u0000"},
        {"\"\\ud800\"", "surrogate"},
        {"\"\\udc00\\udc00\"", "surrogate"},
        {"{\n \"\xc3\xa9\": ?}", "line 2, column 7"},
        {"[tru", "cut off"},
        {"{\"a\": \"b", "cut off"},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_error err;
        CHECK(!parse(cases[i][0], strlen(cases[i][0]), &err), "%s was accepted", cases[i][0]);
        assert_int_equal(err.code, SINEW_ERROR_PARSE);
        CHECK_CONTAINS(err.message, cases[i][1]);
    }
}

TEST(text_cut_anywhere_is_refused) {
    sinew_error err;
    for (size_t size = 0; size < strlen(sample); size++)
        CHECK(!parse(sample, size, &err), "the first %zu bytes were accepted", size);
}

TEST(nesting_is_bounded) {
    for (size_t depth = SINEW_JSON_MAX_DEPTH; depth <= SINEW_JSON_MAX_DEPTH + 1; depth++) {
        char text[2 * (SINEW_JSON_MAX_DEPTH + 1)];
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        sinew_error err;
        cJSON *value = parse(text, 2 * depth, &err);
        assert_int_equal(value != NULL, depth == SINEW_JSON_MAX_DEPTH);
        cJSON_Delete(value);
    }
}

TEST(every_refusal_of_damaged_text_is_the_scanners) {
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof text);
        text[(size_t)test_random(&seed, 0, sizeof text - 1)] = (char)(int)test_random(&seed, 0, 256);
        sinew_error err;
        cJSON *value = parse(text, sizeof text - 1, &err);
        if (!value)
            CHECK_CONTAINS(err.message, "column");
        cJSON_Delete(value);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(good_text_is_read),
        cmocka_unit_test(a_huge_number_is_infinite),
        cmocka_unit_test(bad_text_is_refused_by_cause),
        cmocka_unit_test(text_cut_anywhere_is_refused),
        cmocka_unit_test(nesting_is_bounded),
        cmocka_unit_test(every_refusal_of_damaged_text_is_the_scanners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
