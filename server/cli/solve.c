#include "server/api/ik_lines.h"
#include "server/api/ik_question.h"
#include "server/cli/model_options.h"

static const sinew_option options[] = {
    {"base", "BONE", "The link that poses are given in. By default the root."},
    {"tip", "BONE", "The link to place."},
    SINEW_MODEL_ASSETS_OPTION,
    {0},
};

static int run(const sinew_arguments *arguments) {
    const char *base = sinew_option_value(arguments, "base");
    const char *tip = sinew_option_value(arguments, "tip");
    if (!tip)
        return sinew_bad_usage(arguments, "--tip is missing; `sinew inspect` lists the links");
    sinew_error err;
    sinew_ik ik;
    const sinew_rig *rig = sinew_rig_from_operand(arguments, &(sinew_list){0}, &err);
    if (!rig)
        return sinew_bad_input(&err);
    sinew_log_warnings(rig);
    bool answered = sinew_ik_init_between(&ik, rig, sinew_ref_from_option(rig, base, sinew_rig_find_bone),
                                          sinew_ref_from_option(rig, tip, sinew_rig_find_bone), &err) &&
                    sinew_ik_answer_lines(&ik, rig, stdin, stdout, &err);
    sinew_rig_release(rig);
    return answered ? SINEW_EXIT_OK : sinew_bad_input(&err);
}

const sinew_cli_command sinew_solve_command = {
    "solve", "FILE", "Finds a robot's joints for each {\"position\", \"rotation\", \"seed\"} on a line of input.", 1, 1,
    options, run,
};
