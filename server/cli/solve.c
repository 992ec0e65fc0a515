#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json_write.h"
#include "server/api/ik_question.h"
#include "server/cli/model_options.h"

enum {
    MAX_LINE_BYTES = 1 << 20
};

static const sinew_option options[] = {
    {"base", "BONE", "The link that poses are given in. By default the root."},
    {"tip", "BONE", "The link to place."},
    SINEW_MODEL_ASSETS_OPTION,
    {0},
};

/* False at the end of the input. Stops a little past MAX_LINE_BYTES. */
static bool read_line(sinew_buffer *line) {
    sinew_buffer_clear(line);
    int next = 0;
    while (next != '\n' && line->size <= MAX_LINE_BYTES && (next = getchar()) != EOF)
        *(char *)sinew_buffer_extend(line, 1) = (char)next;
    return line->size > 0;
}

static bool answer_line(const sinew_ik *ik, const sinew_rig *rig, const sinew_buffer *line, sinew_error *err) {
    if (line->size > MAX_LINE_BYTES)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "a line may hold 1 MiB");
    if (strspn(line->data, " \t\r\n") == line->size)
        return true;
    cJSON *question = sinew_json_parse(line->data, line->size - (line->data[line->size - 1] == '\n'), err);
    cJSON *answer = cJSON_IsObject(question) ? sinew_ik_ask(ik, rig, question, NULL, err) : NULL;
    if (question && !cJSON_IsObject(question))
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "it must be an object, such as {\"position\": [0.4, 0, 0.3]}");
    cJSON_Delete(question);
    if (!answer)
        return false;
    sinew_buffer text = {0};
    sinew_json_write(&text, answer);
    puts(text.data);
    sinew_buffer_free(&text);
    cJSON_Delete(answer);
    return true;
}

/* Each answer is flushed, as the writer may wait for it before asking again. */
static bool answer_all(const sinew_ik *ik, const sinew_rig *rig, sinew_error *err) {
    sinew_buffer line = {0};
    bool answered = true;
    for (long number = 1; answered && fflush(stdout) == 0 && read_line(&line); number++)
        answered = answer_line(ik, rig, &line, err) || sinew_fail_in(err, "input line %ld", number);
    if (answered && ferror(stdin))
        answered = sinew_fail(err, SINEW_ERROR_BAD_FILE, "cannot read the input: %s", strerror(errno));
    sinew_buffer_free(&line);
    return answered;
}

static int run(const sinew_arguments *arguments) {
    const char *base = sinew_option_value(arguments, "base");
    const char *tip = sinew_option_value(arguments, "tip");
    if (!tip)
        return sinew_bad_usage(arguments, "--tip is missing; `sinew inspect` lists the links");
    sinew_error err;
    sinew_ik ik;
    const sinew_rig *rig = sinew_rig_from_operand(arguments, &err);
    if (!rig)
        return sinew_bad_input(&err);
    sinew_log_warnings(rig);
    bool answered = sinew_ik_init_between(&ik, rig, sinew_ref_from_option(rig, base, sinew_rig_find_bone),
                                          sinew_ref_from_option(rig, tip, sinew_rig_find_bone), &err) &&
                    answer_all(&ik, rig, &err);
    sinew_rig_release(rig);
    return answered ? SINEW_EXIT_OK : sinew_bad_input(&err);
}

const sinew_cli_command sinew_solve_command = {
    "solve", "FILE", "Finds a robot's joints for each {\"position\", \"rotation\", \"seed\"} on a line of input.", 1, 1,
    options, run,
};
