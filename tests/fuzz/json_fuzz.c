/* The decoding of text, JSON, and the JSON Lines that `sinew solve` answers. */
#include <stdio.h>
#include <string.h>

#include "protocol/json_write.h"
#include "server/api/ik_lines.h"
#include "server/api/ik_question.h"
#include "server/formats/file.h"
#include "server/runtime/rig_load.h"
#include "tests/fuzz/support/fuzz.h"

/* What is written must read back, and be written the same again. */
static void read_as_json(const char *text, size_t size) {
    sinew_error err = {0};
    cJSON *json = sinew_json_parse(text, size, &err);
    if (!json) {
        fuzz_check_error(&err);
        return;
    }
    sinew_buffer first = {0};
    sinew_buffer pretty = {0};
    sinew_buffer second = {0};
    sinew_json_write(&first, json);
    sinew_json_write_pretty(&pretty, json);
    cJSON *again = sinew_json_parse(pretty.data, pretty.size, &err);
    REQUIRE(again, "written JSON does not read back: %s", err.message);
    sinew_json_write(&second, again);
    REQUIRE(strcmp(first.data, second.data) == 0, "%s came back as %s", first.data, second.data);
    cJSON_Delete(again);
    cJSON_Delete(json);
    sinew_buffer_free(&first);
    sinew_buffer_free(&pretty);
    sinew_buffer_free(&second);
}

static void read_as_questions(const uint8_t *data, size_t size) {
    static const sinew_rig *arm;
    static sinew_ik ik;
    static FILE *nowhere;
    sinew_error err = {0};
    if (!arm) {
        arm = sinew_rig_load_file(SINEW_BUILTIN "arm", NULL, &err);
        REQUIRE(arm && sinew_ik_init_between(&ik, arm, (sinew_ref){NULL, -1}, (sinew_ref){"tool", -1}, &err), "%s",
                err.message);
        nowhere = fopen("/dev/null", "we");
    }
    FILE *input = fmemopen((void *)data, size, "r");
    if (!input)
        return;
    if (!sinew_ik_answer_lines(&ik, arm, input, nowhere, &err))
        fuzz_check_error(&err);
    fclose(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_buffer text = {0};
    sinew_error err = {0};
    if (sinew_file_decode_text((const char *)data, size, &text, &err))
        read_as_json(text.data, text.size);
    else
        fuzz_check_error(&err);
    sinew_buffer_free(&text);
    read_as_questions(data, size);
    return 0;
}
