#include "server/api/ik_lines.h"

#include <string.h>

#include "protocol/json_scan.h"
#include "protocol/json_write.h"
#include "server/api/ik_question.h"
#include "server/formats/file.h"
#include "server/formats/text_lines.h"

static bool answer_line(const sinew_ik *ik, const sinew_rig *rig, const sinew_buffer *line, FILE *output,
                        sinew_error *err) {
    if (strspn(line->data, " \t") == line->size)
        return true;
    if (!sinew_file_check_not_pointer(line->data, line->size, err))
        return false;
    const char *fault = sinew_json_find_fault(line->data, line->size, err);
    if (fault)
        return sinew_fail_in(err, "bad JSON at column %zu", sinew_json_place_of(line->data, fault).column);
    cJSON *question = sinew_json_parse(line->data, line->size, err);
    cJSON *answer = cJSON_IsObject(question) ? sinew_ik_ask(ik, rig, question, NULL, err) : NULL;
    if (question && !cJSON_IsObject(question))
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "it must be an object, such as {\"position\": [0.4, 0, 0.3]}");
    cJSON_Delete(question);
    if (!answer)
        return false;
    sinew_buffer text = {0};
    sinew_json_write(&text, answer);
    fprintf(output, "%s\n", text.data);
    sinew_buffer_free(&text);
    cJSON_Delete(answer);
    return true;
}

/* Each answer is flushed, as the writer may wait for it before asking again. */
bool sinew_ik_answer_lines(const sinew_ik *ik, const sinew_rig *rig, FILE *input, FILE *output, sinew_error *err) {
    sinew_text_lines lines = {input};
    bool answered = true;
    for (long number = 1; answered && fflush(output) == 0 && !lines.ended; number++) {
        answered = (sinew_text_lines_read(&lines, err) && answer_line(ik, rig, &lines.line, output, err)) ||
                   sinew_fail_in(err, "input line %ld", number);
    }
    sinew_buffer_free(&lines.line);
    return answered;
}
